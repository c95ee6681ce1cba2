// Package render writes listings and results. It decides nothing.
package render

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/spillstat/spillstat/internal/model/rule"
)

// A Style says what a destination can show. The zero value suits a file.
type Style struct {
	Width  int // in columns; 0 for no limit
	Colour bool
}

const (
	red    = "1;31"
	green  = "1;32"
	yellow = "1;33"
	bold   = "1"
	faint  = "2"
)

func statusWord(verdict rule.Status) (word, colour string) {
	switch verdict {
	case rule.Fail:
		return "FAIL", red
	case rule.Pass:
		return "PASS", green
	}
	return "CANNOT TELL", yellow
}

func (s Style) paint(colour, text string) string {
	if !s.Colour || colour == "" {
		return text
	}
	return "\x1b[" + colour + "m" + text + "\x1b[0m"
}

// Text makes text from an input safe to print: neither a terminal nor a CI
// runner finds a command in the result.
func Text(s string) string {
	s = strings.ToValidUTF8(s, "\ufffd")
	if strings.ContainsFunc(s, isControl) {
		var out strings.Builder
		for _, r := range s {
			switch {
			case r == '\t':
				out.WriteByte(' ')
			case isControl(r):
				fmt.Fprintf(&out, `\u%04x`, r)
			default:
				out.WriteRune(r)
			}
		}
		s = out.String()
	}
	// GitHub obeys "::" at the start of a line and "##[" anywhere; Azure "##vso[".
	if rest, ok := strings.CutPrefix(strings.TrimSpace(s), "::"); ok {
		s = `:\:` + rest
	}
	return strings.ReplaceAll(strings.ReplaceAll(s, "##[", `##\[`), "##vso[", `##vso\[`)
}

func isControl(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxASCII && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

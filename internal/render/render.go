// Package render writes listings and results. It decides nothing.
//
// What people read is worded once, as a [Document], which sheet.go prints for a terminal and
// markdown.go for a comment. The formats for programs each have a file.
package render

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/spillstat/spillstat/internal/model/rule"
)

// A Style says what a destination can show. The zero value suits a file.
type Style struct {
	Width  int // in columns; 0 for no limit
	Colour bool
}

// A Tone is the colour of a word or a figure, and a class in the style sheet of a page.
type Tone string

// The tones. A terminal shows the last two in no colour.
const (
	Bad     Tone = "bad"
	Good    Tone = "good"
	Doubt   Tone = "doubt"
	Notable Tone = "notable"
	Plain   Tone = "plain"

	bold, faint Tone = "bold", "faint"
)

// StatusTones gives the tone of each verdict.
var StatusTones = map[rule.Status]Tone{rule.Fail: Bad, rule.Unknown: Doubt, rule.Ignored: Notable, rule.Pass: Good}

var escapes = map[Tone]string{Bad: "1;31", Good: "1;32", Doubt: "1;33", bold: "1", faint: "2"}

func (s Style) paint(tone Tone, text string) string {
	if !s.Colour || escapes[tone] == "" {
		return text
	}
	return "\x1b[" + escapes[tone] + "m" + text + "\x1b[0m"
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

// mapped never returns nil, which JSON would spell as null.
func mapped[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func isEmpty(s string) bool { return s == "" }

// joined is like strings.Join, without the parts that are empty.
func joined(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), isEmpty), separator)
}

// prefixed leaves empty text empty.
func prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}

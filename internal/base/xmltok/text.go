package xmltok

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Text decodes a Text, CData or Stray token. Line ends become LF. Invalid UTF-8 and
// characters that XML forbids, raw or as references, become U+FFFD.
func (t *Token) Text() string { return decode(t.Data, t.Kind == Text, false) }

// String decodes the value as Text does. A tab or line end that is not written as a
// reference becomes a space.
func (a Attr) String() string { return decode(a.Value, true, true) }

func decode(s []byte, references, inAttribute bool) string {
	plain := 0
	for plain < len(s) && s[plain] >= ' ' && s[plain] < utf8.RuneSelf && s[plain] != '&' {
		plain++
	}
	if plain == len(s) {
		return string(s)
	}
	var out strings.Builder
	out.Grow(len(s))
	out.Write(s[:plain])
	for s = s[plain:]; len(s) > 0; {
		r, size := utf8.DecodeRune(s)
		switch {
		case r == '&' && references:
			r, size = reference(s)
		case r == '\r' || r == '\n' || r == '\t':
			if bytes.HasPrefix(s, []byte("\r\n")) {
				size = 2
			}
			if inAttribute {
				r = ' '
			} else if r == '\r' {
				r = '\n'
			}
		}
		out.WriteRune(Legal(r))
		s = s[size:]
	}
	return out.String()
}

// Legal returns r, or U+FFFD if XML forbids it.
func Legal(r rune) rune {
	if r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xfffe || r == 0xffff || !utf8.ValidRune(r) {
		return utf8.RuneError
	}
	return r
}

var predefined = map[string]rune{"lt": '<', "gt": '>', "amp": '&', "quot": '"', "apos": '\''}

// reference reads the reference that s starts with. Any other entity stays as text.
func reference(s []byte) (r rune, size int) {
	const longest = len("&#x0010FFFF;")
	name, _, closed := bytes.Cut(s[1:min(len(s), longest)], []byte(";"))
	if r, ok := predefined[string(name)]; ok && closed {
		return r, len(name) + 2
	}
	digits, numeric := bytes.CutPrefix(name, []byte("#"))
	base := 10
	if hex, ok := bytes.CutPrefix(digits, []byte("x")); ok {
		digits, base = hex, 16
	}
	if n, err := strconv.ParseUint(string(digits), base, 31); closed && numeric && err == nil {
		return rune(n), len(name) + 2
	}
	return '&', 1
}

package ignorelist

import (
	"strings"
	"unicode"
)

func (l *List) parsePlain(text string) error {
	number := 0
	for line := range strings.Lines(text) {
		number++
		line, _, _ = strings.Cut(line, "#")
		// Joined files keep their byte order marks.
		name := strings.TrimFunc(line, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' })
		if name == "" {
			continue
		}
		if strings.ContainsFunc(name, notInSymbol) {
			return l.errorf(number, "%.100q is not a mangled name: write one a line, without quotes, commas or options", name)
		}
		l.entries = append(l.entries, Entry{Name: name, Line: number})
	}
	return nil
}

func notInSymbol(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_.$@?", r)
}

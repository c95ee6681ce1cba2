package logline

import "bytes"

// IsSourceText reports whether s, which has no prefixes, starts a line of code that clang
// quotes, or a status line of CMake.
func IsSourceText(s []byte) bool {
	return HasPrefix(s, "|") || HasPrefix(s, "// ") || HasPrefix(s, "/*") || HasPrefix(s, "* ") || HasPrefix(s, "-- ") ||
		bytes.IndexByte(s, '"') >= 0
}

// IsQuoted reports whether what follows s, which has no prefixes, is source text or part of
// a warning or note, and so not some tool's own words.
func IsQuoted(s []byte) bool {
	return IsSourceText(s) || bytes.Contains(s, []byte(": warning: ")) || bytes.Contains(s, []byte(": note: "))
}

// IsSnippet reports whether s starts with the margin that compilers put before quoted code:
// a line number or blanks, then a bar.
func IsSnippet(s []byte) bool {
	for i, c := range s {
		if c != ' ' && !IsDigit(c) {
			return c == '|' && i > 0 && s[i-1] == ' '
		}
	}
	return false
}

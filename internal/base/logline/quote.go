package logline

import "bytes"

// IsSourceText reports whether what follows s, which has no prefixes, is code that a compiler quotes:
// s starts with its margin, or opens a string. The strings of a logger, as in "log":" or msg=", are no code.
func IsSourceText(s []byte) bool {
	if HasPrefix(s, "| ") || string(s) == "|" {
		return true
	}
	quote := bytes.LastIndexByte(s, '"')
	if quote < 0 || bytes.Count(s, []byte(`"`))%2 == 0 {
		return false
	}
	before := s[:quote]
	return !HasSuffix(before, `":`) && !HasSuffix(before, "msg=") && !HasSuffix(before, "message=")
}

// IsQuoted reports whether what follows s, which has no prefixes, is source text or part of
// a warning or note, and so not some tool's own words.
func IsQuoted(s []byte) bool {
	return IsSourceText(s) || bytes.Contains(s, []byte(": warning: ")) || bytes.Contains(s, []byte(": note: "))
}

// IsSnippet reports whether s starts with the margin that compilers put before quoted code: a line
// number and a bar, or blanks and a bar before the marks that point into the code.
func IsSnippet(s []byte) bool {
	for i, c := range s {
		if c == ' ' || IsDigit(c) {
			continue
		}
		if c != '|' || i == 0 || s[i-1] != ' ' {
			return false
		}
		if i > 1 && IsDigit(s[i-2]) {
			return true
		}
		marks := bytes.TrimLeft(s[i+1:], " ")
		return len(marks) == 0 || marks[0] == '^' || marks[0] == '~'
	}
	return false
}

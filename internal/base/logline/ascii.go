package logline

import "bytes"

// The tests in this file take their patterns as strings, and do not allocate.

// HasPrefix is like bytes.HasPrefix.
func HasPrefix(s []byte, prefix string) bool {
	return len(s) >= len(prefix) && string(s[:len(prefix)]) == prefix
}

// HasSuffix is like bytes.HasSuffix.
func HasSuffix(s []byte, suffix string) bool {
	return len(s) >= len(suffix) && string(s[len(s)-len(suffix):]) == suffix
}

// CutSuffix is like bytes.CutSuffix.
func CutSuffix(s []byte, suffix string) ([]byte, bool) {
	if HasSuffix(s, suffix) {
		return s[:len(s)-len(suffix)], true
	}
	return s, false
}

// LastIndex is bytes.LastIndex, several times faster if pattern[rare] is rare in s.
func LastIndex(s []byte, pattern string, rare int) int {
	last := -1
	for from := min(rare, len(s)); ; {
		i := bytes.IndexByte(s[from:], pattern[rare])
		if i < 0 {
			return last
		}
		if HasPrefix(s[from+i-rare:], pattern) {
			last = from + i - rare
		}
		from += i + 1
	}
}

// IsDigit reports whether c is 0 to 9.
func IsDigit(c byte) bool { return c-'0' <= 9 }

// IsLetter reports whether c is a to z, in either case.
func IsLetter(c byte) bool { return (c|0x20)-'a' < 26 }

// DigitsSize returns how many digits s starts with.
func DigitsSize(s []byte) int {
	n := 0
	for n < len(s) && IsDigit(s[n]) {
		n++
	}
	return n
}

// CutDigits splits s before the digits that it ends with.
func CutDigits(s []byte) (before, digits []byte) {
	n := len(s)
	for n > 0 && IsDigit(s[n-1]) {
		n--
	}
	return s[:n], s[n:]
}

// TrimEnd removes trailing blanks, with the no-break spaces of text pasted from
// a web page.
func TrimEnd(s []byte) []byte {
	for n := len(s); n > 0; n = len(s) {
		switch c := s[n-1]; {
		case c == ' ' || c == '\t' || c == '\r':
			s = s[:n-1]
		case c == 0xa0 && n > 1 && s[n-2] == 0xc2:
			s = s[:n-2]
		default:
			return s
		}
	}
	return s
}

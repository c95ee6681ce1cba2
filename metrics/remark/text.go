package remark

import "bytes"

// Small tests on bytes that take their patterns as strings and do not allocate.

func hasPrefix(s []byte, prefix string) bool {
	return len(s) >= len(prefix) && string(s[:len(prefix)]) == prefix
}

func hasSuffix(s []byte, suffix string) bool {
	return len(s) >= len(suffix) && string(s[len(s)-len(suffix):]) == suffix
}

func cutSuffix(s []byte, suffix string) ([]byte, bool) {
	if hasSuffix(s, suffix) {
		return s[:len(s)-len(suffix)], true
	}
	return s, false
}

// lastIndex is bytes.LastIndex, several times faster if pattern[rare] is rare in s.
func lastIndex(s []byte, pattern string, rare int) int {
	last := -1
	for from := min(rare, len(s)); ; {
		i := bytes.IndexByte(s[from:], pattern[rare])
		if i < 0 {
			return last
		}
		if hasPrefix(s[from+i-rare:], pattern) {
			last = from + i - rare
		}
		from += i + 1
	}
}

func isDigit(c byte) bool  { return c-'0' <= 9 }
func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

// digitsSize returns how many digits s starts with.
func digitsSize(s []byte) int {
	n := 0
	for n < len(s) && isDigit(s[n]) {
		n++
	}
	return n
}

// cutDigits splits s before the digits that it ends with.
func cutDigits(s []byte) (before, digits []byte) {
	n := len(s)
	for n > 0 && isDigit(s[n-1]) {
		n--
	}
	return s[:n], s[n:]
}

// trimEnd removes trailing blanks, with the no-break spaces of text pasted from
// a web page.
func trimEnd(s []byte) []byte {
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

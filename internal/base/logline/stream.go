package logline

import "bytes"

// A Stream stands for a prefix that says whose line it is: the "2>" of an MSBuild project,
// or the "#12" of a Docker step. It is 0 for a line with none.
type Stream uint16

// StreamOf returns the stream that the prefixes of s name, and where in s they name it.
func StreamOf(s []byte) (stream Stream, start, end int) {
	if bytes.IndexByte(s, '>') < 0 && bytes.IndexByte(s, '#') < 0 {
		return 0, 0, 0
	}
	rest := s[clockEnd(s):]
	for {
		rest = trimBlanks(rest)
		n := prefixSize(rest)
		if n == 0 {
			break
		}
		if n > 1 && (rest[n-1] == '>' || rest[0] == '#' && IsDigit(rest[1])) {
			start = len(s) - len(rest)
			end = start + n
		}
		rest = rest[n:]
	}
	if end == 0 {
		start, end = streamInside(rest)
		start, end = start+len(s)-len(rest), end+len(s)-len(rest)
	}
	if start == end {
		return 0, 0, 0
	}
	for _, c := range s[start:end] {
		stream = stream*31 + Stream(c)
	}
	return stream, start, end
}

// streamInside finds MSBuild's "2>" or Docker's "#12" behind a prefix that is not known.
// It returns an empty range if there is none. The "2>" of "f<1, 2>" is none.
func streamInside(s []byte) (start, end int) {
	depth := 0
	for i, c := range s {
		switch {
		case c == '<':
			depth++
		case c == '>' && depth > 0:
			depth--
		case c == '>':
			before, digits := CutDigits(s[:i])
			if len(digits) > 0 && (len(before) == 0 || !IsLetter(before[len(before)-1])) {
				return len(before), i + 1
			}
		case c == '#':
			n := 1 + DigitsSize(s[i+1:])
			if n > 1 && HasPrefix(s[i+n:], " ") && start == end {
				start, end = i, i+n
			}
		}
	}
	return start, end
}

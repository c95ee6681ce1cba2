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
	for _, c := range s[start:end] {
		stream = stream*31 + Stream(c)
	}
	return stream, start, end
}

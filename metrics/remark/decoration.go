package remark

import "bytes"

// This file removes what terminals, build tools and CI systems add to a line.

const escape = 0x1b

// GitLab starts each line with a header such as
// "2026-01-21T09:47:05.094270Z 01O ". A plus in place of the last space means
// that the line continues the one before, as happens to very long ones.
const gitLabHeaderSize = len("2026-01-21T09:47:05.094270Z 01O+")

func isContinuation(s []byte) bool {
	const n = gitLabHeaderSize
	return len(s) >= n && s[n-1] == '+' && (s[n-2] == 'O' || s[n-2] == 'E') && s[n-6] == 'Z' && s[10] == 'T'
}

// stripEscapes removes terminal escape sequences from line, in place.
func stripEscapes(line []byte) []byte {
	i := bytes.IndexByte(line, escape)
	if i < 0 {
		return line
	}
	out, rest := line[:i], line[i:]
	for len(rest) > 0 {
		if hasPrefix(rest, "\x1b[0m") || hasPrefix(rest, "\x1b[1m") { // most of clang's
			rest = rest[len("\x1b[0m"):]
			continue
		} else if rest[0] == escape {
			rest = rest[escapeSize(rest):]
			continue
		}
		if i = bytes.IndexByte(rest, escape); i < 0 {
			i = len(rest)
		}
		out, rest = append(out, rest[:i]...), rest[i:]
	}
	return out
}

// escapeSize returns the length of the sequence that s starts with. One that is
// not closed loses only its first bytes, so it cannot swallow a remark.
func escapeSize(s []byte) int {
	if len(s) < 3 {
		return len(s)
	}
	switch s[1] {
	case '[':
		const jenkinsNote = "\x1b[8mha:" // then base64, up to a reset
		if hasPrefix(s, jenkinsNote) {
			if n := bytes.IndexByte(s[1:], escape); n >= 0 {
				return n + 1
			}
		}
		n := 2
		for n < len(s)-1 && s[n] >= '0' && s[n] <= '?' {
			n++
		}
		return n + 1
	case ']': // a title or a hyperlink, up to BEL or the next sequence
		if n := bytes.IndexAny(s[1:], "\a\x1b"); n >= 0 {
			if s[n+1] == '\a' {
				n++
			}
			return n + 1
		}
	case '(':
		return 3
	}
	return 2
}

// stripNULs removes NUL bytes from chunk, in place. They appear where
// PowerShell appended UTF-16 to a UTF-8 log.
func stripNULs(chunk []byte) []byte {
	i := bytes.IndexByte(chunk, 0)
	if i < 0 {
		return chunk
	}
	out := chunk[:i]
	for _, c := range chunk[i:] {
		if c != 0 {
			out = append(out, c)
		}
	}
	return out
}

// trimPrefixes removes timestamps, progress counters and stream names from the
// start of s.
func trimPrefixes(s []byte) []byte {
	s = s[clockEnd(s):]
	for {
		s = bytes.TrimLeft(s, " \t\u00a0\ufeff")
		n := prefixSize(s)
		if n == 0 {
			return s
		}
		s = s[n:]
	}
}

// clockEnd returns the offset past the last word of s that holds a time of day,
// or 0. What precedes a time is a prefix too: a date, or a job and step name.
func clockEnd(s []byte) int {
	for i := len(s); ; {
		if i = bytes.LastIndexByte(s[:i], ':'); i < len("00:00") {
			return 0
		}
		if s[i-3] != ':' || !isDigit(s[i-1]) || !isDigit(s[i-2]) || !isDigit(s[i-4]) || digitsSize(s[i+1:]) != 2 {
			continue
		}
		if n := bytes.IndexAny(s[i:], " \t"); n >= 0 {
			return i + n + 1
		}
		return 0
	}
}

// prefixSize returns the length of the one prefix that s starts with, or 0.
func prefixSize(s []byte) int {
	if hasPrefix(s, "[") || hasPrefix(s, "##[") { // [12/345], [ 45%], [stage], ##[warning]
		return bytes.IndexByte(s, ']') + 1
	}
	if n := digitsSize(s); hasPrefix(s[n:], ">") { // MSBuild's 12>, or a quotation
		return n + 1
	}
	word, rest, found := bytes.Cut(s, []byte(" "))
	if !found || len(word) == 0 {
		return 0
	}
	if isCounter(word) {
		return len(word)
	}
	if rest = bytes.TrimLeft(rest, " "); hasPrefix(rest, "| ") { // Compose's "service-1  | "
		return len(s) - len(rest) + 1
	}
	return 0
}

// isCounter reports whether word is like Docker's "#12" and "3.456", GitLab's
// "01O", a date or a time zone.
func isCounter(word []byte) bool {
	digits := 0
	for _, c := range word {
		switch c {
		case '#', '.', ':', '+', '-', 'O', 'E':
		default:
			if !isDigit(c) {
				return false
			}
			digits++
		}
	}
	return digits > 0
}

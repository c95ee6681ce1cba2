// Package logline works on the lines of a log. It removes what terminals, build tools and CI
// systems add to them, and has tests on bytes that suit the inner loops of readers.
package logline

import (
	"bytes"
)

const escape = 0x1b

// GitLabHeaderSize is the length of what GitLab puts before each line.
const GitLabHeaderSize = len("2026-01-21T09:47:05.094270Z 01O+")

// IsContinuation reports whether s starts with GitLab's header with a plus in place of
// the last space. It continues the line before, as happens to very long ones.
func IsContinuation(s []byte) bool {
	const n = GitLabHeaderSize
	return len(s) >= n && s[n-1] == '+' && (s[n-2] == 'O' || s[n-2] == 'E') && s[n-6] == 'Z' && s[10] == 'T' &&
		bytes.IndexByte(s[:n], '\n') < 0
}

// HasEscapes reports whether s has any terminal escape sequence.
func HasEscapes(s []byte) bool { return bytes.IndexByte(s, escape) >= 0 }

// StripEscapes removes terminal escape sequences from line, in place.
func StripEscapes(line []byte) []byte {
	i := bytes.IndexByte(line, escape)
	if i < 0 {
		return line
	}
	out, rest := line[:i], line[i:]
	for len(rest) > 0 {
		if HasPrefix(rest, "\x1b[0m") || HasPrefix(rest, "\x1b[1m") { // most of clang's
			rest = rest[len("\x1b[0m"):]
			continue
		} else if rest[0] == escape {
			rest = rest[escapeSize(rest):]
			continue
		}
		i = bytes.IndexByte(rest, escape)
		if i < 0 {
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
		if HasPrefix(s, jenkinsNote) {
			if n := bytes.IndexByte(s[1:], escape); n >= 0 {
				return n + 1
			}
		}
		n := 2
		for n < len(s)-1 && s[n] >= '0' && s[n] <= '?' {
			n++
		}
		return n + 1
	case ']', '_': // a title, a hyperlink or Buildkite's time, up to BEL or the next sequence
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

// StripNULs removes NUL bytes from chunk, in place. They appear where
// PowerShell appended UTF-16 to a UTF-8 log.
func StripNULs(chunk []byte) []byte {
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

// PlainBlanks returns line with spaces for the no-break spaces of text pasted from a web page.
func PlainBlanks(line []byte) []byte {
	if bytes.IndexByte(line, 0xa0) < 0 {
		return line
	}
	return bytes.ReplaceAll(line, []byte("\u00a0"), []byte(" "))
}

// TrimPrefixes removes timestamps, progress counters and stream names from the
// start of s.
func TrimPrefixes(s []byte) []byte {
	s = s[clockEnd(s):]
	afterNumber := false
	for {
		s = trimBlanks(s)
		n := prefixSize(s)
		// BitBake and act put a bar before each line. After a line number, a bar starts quoted code.
		if n == 0 && !afterNumber && HasPrefix(s, "| ") {
			n = 1
		}
		if n == 0 {
			return s
		}
		afterNumber = DigitsSize(s) == n
		s = s[n:]
	}
}

func trimBlanks(s []byte) []byte { return bytes.TrimLeft(s, " \t\u00a0\ufeff") }

// clockEnd returns the offset past the last word of s that holds a time of day,
// or 0. What precedes a time is a prefix too: a date, or a job and step name.
func clockEnd(s []byte) int {
	for i := len(s); ; {
		i = bytes.LastIndexByte(s[:i], ':')
		if i < len("00:00") {
			return 0
		}
		if s[i-3] != ':' || !IsDigit(s[i-1]) || !IsDigit(s[i-2]) || !IsDigit(s[i-4]) || DigitsSize(s[i+1:]) != 2 {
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
	if HasPrefix(s, "[") || HasPrefix(s, "##[") { // [12/345], [ 45%], [stage], ##[warning]
		return bytes.IndexByte(s, ']') + 1
	}
	if n := DigitsSize(s); HasPrefix(s[n:], ">") { // MSBuild's 12>, or a quotation
		return n + 1
	}
	word, rest, found := bytes.Cut(s, []byte(" "))
	if !found || len(word) == 0 {
		return 0
	}
	if isCounter(word) || isBullet(word) {
		return len(word)
	}
	rest = bytes.TrimLeft(rest, " ")
	if HasPrefix(rest, "| ") { // Compose's "service-1  | "
		return len(s) - len(rest) + 1
	}
	return 0
}

// isBullet reports whether word is like CMake's "--", Portage's "*" or makepkg's "==>".
func isBullet(word []byte) bool {
	return len(bytes.Trim(word, "-*/=>!")) == 0 && string(word) != "-" // that starts an item of YAML
}

// isCounter reports whether word is like Docker's "#12" and "3.456", GitLab's
// "01O", a date or a time zone.
func isCounter(word []byte) bool {
	digits := 0
	for _, c := range word {
		switch c {
		case '#', '.', ':', '+', '-', 'O', 'E':
		default:
			if !IsDigit(c) {
				return false
			}
			digits++
		}
	}
	return digits > 0
}

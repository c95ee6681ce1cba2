package ignorelist

import "strings"

// This file splits Python into just enough tokens to keep code, strings and
// comments apart.

type tokenKind uint8

const (
	tokenOther  tokenKind = iota // a word, or one character of punctuation
	tokenString                  // text is its value
	tokenEnd
	tokenBad // ends the tokens at a string that is not closed
)

type token struct {
	text string
	span
	line  int
	kind  tokenKind
	first bool // it starts a statement
}

func (t token) is(text string) bool { return t.kind == tokenOther && t.text == text }

// tokenize returns the tokens of s. The last is a tokenEnd or a tokenBad.
func tokenize(text string) []token {
	var tokens []token
	s := text
	line, depth, first := 1, 0, true
	for s != "" {
		size, t, known := 1, token{line: line, first: first}, len(tokens)
		switch c := s[0]; {
		case c == '\n':
			first = first || depth == 0
		case c == ' ' || c == '\t' || c == '\f':
		case continuationSize(s) > 0:
			size = continuationSize(s)
		case c == '#':
			comment, _, _ := strings.Cut(s, "\n")
			size = len(comment)
		case c == '\'' || c == '"':
			t.text, size = cutString(s)
			if size == 0 {
				return append(tokens, token{kind: tokenBad, line: line})
			}
			t.kind = tokenString
			tokens, first = append(tokens, t), false
		default:
			size = max(len(s)-len(strings.TrimLeftFunc(s, isWordRune)), 1)
			t.text = s[:size]
			tokens, first = append(tokens, t), false
			switch c {
			case '(', '[', '{':
				depth++
			case ')', ']', '}':
				depth = max(depth-1, 0)
			}
		}
		start := len(text) - len(s)
		if len(tokens) > known {
			tokens[known].span = span{start, start + size}
		}
		line += strings.Count(s[:size], "\n")
		s = s[size:]
	}
	return append(tokens, token{kind: tokenEnd, line: line, first: true})
}

// continuationSize returns the length of a backslash and its line end, or 0. CRLF
// reaches the tokenizer as a space and LF.
func continuationSize(s string) int {
	for _, continuation := range [...]string{"\\\n", "\\ \n"} {
		if strings.HasPrefix(s, continuation) {
			return len(continuation)
		}
	}
	return 0
}

func isWordRune(r rune) bool {
	return r == '_' || r > 0x7f || isBetween(r, '0', '9') || isBetween(r|0x20, 'a', 'z')
}

func isBetween(r, low, high rune) bool { return low <= r && r <= high }

// cutString returns the value and the length of the literal that s starts with,
// or a length of 0 if it is not closed. A backslash only protects the next
// character, since no symbol needs other escapes.
func cutString(s string) (value string, size int) {
	quote := s[:1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(s, triple) {
		quote = triple
	}
	var text strings.Builder
	for i := len(quote); i < len(s); i++ {
		switch {
		case strings.HasPrefix(s[i:], quote):
			return text.String(), i + len(quote)
		case s[i] == '\n' && len(quote) == 1:
			return "", 0
		case continuationSize(s[i:]) > 0:
			i += continuationSize(s[i:]) - 1
			continue
		case s[i] == '\\' && i+1 < len(s):
			i++
		}
		text.WriteByte(s[i])
	}
	return "", 0
}

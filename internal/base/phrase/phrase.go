// Package phrase words the parts of messages: counts, choices, and what a mistyped word was
// meant to be.
package phrase

import (
	"strconv"
	"strings"
)

// Count returns "1 kernel spills" or "2 kernels spill" for the phrase
// "{kernel spills|kernels spill}". A phrase without braces gains an s.
func Count(n int, phrase string) string {
	before, rest, found := strings.Cut(phrase, "{")
	one, many, after := "", "s", ""
	if found {
		one, rest, _ = strings.Cut(rest, "|")
		many, after, _ = strings.Cut(rest, "}")
	}
	if n == 1 {
		many = one
	}
	return strconv.Itoa(n) + " " + before + many + after
}

// OneOf returns "a, b or c".
func OneOf(choices []string) string {
	last := len(choices) - 1
	if last < 1 {
		return strings.Join(choices, "")
	}
	return strings.Join(choices[:last], ", ") + " or " + choices[last]
}

// FirstLine returns the first line of text that is not blank, without the space around it.
func FirstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return strings.TrimSpace(line)
}

// Commit abbreviates a commit's id.
func Commit(id string) string { return id[:min(len(id), 12)] }

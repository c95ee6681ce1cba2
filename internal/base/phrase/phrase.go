// Package phrase words the parts of messages: counts, choices, and what a mistyped word was
// meant to be.
package phrase

import (
	"math"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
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

// Hint returns "; did you mean X?" for the choice closest to word, or "" if
// none is close.
func Hint(word string, choices []string) string {
	typed := strings.TrimLeft(strings.ToLower(word), "-")
	best, least := "", math.MaxInt
	for _, choice := range choices {
		name := strings.TrimLeft(choice, "-")
		distance := levenshtein.ComputeDistance(typed, name)
		similar := distance <= min(len(typed)/2, 2+len(typed)/8)
		partial := len(typed) >= 3 && (strings.Contains(name, strings.TrimSuffix(typed, "s")) || strings.HasPrefix(typed, name))
		if (similar || partial) && distance < least {
			best, least = choice, distance
		}
	}
	if best == "" {
		return ""
	}
	return "; did you mean " + best + "?"
}

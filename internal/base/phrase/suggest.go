package phrase

import (
	"math"
	"strings"

	"github.com/agnivade/levenshtein"
)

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

package patch

import (
	"strings"
	"unicode"
)

// Remains reports whether a later version of a file keeps any line of the change from before to
// after. For a change that only removes lines, it reports whether any of those is still gone.
// telling is false if no line could show that, as when lines only moved.
func Remains(before, after, later []byte) (remains, telling bool) {
	old, changed, now := countLines(before), countLines(after), countLines(later)
	// The surest sign comes first, since unrelated edits can add one more of a common line.
	for _, isSign := range []func(line string) bool{
		func(line string) bool { return old[line] == 0 },
		func(line string) bool { return changed[line] > old[line] },
	} {
		for line := range changed {
			if isSign(line) {
				telling = true
				remains = remains || now[line] > old[line]
			}
		}
		if telling {
			return remains, true
		}
	}
	for line := range old {
		if changed[line] < old[line] {
			telling = true
			remains = remains || now[line] < old[line]
		}
	}
	return remains, telling
}

// countLines ignores blanks, and lines such as a lone brace that have no letter or digit.
func countLines(text []byte) map[string]int {
	counts := map[string]int{}
	for line := range strings.Lines(string(text)) {
		if strings.ContainsFunc(line, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
			counts[blanks.Replace(strings.TrimSuffix(line, "\n"))]++
		}
	}
	return counts
}

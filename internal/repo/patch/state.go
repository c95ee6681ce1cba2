package patch

import (
	"bytes"
	"strings"
	"unicode"
)

// A State is what a tree's files show of a patch.
type State int

// The states.
const (
	Unclear   State = iota // the lines have changed since, or the hunks disagree
	Applied                // every hunk reads as after the patch
	Unapplied              // every hunk reads as before it
)

// StateIn looks for p's hunks in the files that read returns.
func (p *Patch) StateIn(read func(path string) ([]byte, error)) State {
	state := Unclear
	for _, f := range p.Files {
		if len(f.Hunks) == 0 || f.Old != f.New {
			return Unclear
		}
		content, err := read(f.New)
		text := "\n" + strings.TrimSuffix(string(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))), "\n") + "\n"
		for _, hunk := range f.Hunks {
			s := hunkState(hunk, text)
			switch {
			case err != nil && f.Created:
				s = Unapplied
			case err != nil && f.Deleted:
				s = Applied
			}
			if s == Unclear || state != Unclear && s != state {
				return Unclear
			}
			state = s
		}
	}
	return state
}

func hunkState(hunk []string, text string) State {
	before, after := without('+', hunk), without('-', hunk)
	hasBefore, hasAfter := before != "\n" && strings.Contains(text, before), after != "\n" && strings.Contains(text, after)
	switch { // at either end of a file, one side can be part of the other
	case hasAfter && (!hasBefore || len(after) > len(before) && strings.Contains(after, before)):
		return Applied
	case hasBefore && (!hasAfter || len(before) > len(after) && strings.Contains(before, after)):
		return Unapplied
	}
	return Unclear
}

func without(sign byte, hunk []string) string {
	var text strings.Builder
	for _, line := range hunk {
		if line[0] != sign {
			text.WriteString("\n" + line[1:])
		}
	}
	return text.String() + "\n"
}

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

package patch

import (
	"bytes"
	"strings"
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

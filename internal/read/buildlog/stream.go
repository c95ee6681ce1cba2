package buildlog

import (
	"slices"

	"github.com/spillstat/spillstat/internal/base/logline"
)

// byStream splits an episode by the prefixes that say whose each line is, such as MSBuild's.
// It returns nil unless there are several, and each has whole blocks to itself: a number
// in front of a line can also mean something else.
func byStream(episode []message) [][]message {
	if !slices.ContainsFunc(episode, func(m message) bool { return m.stream != episode[0].stream }) {
		return nil
	}
	var (
		parts   [][]message
		tallies []tally
		index   = map[logline.Stream]int{}
	)
	for _, m := range episode {
		i, known := index[m.stream]
		if !known {
			i = len(parts)
			index[m.stream] = i
			parts, tallies = append(parts, nil), append(tallies, tally{})
		}
		if m.label != labelName && !tallies[i].awaits(m.label) {
			return nil
		}
		parts[i] = append(parts[i], m)
		tallies[i].add(&m)
	}
	if slices.ContainsFunc(tallies, func(t tally) bool { return !t.whole() }) {
		return nil
	}
	return parts
}

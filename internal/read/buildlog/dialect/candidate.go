package dialect

import "slices"

// mostCandidates bounds a set. Past it the middle figures go: a verdict depends only on the
// least and the greatest.
const mostCandidates = 64

// Candidates are the figures that a kernel may have, where a log does not say which is its
// own. They are in ascending order, and never change in place, so they can be shared.
type Candidates []int

// With returns s with the figures.
func (s Candidates) With(figures ...int) Candidates {
	for _, figure := range figures {
		if i, found := slices.BinarySearch(s, figure); !found {
			s = slices.Concat(s[:i], Candidates{figure}, s[i:])
		}
		if len(s) > mostCandidates {
			s = slices.Delete(s, mostCandidates/2, mostCandidates/2+1)
		}
	}
	return s
}

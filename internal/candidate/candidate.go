// Package candidate collects the figures that a kernel may have, where a log does not
// say which is its own.
package candidate

import "slices"

// most bounds a set. Past it the middle figures go: a verdict depends only on the
// least and the greatest.
const most = 64

// A Set holds figures in ascending order. It never changes in place, so it can be shared.
type Set []int

// With returns s with the figures.
func (s Set) With(figures ...int) Set {
	for _, figure := range figures {
		if i, found := slices.BinarySearch(s, figure); !found {
			s = slices.Concat(s[:i], Set{figure}, s[i:])
		}
		if len(s) > most {
			s = slices.Delete(s, most/2, most/2+1)
		}
	}
	return s
}

package lines

import (
	"cmp"
	"slices"
	"sort"
)

// A Scope is the code whose lines are wanted: the start and end of each function, in order. A
// large code object has millions of rows, and a finding needs those of one kernel. Nil means all.
type Scope [][2]uint64

// NewScope returns the scope of functions, which may repeat and do not overlap.
func NewScope(functions [][2]uint64) Scope {
	slices.SortFunc(functions, func(a, b [2]uint64) int { return cmp.Or(cmp.Compare(a[1], b[1]), cmp.Compare(a[0], b[0])) })
	return slices.Compact(functions)
}

// meets reports whether any address from start to end, both included, is in the scope or ends a part of it.
func (s Scope) meets(start, end uint64) bool {
	i := sort.Search(len(s), func(i int) bool { return s[i][1] >= start })
	return s == nil || i < len(s) && s[i][0] <= end
}

package lines

import (
	"cmp"
	"math"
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

// next returns the start of the first part that does not end before an address, or else the highest address.
func (s Scope) next(address uint64) uint64 {
	if i := sort.Search(len(s), func(i int) bool { return s[i][1] >= address }); i < len(s) {
		return s[i][0]
	}
	return math.MaxUint64
}

// meets reports whether any address from start to end, both included, is in the scope or ends a part of it.
func (s Scope) meets(start, end uint64) bool { return s == nil || s.next(start) <= end }

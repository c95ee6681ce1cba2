package listing

import (
	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/internal/base/parallel"
)

// Anonymous is the part of a name that goes first where room is short.
const Anonymous = "(anonymous namespace)::"

// A Name is a symbol as people read it.
type Name struct {
	Symbol, Short string
	Overloaded    bool // only its signature tells it from another
}

// Names returns the distinct names of n kernels, and the index of each kernel's. It demangles a symbol
// only once, since a library has it for every target.
func Names(n int, symbolOf func(i int) string, enums *demangle.Enums) (names []Name, nameOf []int) {
	index := map[string]int{}
	for i := range n {
		at, seen := index[symbolOf(i)]
		if !seen {
			at = len(names)
			index[symbolOf(i)] = at
			names = append(names, Name{Symbol: symbolOf(i)})
		}
		nameOf = append(nameOf, at)
	}
	owner, overloaded := map[string]string{}, map[string]bool{} // by short name
	for i, short := range parallel.Map(len(names), func(i int) string { return enums.Short(names[i].Symbol) }) {
		names[i].Short = short
		if first, taken := owner[short]; !taken {
			owner[short] = names[i].Symbol
		} else if !overloaded[short] && enums.Full(first) != enums.Full(names[i].Symbol) {
			overloaded[short] = true
		}
	}
	for i := range names {
		names[i].Overloaded = overloaded[names[i].Short]
	}
	return names, nameOf
}

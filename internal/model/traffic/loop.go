package traffic

import (
	"cmp"
	"slices"

	"github.com/spillstat/spillstat/internal/model/mix"
)

// AssumedTurns is how often a loop is taken to repeat, unless that is a constant.
const AssumedTurns = 16

// A branch is a loop with those inside it.
type branch struct {
	Loop
	inner         []branch
	scratch, work float64 // accesses and instructions, each times the turns of the loops around it
}

// HottestLoops returns the loops as a tree: each is followed by those inside it. Among those of one
// parent, the most scratch traffic goes first, and then the most instructions. A loop that only
// counts or waits, with a few instructions of no kind, is left out.
func (p *Profile) HottestLoops() []Loop {
	rest := p.Loops
	var roots []branch
	for len(rest) > 0 {
		roots = append(roots, p.branchOf(&rest))
	}
	return p.appendHottest(nil, roots)
}

// branchOf takes a loop and those inside it from the start of a list.
func (p *Profile) branchOf(rest *[]Loop) branch {
	b := branch{Loop: (*rest)[0]}
	*rest = (*rest)[1:]
	b.scratch, b.work = float64(b.Ops()), float64(p.Mix.Regions[b.Region].Instructions)
	for len(*rest) > 0 && (*rest)[0].Function == b.Function && (*rest)[0].Depth > b.Depth {
		inner := p.branchOf(rest)
		b.inner, b.scratch, b.work = append(b.inner, inner), b.scratch+inner.scratch, b.work+inner.work
	}
	turns := float64(cmp.Or(b.Turns, AssumedTurns))
	b.scratch, b.work = b.scratch*turns, b.work*turns
	return b
}

func (p *Profile) appendHottest(loops []Loop, branches []branch) []Loop {
	const few = 8
	slices.SortStableFunc(branches, func(a, b branch) int { return cmp.Or(cmp.Compare(b.scratch, a.scratch), cmp.Compare(b.work, a.work)) })
	for _, b := range branches {
		if whole := p.Mix.Whole(b.Region); whole.Instructions > few || whole.Count(func(mix.Kind) bool { return true }) > 0 {
			loops = p.appendHottest(append(loops, b.Loop), b.inner)
		}
	}
	return loops
}

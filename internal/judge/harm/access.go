package harm

// This file has the tests on how a kernel reaches memory.

import (
	"slices"

	"github.com/spillstat/spillstat/internal/model/mix"
)

// sameWay reports whether two accesses both load or both store, in one space. An asynchronous copy
// loads from the space that it names.
func sameWay(a, b mix.Kind) bool {
	return a.IsData() && a.Space == b.Space && (a.Work == mix.Store) == (b.Work == mix.Store)
}

// narrow tries each kind of access that the base has, the widest first.
func (p *pair) narrow() (Harm, bool) {
	counts := slices.Clone(p.base.Counts)
	slices.SortStableFunc(counts, func(a, b mix.Count) int { return int(b.Width) - int(a.Width) })
	for _, c := range counts {
		if !c.IsData() || p.HasUnknowns() {
			continue
		}
		isWide := func(k mix.Kind) bool { return sameWay(k, c.Kind) && k.Width >= c.Width }
		isNarrow := func(k mix.Kind) bool { return sameWay(k, c.Kind) && k.Bytes() < int(c.Width) }
		if p.narrowed(c.Kind, isWide, isNarrow) {
			h := p.locate(p.counts(isNarrow), isNarrow)
			h.Was = c.Kind
			if h.Region < 0 {
				h.Region = p.deepest(isNarrow)
			}
			return h, true
		}
	}
	return Harm{}, false
}

// narrowed reports whether bytes have gone from wide accesses to narrow ones, and so made a fifth
// more accesses: of those in loops, or else of the kernel's.
func (p *pair) narrowed(wide mix.Kind, isWide, isNarrow func(mix.Kind) bool) bool {
	if p.lostEveryLoop(isWide, isNarrow) {
		return true
	}
	shift := func(base, head mix.Mix) bool {
		lost, gained := base.Bytes(isWide)-head.Bytes(isWide), head.Bytes(isNarrow)-base.Bytes(isNarrow)
		if lost <= 0 || gained <= 0 || 2*gained < lost && head.Bytes(isWide) > 0 {
			return false
		}
		moved, width := min(lost, gained), commonest(head, isNarrow).Bytes()
		if head.Bytes(isWide) == 0 { // the narrow loop may be unrolled less
			moved = lost
		}
		more := moved/width - moved/wide.Bytes()
		return more > 0 && 5*more >= base.Count(mix.Kind.IsData)
	}
	return p.head.Bytes(isWide) < p.base.Bytes(isWide) && shift(p.baseLoops, p.headLoops) || shift(p.base, p.head)
}

// lostEveryLoop reports whether only the narrow loop is left of a wide one with a narrow tail.
func (p *pair) lostEveryLoop(isWide, isNarrow func(mix.Kind) bool) bool {
	isPure := func(r mix.Region) bool { return r.IsLoop && r.Count(isWide) > 0 && r.Count(isNarrow) == 0 }
	isTail := func(r mix.Region) bool { return r.IsLoop && r.Count(isWide) == 0 && r.Count(isNarrow) > 0 }
	return p.head.Count(isWide) == 0 && p.headLoops.Bytes(isNarrow) >= p.baseLoops.Bytes(isNarrow) &&
		slices.ContainsFunc(p.Base.Regions, isPure) && slices.ContainsFunc(p.Base.Regions, isTail)
}

// deepest returns the head's deepest region that holds some kinds, or -1.
func (p *pair) deepest(test func(mix.Kind) bool) int {
	best := -1
	for i, r := range p.Head.Regions {
		if r.Count(test) > 0 && (best < 0 || r.Depth > p.Head.Regions[best].Depth) {
			best = i
		}
	}
	return best
}

// generic finds loads, stores or atomics that have gone from a named space to none. It asks that they
// be in a loop, or a tenth of the kernel's accesses.
func (p *pair) generic() (Harm, bool) {
	for _, work := range []mix.Work{mix.Load, mix.Store, mix.Atomic} {
		in := func(space mix.Space) func(mix.Kind) bool {
			return func(k mix.Kind) bool { return k.Work == work && k.Space == space }
		}
		h := p.counts(in(mix.Generic))
		gained := h.After - h.Before
		inLoops := p.headLoops.Count(in(mix.Generic)) > p.baseLoops.Count(in(mix.Generic))
		if gained <= 0 || p.head.Bytes(in(mix.Generic)) <= p.base.Bytes(in(mix.Generic)) || !inLoops && 10*gained < p.head.Count(mix.Is(work)) {
			continue
		}
		for _, space := range []mix.Space{mix.Shared, mix.Global} {
			if p.head.Bytes(in(space)) < p.base.Bytes(in(space)) {
				h.Was = commonest(p.base, in(space))
				return p.locate(h, in(mix.Generic)), true
			}
		}
	}
	return Harm{}, false
}

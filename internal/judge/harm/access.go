package harm

// This file has the tests on how a kernel reaches memory.

import (
	"math"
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
		n := narrowing{p, c.Kind}
		region, done := n.find()
		if !done {
			continue
		}
		h := p.counts(n.isNarrow)
		h.Was, h.Region = c.Kind, region
		if region < 0 || p.Head.Regions[region].Count(n.isNarrow) == 0 {
			h.Region = p.deepest(n.isNarrow)
		}
		h.Is = mostGained(p.partner(h.Region).Mix, p.Head.Regions[h.Region].Mix, n.isNarrow)
		return h, true
	}
	return Harm{}, false
}

// A narrowing asks whether the accesses that are as wide as one kind have given way to narrower ones.
type narrowing struct {
	*pair
	wide mix.Kind
}

func (n narrowing) isWide(k mix.Kind) bool { return sameWay(k, n.wide) && k.Width >= n.wide.Width }

func (n narrowing) isNarrow(k mix.Kind) bool {
	return sameWay(k, n.wide) && k.Bytes() < int(n.wide.Width)
}

// find reports whether that has made a fifth more accesses to their space: of those in loops, or else
// of the kernel's. It also returns the head's region in which it made most, or -1.
func (n narrowing) find() (region int, done bool) {
	var inLoops, all, most int
	for _, at := range n.byPlace() {
		more := n.surplus(at)
		all += more
		if at.inLoop {
			inLoops += more
		}
		if more > most {
			region, most = at.region, more
		}
	}
	inSpace := func(k mix.Kind) bool { return k.IsData() && k.Space == n.wide.Space }
	if inLoops > 0 && 5*inLoops >= n.baseLoops.Count(inSpace) || all > 0 && 5*all >= n.base.Count(inSpace) {
		return region, true
	}
	return -1, n.lostEveryLoop()
}

// surplus returns how many more accesses a place needs for the bytes that it moved in wide ones.
func (n narrowing) surplus(at place) int {
	lost := min(at.base.Bytes(n.isWide)-at.head.Bytes(n.isWide), n.base.Bytes(n.isWide)-n.head.Bytes(n.isWide))
	gained := at.head.Bytes(n.isNarrow) - at.base.Bytes(n.isNarrow)
	if n.wide.Space == mix.Global && n.wide.Work == mix.Load { // a uniform load may have gone to AMD's scalar unit
		isScalar := func(k mix.Kind) bool { return k.Space == mix.Constant && k.Width == n.wide.Width }
		lost -= max(at.head.Bytes(isScalar)-at.base.Bytes(isScalar), 0)
	}
	if lost <= 0 || gained <= 0 {
		return 0
	}
	width := mostGained(at.base, at.head, n.isNarrow).Bytes()
	noneLeft := n.head.Count(n.isWide) == 0 || at.inLoop && n.headLoops.Count(n.isWide) == 0
	switch {
	case 4*gained >= 3*lost:
		lost = min(lost, gained)
	case !noneLeft || n.maySuitSmallerType(width): // or else a thread now does less at a time
		return 0
	}
	return max(lost/width-lost/n.wide.Bytes(), 0)
}

// maySuitSmallerType reports whether as many accesses of a narrower width may move as many values as
// before: an int for a long, or four halves for four floats.
func (n narrowing) maySuitSmallerType(width int) bool {
	isLessPrecise := n.head.Count(mix.Kind.IsFP64) < n.base.Count(mix.Kind.IsFP64)
	return (!n.sameTypes || isLessPrecise) && (n.wide.Width < 8 || 4*width > int(n.wide.Width))
}

// mostGained returns the kind whose count has risen most, of those that the head has and that pass a test.
func mostGained(base, head mix.Mix, test func(mix.Kind) bool) (kind mix.Kind) {
	most := math.MinInt
	for _, c := range head.Counts {
		if gain := c.N - base.Count(func(k mix.Kind) bool { return k == c.Kind }); test(c.Kind) && gain > most {
			kind, most = c.Kind, gain
		}
	}
	return kind
}

// lostEveryLoop reports whether only the narrow loop is left of a wide one with a narrow tail.
func (n narrowing) lostEveryLoop() bool {
	isPure := func(r mix.Region) bool { return r.IsLoop && r.Count(n.isWide) > 0 && r.Count(n.isNarrow) == 0 }
	isTail := func(r mix.Region) bool { return r.IsLoop && r.Count(n.isWide) == 0 && r.Count(n.isNarrow) > 0 }
	isTailOf := func(wide mix.Region) bool { // they lie at one depth
		return isPure(wide) && slices.ContainsFunc(n.Base.Regions, func(r mix.Region) bool { return isTail(r) && r.Depth == wide.Depth })
	}
	if n.head.Count(n.isWide) > 0 || n.headLoops.Bytes(n.isNarrow) < n.baseLoops.Bytes(n.isNarrow) || !slices.ContainsFunc(n.Base.Regions, isTailOf) {
		return false
	}
	isEither := func(k mix.Kind) bool { return n.isWide(k) || n.isNarrow(k) }
	before, _ := loops(n.Base, isEither)
	after, _ := loops(n.Head, isEither)
	return after < before || !n.maySuitSmallerType(commonest(n.headLoops, n.isNarrow).Bytes())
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
			if slices.ContainsFunc(p.byPlace(), func(at place) bool { return at.replaces(in(space), in(mix.Generic)) && !p.readsText(at) }) {
				h.Was = commonest(p.base, in(space))
				return p.locate(h, in(mix.Generic)), true
			}
		}
	}
	return Harm{}, false
}

// readsText reports whether a place lies in a callee, and loads single bytes through generic
// pointers. That is how printf and assert copy their strings, and no kernel spends its time there.
func (p *pair) readsText(at place) bool {
	isCallee := slices.ContainsFunc(p.Head.Regions[1:at.region+1], func(r mix.Region) bool { return !r.IsLoop })
	return isCallee && mostGained(at.base, at.head, mix.Kind.IsGeneric) == mix.Kind{Work: mix.Load, Space: mix.Generic, Width: 1}
}

// replaces reports whether a place has gained generic accesses, and lost named ones: in bytes, or
// of their width. The load of the pointer itself may make up for the bytes.
func (at place) replaces(isNamed, isGeneric func(mix.Kind) bool) bool {
	if at.head.Bytes(isGeneric) <= at.base.Bytes(isGeneric) {
		return false
	}
	width := mostGained(at.base, at.head, isGeneric).Width
	isAlike := func(k mix.Kind) bool { return isNamed(k) && k.Width == width }
	return at.head.Bytes(isNamed) < at.base.Bytes(isNamed) || at.head.Count(isAlike) < at.base.Count(isAlike)
}

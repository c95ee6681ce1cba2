package advice

// This file says what holds a kernel's registers, and how to cure each kind of holder.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/model/mix"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/metrics"
)

// A Pressure is a peak of live values, with the registers that there are for them.
type Pressure struct {
	traffic.Pressure
	Limit  int // 0 if it is not known
	Scalar bool
}

// PressuresOf returns the peaks of a kernel's vector registers, the furthest over its limit first.
// There are several only with setmaxnreg, and none without a profile of machine code.
func PressuresOf(k *metrics.Kernel, p *traffic.Profile) (all []Pressure) {
	if p == nil || p.Pressures == nil {
		return nil
	}
	l, _ := limitOf(k)
	if l.by == byChoice { // ptxas would take more, if that ended the spills
		l.registers = int(k.RegisterCap)
	}
	if used, _ := k.Bounds(metrics.VGPRCount); len(p.Pressures) > 1 { // until setmaxnreg, a warp has what it was launched with
		l.registers = used
	}
	for _, peak := range p.Pressures {
		all = append(all, Pressure{Pressure: peak, Limit: cmp.Or(peak.Budget, l.registers)})
	}
	slices.SortStableFunc(all, func(a, b Pressure) int { return (b.Peak - b.Limit) - (a.Peak - a.Limit) })
	return all
}

// ScalarsOf returns the peak of a kernel's scalar registers, or nil unless they spill.
func ScalarsOf(k *metrics.Kernel, p *traffic.Profile) *Pressure {
	if p == nil || p.Scalars == nil {
		return nil
	}
	limit := 102
	if family := target.FamilyOf(k.Target); family != nil && family.RDNA {
		limit = 106
	}
	used, _ := k.Bounds(metrics.SGPR)
	return &Pressure{Pressure: *p.Scalars, Limit: min(limit, cmp.Or(used, limit)), Scalar: true}
}

// Need says how many registers are needed, where, and how many there are. show spells a place.
func (p *Pressure) Need(show func(traffic.Place) string) string {
	unit, who := "register", "It needs"
	if p.Scalar {
		unit = "scalar register"
	}
	if p.Budget > 0 {
		who = "One role needs"
	}
	if p.IsLeast {
		who += " at least"
	}
	text := who + " " + phrase.Count(p.Peak, unit)
	if p.Line != 0 {
		text += " at " + show(p.Place)
	}
	switch {
	case p.Loop.Line != 0 && p.Loop != p.Place:
		text += ", in the loop at " + show(p.Loop) + ","
	case p.Depth > 0:
		text += ", in a loop,"
	}
	switch {
	case p.Budget > 0:
		return fmt.Sprintf("%s and setmaxnreg gives it %d", text, p.Limit)
	case p.Limit > 0:
		return fmt.Sprintf("%s and may have %d", text, p.Limit)
	}
	return strings.TrimSuffix(text, ",")
}

// Sentence says the need, and the largest holder.
func (p *Pressure) Sentence(show func(traffic.Place) string) string {
	if len(p.Holders) == 0 {
		return p.Need(show) + "."
	}
	h := p.Holders[0]
	if h.Line == 0 {
		return fmt.Sprintf("%s; %d hold %s.", p.Need(show), h.Registers, Holding(h))
	}
	return fmt.Sprintf("%s; %d hold %s, from %s.", p.Need(show), h.Registers, Holding(h), show(h.Place))
}

// Holding says what a holder's values are.
func Holding(h traffic.Holder) string {
	values := "values"
	if h.Loaded {
		values = "loaded values"
	}
	switch h.Kind {
	case traffic.Accumulator:
		return "accumulators"
	case traffic.Address:
		return "addresses"
	case traffic.Constant:
		return "constants"
	case traffic.Idle:
		return values + " that the loop never touches"
	case traffic.Carried:
		return values + " that the loop carries"
	case traffic.Invariant:
		return "values computed before the loop"
	case traffic.Hoisted:
		if h.Early {
			return "values loaded before the loop"
		}
		return "values loaded ahead of their use"
	}
	return "intermediate results"
}

// Growth says which group of values grew most from one peak to another, or returns "".
func Growth(base, head *Pressure, show func(traffic.Place) string) string {
	if head.Peak <= base.Peak {
		return ""
	}
	// An edit shifts the lines, so a holder's old self is one of its kind on the same line, or else of
	// the same size, or else the largest that is left.
	old, was := slices.Clone(base.Holders), make([]int, len(head.Holders))
	for _, isSame := range []func(a, b traffic.Holder) bool{
		func(a, b traffic.Holder) bool { return a.Base() == b.Base() },
		func(a, b traffic.Holder) bool { return a.Registers == b.Registers },
		func(_, _ traffic.Holder) bool { return true },
	} {
		for i, h := range head.Holders {
			if j := slices.IndexFunc(old, func(o traffic.Holder) bool { return o.Kind == h.Kind && isSame(o, h) }); j >= 0 && was[i] == 0 {
				was[i] = old[j].Registers
				old = slices.Delete(old, j, j+1)
			}
		}
	}
	most := 0
	for i, h := range head.Holders {
		if h.Registers-was[i] > head.Holders[most].Registers-was[most] {
			most = i
		}
	}
	h, from := head.Holders[most], ""
	if h.Line != 0 {
		from = ", from " + show(h.Place) + ","
	}
	return fmt.Sprintf("It needed %d before: the %s%s grew from %d to %d.", base.Peak, Holding(h), from, was[most], h.Registers)
}

// LargestKind returns the holders of the kind that holds most as one, at the line of the largest.
func (p *Pressure) LargestKind() (all traffic.Holder) {
	for _, h := range p.Holders {
		if held := p.Held(h.Kind); held > all.Registers {
			all = h
			all.Registers = held
		}
	}
	for _, h := range p.Holders {
		if h.Kind == all.Kind {
			all.Loaded, all.Early = all.Loaded && h.Loaded, all.Early && h.Early
		}
	}
	return all
}

// holders says how to need fewer registers, to a kernel that has too few.
func holders(f facts) Advice {
	peaks := PressuresOf(f.Kernel, f.Profile)
	parked, _ := f.heaviest(mix.AGPRCopy)
	if peaks == nil || len(peaks[0].Holders) == 0 || !f.lacksRegisters() && parked < noticeable {
		return Advice{}
	}
	p := &peaks[0]
	all := p.LargestKind()
	largest := p.Holders[slices.IndexFunc(p.Holders, func(h traffic.Holder) bool { return h.Kind == all.Kind })]
	fact := fmt.Sprintf("Of its %d values, %d are %s", p.Peak, all.Registers, Holding(all))
	switch {
	case largest.Line == 0:
	case largest.Registers == all.Registers:
		fact += ", from " + largest.Base().String()
	default:
		fact += fmt.Sprintf(", %d of them from %s", largest.Registers, largest.Base())
	}
	return Advice{Kind: LiveValues, Fact: fact + "." + f.toShed(p), Action: f.cure(largest, p)}
}

// toShed says how many values must go, in a sentence that starts with a space, or returns "".
func (f facts) toShed(p *Pressure) string {
	l, known := limitOf(f.Kernel)
	goal, wanted := p.Limit, withMargin(p.Peak)
	if known && !f.lacksRegisters() { // so the aim is to end the moves to AGPRs
		goal = min(goal, l.computes+p.Held(traffic.Accumulator))
	}
	if goal == 0 || wanted <= goal {
		return ""
	}
	text := fmt.Sprintf(" It must shed about %d to fit in %d", wanted-goal, goal)
	if known && goal < l.most() && f.lacksRegisters() && !f.SetsRegisters && wanted > l.most() {
		text += fmt.Sprintf(", and about %d to fit in the %d that a thread can have at most", wanted-l.most(), l.most())
	}
	return text + "."
}

const cureConstants = "The compiler hoisted them out of the loop, and a function such as sin or pow has dozens. " +
	"-mllvm -disable-machine-licm stops that for the whole file, so time its other kernels."

// cure says how to be rid of a holder. A binary does not show a loop that was unrolled whole, so no cure
// claims that there is one.
func (f facts) cure(h traffic.Holder, p *Pressure) string {
	if f.isTriton() {
		isOfLoads := h.Kind == traffic.Hoisted || h.Kind == traffic.Address
		if isOfLoads && p.Depth > 0 && !slices.Contains(strings.Fields(f.Variant), "stages=1") {
			return "Make the blocks that it loads smaller, or lower num_stages."
		}
		return "Keep fewer values in each thread: make the blocks of this configuration smaller, or raise num_warps."
	}
	there := "their line"
	if h.Line != 0 {
		there = h.Base().String()
	}
	unroll := "If " + there + " lies in an unrolled loop that indexes no local array, give that loop #pragma unroll 1."
	switch {
	case h.Kind == traffic.Accumulator:
		return "Make each wave's tile of the result smaller, or share it among more waves."
	case h.Kind == traffic.Address:
		return unroll + " Otherwise reach the elements from one pointer, by advancing it or with small constant offsets."
	case h.Kind == traffic.Constant && f.IsNVIDIA():
		return "Move the code that uses them into a __noinline__ function, out of which nothing is hoisted."
	case h.Kind == traffic.Constant:
		return cureConstants
	case h.Kind == traffic.Idle && p.Depth > 0:
		return "Load or compute them after " + loopAt(p.Loop) + ", or make that loop a kernel of its own."
	case h.Kind == traffic.Idle:
		return "Load or compute them after the loop that they wait through, or make that loop a kernel of its own."
	case h.Kind == traffic.Carried:
		return "Keep less state in each thread: spread it over more threads, or work through it in several passes."
	case h.Kind == traffic.Hoisted && h.Early:
		return "Load them where they are used, from __shared__ memory if the loop is long. If the source does so, the compiler has hoisted them. " + unroll
	case h.Kind == traffic.Invariant:
		return unroll + " Otherwise keep them in __shared__ memory, or compute them from what the loop changes."
	}
	return unroll + " Otherwise finish and store one result before starting the next, or split the kernel."
}

package advice

// A kernel that spills has run into a limit on its registers. This file says how to lift that, if
// the kernel would then fit.

import (
	"fmt"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/model/mix"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/internal/model/variant"
	"github.com/spillstat/spillstat/metrics"
)

// isTriton reports whether the kernel is a configuration from Triton, whose user sets no attributes.
func (f facts) isTriton() bool { return variant.IsJIT(f.Variant) }

// lacksRegisters reports whether the kernel spills, or a callee that has used up its registers. One
// that only saves its caller's lacks none.
func (f facts) lacksRegisters() bool {
	shared, _ := f.Moves(mix.SharedCopy)
	inCallees := f.accesses(func(s traffic.Site) bool { return s.Function != f.Name && s.Cause != traffic.Private })
	elsewhere := f.accesses(func(s traffic.Site) bool { return s.Function == f.Name || isBuiltIn(s.Function) || s.Depth > 0 })
	if shared > 0 || rule.Spills(f.Kernel) && (inCallees == 0 || elsewhere > 0) {
		return true
	}
	if inCallees == 0 {
		return false
	}
	l, known := limitOf(f.Kernel)
	return known && l.by <= byCap && f.least(metrics.VGPRCount) > l.registers-l.step
}

// withMargin returns the registers that an allocator takes for a peak. It must align wide values,
// and schedules more freely once it has room.
func withMargin(peak int) int { return peak + max(4, peak/10) }

// A need is the registers that would end a kernel's spills.
type need struct {
	peak          int // 0 unless it is measured
	all, computed int // with a margin; computed leaves out the accumulators, which AGPRs can hold
}

// isMeasured reports false if the need is only the most that the figures allow.
func (n need) isMeasured() bool { return n.peak > 0 }

// needOf reports false if the need has no bound.
func (f facts) needOf() (need, bool) {
	if peaks := PressuresOf(f.Kernel, f.Profile); peaks != nil {
		p := peaks[0]
		return need{p.Peak, withMargin(p.Peak), withMargin(p.Peak - p.Held(traffic.Accumulator))}, true
	}
	_, scratch := f.Bounds(metrics.Scratch)
	most := f.least(metrics.VGPRCount) + scratch/4
	if family := target.FamilyOf(f.Target); family != nil && family.AGPRs == target.SeparateAGPRs {
		most += f.least(metrics.AGPR)
	}
	return need{all: withMargin(most), computed: withMargin(most)}, scratch != metrics.Unbounded
}

// fits reports whether so many registers would do. gfx908 keeps accumulators in a file of their own,
// and counts any other value there as a spill. Later targets do not.
func (f facts) fits(n need, registers int) bool {
	if family := target.FamilyOf(f.Target); family != nil && family.AGPRs == target.SeparateAGPRs {
		return max(n.computed, n.all-n.computed) <= registers
	}
	return n.all <= registers
}

func registers(f facts) Advice {
	if !f.lacksRegisters() {
		return Advice{}
	}
	l, known := limitOf(f.Kernel)
	if !known {
		return f.unknownLimit()
	}
	if peaks := PressuresOf(f.Kernel, f.Profile); len(peaks) > 1 || f.SetsRegisters {
		return f.roles(peaks)
	}
	n, bounded := f.needOf()
	now := l.most()
	if l.threads > 0 {
		now = l.allows(l.threads)
	}
	if l.by >= byBlocks && (f.fits(n, now) || !n.isMeasured()) {
		return f.lift(l, now)
	}
	for threads := target.MostThreads; bounded && threads >= f.leastThreads(l); threads /= 2 {
		if threads < l.threads && f.fits(n, l.allows(threads)) {
			return f.launchBounds(l, threads, n)
		}
	}
	switch {
	case n.isMeasured(): // the advice on its holders is all there is
		return Advice{}
	case l.by == byBound && l.allows(f.leastThreads(l)) <= l.registers:
		return Advice{Kind: LiveValues, Fact: f.boundFact(l) + ".", Action: "Its blocks are stated to be that large, so keep fewer values live. spillstat explain on the binary says which lines hold them."}
	case l.by == byBound:
		return Advice{
			Kind: RegisterLimit, Fact: f.boundFact(l) + ".",
			Action: "Its figures do not show that a smaller bound would end the spills. spillstat explain on the binary says how many it needs, and what holds them.",
		}
	case f.isTriton():
		return Advice{Kind: LiveValues, Fact: f.fullFact(l), Action: f.cure(traffic.Holder{}, nil)}
	}
	return Advice{Kind: LiveValues, Fact: f.fullFact(l), Action: "No launch bound gives it more. spillstat explain on the binary says which lines hold them."}
}

// leastThreads returns the smallest bound that may be advised.
func (f facts) leastThreads(l limit) int { return max(l.wave, int(f.Stated.Threads)) }

func (f facts) fullFact(l limit) string {
	return fmt.Sprintf("It spills although it has %s, the most that a thread can use on %s.", phrase.Count(f.least(metrics.VGPRCount), l.unit), f.Target)
}

func (f facts) unknownLimit() Advice {
	if f.IsNVIDIA() { // no bound is assumed there, and a target would not help
		return Advice{
			Kind: RegisterLimit, Fact: "It spills, and the input does not give its registers; give the binary, or the log of ptxas -v.",
			Action: "Look for a limit on them: __launch_bounds__, -maxrregcount or __maxnreg__. If there is none, keep fewer values live at once.",
		}
	}
	return Advice{
		Kind: RegisterLimit, Fact: "It spills, and the input does not say what limits its registers; give the binary, or name the log's target with --target.",
		Action: "A kernel with no __launch_bounds__ is compiled for 1024 threads, which leaves each few registers. If its blocks are smaller, say so, as with __launch_bounds__(256).",
	}
}

// roles is for a kernel that shares its registers among its warps with setmaxnreg.
func (f facts) roles(peaks []Pressure) Advice {
	const step, most, slack = 8, 256, 16 // ptxas keeps some of a small budget for itself
	a := Advice{Kind: RegisterLimit, Fact: "It shares its registers among its warps with setmaxnreg, so no launch bound changes what a role has."}
	a.Action = "Give the role that spills more, and the others less."
	if len(peaks) == 0 || peaks[0].Budget == 0 {
		return a
	}
	wanted := func(p Pressure) int { return divideUp(max(withMargin(p.Peak), p.Peak+slack), step) * step }
	p := peaks[0]
	if wanted(p) > most || wanted(p) <= p.Budget {
		return Advice{}
	}
	a.Fact = fmt.Sprintf("setmaxnreg gives %d registers to the warps that need %d%s.", p.Budget, p.Peak, at(p.Place))
	a.Action = fmt.Sprintf("Raise that to %d", wanted(p))
	if f.isTriton() {
		a.Action += " in worker_num_regs"
	}
	for _, other := range peaks[1:] {
		if spare := other.Budget - wanted(other); spare > 0 {
			a.Action += fmt.Sprintf(", and take what the block then lacks from the role with %d, which can spare %d.", other.Budget, spare)
			return a
		}
	}
	a.Action += ", if the other roles can give up as many."
	return a
}

// lift is for a kernel that something holds below what its bound allows.
func (f facts) lift(l limit, allowed int) Advice {
	has := phrase.Count(l.registers, l.unit)
	a := Advice{Kind: RegisterLimit}
	switch {
	case f.isTriton():
		a.Fact = fmt.Sprintf("It spills with %s, although its num_warps allows %d.", has, allowed)
		a.Action = "Relax or remove waves_per_eu or maxnreg, at the cost of fewer resident waves."
		if l.by == byChoice {
			a.Action = fmt.Sprintf("ptxas chose so, to fit more blocks. maxnreg=%d makes it take more.", allowed)
		}
	case l.by == byBlocks:
		a.Fact = fmt.Sprintf("The second argument of __launch_bounds__ holds it to %s, where its %d threads allow %d.", has, l.threads, allowed)
		a.Action = fmt.Sprintf("Write __launch_bounds__(%d, %d), at the cost of fewer resident blocks.", l.threads, f.mostBlocks(l))
	case l.by == byCap:
		a.Fact = fmt.Sprintf("-maxrregcount or __maxnreg__ holds it to %s.", has)
		a.Action = "Raise or remove that, at the cost of fewer resident warps."
		if n, _ := f.needOf(); n.isMeasured() {
			a.Action = fmt.Sprintf("Raise that to %d, or remove it, at the cost of fewer resident warps.", min(divideUp(n.all, l.step)*l.step, allowed))
		}
	case l.by == byChoice:
		a.Fact = fmt.Sprintf("ptxas chose %s, to fit more blocks, although it could have taken %d.", has, f.RegisterCap)
		a.Action = "__launch_bounds__ with your block size and a second argument of 1 stops that."
		if l.threads > 0 {
			a.Action = fmt.Sprintf("__launch_bounds__(%d, 1) stops that.", l.threads)
		}
	default:
		limits := "amdgpu_waves_per_eu, amdgpu_num_vgpr, or a second argument of __launch_bounds__"
		if f.IsNVIDIA() {
			limits = "-maxrregcount, __maxnreg__, or a second argument of __launch_bounds__"
		}
		a.Fact = fmt.Sprintf("It spills with %s, although %s allows a thread %d.", has, f.Target, l.most())
		if l.threads > 0 {
			a.Fact = fmt.Sprintf("It spills with %s, although its bound of %d threads allows %d.", has, l.threads, allowed)
		}
		a.Action = fmt.Sprintf("Look for a limit that asks for more occupancy: %s. Relax or remove it, at the cost of fewer resident waves.", limits)
		if l.threads == 0 { // a log gives neither the bound nor the calls
			a.Action += " A large first argument of __launch_bounds__ is such a limit too. The binary tells which holds."
		}
	}
	return a
}

// mostBlocks returns the largest second argument of __launch_bounds__ that leaves enough registers.
func (f facts) mostBlocks(l limit) int {
	n, _ := f.needOf()
	blocks, threads := 1, divideUp(l.threads, l.wave)*l.wave
	for n.isMeasured() && l.allows((blocks+1)*threads) >= max(n.all, l.registers+1) {
		blocks++
	}
	return blocks
}

func (f facts) boundFact(l limit) string {
	has := phrase.Count(l.allows(l.threads), l.unit)
	switch {
	case f.Launch.MaxWorkgroup == 0:
		return fmt.Sprintf("It has %s, which is what a bound of %d threads allows", has, l.threads)
	case f.Launch.CUMode:
		return fmt.Sprintf("Under -mcumode, a bound of %d threads holds it to %s", l.threads, has)
	}
	return fmt.Sprintf("A bound of %d threads holds it to %s", l.threads, has)
}

func (f facts) launchBounds(l limit, threads int, n need) Advice {
	a, allowed := Advice{Kind: LaunchBounds, Fact: f.boundFact(l) + ".", Threads: threads}, l.allows(threads)
	if l.by >= byBlocks {
		lead := "It spills with"
		if l.by == byChoice {
			lead = "ptxas chose"
		}
		a.Fact = fmt.Sprintf("%s %s, and the %d that its bound of %d threads allows would not do either.", lead, phrase.Count(l.registers, l.unit), l.allows(l.threads), l.threads)
	}
	if f.isTriton() {
		a.Action = fmt.Sprintf("num_warps=%d would allow %d, and gives each thread more of a block, so make the blocks smaller too.", threads/l.wave, allowed)
		return a
	}
	bound := fmt.Sprintf("__launch_bounds__(%d)", threads)
	if f.IsNVIDIA() { // or ptxas may leave registers unused, to fit a second block
		bound = fmt.Sprintf("__launch_bounds__(%d, 1)", threads)
	} else if l.by == byAttribute {
		bound += ", with no second argument and no amdgpu_waves_per_eu,"
	}
	a.Action = fmt.Sprintf("%s allows %d, which should be enough. It must then be launched with at most %d threads a block%s.", bound, allowed, threads, wavesLost(l, allowed))
	if n.peak > l.computes && n.computed > l.computes {
		a.Action += fmt.Sprintf(" What exceeds %d waits in AGPRs, at the cost of a move for each use.", l.computes)
	}
	return a
}

// wavesLost returns a clause on the occupancy that so many registers allow, or "" if that is unknown or no
// lower. It takes the worst case, since an allocator may take all that a bound allows.
func wavesLost(l limit, registers int) string {
	if l.waves == nil || l.waves(registers) >= l.waves(l.registers) {
		return ""
	}
	return fmt.Sprintf(", and its registers may allow only %s per SIMD instead of %d", phrase.Count(l.waves(registers), "wave"), l.waves(l.registers))
}

package advice

import (
	"fmt"
	"strings"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/internal/model/variant"
	"github.com/spillstat/spillstat/metrics"
)

// A kernel that spills has run into a limit on its registers. This file works out which.

// smallBlock is a bound at which every target gives a thread all the registers that it can address.
const smallBlock = 256

// A budget says how many registers a thread can have.
type budget struct {
	unit   string
	step   int                   // a kernel within so many registers of a limit is held by it
	allows func(threads int) int // with a block of that size, all of which must be resident at once
	waves  func(registers int) int
}

func budgetOf(k *metrics.Kernel) (_ budget, ok bool) {
	if k.IsNVIDIA() {
		const file, partitions, warp, step, most = 65536, 4, 32, 8, 255
		return budget{unit: "register", step: step, allows: func(threads int) int {
			warps := divideUp(divideUp(threads, warp), partitions) * partitions
			return min(file/(warps*warp)/step*step, most)
		}}, true
	}
	u := target.Usage{Family: target.FamilyOf(k.Target), WaveSize: int(k.Launch.WaveSize)}
	if u.Family == nil {
		return budget{}, false
	}
	if u.WaveSize == 0 {
		u.WaveSize = u.WaveSizes[0]
	}
	return budget{"VGPR", u.VGPRStep, func(threads int) int {
		registers := u.MostRegisters
		for registers > 1 && u.VectorLimit(registers) < divideUp(divideUp(threads, u.WaveSize), target.SIMDsPerUnit) {
			registers--
		}
		return registers
	}, u.VectorLimit}, true
}

func divideUp(n, divisor int) int { return (n + divisor - 1) / divisor }

// isTriton reports whether the kernel is a configuration from Triton, whose user sets no attributes.
func (f facts) isTriton() bool { return variant.IsJIT(f.Variant) }

// spillsToMemory reports whether the kernel is known to, or a callee that has used up its registers.
func (f facts) spillsToMemory(held bool) bool {
	_, scratch := f.Bounds(metrics.Scratch)
	inCallees := f.accesses(func(s traffic.Site) bool { return s.Function != f.Name && s.Cause != traffic.Private })
	return scratch > 0 && (rule.Spills(f.Kernel) || held && inCallees > 0)
}

// onlyCalleesSpill reports whether there are accesses, and all lie outside the loops of the user's callees.
func (f facts) onlyCalleesSpill() bool {
	elsewhere := f.accesses(func(s traffic.Site) bool { return s.Function == f.Name || isBuiltIn(s.Function) || s.Depth > 0 })
	return len(f.Sites) > 0 && elsewhere == 0
}

func registers(f facts) Advice {
	if !f.spillsToMemory(true) { // whatever its budget, which is slow to work out
		return Advice{}
	}
	b, known := budgetOf(f.Kernel)
	used, hasCount := f.Get(metrics.VGPRCount)
	if !known || !hasCount {
		if !f.spillsToMemory(false) {
			return Advice{}
		}
		if f.IsNVIDIA() { // no bound is assumed there, and a target would not help
			return Advice{
				RegisterLimit, "It spills, and the input does not give its registers; give the binary, or the log of ptxas -v.",
				"Look for a limit on them: __launch_bounds__, -maxrregcount or __maxnreg__. If there is none, keep fewer values live at once.",
			}
		}
		return Advice{
			LaunchBounds, "It spills, and the input does not say what limits its registers; give the binary, or name the log's target with --target.",
			"A kernel with no __launch_bounds__ is compiled for 1024 threads, which leaves each few registers. If its blocks are smaller, say so, as with __launch_bounds__(256).",
		}
	}
	most, threads := b.allows(smallBlock), int(f.Launch.MaxWorkgroup)
	isHeldTo := func(limit int) bool { return used <= limit && used > limit-b.step }
	if threads == 0 && !f.Decoded && isHeldTo(b.allows(target.MostThreads)) { // a log does not give the bound
		threads = target.MostThreads
	}
	byBound := threads > 0 && b.allows(threads) < most && (isHeldTo(b.allows(threads)) || f.IsNVIDIA() && !strings.Contains(f.Variant, " maxnreg="))
	switch {
	case !f.spillsToMemory(byBound || isHeldTo(most)):
		return Advice{}
	case f.onlyCalleesSpill() && !isHeldTo(most) && (threads == 0 || !isHeldTo(b.allows(threads))): // they save registers, and lack none
		return Advice{}
	case isHeldTo(most):
		action := "No launch bound gives it more. Keep fewer values live at once: make tiles smaller, unroll less, or split the kernel."
		if f.isTriton() {
			action = "Keep fewer values in each thread: make the blocks of this configuration smaller, or raise num_warps."
		}
		return Advice{LiveValues, fmt.Sprintf("It spills although it has %s, the most that a thread can address on %s.", phrase.Count(used, b.unit), f.Target), action}
	case byBound:
		return f.launchBounds(b, used, threads)
	}
	limits := "amdgpu_waves_per_eu, amdgpu_num_vgpr, or a second argument of __launch_bounds__"
	if f.isTriton() {
		limits = "waves_per_eu or maxnreg"
	} else if f.IsNVIDIA() {
		limits = "-maxrregcount, __maxnreg__, or a second argument of __launch_bounds__"
	}
	action := fmt.Sprintf("Look for a limit that asks for more occupancy: %s. Relax or remove it, at the cost of fewer resident waves.", limits)
	if !f.Decoded && f.Launch.MaxWorkgroup == 0 { // a log gives neither the bound nor the calls
		action += " A large first argument of __launch_bounds__ is such a limit too."
		if f.IsNVIDIA() {
			action += " With no limit, the spills are a callee's; the binary tells which."
		}
	}
	return Advice{RegisterLimit, fmt.Sprintf("It spills with %s, although %s allows a thread %d.", phrase.Count(used, b.unit), f.Target, most), action}
}

func (f facts) launchBounds(b budget, used, threads int) Advice {
	fact := fmt.Sprintf("A bound of %d threads holds it to %s", threads, phrase.Count(used, b.unit))
	if f.Launch.MaxWorkgroup == 0 {
		fact = fmt.Sprintf("It has %s, which is what a bound of %d threads allows", phrase.Count(used, b.unit), threads)
	}
	if f.isTriton() {
		warps := smallBlock / int(max(f.Launch.WaveSize, 1))
		return Advice{LaunchBounds, fact + ".", fmt.Sprintf("num_warps=%d would allow %d, and gives each thread more of a block, so make the blocks smaller too.", warps, b.allows(smallBlock))}
	}
	if threads == target.MostThreads && !f.IsNVIDIA() {
		fact += "; that is the default without __launch_bounds__"
	}
	bound, most := fmt.Sprintf("__launch_bounds__(%d)", smallBlock), b.allows(smallBlock)
	action := fmt.Sprintf("%s would allow %d", bound, most)
	if f.IsNVIDIA() { // ptxas may leave registers unused, to fit a second block
		action = fmt.Sprintf("%s would allow up to %d, and __launch_bounds__(%d, 1) stops ptxas from saving registers for a second block", bound, most, smallBlock)
	} else if middle := b.allows(2 * smallBlock); middle > used && threads > 2*smallBlock {
		if middle == most {
			action += fmt.Sprintf(", and so would a bound of %d", 2*smallBlock)
		} else {
			action += fmt.Sprintf(", and a bound of %d would allow %d", 2*smallBlock, middle)
		}
	}
	action += fmt.Sprintf(". It must then be launched with at most %d threads a block", smallBlock)
	if b.waves == nil {
		action += fmt.Sprintf(", and if it takes all %d, only one such block fits on an SM.", most)
	} else {
		action += fmt.Sprintf(", and if it takes all %d, its registers allow %s per SIMD instead of %d.", most, phrase.Count(b.waves(most), "wave"), b.waves(used))
	}
	return Advice{LaunchBounds, fact + ".", action}
}

package advice

// This file works out how many registers a thread may have, and what holds it to that.

import (
	"sort"
	"strings"

	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/metrics"
)

// A budget says how many registers a thread can have on a target.
type budget struct {
	unit   string
	step   int                   // a kernel within so many registers of a limit is held by it
	wave   int                   // threads
	allows func(threads int) int // with a block of that size, all of which must be resident at once
	waves  func(registers int) int
	// computes is the most that ordinary instructions can address. The rest are AGPRs.
	computes int
}

func budgetOf(k *metrics.Kernel) (_ budget, ok bool) {
	if k.IsNVIDIA() {
		const file, partitions, warp, step, most = 65536, 4, 32, 8, 255
		return budget{unit: "register", step: step, wave: warp, computes: most, allows: func(threads int) int {
			warps := divideUp(divideUp(threads, warp), partitions) * partitions
			return min(file/(warps*warp)/step*step, most)
		}}, true
	}
	u := target.Usage{Family: target.FamilyOf(k.Target), WaveSize: int(k.Launch.WaveSize), CUMode: k.Launch.CUMode}
	if u.Family == nil {
		return budget{}, false
	}
	if u.WaveSize == 0 {
		u.WaveSize = u.WaveSizes[0]
	}
	b := budget{unit: "VGPR", step: u.VGPRStep, wave: u.WaveSize, waves: u.VectorLimit, computes: u.MostRegisters}
	if u.AGPRs == target.UnifiedAGPRs {
		b.computes /= 2
	}
	b.allows = func(threads int) int {
		waves := divideUp(divideUp(threads, u.WaveSize), u.SIMDs())
		return sort.Search(u.MostRegisters, func(registers int) bool { return u.VectorLimit(registers+1) < waves })
	}
	return b, true
}

func divideUp(n, divisor int) int { return (n + divisor - 1) / divisor }

// most returns the registers that no bound can add to.
func (b budget) most() int { return b.allows(b.wave) }

// A limiter is what keeps a kernel from having more registers.
type limiter uint8

const (
	byTarget    limiter = iota
	byBound             // the first argument of __launch_bounds__, or the size that AMD's compiler assumes
	byBlocks            // its second argument, on NVIDIA
	byCap               // -maxrregcount or __maxnreg__
	byChoice            // ptxas took fewer than it could, to fit more blocks
	byAttribute         // on AMD, one that the binary does not record; in a log, anything
)

// A limit is the registers that a thread may have.
type limit struct {
	budget
	by        limiter
	registers int
	threads   int // the kernel's bound, or 0 if it has none or that is not known
}

// limitOf reports false if the input gives no target, or no count of registers.
func limitOf(k *metrics.Kernel) (l limit, ok bool) {
	b, known := budgetOf(k)
	used, counted := k.Get(metrics.VGPRCount)
	if !known || !counted {
		return l, false
	}
	l = limit{budget: b, by: byTarget, registers: b.most(), threads: int(k.Launch.MaxWorkgroup)}
	isHeldTo := func(registers int) bool { return used > registers-b.step }
	if l.threads == 0 && k.Launch.WaveSize == 0 && !k.IsNVIDIA() && used <= b.allows(target.MostThreads) && isHeldTo(b.allows(target.MostThreads)) {
		l.threads = target.MostThreads // a log does not give the bound
	}
	if l.threads > 0 && b.allows(l.threads) < l.registers && used <= b.allows(l.threads) {
		l.by, l.registers = byBound, b.allows(l.threads)
	}
	if given := int(k.RegisterCap); given > 0 && given < l.registers {
		l.by, l.registers = byCap, given
		if l.threads > 0 && !strings.Contains(k.Variant, " maxnreg=") {
			l.by = byBlocks
		}
	}
	agprs, _ := k.Bounds(metrics.AGPR)
	isSplit := agprs > 0 && used-agprs > min(l.registers/2, b.computes)-b.step // its VGPRs are used up, and its AGPRs are not
	if rule.Spills(k) && !isHeldTo(l.registers) && !isHeldTo(b.computes) && !isSplit {
		l.by, l.registers = byAttribute, used
		if k.RegisterCap > 0 {
			l.by = byChoice
		}
	}
	return l, true
}

package metrics

import (
	"sort"

	"github.com/spillstat/spillstat/internal/model/target"
)

// usage returns what k takes of an AMD target. ok is false if that is not known.
func (k *Kernel) usage() (u target.Usage, ok bool) {
	u = target.Usage{
		Family: target.FamilyOf(k.Target), Corrected: k.OccupancyModel >= target.Corrected,
		WaveSize: int(k.Launch.WaveSize), MinWorkgroup: int(k.Launch.MinWorkgroup), MaxWorkgroup: int(k.Launch.MaxWorkgroup),
		Allocated: int(k.Launch.Allocated), CUMode: k.Launch.CUMode,
	}
	u.Registers, _ = k.Get(VGPRCount)
	u.SGPRs, _ = k.Get(SGPR)
	u.LDS, _ = k.Get(LDS)
	if u.Family == nil || min(u.Registers, u.SGPRs, u.LDS) == Unknown {
		return u, false
	}
	u.LDS += int(k.Stated.Shared)
	if k.Stated.Threads != 0 {
		u.MinWorkgroup, u.MaxWorkgroup = k.Threads(), k.Threads()
	} else if k.Stated.HasShared && u.MaxWorkgroup == 0 { // a log, for which the best size counts
		u.MinWorkgroup, u.MaxWorkgroup = 1, target.MostThreads
	}
	if len(u.WaveSizes) == 1 {
		u.WaveSize = u.WaveSizes[0]
	}
	return u, u.WaveSize == 0 || u.WaveSize == 32 || u.WaveSize == 64
}

// Allocate records that the hardware gives an AMD kernel so many vector registers, although it
// uses fewer. That is kept only if it costs waves: LLVM also asks for more where LDS sets the limit.
func (k *Kernel) Allocate(registers int) {
	u, ok := k.usage()
	if !ok || u.WaveSize == 0 {
		return
	}
	with, without := u.VectorLimit(registers), u.VectorLimit(u.Registers)
	if u.MaxWorkgroup != 0 {
		without = u.Waves()
	}
	if with < without {
		k.Launch.Allocated = uint16(registers)
	}
	if printed, _ := k.Get(Occupancy); printed > with {
		k.Set(Occupancy, with)
	}
}

// The limiters that are no metric.
const (
	ByAllocation   = "waves_per_eu" // see [Launch.Allocated]
	ByTensorMemory = "tensor_columns"
)

// A Limiter is something that keeps a kernel from gaining a wave.
type Limiter struct {
	// By is "vgpr_count", "sgpr", "lds", [ByAllocation], [ByTensorMemory] or "workgroup". The last is the workgroup's
	// size. A log does not give that size, so there it can also be LDS.
	By string
	// Cut is how many registers or bytes must go; 0 if that is not known.
	Cut int
}

// Limiters returns what holds the kernel's occupancy where it is. All of them
// must give way before it gains a wave. There are none at the target's maximum.
// ok is false if the target, or a figure that matters, is unknown.
//
// If the input gives the largest workgroup, the cuts are those for a launch of that size.
func (k *Kernel) Limiters() (limiters []Limiter, ok bool) {
	if k.IsNVIDIA() {
		return k.warpLimiters()
	}
	waves, known := k.Get(Occupancy)
	u, ok := k.usage()
	switch {
	case !known || !ok:
		return nil, false
	case waves >= u.MaxWaves:
		return nil, true
	case u.Allocated > 0 && u.VectorLimit(u.Allocated) <= waves && (u.MaxWorkgroup == 0 || u.GroupLimit(u.LDS) > waves):
		limiters = []Limiter{{By: ByAllocation}}
	case u.MaxWorkgroup == 0 || u.WaveSize == 0:
		limiters = limitersOfLog(u, waves)
	default:
		limiters = limitersOfLaunch(u, waves)
	}
	return limiters, limiters != nil
}

// limitersOfLaunch is for a kernel whose largest workgroup is known.
func limitersOfLaunch(u target.Usage, waves int) []Limiter {
	wanted := u.WithAnotherGroup(waves) // waves come in whole workgroups
	u.MinWorkgroup = 0
	if u.GroupLimit(0) < wanted {
		return append(registerLimiters(u, waves+1), Limiter{By: "workgroup"})
	}
	return appendCut(registerLimiters(u, wanted), LDS, u.LDS, u.GroupLimit, wanted)
}

// limitersOfLog is for a kernel of which neither the launch nor the compiler is known.
func limitersOfLog(u target.Usage, waves int) []Limiter {
	if u.WaveSize == 0 { // RDNA runs wave32, unless wave64 explains the figure too
		u.WaveSize = 64
		if u.VectorLimit(u.Registers) == waves {
			return nil
		}
		u.WaveSize = 32
	}
	// The corrected rules are the hardware's, so they hold unless the figure shows older ones.
	u.Corrected = true
	u.Corrected = u.ScalarLimit(u.SGPRs) >= waves
	if limiters := registerLimiters(u, waves+1); limiters != nil {
		return limiters
	}
	u.MinWorkgroup = 0
	for threads := u.WaveSize; threads <= target.MostThreads; threads += u.WaveSize {
		u.MaxWorkgroup = threads
		if u.GroupLimit(0) <= waves {
			return []Limiter{{By: "workgroup"}}
		}
	}
	return []Limiter{{By: LDS.String()}}
}

func registerLimiters(u target.Usage, wanted int) []Limiter {
	limiters := appendCut(nil, VGPRCount, u.Registers, u.VectorLimit, wanted)
	return appendCut(limiters, SGPR, u.SGPRs, u.ScalarLimit, wanted)
}

// appendCut adds the least cut of m with which limit gives the wanted waves, if one is needed.
func appendCut(limiters []Limiter, m Metric, used int, limit func(int) int, wanted int) []Limiter {
	if limit(used) >= wanted {
		return limiters
	}
	tooMuch := sort.Search(used, func(n int) bool { return limit(n) < wanted })
	return append(limiters, Limiter{m.String(), used - tooMuch + 1})
}

package metrics

import (
	"sort"

	"github.com/spillstat/spillstat/internal/model/target"
)

// Occupancy is the least of three limits, from vector registers, scalar
// registers and whole workgroups. They are modelled as LLVM 19 to 22 compute them.

const simdsPerUnit = 4

// A usage is what a kernel takes of its target.
type usage struct {
	*target.Family
	launch                Launch
	registers, sgprs, lds int
}

func (k *Kernel) usage() (u usage, ok bool) {
	u = usage{Family: target.FamilyOf(k.Target), launch: k.Launch}
	u.registers, _ = k.Get(VGPRCount)
	u.sgprs, _ = k.Get(SGPR)
	u.lds, _ = k.Get(LDS)
	if u.Family == nil || min(u.registers, u.sgprs, u.lds) == Unknown {
		return u, false
	}
	if !u.RDNA {
		u.launch.WaveSize = 64
	}
	wave := u.launch.WaveSize
	return u, wave == 0 || wave == 32 || wave == 64
}

func (u *usage) clamp(waves int) int { return max(1, min(waves, u.MaxWaves)) }

func (u *usage) vectorLimit(registers int) int {
	file, step := u.VGPRFile, u.VGPRStep
	if u.RDNA && u.launch.WaveSize == 64 {
		file, step = file/2, step/2
	}
	return u.clamp(file / roundUp(min(max(registers, 1), file), step))
}

func (u *usage) scalarLimit(sgprs int) int {
	switch {
	case u.RDNA || sgprs <= 80:
		return u.MaxWaves
	case sgprs <= 88:
		return u.clamp(9)
	case sgprs <= 100:
		return u.clamp(8)
	}
	return u.clamp(7)
}

// groupLimit takes the best size of workgroup in the kernel's range, as LLVM does
// from release 20. With no least size it takes the largest, as earlier ones do.
func (u *usage) groupLimit(lds int) int {
	slots := simdsPerUnit * u.MaxWaves
	resident := func(threads uint16) (wavesEach, groups int) {
		wavesEach = divideUp(int(threads), int(u.launch.WaveSize))
		groups = min(slots/wavesEach, u.LDSPool/max(lds, 1))
		if wavesEach > 1 {
			groups = min(groups, u.Barriers)
		}
		return wavesEach, groups
	}
	large, largeGroups := resident(u.launch.MaxWorkgroup)
	waves := large * largeGroups
	if least := u.launch.MinWorkgroup; least != 0 && least < u.launch.MaxWorkgroup {
		if small, groups := resident(least); small*groups > waves {
			waves = groups * (small + min((slots-groups*small)/groups, large-small))
		}
	}
	return u.clamp(divideUp(waves, simdsPerUnit))
}

// leastGroupLimit returns the lowest limit that any size of workgroup gives with no LDS.
func (u usage) leastGroupLimit() int {
	const mostThreads = 1024
	least := u.MaxWaves
	for threads := u.launch.WaveSize; threads <= mostThreads; threads += u.launch.WaveSize {
		u.launch.MaxWorkgroup = threads
		least = min(least, u.groupLimit(0))
	}
	return least
}

// A Limiter is something that keeps a kernel from gaining a wave.
type Limiter struct {
	// By is "vgpr_count", "sgpr", "lds" or "workgroup". The last is the workgroup's
	// size. A log does not give that size, so there it can also be LDS.
	By string
	// Cut is how many registers or bytes must go; 0 if that is not known.
	Cut int
}

// Limiters returns what holds the kernel's occupancy where it is. All of them
// must give way before it gains a wave. There are none at the target's maximum.
// ok is false if the target, or a figure that matters, is unknown.
func (k *Kernel) Limiters() (limiters []Limiter, ok bool) {
	waves, known := k.Get(Occupancy)
	u, ok := k.usage()
	if !known || !ok {
		return nil, false
	}
	if waves >= u.MaxWaves {
		return nil, true
	}
	if u.launch.WaveSize == 0 { // a log for RDNA: wave32, unless wave64 explains it too
		if u.launch.WaveSize = 64; u.vectorLimit(u.registers) == waves {
			return nil, false
		}
		u.launch.WaveSize = 32
	}

	add := func(m Metric, used int, limit func(int) int) {
		if limit(used) <= waves {
			tooMuch := sort.Search(used, func(n int) bool { return limit(n) <= waves })
			limiters = append(limiters, Limiter{m.String(), used - tooMuch + 1})
		}
	}
	add(VGPRCount, u.registers, u.vectorLimit)
	add(SGPR, u.sgprs, u.scalarLimit)
	switch sized := u.launch.MaxWorkgroup != 0; {
	case sized && u.groupLimit(0) > waves:
		add(LDS, u.lds, u.groupLimit)
	case !sized && limiters == nil && waves < u.leastGroupLimit():
		limiters = append(limiters, Limiter{By: LDS.String()})
	case sized || limiters == nil:
		limiters = append(limiters, Limiter{By: "workgroup"})
	}
	return limiters, limiters != nil
}

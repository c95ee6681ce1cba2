package metrics

import (
	"sort"

	"github.com/spillstat/spillstat/internal/model/target"
)

// On NVIDIA, occupancy is the number of resident warps on one multiprocessor.

// ownShared returns the bounds of the kernel's shared memory, with the bytes that are stated and without the driver's.
func (k *Kernel) ownShared() (least, most int) {
	least, most = k.Bounds(LDS)
	stated := int(k.Stated.Shared)
	return max(least-int(k.ReservedLDS), 0) + stated, max(most-int(k.ReservedLDS), 0) + stated
}

// deriveWarps sets the occupancy of an NVIDIA kernel. With no size of block, it is an estimate
// for the best size. Registers or shared memory that are only bounded give a range.
func (k *Kernel) deriveWarps() {
	sm := target.SMOf(k.Target)
	_, known := k.Get(Occupancy)
	leastRegisters, mostRegisters := k.Bounds(VGPRCount)
	leastShared, mostShared := k.ownShared()
	if sm == nil || known || mostRegisters == Unbounded || mostShared+int(k.ReservedLDS) >= Unbounded {
		return
	}
	threads := k.Threads()
	sm = sm.WithTensorMemory(int(k.Launch.TensorColumns))
	least, most := sm.Warps(mostRegisters, mostShared, threads), sm.Warps(leastRegisters, leastShared, threads)
	if least == most {
		k.Set(Occupancy, least)
	} else {
		k.SetRange(Occupancy, least, most)
	}
	k.OccupancyEstimated = threads == 0
}

// warpLimiters is [Kernel.Limiters] for an NVIDIA kernel.
func (k *Kernel) warpLimiters() (limiters []Limiter, ok bool) {
	sm := target.SMOf(k.Target)
	warps, hasWarps := k.Get(Occupancy)
	registers, hasRegisters := k.Get(VGPRCount)
	shared, mostShared := k.ownShared()
	threads := k.Threads()
	switch {
	case sm == nil || !hasWarps || !hasRegisters || shared != mostShared:
		return nil, false
	case warps >= sm.MaxWarps:
		return nil, true
	}

	// fit returns the most of a resource with which there are more warps, and records the cut.
	fit := func(m Metric, used int, warpsWith func(int) int) int {
		if warpsWith(used) > warps {
			return used
		}
		most := sort.Search(used, func(n int) bool { return warpsWith(n) <= warps }) - 1
		limiters = append(limiters, Limiter{m.String(), used - most})
		return most
	}
	if sm.WithTensorMemory(int(k.Launch.TensorColumns)).Warps(0, 0, threads) <= warps && sm.Warps(0, 0, threads) > warps {
		limiters = append(limiters, Limiter{By: ByTensorMemory})
	}
	// If no cut helps at this size of block, the rest is worked out for the best size.
	needsAnotherSize := sm.Warps(0, 0, threads) <= warps
	if needsAnotherSize {
		threads = 0
	}
	registers = fit(VGPRCount, registers, func(n int) int { return sm.Warps(n, 0, threads) })
	fit(LDS, shared, func(n int) int { return sm.Warps(registers, n, threads) })
	if needsAnotherSize {
		limiters = append(limiters, Limiter{By: "workgroup"})
	}
	return limiters, limiters != nil
}

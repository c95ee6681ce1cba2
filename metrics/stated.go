package metrics

import (
	"cmp"

	"github.com/spillstat/spillstat/internal/model/target"
)

// Stated is what no compiler knows of a kernel's launches. In the zero value, nothing is stated.
type Stated struct {
	Shared    uint32 // bytes of shared memory for each block, besides the static ones in [LDS]
	Threads   uint16 // of a block, or 0
	HasShared bool   // Shared is stated, if only as 0
}

func (s Stated) key() uint64 {
	key := uint64(s.Shared)<<32 | uint64(s.Threads)<<16
	if s.HasShared {
		key++
	}
	return key
}

// State records how the kernel is launched, in place of what was stated before, and works out again
// its occupancy and whether it can launch. A size of block that the kernel's own bounds rule out is
// ignored, so that one size can be stated for a whole build.
func (k *Kernel) State(s Stated) {
	if s.Threads < k.Launch.MinWorkgroup || s.Threads > cmp.Or(k.Launch.MaxWorkgroup, target.MostThreads) {
		s.Threads = 0
	}
	if s == k.Stated {
		return
	}
	if k.WhyCannotLaunch() != "" {
		k.Set(CannotLaunch, Unknown)
	}
	printed, isPrinted := k.Get(Occupancy)
	isPrinted = isPrinted && !k.OccupancyEstimated && !k.IsNVIDIA()
	k.Stated = s
	k.DeriveCannotLaunch()
	if !k.canDeriveOccupancy() {
		k.SharedAtLaunch = k.SharedAtLaunch || s.Shared > 0
		return
	}
	k.Set(Occupancy, Unknown)
	k.Derive()
	if derived, _ := k.Get(Occupancy); isPrinted && printed <= derived { // the compiler knows limits that a log does not show
		k.Set(Occupancy, printed)
		k.OccupancyEstimated = false
	}
}

func (k *Kernel) canDeriveOccupancy() bool {
	if k.IsNVIDIA() {
		return target.SMOf(k.Target) != nil
	}
	u, ok := k.usage()
	return ok && u.WaveSize != 0 && u.MaxWorkgroup != 0
}

// Threads returns the size of block for which occupancy is worked out: the stated one, or else the
// kernel's bound. It is 0 if there is neither.
func (k *Kernel) Threads() int { return int(cmp.Or(k.Stated.Threads, k.Launch.MaxWorkgroup)) }

// OccupancyIsMost reports whether the figure for [Occupancy] leaves out shared memory that is given at
// launch, so that fewer waves may fit.
func (k *Kernel) OccupancyIsMost() bool {
	return k.SharedAtLaunch && (!k.Stated.HasShared || !k.canDeriveOccupancy())
}

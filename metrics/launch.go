package metrics

import (
	"fmt"

	"github.com/spillstat/spillstat/internal/model/target"
)

// DeriveCannotLaunch is the part of [Kernel.Derive] that sets [CannotLaunch]. The metric stays
// unknown for every other kernel, since a launch can fail for reasons that no figure shows.
func (k *Kernel) DeriveCannotLaunch() {
	if k.Lacks(CannotLaunch) && k.WhyCannotLaunch() != "" {
		k.Set(CannotLaunch, 1)
	}
}

// CannotLaunch reports whether the kernel is known to need more than its target gives a block.
func (k *Kernel) CannotLaunch() bool {
	figure, _ := k.Get(CannotLaunch)
	return figure == 1
}

// WhyCannotLaunch returns a sentence that says what the kernel needs more of than its target gives
// a block, or "" if its figures show no such thing.
func (k *Kernel) WhyCannotLaunch() string {
	threads, columns := int(max(k.Launch.MinWorkgroup, k.Stated.Threads)), int(k.Launch.TensorColumns)
	most, known := target.BlockOf(k.Target, int(k.Launch.WaveSize), threads, k.Launch.CUMode)
	if !known {
		return ""
	}
	shared, _ := k.ownShared()
	registers, _ := k.Bounds(VGPRCount)
	switch {
	case shared > most.Shared:
		return fmt.Sprintf("It needs %d bytes of shared memory, and a block on %s can have %d.", shared, k.Target, most.Shared)
	case threads > target.MostThreads:
		return fmt.Sprintf("It needs %d threads, and a block can have %d.", threads, target.MostThreads)
	case threads > 1 && registers > most.Registers:
		return fmt.Sprintf("It needs %d registers, and a block of %d threads on %s can have %d for each.", registers, threads, k.Target, most.Registers)
	case columns > target.TensorColumns:
		return fmt.Sprintf("It needs %d columns of tensor memory, and a block can have %d.", columns, target.TensorColumns)
	}
	return ""
}

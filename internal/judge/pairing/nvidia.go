package pairing

import "github.com/spillstat/spillstat/metrics"

// onlyReserves reports whether two figures for shared memory differ only in the bytes that the
// driver reserves. A cubin counts those, and a log does not.
func onlyReserves(a, b *metrics.Kernel) bool {
	inA, _ := a.Get(metrics.LDS)
	inB, _ := b.Get(metrics.LDS)
	return inA-int(a.ReservedLDS) == inB-int(b.ReservedLDS)
}

// atBlockSizeOf returns k with its occupancy for the other kernel's size of block, if only that
// one has a size. A log never has, and its estimate for the best size would look like a change.
func atBlockSizeOf(other, k *metrics.Kernel) *metrics.Kernel {
	if !k.IsNVIDIA() || !k.OccupancyEstimated || other.Launch.MaxWorkgroup == 0 {
		return k
	}
	resized := *k
	resized.Launch = other.Launch
	resized.Set(metrics.Occupancy, metrics.Unknown)
	resized.Derive()
	return &resized
}

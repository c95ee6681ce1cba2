package render

import (
	"slices"

	"github.com/spillstat/spillstat/internal/judge/advice"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
)

// hintFor returns a line on what to do about a finding, or "". A kernel that spills needs more
// registers, so it is not told how to gain a wave unless it breaks a rule on occupancy.
func hintFor(f *gate.Finding) string {
	ops, _ := f.Kernel.Bounds(metrics.ScratchOps)
	if !rule.Spills(f.Kernel) && ops == 0 || slices.Contains(f.Rule.Sum, metrics.Occupancy) {
		return OccupancyHint(f.Kernel)
	}
	if _, known := f.Kernel.Get(metrics.VGPRCount); !known {
		return ""
	}
	if all := advice.For(f.Kernel, nil); len(all) > 0 && rule.Spills(f.Kernel) {
		return all[0].String()
	}
	return "spillstat explain says where, and what to do"
}

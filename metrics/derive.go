package metrics

import (
	"github.com/spillstat/spillstat/internal/model/target"
)

// Derive fills in what follows from a kernel's target and its other figures: occupancy,
// [CannotLaunch], and on AMD vgpr_count from vgpr, and vgpr or its range from vgpr_count.
// It changes no figure that is known.
func (k *Kernel) Derive() {
	if k.Target == "" {
		return
	}
	if k.IsNVIDIA() {
		k.deriveWarps()
	} else {
		k.deriveAMD()
	}
	k.DeriveCannotLaunch()
}

func (k *Kernel) deriveAMD() {
	family := target.FamilyOf(k.Target)
	_, hasVGPR := k.Get(VGPR)
	_, hasCount := k.Get(VGPRCount)
	if hasVGPR && !hasCount && family != nil {
		k.deriveCount(family)
	} else if hasCount && !hasVGPR {
		k.deriveVGPR(family)
	}

	if _, known := k.Get(Occupancy); !known && k.Candidates(Occupancy) == nil {
		if u, ok := k.usage(); ok && u.WaveSize != 0 && u.MaxWorkgroup != 0 {
			k.Set(Occupancy, u.Waves())
			k.OccupancyEstimated = true
		}
	}
}

func (k *Kernel) deriveCount(family *target.Family) {
	vgpr, _ := k.Get(VGPR)
	agpr, hasAGPR := k.Get(AGPR)
	switch {
	case family.AGPRs == target.NoAGPRs && !hasAGPR, hasAGPR && agpr == 0:
		k.Set(VGPRCount, vgpr)
	case hasAGPR && family.AGPRs != target.NoAGPRs:
		k.Set(VGPRCount, family.Registers(vgpr, agpr))
	}
}

func (k *Kernel) deriveVGPR(family *target.Family) {
	count, _ := k.Get(VGPRCount)
	agpr, hasAGPR := k.Get(AGPR)
	kind := target.NoAGPRs
	if family != nil {
		kind = family.AGPRs
	}
	switch {
	case !hasAGPR && kind == target.NoAGPRs, hasAGPR && agpr == 0, hasAGPR && kind == target.SeparateAGPRs && agpr < count:
		k.Set(VGPR, count)
	case hasAGPR && kind == target.UnifiedAGPRs && agpr < count:
		k.SetRange(VGPR, max(count-agpr-3, 0), count-agpr)
	default: // also LLVM before 15, which records no AGPRs
		k.SetRange(VGPR, 0, count)
	}
}

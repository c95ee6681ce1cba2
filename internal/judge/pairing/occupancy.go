package pairing

import (
	"cmp"
	"slices"

	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/metrics"
)

// Releases of LLVM give different occupancies for the same registers, LDS and launch. This file
// keeps that from looking like a change of the kernel.

// A model is one way to compute occupancy.
type model struct {
	bestGroup bool // it takes the best size of workgroup, and not the largest
	corrected bool
}

// models are those of LLVM 20 to 22, of the releases before, and of those after.
var models = []model{{bestGroup: true}, {}, {bestGroup: true, corrected: true}}

// Occupancies returns the occupancies of two kernels under one model. They are the kernels' own
// unless those come from different models. ok is false if they cannot be compared.
func Occupancies(base, head *metrics.Kernel) (before, after int, ok bool) {
	base, head = atBlockSizeOf(head, base), atBlockSizeOf(base, head)
	before, baseKnown := base.Get(metrics.Occupancy)
	after, headKnown := head.Get(metrics.Occupancy)
	switch {
	case !baseKnown || !headKnown:
		return before, after, false
	case base.IsNVIDIA() || head.IsNVIDIA():
		return before, after, true
	case before == after && (modelOf(base) == modelOf(head) || !hasLaunch(base) || !hasLaunch(head)):
		return before, after, true
	case !hasLaunch(base) || !hasLaunch(head):
		return explain(base, head)
	case launchAlike(base.Launch, head.Launch) && base.Stated == head.Stated && takeTheSame(base, head):
		return max(before, after), max(before, after), true
	}
	family := target.FamilyOf(cmp.Or(base.Target, head.Target))
	b, baseOK := usageOf(base, family)
	h, headOK := usageOf(head, family)
	if modelOf(base) == modelOf(head) || !baseOK || !headOK {
		return before, after, true
	}
	common := model{corrected: modelOf(base).corrected || modelOf(head).corrected}
	return common.waves(b), common.waves(h), true
}

func launchAlike(a, b metrics.Launch) bool {
	return a.WaveSize == b.WaveSize && a.MaxWorkgroup == b.MaxWorkgroup && a.Allocated == b.Allocated && a.CUMode == b.CUMode
}

// takeTheSame reports whether two AMD kernels are known to have the same registers and LDS.
func takeTheSame(a, b *metrics.Kernel) bool {
	same := func(m metrics.Metric) bool {
		sign, sure := Direction(a, b, m)
		return sure && sign == 0
	}
	mayBeSame := func(m metrics.Metric) bool {
		sign, _ := Direction(a, b, m)
		return sign == 0
	}
	sameAGPRs := same(metrics.AGPR) || a.Lacks(metrics.AGPR) && b.Lacks(metrics.AGPR)
	sameRegisters := same(metrics.VGPRCount) || same(metrics.VGPR) && sameAGPRs && mayBeSame(metrics.VGPRCount)
	return sameRegisters && same(metrics.SGPR) && same(metrics.LDS)
}

func hasLaunch(k *metrics.Kernel) bool { return k.Launch.MaxWorkgroup != 0 && k.Launch.WaveSize != 0 }

// modelOf is for a kernel whose launch is known.
func modelOf(k *metrics.Kernel) model {
	return model{k.Launch.MinWorkgroup == 1, k.OccupancyModel >= target.Corrected}
}

func (m model) waves(u target.Usage) int {
	u.Corrected = m.corrected
	if m.bestGroup {
		u.MinWorkgroup = 1
	}
	return u.Waves()
}

// usageOf returns what k would take of a target of the family. ok is false if a figure is unknown,
// or k cannot be of that family.
func usageOf(k *metrics.Kernel, family *target.Family) (u target.Usage, ok bool) {
	u = target.Usage{Family: family, WaveSize: int(k.Launch.WaveSize), MaxWorkgroup: k.Threads()}
	if family == nil {
		return u, false
	}
	u.Allocated, u.CUMode = int(k.Launch.Allocated), k.Launch.CUMode
	u.SGPRs, _ = k.Get(metrics.SGPR)
	u.LDS, _ = k.Get(metrics.LDS)
	u.Registers, _ = k.Get(metrics.VGPRCount)
	vgprs, hasVGPRs := k.Get(metrics.VGPR)
	agprs, hasAGPRs := k.Get(metrics.AGPR)
	if u.Registers == metrics.Unknown && hasVGPRs && hasAGPRs == (family.AGPRs != target.NoAGPRs) {
		u.Registers = family.Registers(vgprs, agprs)
	}
	ok = min(u.Registers, u.SGPRs, u.LDS) != metrics.Unknown
	u.LDS += int(k.Stated.Shared)
	return u, ok
}

// explain is for kernels of which at least one is from a log, which names no compiler and no
// launch. It tries every target and launch that they may have in common. If one model gives both
// figures, they compare as they are. If that takes two models, it compares under one.
func explain(base, head *metrics.Kernel) (before, after int, ok bool) {
	before, _ = base.Get(metrics.Occupancy)
	after, _ = head.Get(metrics.Occupancy)
	var outcomes [][2]int
	for b, h := range sharedLaunches(base, head) {
		baseModels, headModels := modelsGiving(before, base, b), modelsGiving(after, head, h)
		if baseModels == nil || headModels == nil {
			continue
		}
		if slices.ContainsFunc(baseModels, func(m model) bool { return slices.Contains(headModels, m) }) {
			return before, after, true
		}
		common := model{corrected: baseModels[0].corrected || headModels[0].corrected}
		outcomes = append(outcomes, [2]int{common.waves(b), common.waves(h)})
	}
	if outcomes == nil && isOverstated(base, head) {
		return min(before, after), min(before, after), true
	}
	if outcomes == nil { // the launch or a limit on waves changed, unless an estimate is off
		return before, after, base.OccupancyEstimated == head.OccupancyEstimated
	}
	direction := func(o [2]int) int { return cmp.Compare(o[1], o[0]) }
	agree := !slices.ContainsFunc(outcomes, func(o [2]int) bool { return direction(o) != direction(outcomes[0]) })
	return outcomes[0][0], outcomes[0][1], agree
}

// isOverstated reports whether a log prints more waves than a binary with the same registers and LDS
// can have. LLVM 15 does so.
func isOverstated(logged, built *metrics.Kernel) bool {
	if hasLaunch(logged) {
		logged, built = built, logged
	}
	printed, _ := logged.Get(metrics.Occupancy)
	computed, _ := built.Get(metrics.Occupancy)
	return built.OccupancyEstimated && built.Launch.Allocated == 0 && printed > computed && takeTheSame(logged, built)
}

// modelsGiving returns the models that k may have been compiled under, and that give it so many waves.
func modelsGiving(waves int, k *metrics.Kernel, u target.Usage) (found []model) {
	for _, m := range models {
		if m.waves(u) == waves && (!hasLaunch(k) || m.corrected == modelOf(k).corrected) {
			found = append(found, m)
		}
	}
	return found
}

// sharedLaunches yields the usages of two kernels for each family and launch that both may have.
func sharedLaunches(base, head *metrics.Kernel) func(yield func(b, h target.Usage) bool) {
	families := target.Families
	if name := cmp.Or(base.Target, head.Target); name != "" {
		families = []*target.Family{target.FamilyOf(name)}
	}
	known := cmp.Or(base.Launch, head.Launch)
	sizes := []int{256, 1024, 512, 128, 64, 32, 192, 384, 768}
	if threads := cmp.Or(base.Threads(), head.Threads()); threads != 0 {
		sizes = []int{threads}
	}
	return func(yield func(b, h target.Usage) bool) {
		for _, family := range families {
			b, baseOK := usageOf(base, family)
			h, headOK := usageOf(head, family)
			if !baseOK || !headOK {
				continue
			}
			b.CUMode, h.CUMode = known.CUMode, known.CUMode
			for _, wave := range family.WaveSizes {
				if known.WaveSize != 0 && int(known.WaveSize) != wave {
					continue
				}
				for _, threads := range sizes {
					b.WaveSize, h.WaveSize = wave, wave
					b.MaxWorkgroup, h.MaxWorkgroup = threads, threads
					if !yield(b, h) {
						return
					}
				}
			}
		}
	}
}

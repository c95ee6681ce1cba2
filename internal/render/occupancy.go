package render

import (
	"fmt"
	"strings"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/metrics"
)

// NextWave says in a table what must go for k to gain a wave, such as "-4 REGS".
func NextWave(k *metrics.Kernel) string {
	limiters, known := k.Limiters()
	switch {
	case !known:
		return unknownFigure
	case len(limiters) == 0:
		return "max"
	}
	var cuts []string
	for _, l := range limiters {
		switch m, isMetric := metrics.Lookup(l.By); {
		case !isMetric:
			cuts = append(cuts, l.By)
		case l.Cut == 0:
			cuts = append(cuts, "less "+heading(m))
		default:
			cuts = append(cuts, fmt.Sprintf("-%d %s", l.Cut, heading(m)))
		}
	}
	return strings.Join(cuts, ",")
}

// OccupancyHint says the same in a sentence, or returns "".
func OccupancyHint(k *metrics.Kernel) string {
	limiters, _ := k.Limiters()
	if len(limiters) == 0 {
		return ""
	}
	var needs []string
	for _, l := range limiters {
		wording := map[string]string{"vgpr_count": "vector register", "sgpr": "scalar register", "lds": "{byte|bytes} of LDS"}[l.By]
		switch {
		case l.Cut > 0:
			needs = append(needs, "cut "+phrase.Count(l.Cut, wording))
		case wording != "":
			needs = append(needs, "use less LDS")
		case l.By == metrics.ByTensorMemory:
			needs = append(needs, fmt.Sprintf("take fewer than its %d columns of tensor memory", k.Launch.TensorColumns))
		case l.By == metrics.ByAllocation:
			needs = append(needs, fmt.Sprintf("lift the limit, such as amdgpu_waves_per_eu, that makes it take %d vector registers", k.Launch.Allocated))
		case k.Threads() == 0:
			needs = append(needs, "use less LDS or another workgroup size")
		default:
			needs = append(needs, "use another workgroup size")
		}
	}
	waves, _ := k.Get(metrics.Occupancy)
	estimated := ""
	if k.OccupancyIsMost() {
		estimated = " at most, without the LDS that its launch gives"
	} else if k.OccupancyEstimated {
		estimated = " (estimated)"
	}
	hint := fmt.Sprintf("occupancy %d%s; to gain a wave, %s", waves, estimated, strings.Join(needs, " and "))
	if k.IsNVIDIA() {
		return nvidiaWords.Replace(hint)
	}
	return hint
}

// nvidiaWords turns AMD's words into those that NVIDIA's users know.
var nvidiaWords = strings.NewReplacer(
	"waves per SIMD", "warps per SM", "a wave", "warps", "vector register", "register", "LDS", "shared memory", "workgroup", "block",
)

// UnitOf returns what follows k's figure for m in a sentence.
func UnitOf(k *metrics.Kernel, m metrics.Metric) string {
	if k.IsNVIDIA() {
		return nvidiaWords.Replace(m.Info().Unit)
	}
	return m.Info().Unit
}

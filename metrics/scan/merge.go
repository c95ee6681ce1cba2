package scan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/base/parallel"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/read/walk"
	"github.com/spillstat/spillstat/metrics"
)

// collection finishes the result of a folder or an archive.
func (p place) collection(parts []*walk.Part[result], what string) result {
	r := joined(parts)
	r.settleUnfinished()
	r.empty = p.nothing("no file in the "+what+" holds any", giveAnInput).empty
	return r
}

// merge returns the kernels of several files. A build leaves each kernel in its
// object, in the library linked from that, and perhaps in assembly and a log. So
// equal kernels count as often as they occur in any one file, and the best
// source gives their figures.
func merge(groups []group) []metrics.Kernel {
	if len(groups) == 1 && len(groups[0].runs) == 1 {
		return groups[0].runs[0]
	} else if len(groups) == 1 {
		return parallel.Concat(groups[0].runs)
	}
	slices.SortStableFunc(groups, func(a, b group) int { return cmp.Compare(a.source, b.source) })

	var (
		kernels   []metrics.Kernel
		takenBy   []int                // for each of kernels, the last group in which it stood for one
		positions = map[string][]int{} // by name
	)
	for number, g := range groups {
		for _, run := range g.runs {
			for i := range run {
				k := &run[i]
				namesakes := positions[k.Name]
				if same := slices.IndexFunc(namesakes, func(at int) bool { return takenBy[at] != number && covers(&kernels[at], k) }); same >= 0 {
					kept := &kernels[namesakes[same]]
					takenBy[namesakes[same]] = number
					complete(kept, k, k.Target != "" || !slices.ContainsFunc(namesakes, func(at int) bool { return kernels[at].Target != kept.Target }))
					continue
				}
				if len(namesakes) < mostCompared {
					positions[k.Name] = append(namesakes, len(kernels))
				}
				kernels, takenBy = append(kernels, *k), append(takenBy, number)
			}
		}
	}
	return kernels
}

// mostCompared keeps merging linear. Past it, a kernel can be listed twice.
const mostCompared = 4096

// covers reports whether nothing in k contradicts kept, so that both can be one
// compiled kernel.
func covers(kept, k *metrics.Kernel) bool {
	if k.Target != "" && k.Target != kept.Target || kept.Ambiguous() || k.Variant != kept.Variant || k.Source != "" && kept.Source != "" && k.Source != kept.Source {
		return false
	}
	if k.IsNVIDIA() != kept.IsNVIDIA() {
		return false
	}
	if k.Target == "" && knows(k, metrics.VGPR) && knows(k, metrics.AGPR) != knows(kept, metrics.AGPR) && !k.Ambiguous() {
		return false // the log is of another target
	}
	return !slices.ContainsFunc(allMetrics, func(m metrics.Metric) bool { return isTelling(m) && !agree(kept, k, m) })
}

// isTelling reports whether every reading of one kernel gives the same figure, if it gives any. Of what
// comes from instructions, assembly and machine code agree only on the counts of accesses.
func isTelling(m metrics.Metric) bool {
	return !m.Info().Decoded || m == metrics.ScratchOps || m == metrics.LoopScratchOps
}

var allMetrics = metrics.All()

func knows(k *metrics.Kernel, m metrics.Metric) bool {
	_, known := k.Get(m)
	return known
}

func agree(kept, k *metrics.Kernel, m metrics.Metric) bool {
	least, most := k.Bounds(m)
	keptLeast, keptMost := kept.Bounds(m)
	switch {
	case m == metrics.Occupancy && (k.OccupancyEstimated || kept.OccupancyEstimated):
		return true
	case m == metrics.LDS && kept.ReservedLDS > 0 && keptLeast-least == int(kept.ReservedLDS):
		return true
	case m == metrics.LDS && (k.ReservedLDS > 0 || k.Target == "") && countsReserve(kept, k):
		return true
	case knows(k, m) && knows(kept, m):
		return least == keptLeast
	case knows(k, m):
		return keptLeast <= least && least <= keptMost
	}
	return least <= keptLeast && (keptMost <= most || knows(kept, m) && keptLeast <= most) // kept says as much as k
}

// countsReserve reports whether k has the shared memory of kept, plus what the driver reserves.
// ptxas leaves that out, and nvlink and cuobjdump do not.
func countsReserve(kept, k *metrics.Kernel) bool {
	without, known := kept.Get(metrics.LDS)
	with, _ := k.Get(metrics.LDS)
	return known && with == without+target.LinkedReserve(kept.Target, with)
}

// complete adds to kept what only k knows, if k is certainly of the same target.
// A printed occupancy beats an estimate, and a lower one does so in any case.
func complete(kept, k *metrics.Kernel, sameTarget bool) {
	kept.Source = cmp.Or(kept.Source, k.Source)
	if sameTarget {
		joinCode(kept, k)
	}
	kept.Origin = chained(kept.Origin, k.Origin)
	estimate, _ := kept.Get(metrics.Occupancy)
	if printed, ok := k.Get(metrics.Occupancy); ok && kept.OccupancyEstimated && !k.OccupancyEstimated && (sameTarget || printed < estimate) {
		kept.Set(metrics.Occupancy, printed)
		kept.OccupancyEstimated = !sameTarget
	}
	for _, m := range allMetrics {
		if figure, known := k.Get(m); known && sameTarget && !knows(kept, m) {
			kept.Set(m, figure)
			kept.OccupancyEstimated = kept.OccupancyEstimated || m == metrics.Occupancy && k.OccupancyEstimated
		}
	}
}

// joinCode lets one kernel stand for two that have the same figures and perhaps other instructions,
// so that a change to either shows. The mix is that of the first.
func joinCode(kept, k *metrics.Kernel) {
	if kept.Code == nil || k.Code == nil {
		kept.Code = cmp.Or(kept.Code, k.Code)
		return
	}
	joined := *kept.Code
	joined.Digest, joined.Bytes = joinDigests(joined.Digest, k.Code.Digest), joinDigests(joined.Bytes, k.Code.Bytes)
	joined.Mix = cmp.Or(joined.Mix, k.Code.Mix)
	if joined == *kept.Code {
		return
	}
	kept.Code = &joined
	keptSize, _ := kept.Get(metrics.CodeSize)
	size, _ := k.Get(metrics.CodeSize)
	kept.Set(metrics.CodeSize, max(keptSize, size))
}

func joinDigests(a, b string) string {
	if a == "" || strings.Contains(a, b) {
		return cmp.Or(a, b)
	}
	return strings.Join(slices.Compact(slices.Sorted(strings.SplitSeq(a+"+"+b, "+"))), "+")
}

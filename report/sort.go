package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/base/parallel"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics"
)

// Sorted returns a copy in the order for storing. That depends on no order of the
// inputs, so a stored report changes only where the build did.
func (r *Report) Sorted() *Report {
	s := *r
	s.Kernels = sortedKernels(r.Kernels)
	s.Tests = sorted(r.Tests, func(a, b junit.Test) int {
		return cmp.Or(
			strings.Compare(a.Suite, b.Suite), strings.Compare(a.Class, b.Class), strings.Compare(a.Name, b.Name), strings.Compare(a.Device, b.Device),
			cmp.Compare(a.Outcome, b.Outcome), strings.Compare(a.Message, b.Message), cmp.Compare(a.Seconds, b.Seconds),
			cmp.Compare(a.Count, b.Count), cmp.Compare(a.Tier, b.Tier), slices.Compare(a.Evidence, b.Evidence), slices.Compare(a.Kernels, b.Kernels), compareBools(a.Flaky, b.Flaky),
		)
	})
	s.Timings = sorted(r.Timings, func(a, b Timing) int {
		return cmp.Or(
			strings.Compare(a.Name, b.Name), strings.Compare(a.Device, b.Device), cmp.Compare(a.Median, b.Median),
			strings.Compare(a.Kernel, b.Kernel), strings.Compare(a.Target, b.Target), cmp.Compare(a.Spread, b.Spread), cmp.Compare(a.Deviation, b.Deviation), cmp.Compare(a.Samples, b.Samples),
			compareBools(a.OnCPU, b.OnCPU), compareBools(a.Converged, b.Converged), compareBools(a.ColdCache, b.ColdCache),
		)
	})
	s.Gaps = sorted(r.Gaps, func(a, b metrics.Gap) int {
		return cmp.Or(strings.Compare(a.Input, b.Input), cmp.Compare(a.Line, b.Line), strings.Compare(a.Cause, b.Cause), strings.Compare(a.Cure, b.Cure))
	})
	s.Warnings = sorted(r.Warnings, strings.Compare)
	return &s
}

// sortedKernels sorts the names, and then the kernels of each. Names are long and begin alike,
// and a library has each one many times.
func sortedKernels(kernels []metrics.Kernel) []metrics.Kernel {
	if len(kernels) == 0 {
		return kernels
	}
	byName := map[string][]*metrics.Kernel{}
	for i := range kernels {
		k := &kernels[i]
		byName[k.Name] = append(byName[k.Name], k)
	}
	names := slices.Sorted(maps.Keys(byName))
	order := parallel.Concat(parallel.Map(len(names), func(i int) []*metrics.Kernel {
		namesakes := byName[names[i]]
		slices.SortStableFunc(namesakes, metrics.Compare)
		return namesakes
	}))
	return parallel.Map(len(order), func(i int) metrics.Kernel { return *order[i] })
}

func compareBools(a, b bool) int {
	if a == b {
		return 0
	} else if a {
		return 1
	}
	return -1
}

func sorted[T any](values []T, order func(a, b T) int) []T {
	values = slices.Clone(values)
	slices.SortStableFunc(values, order)
	return values
}

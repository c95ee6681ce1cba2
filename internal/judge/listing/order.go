package listing

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/internal/base/parallel"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
)

// An Order sorts kernels. The zero value puts the worst first.
type Order struct {
	ByName bool
	Sum    rule.Sum // goes before the usual measures of harm
}

// harm lists what makes a kernel worse, the gravest first. Traffic in loops goes before them
// all, and counts only as far as it is known.
var harm = []rule.Sum{
	{metrics.VGPRSpill}, {metrics.SpillBytes}, {metrics.SGPRSpill}, {metrics.Scratch},
	{metrics.VGPR}, {metrics.VGPRCount}, {metrics.Occupancy},
}

// ParseOrder reads the value of --sort: "worst", "name", or a sum of metrics.
func ParseOrder(text string) (Order, error) {
	if text == "worst" || text == "name" {
		return Order{ByName: text == "name"}, nil
	}
	terms, err := rule.ParseSum(text)
	return Order{Sum: terms}, err
}

// sort returns the kernels in order, and only the first top if top is positive.
// The result does not depend on the order in which they came.
func (o Order) sort(kernels []metrics.Kernel, top int, enums *demangle.Enums) []metrics.Kernel {
	type row struct {
		kernel *metrics.Kernel
		name   string
		keys   []int
	}
	mostKeys := len(harm) + 2
	allKeys := make([]int, len(kernels)*mostKeys)
	rows := parallel.Map(len(kernels), func(i int) row {
		k, keys := &kernels[i], allKeys[i*mostKeys:][:0]
		if o.Sum != nil {
			keys = append(keys, badness(o.Sum, k))
		}
		keys = append(keys, rule.LoopTraffic(k))
		for _, s := range harm {
			keys = append(keys, badness(s, k))
		}
		if o.ByName {
			return row{k, enums.Short(k.Name), keys}
		}
		return row{kernel: k, keys: keys}
	})
	order := func(a, b row) int {
		if c := cmp.Or(strings.Compare(a.name, b.name), slices.Compare(b.keys, a.keys)); c != 0 {
			return c
		}
		return metrics.Compare(a.kernel, b.kernel)
	}
	rows = firstInOrder(rows, top, order)
	return parallel.Map(len(rows), func(i int) metrics.Kernel { return *rows[i].kernel })
}

// firstInOrder returns the first n values in order, or all if n is 0. It reuses the slice.
func firstInOrder[T any](values []T, n int, order func(a, b T) int) []T {
	if n <= 0 || n >= len(values) {
		return parallel.Sorted(values, order)
	}
	slices.SortFunc(values[:n], order)
	kept := values[:n]
	for _, value := range values[n:] {
		if order(value, kept[n-1]) < 0 {
			kept = append(kept, value)
		}
		if len(kept) == 2*n {
			slices.SortFunc(kept, order)
			kept = kept[:n]
		}
	}
	slices.SortFunc(kept, order)
	return kept[:n]
}

// badness is the worst that s can be for k, or what is known of it if there is
// no worst. A kernel of which nothing is known comes after all others.
func badness(s rule.Sum, k *metrics.Kernel) int {
	least, most := s.Bounds(k)
	switch {
	case most == metrics.Unbounded && least == 0:
		return math.MinInt
	case s[0].Info().LowerIsWorse:
		return -least
	case most == metrics.Unbounded:
		return least
	}
	return most
}

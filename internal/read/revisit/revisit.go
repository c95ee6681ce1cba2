// Package revisit goes back to the files that kernels were read from.
package revisit

import (
	"errors"
	"slices"

	"github.com/spillstat/spillstat/internal/base/parallel"
	"github.com/spillstat/spillstat/metrics"
)

// Each calls visit with each origin and those of the kernels that lie there, on every core. It takes
// a kernel's origins in turn, so no two calls at one time have the same kernel. It returns the
// first gap of each input.
func Each(kernels []*metrics.Kernel, visit func(*metrics.Origin, []*metrics.Kernel) error) (gaps []metrics.Gap) {
	next := make([]*metrics.Origin, len(kernels))
	for i, k := range kernels {
		next[i] = k.Origin
	}
	for {
		var round []*metrics.Origin
		at := map[*metrics.Origin][]*metrics.Kernel{}
		for i, origin := range next {
			if origin == nil {
				continue
			}
			if at[origin] == nil {
				round = append(round, origin)
			}
			at[origin], next[i] = append(at[origin], kernels[i]), origin.Next
		}
		if round == nil {
			return gaps
		}
		for _, err := range parallel.Jobs(len(round), func(i int) error { return visit(round[i], at[round[i]]) }) {
			gap, damaged := errors.AsType[metrics.Gap](err)
			if damaged && !slices.ContainsFunc(gaps, func(known metrics.Gap) bool { return known.Input == gap.Input }) {
				gaps = append(gaps, gap)
			}
		}
	}
}

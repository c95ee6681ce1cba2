package pairing

import (
	"fmt"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/metrics"
)

// IsPartial reports whether a build that lacks so many of total kernels or tests is
// more likely cached or cut than changed. share is the most that it may lack.
func IsPartial(lacking, total int, share float64) bool {
	return (lacking > 1 || share == 0 && lacking > 0) && float64(lacking) > share*float64(total)
}

// HeadIsPartial applies [IsPartial] to each target of the base. New kernels make up for no missing
// one: a build can add some and leave others in its cache.
func HeadIsPartial(pairs []Pair, share float64) bool {
	type tally struct{ common, lacking int }
	bases := map[string]tally{}
	for _, p := range pairs {
		if p.Repeat || p.Base == nil {
			continue
		}
		name := targetOf(p.Base)
		t := bases[name]
		if p.Head == nil {
			t.lacking++
		} else {
			t.common++
		}
		bases[name] = t
	}
	for name, t := range bases {
		isNamed := name != withAGPRs && name != withoutAGPRs
		if isNamed && t.common == 0 && share < 1 || IsPartial(t.lacking, t.common+t.lacking, share) {
			return true
		}
	}
	return false
}

// Fits reports whether a log's kernel, which has no target, may be this very kernel.
func Fits(logged, k *metrics.Kernel) bool { return mayBeOneTarget(logged, k) && !differ(logged, k) }

// Gaps returns the gap that undecided kernels leave, if there are any.
func (r *Result) Gaps(input string) []metrics.Gap {
	if len(r.Undecided) == 0 {
		return nil
	}
	return []metrics.Gap{{
		Input: input,
		Cause: fmt.Sprintf("cannot pair %s: one side does not name its target, and several of the other's fit", phrase.Count(len(r.Undecided), "kernel")),
		Cure:  "give that target with --target",
	}}
}

package pairing

import (
	"fmt"
	"slices"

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

// MostlyUnlike reports whether the sides are for different targets, given how many kernels paired.
func (r *Result) MostlyUnlike(paired int) bool { return 2*r.Unlike > paired }

// Gaps returns those that undecided and unsure kernels leave.
func (r *Result) Gaps(input string) (gaps []metrics.Gap) {
	if len(r.Undecided) > 0 {
		gaps = append(gaps, metrics.Gap{
			Input: input,
			Cause: fmt.Sprintf("cannot pair %s: one side does not name its target, and several of the other's fit", phrase.Count(len(r.Undecided), "kernel")),
			Cure:  "give that target with --target",
		})
	}
	if len(r.Unsure) > 0 {
		first := slices.MinFunc(r.Unsure, metrics.Compare)
		gaps = append(gaps, metrics.Gap{
			Input: input,
			Cause: fmt.Sprintf("cannot tell whether %s got better or worse, such as %.150s [%s]: it fits several of the old ones",
				phrase.Count(len(r.Unsure), "variant"), first.Name, first.Variant),
			Cure: "store the base again from its cache, or look at both with spillstat scan and take the head as the new base",
		})
	}
	return gaps
}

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

// HeadIsPartial applies [IsPartial] to each target of the base. A cache adds nothing, so
// new kernels make up for missing ones, but only those of the same target.
func HeadIsPartial(pairs []Pair, share float64) bool {
	type tally struct{ common, lacking int }
	type spellings struct{ base, head string }
	bases, added, same := map[string]tally{}, map[string]int{}, map[spellings]bool{}
	for _, p := range pairs {
		if p.Repeat {
			continue
		} else if p.Base == nil {
			added[targetOf(p.Head)]++
			continue
		}
		name := targetOf(p.Base)
		t := bases[name]
		if p.Head == nil {
			t.lacking++
		} else {
			t.common++
			same[spellings{name, targetOf(p.Head)}] = true
		}
		bases[name] = t
	}
	madeUp := map[string]int{}
	for s := range same {
		madeUp[s.base] += added[s.head]
	}
	for name, t := range bases {
		isNamed := name != withAGPRs && name != withoutAGPRs
		if isNamed && t.common == 0 && share < 1 || IsPartial(t.lacking-madeUp[name], t.common+t.lacking, share) {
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

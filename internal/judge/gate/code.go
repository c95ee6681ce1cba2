package gate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/harm"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
)

// Decoding returns how much of a binary's instructions the rules and the ceilings need.
func (p *Policy) Decoding() (decoding metrics.Decoding) {
	for _, r := range p.given() {
		decoding = max(decoding, r.Sum.Decoding())
		if slices.Contains(r.Sum, metrics.Occupancy) { // only the instructions show that some kernels take shared memory at launch
			decoding = metrics.DecodeDigests
		}
	}
	for _, list := range p.Lists {
		for _, entry := range list.Entries() {
			if entry.IsForHarms() { // a diff decodes the kernels that changed
				continue
			}
			for _, c := range entry.Ceilings {
				decoding = max(decoding, c.Sum.Decoding())
			}
		}
	}
	return decoding
}

// requireCode adds a gap if a side was stored without something that a trigger needs.
func (d *Diff) requireCode() {
	kernels, what := 0, ""
	switch {
	case d.triggers.has(string(diff.Changed)):
		kernels, what = d.Undigested, "whether the code"
	case slices.ContainsFunc(d.triggers, harm.IsOne):
		kernels, what = d.Unmixed, "how the instructions"
	case d.triggers.has(onRegression, string(diff.MoreInLoops), string(diff.NewSpill), string(diff.MoreSpills)):
		kernels, what = d.Undecoded, "whether the scratch traffic"
	}
	if kernels > 0 {
		d.Gaps = append(d.Gaps, metrics.Gap{
			Cause: fmt.Sprintf("cannot tell %s of %s changed: an older release stored a side without its instructions", what, phrase.Count(kernels, "kernel")),
			Cure:  metrics.StoreAgain,
		})
	}
}

// requireLoops adds a gap if the diff is told to fail on traffic in loops, and could compare none.
func (d *Diff) requireLoops() {
	hasPairs := d.Unchanged > 0 || slices.ContainsFunc(d.Changes, func(c diff.Change) bool { return c.Base != nil && c.Head != nil })
	compared := slices.ContainsFunc(d.Totals, func(t diff.Total) bool { return t.Metric == metrics.LoopScratchOps })
	if hasPairs && !compared && d.Undecoded == 0 && slices.Contains(d.triggers, string(diff.MoreInLoops)) {
		d.Gaps = append(d.Gaps, metrics.Gap{
			Cause: "--fail-on loop-scratch has nothing to compare: no kernel has loop_scratch_ops on both sides",
			Cure:  "give binaries, or reports of them",
		})
	}
}

// warnOfCallees names the kernels that pass a rule on spills while a callee uses scratch in a
// loop. A kernel's count of spills leaves out its callees.
func (res *Result) warnOfCallees() {
	const mostNamed = 5
	var kernels []*metrics.Kernel
	for i := range res.Build.Kernels {
		k := &res.Build.Kernels[i]
		if k.Code == nil || k.Code.CalleeLoopOps == 0 || res.Statuses[i] != rule.Pass {
			continue
		}
		if rules := rule.For(k, res.Given); slices.ContainsFunc(rules, rule.Rule.LimitsSpills) && !slices.ContainsFunc(rules, rule.Rule.LimitsLoops) {
			kernels = append(kernels, k)
		}
	}
	slices.SortFunc(kernels, func(a, b *metrics.Kernel) int {
		return cmp.Or(b.Code.CalleeLoopOps-a.Code.CalleeLoopOps, metrics.Compare(a, b))
	})
	kernels = slices.CompactFunc(kernels, func(a, b *metrics.Kernel) bool { return metrics.Compare(a, b) == 0 })
	for _, k := range kernels[:min(len(kernels), mostNamed)] {
		res.Warnings = append(res.Warnings, fmt.Sprintf("%s on %s passes, but its callee %s makes %s; --max default fails that",
			res.Enums.Short(k.Name), k.Target, res.Enums.Short(k.Code.Callee), phrase.Count(k.Code.CalleeLoopOps, "{scratch access|scratch accesses} in loops")))
	}
	res.warn(len(kernels)-mostNamed, "more {kernel passes|kernels pass} with such a callee; spillstat explain lists them")
}

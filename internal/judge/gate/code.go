package gate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
)

// Decoding returns how much of a binary's instructions a check must read: what its rules, the
// ceilings of its lists and its baseline need.
func (p *Policy) Decoding() metrics.Decoding {
	decoding := metrics.DecodeNothing
	if len(p.Rules) == 0 || slices.ContainsFunc(p.Rules, rule.Rule.LimitsSpills) {
		decoding = metrics.DecodeCallees
	}
	for _, r := range p.Rules {
		decoding = max(decoding, r.Decoding())
	}
	for _, list := range p.Lists {
		for _, entry := range list.Entries() {
			for _, c := range entry.Ceilings {
				decoding = max(decoding, RuleOf(c).Decoding())
			}
		}
	}
	if p.Baseline != nil {
		decoding = max(decoding, rule.DecodingLike(p.Baseline.Kernels))
	}
	return decoding
}

// DiffDecoding returns how much of both sides must be read to judge a diff under p.
func (p *Policy) DiffDecoding(o diff.Options, triggers Triggers) metrics.Decoding {
	decoding := max(p.Decoding(), metrics.DecodeSpills)
	if slices.Contains(triggers, string(diff.MoreInLoops)) {
		decoding = max(decoding, metrics.DecodeFigures)
	}
	for m := range o.Thresholds {
		decoding = max(decoding, rule.Sum{m}.Decoding())
	}
	return decoding
}

// requireLoops adds a gap if the diff is told to fail on traffic in loops, and could compare none.
func (d *Diff) requireLoops() {
	hasPairs := d.Unchanged > 0 || slices.ContainsFunc(d.Changes, func(c diff.Change) bool { return c.Base != nil && c.Head != nil })
	compared := slices.ContainsFunc(d.Totals, func(t diff.Total) bool { return t.Metric == metrics.LoopScratchOps })
	if hasPairs && !compared && slices.Contains(d.triggers, string(diff.MoreInLoops)) {
		d.Gaps = append(d.Gaps, metrics.Gap{
			Cause: "--fail-on loop-scratch has nothing to compare: no kernel has loop_scratch_ops on both sides",
			Cure:  "give binaries, or reports that were stored with --code",
		})
	}
}

// warnOfCallees names the kernels that pass a rule on spills while a callee uses scratch in a
// loop. A kernel's count of spills leaves out its callees.
func (res *Result) warnOfCallees(given []rule.Rule) {
	const mostNamed = 5
	var kernels []*metrics.Kernel
	for i := range res.Build.Kernels {
		k := &res.Build.Kernels[i]
		if k.Code == nil || k.Code.CalleeLoopOps == 0 || res.Statuses[i] != rule.Pass {
			continue
		}
		if rules := RulesFor(k, given); slices.ContainsFunc(rules, rule.Rule.LimitsSpills) && !slices.ContainsFunc(rules, rule.Rule.LimitsLoops) {
			kernels = append(kernels, k)
		}
	}
	slices.SortFunc(kernels, func(a, b *metrics.Kernel) int {
		return cmp.Or(b.Code.CalleeLoopOps-a.Code.CalleeLoopOps, metrics.Compare(a, b))
	})
	kernels = slices.CompactFunc(kernels, func(a, b *metrics.Kernel) bool { return metrics.Compare(a, b) == 0 })
	for _, k := range kernels[:min(len(kernels), mostNamed)] {
		res.Warnings = append(res.Warnings, fmt.Sprintf("%s on %s passes, but its callee %s makes %s; --max loop_scratch_ops=0 fails that",
			res.Enums.Short(k.Name), k.Target, res.Enums.Short(k.Code.Callee), phrase.Count(k.Code.CalleeLoopOps, "{scratch access|scratch accesses} in loops")))
	}
	res.warn(len(kernels)-mostNamed, "more {kernel passes|kernels pass} with such a callee; spillstat explain lists them")
}

// warnOfOpenBaseline counts the kernels of which the baseline says that they spill, and not how much.
func (res *Result) warnOfOpenBaseline() {
	kernels := 0
	for _, f := range res.Findings {
		if !f.InBaseline || !slices.Contains(f.Rule.Sum, metrics.SpillBytes) {
			continue
		}
		if _, most := f.Before.Bounds(metrics.SpillBytes); most == metrics.Unbounded {
			kernels += f.Count
		}
	}
	res.warn(kernels, "{kernel has|kernels have} no exact spill_bytes in the baseline, and can grow unseen; store the baseline with --code")
}

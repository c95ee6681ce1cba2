package gate

import (
	"slices"

	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
)

// This file judges one kernel.

func (res *Result) judge(index int, k *metrics.Kernel, given []rule.Rule, lists *ledger) {
	first := len(res.Findings)
	rules := rule.For(k, given)
	for i := range rules {
		if !slices.ContainsFunc(res.applied, rules[i].Same) {
			res.applied = append(res.applied, rules[i])
		}
		if status := rules[i].Judge(k); status != rule.Pass {
			res.Findings = append(res.Findings, Finding{Kernel: k, Rule: &rules[i], Status: status, Count: 1})
		}
	}
	findings := res.Findings[first:]
	by, obstacle := lists.record(index, k, len(findings) > 0 && !k.Dropped)
	outcome := rule.Pass
	for i := range findings {
		res.excuse(&findings[i], by, obstacle)
		outcome = max(outcome, findings[i].Status)
	}

	res.ByStatus[outcome]++
	res.Statuses = append(res.Statuses, outcome)
	if k.Dropped {
		res.Dropped++
	} else if outcome == rule.Ignored && by == nil {
		res.InBaseline++
	}
	if outcome == rule.Pass && rule.Spills(k) {
		res.Spilling++
	}
	if k.HasRange(metrics.VGPR) && slices.ContainsFunc(rules, func(r rule.Rule) bool { return r.UsesUpperBound(k) }) {
		res.bounded++
	}
	if k.OccupancyEstimated && slices.ContainsFunc(rules, func(r rule.Rule) bool { return r.UsesEstimate(k) }) {
		res.estimated++
	}
	if outcome == rule.Pass && k.OccupancyIsMost() && slices.ContainsFunc(rules, func(r rule.Rule) bool { return slices.Contains(r.Sum, metrics.Occupancy) }) {
		res.flattered++
	}
}

// excuse applies to a finding the entry that covers its kernel, or else the one that comes close, and
// the baseline. Where both know the kernel, the stricter holds.
func (res *Result) excuse(f *Finding, by *Use, obstacle *Obstacle) {
	if f.Kernel.Dropped {
		f.Status = rule.Ignored
		return
	}
	before := res.ancestry.of(f.Kernel)
	if by != nil && (before == nil || res.ancestry.isLater(by) || !f.Rule.IsWorse(before, f.Kernel) || f.Rule.Sum.Undecoded(before)) {
		f.Status, f.ExcusedBy = rule.Ignored, by
		return
	}
	f.Before, f.Obstacle = before, obstacle
	switch {
	case by != nil:
		f.Obstacle = &Obstacle{Use: by, Kind: BaselineIsStricter}
	case obstacle != nil && obstacle.inDoubt():
		f.Status = rule.Unknown
	}
	switch {
	case before == nil || f.Rule.Judge(before) == rule.Pass:
	case f.Rule.Sum.Undecoded(before) || f.Rule.Sum.Undecoded(f.Kernel):
		f.Status = rule.Unknown
	case f.Rule.IsNoWorse(before, f.Kernel):
		f.Status, f.InBaseline = rule.Ignored, true
	}
}

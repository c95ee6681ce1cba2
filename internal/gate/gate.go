// Package gate judges a report's kernels by rules and ignore lists.
//
// It knows no file format and prints nothing. Its one principle is that a pass
// needs evidence: a figure that is unknown, or a gap in the report, makes the
// verdict unknown.
package gate

import (
	"fmt"
	"slices"

	"github.com/spillstat/spillstat/ignorelist"
	"github.com/spillstat/spillstat/internal/words"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// A Status is the outcome of a rule, a kernel or a whole check. Later ones
// outweigh earlier ones.
type Status uint8

// The statuses. A check as a whole is never Ignored.
const (
	Pass Status = iota
	Ignored
	Unknown
	Fail

	numStatuses
)

func (s Status) String() string { return [...]string{"pass", "ignored", "unknown", "fail"}[s] }

// A Policy says what a build must meet.
type Policy struct {
	Rules      []Rule // if empty, each kernel gets its vendor's default
	Lists      []*ignorelist.List
	MinKernels int
}

// A Result is the outcome of a check.
type Result struct {
	Verdict  Status
	Rules    []Rule    // those that were applied
	Findings []Finding // failures first, and the worst of them first
	Stale    []Stale
	Gaps     []metrics.Gap
	Warnings []string
	Lists    []*ignorelist.List

	Kernels  int
	ByStatus [numStatuses]int // kernels, each under its weightiest status
	Spilling int              // kernels that spill VGPRs and pass the default rule

	bounded, estimated int // kernels judged by an upper bound, and by an estimate
}

// Check judges r. The findings point into r.Kernels.
func Check(r *report.Report, p Policy) *Result {
	res := &Result{
		Kernels: len(r.Kernels), Lists: p.Lists,
		Gaps: slices.Clone(r.Gaps), Warnings: slices.Clone(r.Warnings),
	}
	lists := newLedger(p.Lists)
	for i := range r.Kernels {
		res.judge(&r.Kernels[i], p.Rules, lists)
	}
	res.Findings = fold(res.Findings)
	res.Stale = lists.stale()
	res.Rules = appliedRules(r.Kernels, p.Rules)

	res.Gaps = append(res.Gaps, explain(res.Findings)...)
	if res.Kernels < p.MinKernels {
		res.Gaps = append(res.Gaps, metrics.Gap{
			Cause: fmt.Sprintf("found %s, and --min-kernels asks for %d", words.Count(res.Kernels, "kernel"), p.MinKernels),
			Cure:  "cached or up-to-date files print nothing, so rebuild from clean without a compiler cache",
		})
	} else if res.Kernels == 0 && len(res.Gaps) == 0 {
		res.Gaps = append(res.Gaps, metrics.Gap{Cause: "no kernels found"})
	}
	for _, list := range p.Lists {
		res.Warnings = append(res.Warnings, list.Warnings()...)
	}
	res.warn(res.bounded, "{kernel has|kernels have} no exact vgpr in the binary, so rules used its upper bound, which is what the hardware allocates")
	res.warn(res.estimated, "{kernel was|kernels were} judged by an estimate of occupancy; the compiler's log or assembly has the real figure")
	res.warn(res.Spilling, "{kernel spills yet passes|kernels spill yet pass} the default rule; --max vgpr_spill=0 fails every spill")

	switch {
	case res.ByStatus[Fail] > 0:
		res.Verdict = Fail
	case res.ByStatus[Unknown] > 0 || len(res.Gaps) > 0:
		res.Verdict = Unknown
	}
	return res
}

func (res *Result) warn(kernels int, phrase string) {
	if kernels > 0 {
		res.Warnings = append(res.Warnings, words.Count(kernels, phrase))
	}
}

func (res *Result) judge(k *metrics.Kernel, given []Rule, lists *ledger) {
	first, outcome := len(res.Findings), Pass
	rules := rulesFor(k, given)
	for i := range rules {
		if status := rules[i].judge(k); status != Pass {
			res.Findings = append(res.Findings, Finding{Kernel: k, Rule: &rules[i], Status: status, Count: 1})
			outcome = max(outcome, status)
		}
	}
	if listed := lists.record(k, outcome != Pass); listed && outcome != Pass {
		outcome = Ignored
		for i := first; i < len(res.Findings); i++ {
			res.Findings[i].Status = Ignored
		}
	}
	res.ByStatus[outcome]++
	if k.HasRange(metrics.VGPR) && slices.ContainsFunc(rules, func(r Rule) bool { return r.usesUpperBound(k) }) {
		res.bounded++
	}
	if k.OccupancyEstimated && slices.ContainsFunc(rules, func(r Rule) bool { return r.usesEstimate(k) }) {
		res.estimated++
	}
	if spilled, _ := k.Bounds(metrics.VGPRSpill); spilled > 0 && outcome == Pass && len(given) == 0 {
		res.Spilling++
	}
}

func rulesFor(k *metrics.Kernel, given []Rule) []Rule {
	switch {
	case len(given) > 0:
		return given
	case k.IsNVIDIA():
		return nvidiaRules
	}
	return amdRules
}

func appliedRules(kernels []metrics.Kernel, given []Rule) []Rule {
	if len(given) > 0 {
		return given
	}
	var hasAMD, hasNVIDIA bool
	for i := range kernels {
		nvidia := kernels[i].IsNVIDIA()
		hasAMD, hasNVIDIA = hasAMD || !nvidia, hasNVIDIA || nvidia
	}
	var rules []Rule
	if hasAMD {
		rules = append(rules, amdRules...)
	}
	if hasNVIDIA {
		rules = append(rules, nvidiaRules...)
	}
	return rules
}

// Package gate judges a report's kernels by rules and ignore lists.
//
// It knows no file format and prints nothing. Its one principle is that a pass
// needs evidence: a figure that is unknown, or a gap in the report, makes the
// verdict unknown.
package gate

import (
	"fmt"
	"slices"
	"time"

	"github.com/spillstat/spillstat/ignorelist"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// A Policy says what a build must meet.
type Policy struct {
	Rules       []rule.Rule // if there are none, those of the lists hold; a kernel that none is for gets the default
	Lists       []*ignorelist.List
	Baseline    *Baseline // or nil
	Filter      Filter
	Targets     []string // those that the build was limited to, if any
	MinKernels  Floors
	FailOnStale bool
	Now         time.Time // for entries that expire
}

// given returns the policy's rules, or else those that its lists were made for.
func (p *Policy) given() (rules []rule.Rule) {
	if len(p.Rules) > 0 {
		return p.Rules
	}
	for _, list := range p.Lists {
		for _, r := range list.Rules() {
			if !slices.ContainsFunc(rules, r.Same) {
				rules = append(rules, r)
			}
		}
	}
	return rules
}

// Sees reports whether the build may have every target for which an entry holds. If not, the
// build cannot show that the entry is of no use.
func (p *Policy) Sees(e *ignorelist.Entry) bool {
	isLeftOut := func(name string) bool {
		return !slices.ContainsFunc(p.Targets, func(selected string) bool { return target.Covers(selected, name) })
	}
	return len(p.Targets) == 0 || len(e.Targets) > 0 && !slices.ContainsFunc(e.Targets, isLeftOut)
}

// A Result is the outcome of a check.
type Result struct {
	Background
	Verdict       rule.Status
	Rules         []rule.Rule // those that were applied
	Findings      []Finding   // failures first, and the worst of them first
	Uses          [][]Use     // by list and entry
	Stale         []*Use
	FailedOnStale bool
	Gaps          []metrics.Gap
	Warnings      []string
	Build         *report.Report // what was judged
	Statuses      []rule.Status  // of each of its kernels
	BaselineName  string         // empty if there is none
	BindsLists    bool           // the baseline has no commit, so no entry is known to be later than it

	Kernels    int
	ByStatus   [rule.Fail + 1]int // kernels, each under its weightiest status
	InBaseline int                // of the ignored kernels, those that the baseline excuses
	Dropped    int                // and those that an autotuner drops, since they cannot launch
	Spilling   int                // kernels that spill vector registers and meet the rules

	bounded, estimated int // kernels judged by an upper bound, and by an estimate
	flattered          int // those judged by an occupancy that leaves out shared memory
	applied            []rule.Rule
	ancestry           *ancestry
	partial            bool // kernels may be missing
}

// Check judges r. The findings point into r.Kernels.
func Check(r *report.Report, p Policy) *Result {
	res := &Result{
		Background: Background{Given: p.given(), Lists: p.Lists, Enums: r.Enums}, Kernels: len(r.Kernels),
		Gaps: InputGaps(r, p), Warnings: slices.Clone(r.Warnings), Build: r, Statuses: make([]rule.Status, 0, len(r.Kernels)),
	}
	if p.Baseline != nil {
		res.ancestry, res.BaselineName = p.Baseline.match(r), p.Baseline.Name
		res.BindsLists = p.Baseline.Entries == nil
		res.Gaps = append(res.Gaps, res.ancestry.gaps...)
	}
	res.partial = len(res.Gaps) > 0
	lists := newLedger(p.Lists, r.Kernels, p.Now)
	lists.followMovedRegions(r.Kernels)
	res.judgeKept(p, lists)
	res.Findings, res.Uses = fold(res.Findings), lists.uses
	meant := lists.findRenames(r.Kernels)
	for i := range res.Findings {
		if f := &res.Findings[i]; f.Status != rule.Ignored && f.Obstacle == nil && meant[f.Kernel.Name] != nil {
			f.Obstacle = &Obstacle{Use: meant[f.Kernel.Name], Kind: Renamed}
		}
	}
	res.reviewRules(&p, r)

	res.reviewLists(&p)
	if p.Filter.Keeps != nil {
		res.Stale = nil // those are about other kernels
	}
	res.FailedOnStale = p.FailOnStale && len(res.Stale) > 0 && !res.partial // a partial build proves no entry stale
	res.Gaps = append(res.Gaps, explain(res.Findings)...)
	res.warn(res.bounded, "{kernel has|kernels have} no exact vgpr in the binary, so rules used its upper bound, which is what the hardware allocates")
	if res.flattered > 0 {
		res.Gaps = append(res.Gaps, metrics.Gap{
			Cause: "cannot tell the occupancy of " + phrase.Count(res.flattered, "kernel") + ": shared memory is given at launch",
			Cure:  "state its size with --dynamic-shared, if only as 0",
		})
	}
	res.warn(res.estimated, "{kernel was|kernels were} judged by an estimate of occupancy; on AMD the compiler's log or assembly has the real figure, and on NVIDIA a cubin with __launch_bounds__")
	res.warnOfCallees()
	if len(p.Rules) == 0 {
		res.warn(res.Spilling, "{kernel spills|kernels spill} within the rule of the list; --max default fails every vector spill")
	}

	switch {
	case res.ByStatus[rule.Fail] > 0 || res.FailedOnStale:
		res.Verdict = rule.Fail
	case res.ByStatus[rule.Unknown] > 0 || len(res.Gaps) > 0:
		res.Verdict = rule.Unknown
	}
	return res
}

// ListWarnings returns a list's own warnings, each with its place.
func ListWarnings(list *ignorelist.List) (warnings []string) {
	for _, w := range list.Warnings() {
		warnings = append(warnings, fmt.Sprintf("%s:%d: %s", list.Name(), w.Line, w.Message))
	}
	return warnings
}

// reviewLists collects the stale entries, and warns before one expires.
func (res *Result) reviewLists(p *Policy) {
	const notice = 14 * 24 * time.Hour
	unproven := 0
	for i, list := range res.Lists {
		res.Warnings = append(res.Warnings, ListWarnings(list)...)
		for j := range res.Uses[i] {
			switch u := &res.Uses[i][j]; {
			case u.Staleness() != InUse && (u.Expired || p.Sees(u.Entry)):
				res.Stale = append(res.Stale, u)
			case u.Staleness() != InUse:
				unproven++
			case len(u.Excused) > 0 && u.Entry.Expired(p.Now.Add(notice)):
				res.Warnings = append(res.Warnings, fmt.Sprintf("%s: the entry expires after %s, and is still needed", u.Where(), u.Expires))
			}
		}
	}
	if p.FailOnStale {
		res.warn(unproven, "{entry is|entries are} of no use here, but may be on other targets; to judge that, give the whole build and no --target")
	}
}

func (res *Result) warn(kernels int, wording string) {
	if kernels > 0 {
		res.Warnings = append(res.Warnings, phrase.Count(kernels, wording))
	}
}

// reviewRules lists the given rules and the defaults that were used. A rule for a target that is neither
// known nor built is misspelled, and so leaves kernels unjudged. One for a known target may be for another job.
func (res *Result) reviewRules(p *Policy, build *report.Report) {
	for _, r := range res.Given {
		name, isUnknown := r.UnknownScope()
		if isUnknown && !slices.ContainsFunc(build.Targets(), func(t string) bool { return target.Fits(name, t) }) {
			res.Gaps = append(res.Gaps, metrics.Gap{
				Cause: fmt.Sprintf("the rule %s names %s, which is no known target and is not in this build", r, name),
				Cure:  "correct the name, or give the rule only where that target is built",
			})
			continue
		}
		switch isUsed := slices.ContainsFunc(res.applied, r.Same); {
		case r.IsDefault(), !isUsed && (len(p.Rules) == 0 || len(p.Targets) > 0):
			continue
		case !isUsed && res.Kernels > 0:
			res.Warnings = append(res.Warnings, fmt.Sprintf("the rule %s is for no kernel of this build", r))
		}
		res.Rules = append(res.Rules, r)
	}
	for _, r := range rule.Defaults() {
		if slices.ContainsFunc(res.applied, r.Same) && !slices.ContainsFunc(res.Rules, r.Same) {
			res.Rules = append(res.Rules, r)
		}
	}
}

package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// The triggers that are not a harm or a kind of package diff.
const (
	onRegression = "regression"
	onRule       = "rule"
	onTests      = "tests"
	onTiming     = "timing"
	onAny        = "any"
	onNone       = "none"
)

// TriggerNames lists what a diff can fail on.
var TriggerNames = slices.Concat([]string{onRegression}, harmNames(), []string{
	onTests, onTiming, onRule, string(diff.Added), string(diff.Removed), string(diff.Changed),
	string(diff.TestNewReason), string(diff.TestSlower), string(diff.TestSkipped), string(diff.TestUnmeasured), string(diff.TestVanished), onAny, onNone,
})

// Triggers say what fails a diff. With none given, that is a regression or a broken rule.
type Triggers []string

// Add takes in one of [TriggerNames].
func (t *Triggers) Add(name string) error {
	if !slices.Contains(TriggerNames, name) {
		return fmt.Errorf("unknown trigger %q%s", name, cmp.Or(phrase.Hint(name, TriggerNames), "; the triggers are "+strings.Join(TriggerNames, ", ")))
	}
	*t = append(*t, name)
	return nil
}

func (t Triggers) has(names ...string) bool {
	if len(t) == 0 {
		t = Triggers{onRegression, onRule}
	}
	return slices.Contains(t, onAny) || slices.ContainsFunc(names, func(name string) bool { return slices.Contains(t, name) })
}

// A Diff is a comparison with its verdict. Its changes are in the order of their [Rank].
type Diff struct {
	*diff.Result
	Background
	BaseName, HeadName string

	Verdict rule.Status
	// Broken holds a finding for each kernel of the head that breaks a rule, or may, and
	// that is new or met the rule in the base.
	Broken map[*metrics.Kernel]*Finding
	// Pleas holds, for each kernel of the head that came to harm, the entries that speak of that.
	Pleas map[Pair][]Plea

	triggers Triggers
}

// JudgeDiff decides whether a comparison fails.
func JudgeDiff(res *diff.Result, p Policy, triggers Triggers) *Diff {
	d := &Diff{Result: res, Background: Background{Given: p.given(), Lists: p.Lists}, Broken: map[*metrics.Kernel]*Finding{}, triggers: triggers}
	if res.Disjoint {
		d.Verdict = rule.Unknown
		return d
	}
	d.applyRules(p)
	d.hearPleas(p)
	d.requireCode()
	d.requireLoops()
	d.sortChanges()
	if len(d.Gaps) > 0 {
		d.Verdict = rule.Unknown
	}
	if slices.ContainsFunc(d.Changes, func(c diff.Change) bool { return d.Fails(&c) }) ||
		slices.ContainsFunc(d.Tests, func(c diff.TestChange) bool { return d.TestFails(&c) }) ||
		slices.ContainsFunc(d.Timings, func(c diff.TimingChange) bool { return d.TimingFails(&c) }) {
		d.Verdict = rule.Fail
	}
	return d
}

// isSuspect reports whether the head newly breaks a rule, or may, if no list excuses it.
func isSuspect(c *diff.Change, given []rule.Rule) bool {
	return c.Head != nil && slices.ContainsFunc(rule.For(c.Head, given), func(r rule.Rule) bool { return newlyBreaks(c, &r, r.Judge(c.Head)) })
}

// listSuspects makes a change of each kernel that counts as unchanged and yet is a suspect.
func (d *Diff) listSuspects(given []rule.Rule) {
	var suspects, rest []diff.Change
	for _, c := range d.Unlisted {
		if isSuspect(&c, given) {
			suspects = append(suspects, c)
			d.Unchanged -= c.Count
		} else {
			rest = append(rest, c)
		}
	}
	at := slices.IndexFunc(d.Changes, func(c diff.Change) bool { return c.Kind == diff.Changed || c.Kind == diff.Removed })
	if at < 0 {
		at = len(d.Changes)
	}
	d.Changes, d.Unlisted = slices.Insert(d.Changes, at, suspects...), rest
}

func (d *Diff) applyRules(p Policy) {
	d.listSuspects(d.Given)
	var suspects report.Report
	var changes []*diff.Change
	for i := range d.Changes {
		c := &d.Changes[i]
		if isSuspect(c, d.Given) {
			suspects.Kernels, changes = append(suspects.Kernels, *c.Head), append(changes, c)
		}
	}
	byCopy := map[*metrics.Kernel]*diff.Change{}
	for i, c := range changes {
		byCopy[&suspects.Kernels[i]] = c
	}
	var res Result
	lists := newLedger(p.Lists, suspects.Kernels, p.Now)
	for i := range suspects.Kernels {
		res.judge(i, &suspects.Kernels[i], d.Given, lists)
	}
	findings := slices.DeleteFunc(res.Findings, func(f Finding) bool { return !newlyBreaks(byCopy[f.Kernel], f.Rule, f.Status) })
	for i := range findings {
		f := &findings[i]
		if head := byCopy[f.Kernel].Head; d.Broken[head] == nil || d.Broken[head].Status < f.Status {
			d.Broken[head] = f
		}
	}
	if d.triggers.has(onRule) {
		d.Gaps = append(d.Gaps, explain(findings)...)
	}
}

// newlyBreaks takes a kernel that both sides have only if the rule's own figures moved:
// a log and a binary of one compile can fall on either side of a limit. A kernel that met the rule
// and can no longer be judged always counts.
func newlyBreaks(c *diff.Change, r *rule.Rule, status rule.Status) bool {
	if c.Base == nil || c.Base.Dropped && !c.Head.Dropped {
		return status >= rule.Unknown && c.Head.Target != target.CPU
	}
	moved := func(m metrics.Metric) bool {
		return slices.Contains(c.Moved, m) || m == metrics.CannotLaunch || m == metrics.VGPR && slices.Contains(c.Moved, metrics.VGPRCount)
	}
	if status < rule.Unknown || r.Judge(c.Base) != rule.Pass {
		return false
	}
	return status == rule.Unknown && c.Head.Target != target.CPU || slices.ContainsFunc(r.Sum, moved)
}

// Fails reports whether a kernel's change fails the diff.
func (d *Diff) Fails(c *diff.Change) bool {
	if d.Disjoint {
		return false
	}
	f := d.Broken[c.Head]
	return f != nil && f.Status == rule.Fail && d.triggers.has(onRule) || d.triggers.has(string(c.Kind)) || d.Regresses(c)
}

// Regresses reports whether a kernel fails the diff by a harm that no list accepts. A harm that is named
// as a trigger counts even where a graver gain makes the kernel improved.
func (d *Diff) Regresses(c *diff.Change) bool {
	return slices.ContainsFunc(d.Unaccepted(c), func(e diff.Effect) bool {
		return c.Kind == diff.Regressed && d.triggers.has(onRegression) ||
			slices.ContainsFunc(d.triggers, func(name string) bool { return name == onAny || e.Is(diff.Harm(name)) })
	})
}

// Doubts reports whether a kernel keeps the diff from passing, because a rule cannot
// be decided for it.
func (d *Diff) Doubts(c *diff.Change) bool {
	f := d.Broken[c.Head]
	return f != nil && f.Status == rule.Unknown && d.triggers.has(onRule)
}

// TestFails reports whether a test's change fails the diff.
func (d *Diff) TestFails(c *diff.TestChange) bool {
	switch {
	case d.Disjoint:
		return false
	case c.Kind == diff.TestFailing:
		return d.triggers.has(onRegression, onTests)
	case c.Kind == diff.TestAdded: // the trigger of that name is for kernels
		return d.triggers.has()
	}
	return d.triggers.has(string(c.Kind))
}

// TimingFails reports whether a timing's change fails the diff.
func (d *Diff) TimingFails(c *diff.TimingChange) bool {
	return c.Kind == diff.Regressed && d.triggers.has(onRegression, onTiming) || d.triggers.has()
}

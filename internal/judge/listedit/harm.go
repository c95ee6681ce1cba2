package listedit

// This file writes the entries that accept the harms of a diff.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/ignorelist"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
)

// Regressions holds the changes that fail a diff by their harms, grouped by the line that accepts them.
type Regressions struct {
	diff   *gate.Diff
	groups map[namesakes][]*diff.Change
	firsts []*diff.Change // of each group, the worst first
}

// RegressionsOf groups the regressions of a diff.
func RegressionsOf(d *gate.Diff) *Regressions {
	r := &Regressions{diff: d, groups: map[namesakes][]*diff.Change{}}
	for i := range d.Changes {
		c := &d.Changes[i]
		if !d.Regresses(c) {
			continue
		}
		key := namesakesOf(c.Head)
		if r.groups[key] == nil {
			r.firsts = append(r.firsts, c)
		}
		r.groups[key] = append(r.groups[key], c)
	}
	return r
}

// For returns the line that accepts the harms of a change, with a place for the reason.
func (r *Regressions) For(c *diff.Change) (proposal Proposal) {
	entry, earlier := r.complete(blankEntry(&ignorelist.List{}, c.Head.Name, r.diff.Enums), c)
	if earlier != nil {
		proposal.Replaces = earlier.Where()
		entry.Comment = cmp.Or(earlier.Comment, entry.Comment)
		if !earlier.Expired {
			entry.Expires = earlier.Expires
		}
	}
	proposal.Line = entry.String()
	return proposal
}

// complete gives an entry the harms of a change and of its namesakes, and their figures as ceilings.
// It also returns the entry for the same kernels and harms that they have outgrown or outlived, or nil.
func (r *Regressions) complete(entry ignorelist.Entry, c *diff.Change) (_ ignorelist.Entry, earlier *gate.Use) {
	key := namesakesOf(c.Head)
	entry.Targets, entry.Variant = strings.Fields(key.processor), key.variant
	var kernels []*metrics.Kernel
	var subjects []rule.Rule
	var pleas []gate.Plea
	for _, member := range r.groups[key] {
		kernels = append(kernels, member.Head)
		pleas = append(pleas, r.diff.Pleas[gate.PairOf(member)]...)
		for _, e := range r.diff.Unaccepted(member) {
			entry.Accepts = append(entry.Accepts, e.Harm)
			subjects = append(subjects, rule.Rule{Sum: rule.Sum{e.Metric}, Min: e.Metric.Info().LowerIsWorse})
		}
	}
	entry.Accepts = slices.DeleteFunc(diff.Harms(), func(h diff.Harm) bool { return !slices.Contains(entry.Accepts, h) })
	if i := slices.IndexFunc(pleas, func(p gate.Plea) bool { return p.Use.Key() == entry.Key() }); i >= 0 {
		earlier = pleas[i].Use
		kernels = append(kernels, earlier.Excused...)
		subjects = slices.Concat(earlier.Ceilings, subjects)
	}
	for _, subject := range subjects {
		ceiling, ok := tightest(subject, kernels)
		if !ok && earlier != nil && slices.ContainsFunc(earlier.Ceilings, subject.SameSubject) { // this input does not show it
			ceiling, ok = subject, true
		}
		if ok && !slices.ContainsFunc(entry.Ceilings, subject.SameSubject) {
			entry.Ceilings = append(entry.Ceilings, ceiling)
		}
	}
	return entry, earlier
}

// AddRegressions accepts what fails a comparison of a base with the evidence: each harm, and each
// rule that is newly broken.
func (o *Outcome) AddRegressions(e *Evidence, res *diff.Result, a Addition) error {
	if o.After.IsScript() {
		return fmt.Errorf("%s: a script cannot accept a harm; name a text file, and give diff that as another --ignore", o.After.Name())
	}
	policy := e.Policy
	policy.Lists = []*ignorelist.List{o.After}
	d := gate.JudgeDiff(res, policy, nil)
	if len(d.Gaps) > 0 {
		return fmt.Errorf("the list is left as it is, because the diff is not whole: %w", d.Gaps[0])
	}
	regressions := RegressionsOf(d)
	edit, place := ignorelist.Edit{Replace: map[int]ignorelist.Entry{}}, placer(o.After.Entries())
	for _, c := range regressions.firsts {
		entry, earlier := regressions.complete(o.newEntry(c.Head.Name, a.Reason), c)
		entry.Expires = a.Expires
		if earlier == nil {
			edit.Insert = append(edit.Insert, ignorelist.Insertion{At: place(entry.Name), Entry: entry})
			o.note(Added, entry, "")
			continue
		}
		o.inherit(&entry, earlier, a.Reason)
		edit.Replace[earlier.Index] = entry
		o.note(Updated, entry, "was "+Conditions(earlier.Entry))
	}
	if err := o.apply(edit); err != nil {
		return err
	}
	var broken []metrics.Kernel
	for i := range d.Changes {
		if c := &d.Changes[i]; d.Rank(c).IsForRule() {
			broken = append(broken, *c.Head)
		}
	}
	return o.addKernels(broken, e.check(o.After), a)
}

package gate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
)

// This file says what "worst first" means, for every output.

// worseFirst orders findings by status, by traffic in loops where that is known, by what the rule
// limits, and then by how far the kernel misses it. It returns 0 only for equal findings.
func worseFirst(a, b *Finding) int {
	if c := cmp.Compare(b.Status, a.Status); c != 0 {
		return c
	}
	if c := cmp.Compare(rule.LoopTraffic(b.Kernel), rule.LoopTraffic(a.Kernel)); c != 0 {
		return c
	}
	if !a.Rule.Same(*b.Rule) {
		return cmp.Or(gravity(b.Rule)-gravity(a.Rule), strings.Compare(a.Rule.String(), b.Rule.String()))
	}
	aScratch, _ := a.Kernel.Bounds(metrics.Scratch)
	bScratch, _ := b.Kernel.Bounds(metrics.Scratch)
	if c := cmp.Or(cmp.Compare(b.excess(), a.excess()), cmp.Compare(bScratch, aScratch)); c != 0 {
		return c
	}
	return metrics.Compare(a.Kernel, b.Kernel)
}

// gravity is that of the gravest metric of a rule. A limit on spills goes before one on occupancy,
// since a diff also takes a new spill for worse than a lost wave.
func gravity(r *rule.Rule) (most int) {
	for _, m := range r.Sum {
		most = max(most, m.Info().Gravity)
	}
	if r.LimitsSpills() {
		most += metrics.Occupancy.Info().Gravity
	}
	return most
}

// fold sorts findings in an order that does not depend on the input's, and joins equal ones.
func fold(findings []Finding) []Finding {
	slices.SortFunc(findings, func(a, b Finding) int {
		if c := worseFirst(&a, &b); c != 0 {
			return c
		}
		return strings.Compare(FileOf(a.Kernel), FileOf(b.Kernel))
	})
	folded := findings[:0]
	for _, f := range findings {
		if len(folded) == 0 || worseFirst(&folded[len(folded)-1], &f) != 0 {
			folded = append(folded, f)
			continue
		}
		last := &folded[len(folded)-1]
		last.Count++
		if file := FileOf(f.Kernel); file != FileOf(last.Kernel) {
			last.AlsoIn = append(last.AlsoIn, file)
		}
	}
	for i := range folded {
		folded[i].AlsoIn = slices.Compact(folded[i].AlsoIn)
	}
	return folded
}

// A Rank says how much a kernel's change matters.
type Rank uint8

// The ranks, worst first.
const (
	FailsByRule Rank = iota // it fails the diff, and newly breaks a rule
	FailsAnyway             // it fails the diff for another reason
	BreaksRule              // it newly breaks a rule, and that is no trigger
	InDoubt                 // it may break one, and so the diff cannot pass
	Harmful                 // it regressed, or is new and spills
	Harmless                // or a list accepts its harms
)

// Rank returns how much a change matters.
func (d *Diff) Rank(c *diff.Change) Rank {
	f := d.Broken[c.Head]
	breaks, fails := f != nil && f.Status == rule.Fail, d.Fails(c)
	switch {
	case fails && breaks:
		return FailsByRule
	case fails:
		return FailsAnyway
	case breaks:
		return BreaksRule
	case d.Doubts(c):
		return InDoubt
	case d.IsAccepted(c):
		return Harmless
	}
	return HarmOf(c)
}

// HarmOf ranks a change that neither fails nor breaks a rule.
func HarmOf(c *diff.Change) Rank {
	if c.Kind == diff.Regressed || c.Kind == diff.Added && rule.Spills(c.Head) {
		return Harmful
	}
	return Harmless
}

// IsForRule reports whether the changes of a rank newly break a rule.
func (r Rank) IsForRule() bool { return r == FailsByRule || r == BreaksRule }

// sortChanges orders the changes by rank. Those that break a rule go as in a check, and the others
// stay as package diff has them.
func (d *Diff) sortChanges() {
	var byRank [Harmless + 1][]*diff.Change
	for i := range d.Changes {
		c := &d.Changes[i]
		rank := d.Rank(c)
		byRank[rank] = append(byRank[rank], c)
	}
	sorted := slices.Grow([]diff.Change(nil), len(d.Changes))
	for rank, changes := range byRank {
		if Rank(rank).IsForRule() {
			slices.SortStableFunc(changes, func(a, b *diff.Change) int { return worseFirst(d.Broken[a.Head], d.Broken[b.Head]) })
		}
		for _, c := range changes {
			sorted = append(sorted, *c)
		}
	}
	d.Changes = sorted
}

package gate

// This file applies to a diff the entries that accept harms.

import (
	"slices"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
)

// A Pair identifies a change, wherever sorting has put it.
type Pair struct{ Base, Head *metrics.Kernel }

// PairOf returns the kernels of a change.
func PairOf(c *diff.Change) Pair { return Pair{c.Base, c.Head} }

// A Plea is an entry that names a kernel and one of its harms.
type Plea struct {
	Effect   diff.Effect
	Use      *Use
	Obstacle *Obstacle // nil if the entry accepts the harm
}

// hearPleas finds for each harm an entry that accepts it, or else the first that names it.
func (d *Diff) hearPleas(p Policy) {
	var heads []metrics.Kernel
	var changes []*diff.Change
	for i := 0; len(p.Lists) > 0 && i < len(d.Changes); i++ {
		if c := &d.Changes[i]; slices.ContainsFunc(c.Effects, isWorse) {
			heads = append(heads, *c.Head)
			changes = append(changes, c)
		}
	}
	lists := newLedger(p.Lists, heads, p.Now)
	d.Pleas = map[Pair][]Plea{}
	for i, c := range changes {
		for _, e := range c.Effects {
			if plea := lists.plead(i, c.Head, e); plea.Use != nil {
				d.Pleas[PairOf(c)] = append(d.Pleas[PairOf(c)], plea)
			}
		}
	}
}

func isWorse(e diff.Effect) bool { return e.Worse }

// plead returns the plea for an effect on the kernel with the given index. It has no entry if none names the harm.
func (l *ledger) plead(index int, k *metrics.Kernel, e diff.Effect) (best Plea) {
	for list, uses := range l.uses {
		for _, i := range l.covering[list][index] {
			u := &uses[i]
			if !e.Worse || !slices.ContainsFunc(u.Accepts, e.Is) || !u.fitsVariant(k) || !u.mayFitTarget(k) {
				continue
			}
			plea := Plea{e, u, u.obstacleTo(k, e.Metric)}
			if plea.Obstacle == nil {
				u.Excused = append(u.Excused, k)
				return plea
			}
			if best.Use == nil {
				best = plea
			}
		}
	}
	return best
}

// obstacleTo returns nil if the entry lets m get worse in k. One with ceilings must have one on m. A
// ceiling that the input cannot decide stands only in the way of its own metrics.
func (u *Use) obstacleTo(k *metrics.Kernel, m metrics.Metric) *Obstacle {
	if u.Expired {
		return &Obstacle{Use: u, Kind: HasExpired}
	}
	isLimited := len(u.Ceilings) == 0
	for _, c := range u.Ceilings {
		limits := Limits(c, m)
		switch status := c.Judge(k); {
		case status == rule.Fail:
			return &Obstacle{u, OverCeiling, c}
		case status == rule.Unknown && limits:
			return &Obstacle{u, CeilingUnknown, c}
		}
		isLimited = isLimited || limits
	}
	switch {
	case !isLimited:
		return &Obstacle{Use: u, Kind: NoCeiling}
	case len(u.Targets) > 0 && k.Target == "":
		return &Obstacle{Use: u, Kind: TargetUnknown}
	}
	return nil
}

// Limits reports whether a ceiling bounds how much worse m can get.
func Limits(c rule.Rule, m metrics.Metric) bool {
	return slices.Contains(c.Sum, m) && c.Min == m.Info().LowerIsWorse
}

// Unaccepted returns the harms of a change that no entry accepts.
func (d *Diff) Unaccepted(c *diff.Change) []diff.Effect {
	return slices.DeleteFunc(slices.Clone(c.Effects), func(e diff.Effect) bool {
		return !e.Worse || slices.ContainsFunc(d.Pleas[PairOf(c)], func(p Plea) bool { return p.Effect == e && p.Obstacle == nil })
	})
}

// IsAccepted reports whether a kernel came to harm, and entries accept all of it.
func (d *Diff) IsAccepted(c *diff.Change) bool {
	return d.Pleas[PairOf(c)] != nil && len(d.Unaccepted(c)) == 0
}

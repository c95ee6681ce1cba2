package diff

import (
	"fmt"
	"slices"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/pairing"
	"github.com/spillstat/spillstat/metrics"
)

// A tally is what the pairs of kernels show of one metric.
type tally struct {
	Total
	oneSided, inDoubt int // kernels
}

// kernels fills in the changes and totals.
func (c *comparison) kernels(base, head []metrics.Kernel) (o overlap) {
	matched := pairing.Match(base, head)
	var tallies []tally
	for _, m := range allMetrics {
		tallies = append(tallies, tally{Total: Total{Metric: m}})
	}
	remodelled := 0
	for _, p := range matched.Pairs {
		change := Change{Base: p.Base, Head: p.Head, Count: 1}
		switch {
		case p.Repeat:
			continue
		case p.Base == nil:
			change.Kind = Added
			o.added++
		case p.Head == nil:
			change.Kind = Removed
			o.removed++
		default:
			o.common++
			for i := range tallies {
				if tallies[i].add(p.Base, p.Head) {
					change.Moved = append(change.Moved, tallies[i].Metric)
				}
			}
			change.CodeChanged = codeChanged(p.Base, p.Head)
			c.countUndecoded(p.Base, p.Head)
			if printsAnotherOccupancy(&change) {
				remodelled++
			}
			if c.isNoise(&change) {
				c.unchanged(change)
				continue
			}
			c.classify(&change)
		}
		c.Changes = append(c.Changes, change)
	}
	c.Changes, c.Unlisted = fold(c.Changes), fold(c.Unlisted)
	if remodelled > 0 {
		c.Warnings = append(c.Warnings, phrase.Count(remodelled, "{kernel has|kernels have}")+" another occupancy that registers and LDS do not explain, "+
			"so it counts as unchanged; compilers compute it differently, and only binaries show whether launch bounds changed")
	}
	c.noteDoubts(matched, tallies)
	o.undecided, o.partial = len(matched.Undecided), pairing.HeadIsPartial(matched.Pairs, c.Missing)
	return o
}

func (c *comparison) countUndecoded(base, head *metrics.Kernel) {
	if base.Launch.WaveSize == 0 || head.Launch.WaveSize == 0 { // a log has no instructions to compare them with
		return
	}
	if base.Undecoded(metrics.DecodeScratch) || head.Undecoded(metrics.DecodeScratch) {
		c.Undecoded++
	}
	if base.Undecoded(metrics.DecodeDigests) || head.Undecoded(metrics.DecodeDigests) {
		c.Undigested++
	}
}

// unchanged counts a kernel, and keeps it for the rules if its sides differ at all.
func (c *comparison) unchanged(change Change) {
	c.Unchanged++
	for _, m := range allMetrics {
		baseLeast, baseMost := change.Base.Bounds(m)
		headLeast, headMost := change.Head.Bounds(m)
		if baseLeast != headLeast || baseMost != headMost {
			change.Kind = Changed
			c.Unlisted = append(c.Unlisted, change)
			return
		}
	}
}

var allMetrics = metrics.All()

// printsAnotherOccupancy reports whether a log's occupancy differs, and does not count as moved.
func printsAnotherOccupancy(c *Change) bool {
	before, _ := c.Base.Get(metrics.Occupancy)
	after, _ := c.Head.Get(metrics.Occupancy)
	if before == after || c.Head.IsNVIDIA() || slices.Contains(c.Moved, metrics.Occupancy) || c.Base.Launch.MaxWorkgroup != 0 && c.Head.Launch.MaxWorkgroup != 0 {
		return false
	}
	_, _, ok := pairing.Occupancies(c.Base, c.Head)
	return ok
}

// isLeast reports whether k's figure for m is only a lower bound.
func isLeast(k *metrics.Kernel, m metrics.Metric) bool {
	least, most := k.Implied(m)
	return least != most
}

// add counts a pair, and reports whether its metric moved.
func (t *tally) add(base, head *metrics.Kernel) (moved bool) {
	m := t.Metric
	sign, sure := pairing.Direction(base, head, m)
	baseLeast, baseMost := span(base, m)
	headLeast, headMost := span(head, m)
	switch {
	case sure:
		if sign == 0 {
			baseLeast = headLeast
		} else if m == metrics.Occupancy {
			baseLeast, headLeast, _ = pairing.Occupancies(base, head)
		}
		t.Kernels++
		t.BeforeIsLeast = t.BeforeIsLeast || isLeast(base, m)
		t.AfterIsLeast = t.AfterIsLeast || isLeast(head, m)
		t.Before, t.After = t.Before+int64(baseLeast), t.After+int64(headLeast)
	case baseLeast == headLeast && baseMost == headMost: // both know as little
	case m.Info().Decoded && (base.Lacks(m) || head.Lacks(m)): // a log never has it, and an older report is counted apart
	case m == metrics.SpillLoadBytes && (base.Lacks(m) || head.Lacks(m)): // an older report has only the stores
	case base.Candidates(m) != nil || head.Candidates(m) != nil:
		t.inDoubt++
	default:
		t.oneSided++
	}
	if sign != 0 && sign > 0 == m.Info().LowerIsWorse {
		t.Helped++
	} else if sign != 0 {
		t.Hurt++
	}
	return sign != 0
}

func (c *comparison) noteDoubts(matched *pairing.Result, tallies []tally) {
	for _, t := range tallies {
		if t.Kernels > 0 {
			c.Totals = append(c.Totals, t.Total)
		}
		if t.inDoubt > 0 && CanHarm(t.Metric) {
			c.Gaps = append(c.Gaps, metrics.Gap{
				Cause: fmt.Sprintf("cannot tell whether %s moved in %s: several compilers printed at once", t.Metric, phrase.Count(t.inDoubt, "kernel")),
				Cure:  "compare the binaries, or build with make -O, Ninja or one job",
			})
		}
		if t.oneSided > 0 && CanHarm(t.Metric) && t.Metric != metrics.DynamicStack {
			c.Warnings = append(c.Warnings, fmt.Sprintf("%s is not compared in %s, where only one side gives it exactly", t.Metric, phrase.Count(t.oneSided, "kernel")))
		}
	}
	if matched.Unlike > 0 {
		c.Warnings = append(c.Warnings, phrase.Count(matched.Unlike, "{kernel has|kernels have} AGPRs on one side only, so the targets probably differ"))
	}
	c.Gaps = append(c.Gaps, matched.Gaps("")...)
}

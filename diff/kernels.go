package diff

import (
	"fmt"
	"slices"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/pairing"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/metrics"
)

// A tally is what the pairs of kernels show of one metric.
type tally struct {
	Total
	oneSided, inDoubt int             // kernels that may have got worse unseen
	example           *metrics.Kernel // the first of the one-sided
	needed            bool            // some kernel can come to harm by it, and was not compared
	inBase, inHead    bool            // some kernel of that side gives it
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
			c.FromLogs = c.FromLogs || isLogged(p.Base) || isLogged(p.Head)
			change.CodeChanged = codeChanged(p.Base, p.Head)
			c.countUndecoded(p.Base, p.Head)
			if printsAnotherOccupancy(&change) {
				remodelled++
			}
			harms, gains := c.compareMixes(&change)
			if harms == nil && c.isNoise(&change) {
				c.unchanged(change)
				continue
			}
			c.classify(&change, harms, gains)
		}
		c.Changes = append(c.Changes, change)
	}
	c.Changes, c.Unlisted = fold(c.Changes), fold(c.Unlisted)
	if remodelled > 0 {
		c.Warnings = append(c.Warnings, phrase.Count(remodelled, "{kernel has|kernels have}")+" another occupancy that registers and LDS do not explain, "+
			"so it counts as unchanged; compilers compute it differently, and only binaries show whether launch bounds changed")
	}
	c.noteDoubts(matched, tallies, o.common)
	o.undecided, o.partial = len(matched.Undecided), pairing.HeadIsPartial(matched.Pairs, c.Missing)
	return o
}

func isLogged(k *metrics.Kernel) bool { return k.Launch.WaveSize == 0 && k.Target != target.CPU }

// isSymbolic reports whether a log leaves the kernel's registers and occupancy to the linker, as
// clang's always does behind an indirect call.
func isSymbolic(k *metrics.Kernel) bool {
	return isLogged(k) && k.MayHaveDynamicStack() && k.Lacks(metrics.VGPR) && k.Lacks(metrics.Occupancy)
}

func (c *comparison) countUndecoded(base, head *metrics.Kernel) {
	if base.Launch.WaveSize == 0 || head.Launch.WaveSize == 0 { // a log has no instructions to compare them with
		return
	}
	if base.Undecoded(metrics.DecodeScratch) || head.Undecoded(metrics.DecodeScratch) {
		c.Undecoded++
	}
	if (base.Bytes() == "" || base.Bytes() != head.Bytes()) && (base.Undecoded(metrics.DecodeDigests) || head.Undecoded(metrics.DecodeDigests)) {
		c.Undigested++
	}
}

// unchanged counts a kernel, and keeps it for the rules if its sides differ at all.
func (c *comparison) unchanged(change Change) {
	c.Unchanged++
	for _, m := range allMetrics {
		baseLeast, baseMost := change.Base.Bounds(m)
		headLeast, headMost := change.Head.Bounds(m)
		isUnread := m.Info().Mixed && (change.Base.Lacks(m) || change.Head.Lacks(m))
		if !isUnread && (baseLeast != headLeast || baseMost != headMost) {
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
	t.inBase, t.inHead = t.inBase || !base.Lacks(m), t.inHead || !head.Lacks(m)
	t.needed = t.needed || !sure && isBasic(head, m)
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
	case m == metrics.Occupancy && (isSymbolic(base) || isSymbolic(head)):
	case base.Candidates(m) != nil || head.Candidates(m) != nil:
		t.inDoubt++
	case sign == 0 && mayHideHarm(base, head, m):
		t.oneSided++
		if t.example == nil || metrics.Compare(head, t.example) < 0 {
			t.example = head
		}
	}
	if sign != 0 && sign > 0 == m.Info().LowerIsWorse {
		t.Helped++
	} else if sign != 0 {
		t.Hurt++
	}
	return sign != 0
}

// isBasic reports whether m is one of the figures without which a verdict on k says little.
func isBasic(k *metrics.Kernel, m metrics.Metric) bool {
	return k.Target != target.CPU && (m == metrics.Scratch || m == metrics.Occupancy || m == metrics.LoopScratchOps || m == rule.SpillMetric(k))
}

// mayHideHarm is for a figure that did not certainly move. It reports whether one of its bounds got worse.
func mayHideHarm(base, head *metrics.Kernel, m metrics.Metric) bool {
	baseLeast, baseMost := base.Implied(m)
	headLeast, headMost := head.Implied(m)
	if m.Info().LowerIsWorse {
		return headLeast < baseLeast || headMost < baseMost
	}
	return headLeast > baseLeast || headMost > baseMost
}

func (c *comparison) noteDoubts(matched *pairing.Result, tallies []tally, paired int) {
	if c.unknownOpcodes > 0 {
		c.Gaps = append(c.Gaps, metrics.Gap{
			Cause: "cannot tell what changed in " + phrase.Count(c.unknownOpcodes, "kernel") + ": the head has instructions that spillstat does not know",
			Cure:  "use a newer spillstat",
		})
	}
	for _, t := range tallies {
		if t.Kernels > 0 && !t.Metric.Info().Mixed { // only the kernels that changed are sure to have those
			c.Totals = append(c.Totals, t.Total)
		}
		if t.inDoubt > 0 && CanHarm(t.Metric) {
			c.Gaps = append(c.Gaps, metrics.Gap{
				Cause: fmt.Sprintf("cannot tell whether %s moved in %s: several compilers printed at once", t.Metric, phrase.Count(t.inDoubt, "kernel")),
				Cure:  "compare the binaries, or build with make -O, Ninja or one job",
			})
		}
		switch isShown := t.inBase && t.inHead; {
		case !CanHarm(t.Metric) || t.Metric.Info().Mixed || t.Metric == metrics.DynamicStack: // which many compilers leave out where it is 0
		case !isShown && t.needed && (!c.FromLogs || !t.Metric.Info().Decoded):
			c.Unshown = append(c.Unshown, t.Metric)
		case isShown && t.oneSided > 0:
			c.Gaps = append(c.Gaps, metrics.Gap{
				Cause: fmt.Sprintf("cannot tell whether %s got worse in %s, such as %.150s: a side does not give it exactly",
					t.Metric, phrase.Count(t.oneSided, "kernel"), demangle.Short(t.example.Name)),
				Cure: "give the same kind of input for both sides, at best the linked binaries",
			})
		}
	}
	if matched.MostlyUnlike(paired) {
		c.Gaps = append(c.Gaps, metrics.Gap{
			Cause: "the sides are for different targets: " + phrase.Count(matched.Unlike, "{kernel has|kernels have} AGPRs on one side only"),
			Cure:  "give two builds for one target",
		})
	}
	c.Gaps = append(c.Gaps, matched.Gaps("")...)
}

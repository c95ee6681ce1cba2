package trend

import (
	"cmp"
	"slices"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/judge/harm"
	"github.com/spillstat/spillstat/internal/judge/pairing"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
)

// A Change is what became of a kernel between two records of one job.
type Change struct {
	diff.Change
	At  int    // the index of the later record's commit
	Job string // empty if it has no name

	track *Track
}

// IsHarm reports whether the kernel regressed, or is new and spills.
func (c *Change) IsHarm() bool { return gate.HarmOf(&c.Change) == gate.Harmful }

// Latest returns the kernel as it last was, perhaps under another name.
func (c *Change) Latest() *metrics.Kernel { return c.track.kernel() }

// metric returns the one that tells most of the change. Vector spills go first, since they are what
// most people look for. ok is false if no figure moved.
func (c *Change) metric() (m metrics.Metric, ok bool) {
	spills := rule.SpillMetric(c.Kernel())
	switch {
	case c.Kind == diff.Added:
		return spills, c.IsHarm()
	case slices.ContainsFunc(c.Effects, func(e diff.Effect) bool { return e.Metric == spills && e.Worse == c.IsHarm() }):
		return spills, true
	case c.Effects != nil:
		return c.Effects[0].Metric, true
	case c.Moved != nil:
		return c.Moved[0], true
	}
	return m, false
}

// severity gives keys that are lowest for the gravest metric, and then for the largest move.
func (c *Change) severity() []int {
	m, ok := c.metric()
	if !ok {
		return []int{1}
	}
	before := 0
	if c.Base != nil {
		before, _ = c.Base.Bounds(m)
	}
	after, _ := c.Head.Bounds(m)
	size := max(before, after) - min(before, after)
	if m.Info().LowerIsWorse {
		size = 1000 * size / max(before, after, 1) // 2 to 1 is worse than 10 to 7
	}
	if m != rule.SpillMetric(c.Head) {
		gravity := m.Info().Gravity
		if m.Info().Mixed { // as in a diff, these harms go before a lost wave
			gravity = metrics.Occupancy.Info().Gravity + 1
		}
		return []int{0, -gravity, -size}
	}
	if c.Head.IsNVIDIA() {
		size /= 4 // from bytes to registers, as AMD counts
	}
	return []int{-1, -size}
}

// worseFirst orders the harms by their severity, and the other changes by their kind before that.
func worseFirst(a, b Change) int {
	class := func(c *Change) int {
		if c.IsHarm() {
			return -1
		}
		return slices.Index(diff.Kinds(), c.Kind)
	}
	return cmp.Or(cmp.Compare(class(&a), class(&b)), slices.Compare(a.severity(), b.severity()))
}

// A Standing says what a move amounts to.
type Standing uint8

// The standings, the worst first.
const (
	Harm   Standing = iota
	Undone          // a harm that a later commit has made good
	Gain
	Neutral
)

// standing judges a change in m by what the kernel is in its last record.
func (c *Change) standing(m metrics.Metric) Standing {
	if c.Kind == diff.Improved {
		return Gain
	} else if !c.IsHarm() {
		return Neutral
	}
	last := c.track.Points[len(c.track.Points)-1].worst(m)
	switch {
	case last == nil:
		return Undone
	case c.Base == nil && rule.MaySpill(last):
		return Harm
	case c.Base == nil:
		return Undone
	}
	if m.Info().Mixed { // the count alone says nothing
		if harms(c.Base, last, m) || last.Mix() == "" {
			return Harm
		}
		return Undone
	}
	if sign, sure := pairing.Direction(c.Base, last, m); sure && standingOf(m, sign) != Harm {
		return Undone
	}
	return Harm
}

// standingOf judges a rise or a fall of m.
func standingOf(m metrics.Metric, sign int) Standing {
	switch {
	case sign == 0 || !diff.CanHarm(m):
		return Neutral
	case sign > 0 != m.Info().LowerIsWorse:
		return Harm
	}
	return Gain
}

// harms reports whether a change of instructions did the harm that m measures.
func harms(before, after *metrics.Kernel, m metrics.Metric) bool {
	return slices.ContainsFunc(harm.Compare(before, after).Harms(), func(h harm.Harm) bool { return h.Metric == m })
}

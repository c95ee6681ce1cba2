package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/pairing"
	"github.com/spillstat/spillstat/metrics"
)

// A Harm is a way in which a kernel gets slower. Undone, it is a gain.
type Harm string

// The harms, gravest first.
const (
	NewSpill      Harm = "new-spill" // it spills vector registers, and did not before
	LostOccupancy Harm = "occupancy"
	MoreSpills    Harm = "spills"  // vector spills, and after them scalar ones
	MoreScratch   Harm = "scratch" // or a stack that became dynamic
)

// harmsByGravity returns the harms, gravest first.
func harmsByGravity() []Harm { return []Harm{NewSpill, LostOccupancy, MoreSpills, MoreScratch} }

// A Change is what became of one kernel.
type Change struct {
	Kind       Kind
	Base, Head *metrics.Kernel // one is nil if Added or Removed
	Count      int             // of equal changes: a kernel in a header recurs in every unit

	Moved []metrics.Metric // those that certainly differ
	// Effects holds the moves that matter, gravest first. The first sets the kind.
	Effects []Effect
	Timings []*TimingChange // of cases that launch the kernel
}

// An Effect is a harm that was done, or undone.
type Effect struct {
	Harm   Harm
	Metric metrics.Metric
	Worse  bool
}

// Kernel returns the kernel of the head, or else of the base.
func (c *Change) Kernel() *metrics.Kernel { return cmp.Or(c.Head, c.Base) }

// Target returns the target, if either side knows it.
func (c *Change) Target() string {
	return cmp.Or(c.Kernel().Target, cmp.Or(c.Base, c.Head).Target)
}

// Renamed reports whether the kernel's symbol differs between the sides.
func (c *Change) Renamed() bool { return c.Base != nil && c.Head != nil && c.Base.Name != c.Head.Name }

// harmful lists the metrics that can do harm, gravest first. A spill that starts or
// stops goes before them all.
var harmful = []Effect{
	{Harm: LostOccupancy, Metric: metrics.Occupancy},
	{Harm: MoreSpills, Metric: metrics.VGPRSpill},
	{Harm: MoreSpills, Metric: metrics.SpillBytes},
	{Harm: MoreSpills, Metric: metrics.SGPRSpill},
	{Harm: MoreScratch, Metric: metrics.DynamicStack},
	{Harm: MoreScratch, Metric: metrics.Scratch},
}

// CanHarm reports whether a move of m can make a kernel [Regressed].
func CanHarm(m metrics.Metric) bool {
	return slices.ContainsFunc(harmful, func(e Effect) bool { return e.Metric == m })
}

// classify sets the effects and the kind of a change with both sides.
func (o *Options) classify(c *Change) {
	for _, e := range harmful {
		if !slices.Contains(c.Moved, e.Metric) || o.tolerates(c, e.Metric) {
			continue
		}
		sign, _ := pairing.Direction(c.Base, c.Head, e.Metric)
		e.Worse = sign > 0 != e.Metric.Info().LowerIsWorse
		_, before := c.Base.Bounds(e.Metric)
		_, after := c.Head.Bounds(e.Metric)
		if isVectorSpill := e.Metric == metrics.VGPRSpill || e.Metric == metrics.SpillBytes; isVectorSpill && min(before, after) == 0 {
			e.Harm = NewSpill
			c.Effects = slices.Insert(c.Effects, 0, e)
		} else {
			c.Effects = append(c.Effects, e)
		}
	}
	switch {
	case c.Effects == nil:
		c.Kind = Changed
	case c.Effects[0].Worse:
		c.Kind = Regressed
	default:
		c.Kind = Improved
	}
}

// tolerates takes the most by which the figure can have moved.
func (o *Options) tolerates(c *Change, m metrics.Metric) bool {
	t, given := o.Thresholds[m]
	if !given {
		return false
	}
	baseLeast, baseMost := span(c.Base, m)
	headLeast, headMost := span(c.Head, m)
	low, high := min(baseLeast, headLeast), max(baseMost, headMost)
	return high != metrics.Unbounded && (high-low <= t.Amount || float64(high-low) <= t.Share*float64(low))
}

// span is like Bounds, and takes a scratch figure as it is even with a dynamic stack.
func span(k *metrics.Kernel, m metrics.Metric) (least, most int) {
	if figure, known := k.Get(m); known {
		return figure, figure
	}
	return k.Bounds(m)
}

// rank returns the keys by which changes sort, lowest first.
func (c *Change) rank() (keys [5]int) {
	least := func(k *metrics.Kernel, m metrics.Metric) int {
		figure, _ := k.Bounds(m)
		return figure
	}
	k := c.Kernel()
	keys[0] = slices.Index(Kinds(), c.Kind)
	keys[4] = -least(k, metrics.VGPRSpill) - least(k, metrics.SpillBytes)
	if c.Effects != nil {
		e := c.Effects[0]
		before, after := least(c.Base, e.Metric), least(c.Head, e.Metric)
		keys[1] = slices.Index(harmsByGravity(), e.Harm)
		keys[2] = slices.IndexFunc(harmful, func(h Effect) bool { return h.Metric == e.Metric })
		if keys[3] = min(before, after) - max(before, after); e.Harm == LostOccupancy {
			keys[3] = 1000 * min(before, after) / max(before, after) // 2 to 1 is worse than 10 to 8
		}
	}
	return keys
}

// fold sorts changes in an order that does not depend on the inputs', and joins equal ones.
func fold(changes []Change) []Change {
	type ranked struct {
		*Change
		keys [5]int
		name int
	}
	order := func(a, b ranked) int {
		if c := slices.Compare(a.keys[:], b.keys[:]); c != 0 {
			return c
		}
		if a.name != b.name {
			return cmp.Compare(a.name, b.name)
		}
		if c := metrics.Compare(a.Kernel(), b.Kernel()); c != 0 {
			return c
		}
		return metrics.Compare(cmp.Or(a.Base, a.Head), cmp.Or(b.Base, b.Head))
	}
	all := make([]ranked, len(changes))
	for i, name := range nameRanks(changes) {
		all[i] = ranked{&changes[i], changes[i].rank(), name}
	}
	slices.SortFunc(all, order)
	folded := slices.Grow([]Change(nil), len(all))
	for i, c := range all {
		if i > 0 && order(all[i-1], c) == 0 {
			folded[len(folded)-1].Count++
		} else {
			folded = append(folded, *c.Change)
		}
	}
	return folded
}

// nameRanks numbers the changes in the order of their kernels' names. Namesakes lie
// together, so this compares far fewer strings than sorting the changes by name would.
func nameRanks(changes []Change) []int {
	type stretch struct {
		name     string
		from, to int
	}
	var stretches []stretch
	for i := range changes {
		if name := changes[i].Kernel().Name; i == 0 || stretches[len(stretches)-1].name != name {
			stretches = append(stretches, stretch{name: name, from: i})
		}
		stretches[len(stretches)-1].to = i + 1
	}
	slices.SortFunc(stretches, func(a, b stretch) int { return strings.Compare(a.name, b.name) })
	ranks, rank := make([]int, len(changes)), 0
	for i, s := range stretches {
		if i > 0 && s.name != stretches[i-1].name {
			rank++
		}
		for j := s.from; j < s.to; j++ {
			ranks[j] = rank
		}
	}
	return ranks
}

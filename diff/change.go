package diff

import (
	"cmp"
	"slices"

	"github.com/spillstat/spillstat/internal/judge/harm"
	"github.com/spillstat/spillstat/internal/judge/pairing"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/symbol"
	"github.com/spillstat/spillstat/metrics"
)

// A Harm is a way in which a kernel gets slower. Undone, it is a gain.
type Harm string

// The harms, gravest first.
const (
	MoreInLoops   Harm = "loop-scratch" // more scratch accesses in loops
	NewSpill      Harm = "new-spill"    // it spills vector registers, and did not before
	LostOccupancy Harm = "occupancy"
	MoreSpills    Harm = "spills"  // vector spills, with NVIDIA's loads of them, and after them scalar ones
	MoreScratch   Harm = "scratch" // or a stack that became dynamic

	// These need the instructions of both sides.
	LostMatrix Harm = "matrix"     // it no longer uses matrix instructions where it did
	Serialized Harm = "serialized" // it now waits for each wgmma before it starts the next
	NewFP64    Harm = "fp64"       // it now computes in double precision where it did not
	Narrowed   Harm = "narrow"     // it moves in narrow accesses what it moved in wide ones
	NewGeneric Harm = "generic"    // it now uses flat or generic accesses where it named the address space
	MoreCopies Harm = "copies"     // a loop spends a tenth more of its instructions on loop_copy_ops
)

// Harms returns the harms, gravest first.
func Harms() []Harm {
	return []Harm{MoreInLoops, NewSpill, LostMatrix, Serialized, NewFP64, Narrowed, NewGeneric, MoreCopies, LostOccupancy, MoreSpills, MoreScratch}
}

// Metrics returns those whose moves can be the harm, the gravest first.
func (h Harm) Metrics() (all []metrics.Metric) {
	for _, mixed := range harm.All() {
		if Harm(mixed.Name) == h {
			return []metrics.Metric{mixed.Metric}
		}
	}
	for _, e := range harmful {
		if e.Harm == h || h == NewSpill && e.Metric.Info().SpillOf != "" {
			all = append(all, e.Metric)
		}
	}
	return all
}

// A Change is what became of one kernel.
type Change struct {
	Kind       Kind
	Base, Head *metrics.Kernel // one is nil if Added or Removed
	Count      int             // of equal changes: a kernel in a header recurs in every unit

	Moved []metrics.Metric // those that certainly differ
	// CodeChanged says that the instructions of the kernel or of a callee differ. That is known
	// only if both sides have a digest of them.
	CodeChanged bool
	// How says how they differ. It is empty unless both sides have a mix of their instructions.
	How CodeChange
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

// Is reports whether the effect is of the named harm. A new spill is also a case of more spills.
func (e Effect) Is(h Harm) bool { return e.Harm == h || e.Harm == NewSpill && h == MoreSpills }

// Kernel returns the kernel of the head, or else of the base.
func (c *Change) Kernel() *metrics.Kernel { return cmp.Or(c.Head, c.Base) }

// Target returns the target, if either side knows it.
func (c *Change) Target() string {
	return cmp.Or(c.Kernel().Target, cmp.Or(c.Base, c.Head).Target)
}

// Renamed reports whether the kernel's symbol differs between the sides. The device and inode
// in an OpenMP kernel's do not count.
func (c *Change) Renamed() bool {
	return c.Base != nil && c.Head != nil && c.Base.Name != c.Head.Name && symbol.Stable(c.Base.Name) != symbol.Stable(c.Head.Name)
}

func codeChanged(base, head *metrics.Kernel) bool {
	before, after := base.Digest(), head.Digest()
	return before != "" && after != "" && before != after
}

// harmful lists the metrics that can do harm, gravest first. A spill that starts or
// stops goes before all but traffic in loops.
var harmful = func() (all []Effect) {
	for _, m := range metrics.All() {
		if CanHarm(m) {
			all = append(all, Effect{Harm: Harm(m.Info().Harm), Metric: m})
		}
	}
	slices.SortStableFunc(all, func(a, b Effect) int { return b.Metric.Info().Gravity - a.Metric.Info().Gravity })
	return all
}()

// CanHarm reports whether a move of m can make a kernel [Regressed].
func CanHarm(m metrics.Metric) bool { return m.Info().Harm != "" }

// classify sets the effects and the kind of a change with both sides, given the effects on its mix.
func (o *Options) classify(c *Change, harms, gains []Effect) {
	for _, e := range harmful {
		if !slices.Contains(c.Moved, e.Metric) || o.tolerates(c, e.Metric) {
			continue
		}
		sign, _ := pairing.Direction(c.Base, c.Head, e.Metric)
		e.Worse = sign > 0 != e.Metric.Info().LowerIsWorse
		_, before := c.Base.Implied(e.Metric)
		_, after := c.Head.Implied(e.Metric)
		if e.Metric.Info().SpillOf != "" && min(before, after) == 0 {
			e.Harm = NewSpill
			at := 0
			if len(c.Effects) > 0 && c.Effects[0].Harm == MoreInLoops {
				at = 1
			}
			c.Effects = slices.Insert(c.Effects, at, e)
		} else {
			c.Effects = append(c.Effects, e)
		}
	}
	traded := c.settleTrade()
	c.dropEffects(func(e Effect) bool { return !e.Worse && c.Head.CannotLaunch() })
	c.weighTraffic()
	c.putSpillsFirst()
	c.doubtGain()
	c.Effects = slices.Insert(c.Effects, c.graveHarms(), harms...)
	if !c.Head.CannotLaunch() {
		c.Effects = append(c.Effects, gains...)
	}
	switch {
	case c.Effects != nil && c.Effects[0].Worse:
		c.Kind = Regressed
	case c.Effects == nil || traded:
		c.Kind = Changed
	default:
		c.Kind = Improved
	}
}

func (c *Change) dropEffects(drop func(Effect) bool) {
	c.Effects = slices.DeleteFunc(c.Effects, drop)
	if len(c.Effects) == 0 {
		c.Effects = nil
	}
}

// settleTrade reports whether NVIDIA's spill stores and loads moved in opposite ways. That is a
// harm if their sum rose. It is never a gain, since either may be the one that runs more often.
func (c *Change) settleTrade() bool {
	both := rule.Sum{metrics.SpillBytes, metrics.SpillLoadBytes}
	var worse, better bool
	for _, e := range c.Effects {
		if slices.Contains(both, e.Metric) {
			worse, better = worse || e.Worse, better || !e.Worse
		}
	}
	if !worse || !better {
		return false
	}
	before, _ := both.Bounds(c.Base)
	after, _ := both.Bounds(c.Head)
	c.dropEffects(func(e Effect) bool { return slices.Contains(both, e.Metric) && (!e.Worse || after <= before) })
	return true
}

// putSpillsFirst lets a move of vector spills set the kind, where a graver effect points the other
// way. A wave that was gained by spilling more is no improvement. Fewer spills do not make up for
// more traffic in loops, though.
func (c *Change) putSpillsFirst() {
	spills := rule.SpillMetric(c.Head)
	if !slices.Contains(c.Moved, spills) && rule.Spills(c.Base) && rule.Spills(c.Head) && (c.Base.HasRange(spills) || c.Head.HasRange(spills)) {
		spills = metrics.Scratch // a cubin does not count its spills, and they go there
	}
	i := slices.IndexFunc(c.Effects, func(e Effect) bool { return e.Metric == spills || e.Metric == metrics.SpillLoadBytes })
	if i > 0 && c.Effects[i].Worse != c.Effects[0].Worse && (c.Effects[i].Worse || c.Effects[0].Harm != MoreInLoops) {
		e := c.Effects[i]
		c.Effects = slices.Insert(slices.Delete(c.Effects, i, i+1), 0, e)
	}
}

// isNoise reports whether nothing moved but harmless metrics, each within its threshold.
func (o *Options) isNoise(c *Change) bool {
	if c.Moved == nil && (c.CodeChanged || c.How != "") {
		return false
	}
	return !c.Renamed() && !slices.ContainsFunc(c.Moved, func(m metrics.Metric) bool { return CanHarm(m) || !o.tolerates(c, m) })
}

// sharedThresholds gives, for a metric, the one whose threshold it takes if it has none. These move
// together, so a threshold on one alone would never be met.
var sharedThresholds = map[metrics.Metric]metrics.Metric{
	metrics.VGPRCount: metrics.VGPR, metrics.VGPR: metrics.VGPRCount, metrics.AGPR: metrics.VGPRCount,
	metrics.SpillLoadBytes: metrics.SpillBytes,
}

// tolerates takes the most by which the figure can have moved.
func (o *Options) tolerates(c *Change, m metrics.Metric) bool {
	t, given := o.Thresholds[m]
	if other, shares := sharedThresholds[m]; shares && !given {
		t, given = o.Thresholds[other]
	}
	if !given {
		return false
	}
	low, high := c.extent(m)
	if m == metrics.VGPR && (c.Base.HasRange(m) || c.Head.HasRange(m)) { // it is bounded by the count
		low, high = c.extent(metrics.VGPRCount)
	}
	return high != metrics.Unbounded && (high-low <= t.Amount || float64(high-low) <= t.Share*float64(low))
}

// extent returns the least and the most that m can be on the two sides together.
func (c *Change) extent(m metrics.Metric) (low, high int) {
	if m == metrics.Occupancy {
		if before, after, ok := pairing.Occupancies(c.Base, c.Head); ok {
			return min(before, after), max(before, after)
		}
	}
	baseLeast, baseMost := span(c.Base, m)
	headLeast, headMost := span(c.Head, m)
	return min(baseLeast, headLeast), max(baseMost, headMost)
}

// span is like Bounds, and takes a scratch figure as it is even with a dynamic stack.
func span(k *metrics.Kernel, m metrics.Metric) (least, most int) {
	if figure, known := k.Get(m); known {
		return figure, figure
	}
	return k.Implied(m)
}

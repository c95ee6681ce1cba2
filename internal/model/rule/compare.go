package rule

import (
	"slices"

	"github.com/spillstat/spillstat/metrics"
)

// MayBeWorse reports whether the rule's sum can be worse in head than base allowed.
func (r Rule) MayBeWorse(base, head *metrics.Kernel) bool {
	baseLeast, baseMost := r.Sum.Bounds(base)
	headLeast, headMost := r.Sum.Bounds(head)
	before, baseWeighed := base.Get(metrics.LoopScratchBytes)
	after, _ := head.Bounds(metrics.LoopScratchBytes)
	switch {
	case r.Min:
		return headLeast < baseLeast
	case r.LimitsLoops() && baseWeighed && Outweighs(after, before):
		return true
	case baseMost == metrics.Unbounded:
		return headLeast > baseLeast
	case r.UsesUpperBound(head) && !r.UsesUpperBound(base) && headMost != metrics.Unbounded:
		return headLeast > baseMost // a binary gives the VGPRs of a log only to within their granule
	}
	return headMost > baseMost
}

// IsBetter reports whether the rule's sum is certainly better in head.
func (r Rule) IsBetter(base, head *metrics.Kernel) bool {
	baseLeast, baseMost := r.Sum.Bounds(base)
	headLeast, headMost := r.Sum.Bounds(head)
	if r.Min {
		return headLeast > baseMost
	}
	return headMost < baseLeast || headMost == metrics.Unbounded && baseMost == headMost && !head.Ambiguous() && headLeast < baseLeast && r.Judge(head) == Fail
}

// IsWorse reports whether head is worse under the rule than base is known to have been.
func (r Rule) IsWorse(base, head *metrics.Kernel) bool {
	_, lacks := r.Sum.Lacking(base)
	return r.Judge(base) == Pass || !lacks && r.MayBeWorse(base, head)
}

// IsNoWorse reports whether a head that does not pass the rule is known to be no worse than base.
func (r Rule) IsNoWorse(base, head *metrics.Kernel) bool {
	_, baseMost := r.Sum.Bounds(base)
	_, headMost := r.Sum.Bounds(head)
	_, headLacks := r.Sum.Lacking(head)
	isAmbiguous := slices.ContainsFunc(r.Sum, func(m metrics.Metric) bool { return base.Candidates(m) != nil || head.Candidates(m) != nil })
	switch {
	case r.IsWorse(base, head):
		return false
	case r.Min || isAmbiguous || !slices.ContainsFunc(r.Sum, IsOfScratch):
		return r.Judge(base) == Fail && r.Judge(head) == Fail
	case max(baseMost, headMost) < metrics.Unbounded:
		return true
	case headLacks && r.Judge(head) != Fail && (!slices.Contains(r.Sum, metrics.SpillBytes) || head.Launch.WaveSize == 0):
		return false // another kind of input would tell, which none does for an old cubin's spills
	}
	// With no upper bound, the kernel is held by all that is known of its scratch.
	return !slices.ContainsFunc(Witnesses, func(m metrics.Metric) bool {
		before, _ := base.Bounds(m)
		after, _ := head.Bounds(m)
		return after > before && (!base.Lacks(m) || m == metrics.Scratch)
	}) && (base.MayHaveDynamicStack() || !head.MayHaveDynamicStack())
}

// Witnesses are the metrics that show a kernel's traffic growing, where a rule's own sum has no upper bound.
var Witnesses = []metrics.Metric{metrics.Scratch, metrics.ScratchOps, metrics.VGPRSpill}

// IsOfScratch reports whether a metric measures scratch, or what goes there.
func IsOfScratch(m metrics.Metric) bool {
	return m == metrics.ScratchOps || m.Info().Harm != "" && m != metrics.Occupancy && m != metrics.SGPRSpill
}

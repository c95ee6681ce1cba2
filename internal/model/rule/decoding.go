package rule

import (
	"slices"

	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/model/trait"
	"github.com/spillstat/spillstat/metrics"
)

// Decoding returns how much of a binary's instructions must be read for an exact sum.
func (s Sum) Decoding() metrics.Decoding {
	if slices.ContainsFunc(s, func(m metrics.Metric) bool { return trait.Of(m).Decoded }) {
		return metrics.DecodeFigures
	}
	if slices.Contains(s, metrics.SpillBytes) {
		return metrics.DecodeSpills
	}
	return metrics.DecodeNothing
}

// Decoding returns how much of a binary's instructions must be read to judge by r. Whether a
// cubin spills at all takes none.
func (r Rule) Decoding() metrics.Decoding {
	if len(r.Sum) == 1 && r.Sum[0] == metrics.SpillBytes && r.Limit == 0 {
		return metrics.DecodeNothing
	}
	return r.Sum.Decoding()
}

// DecodingLike returns how much must be read of one build to compare it with the kernels of another.
func DecodingLike(kernels []metrics.Kernel) (decoding metrics.Decoding) {
	for i := range kernels {
		_, decoded := kernels[i].Get(metrics.ScratchOps)
		if decoded || kernels[i].HasRange(metrics.ScratchOps) {
			return metrics.DecodeFigures
		}
		if spilled, _ := kernels[i].Get(metrics.SpillBytes); spilled > 0 {
			decoding = metrics.DecodeSpills
		}
	}
	return decoding
}

// LimitsSpills reports whether the rule is about vector spills.
func (r Rule) LimitsSpills() bool {
	return slices.ContainsFunc(r.Sum, func(m metrics.Metric) bool { return trait.Of(m).SpillOf != "" })
}

// LimitsLoops reports whether the rule is about scratch traffic in loops.
func (r Rule) LimitsLoops() bool { return slices.Contains(r.Sum, metrics.LoopScratchOps) }

// WithLoops adds loop_scratch_ops=0 to rules on spills, for the same kernels, since a spill
// count misses callees. It adds nothing unless all the kernels come from binaries or assembly.
func WithLoops(rules []Rule, kernels []metrics.Kernel) []Rule {
	isUndecoded := func(k metrics.Kernel) bool {
		_, sized := k.Get(metrics.CodeSize)
		_, counted := k.Get(metrics.ScratchOps)
		return !sized && !counted && !k.HasRange(metrics.ScratchOps)
	}
	if !slices.ContainsFunc(rules, Rule.LimitsSpills) || slices.ContainsFunc(rules, Rule.LimitsLoops) || slices.ContainsFunc(kernels, isUndecoded) {
		return rules
	}
	loops := Rule{Sum: Sum{metrics.LoopScratchOps}}
	for _, r := range rules {
		if r.LimitsSpills() && r.For == nil {
			return append(rules, Rule{Sum: loops.Sum})
		} else if r.LimitsSpills() {
			loops.For = append(loops.For, r.For...)
		}
	}
	if slices.Contains(loops.For, target.AMD) && slices.Contains(loops.For, target.NVIDIA) {
		loops.For = nil
	}
	return append(rules, loops)
}

package rule

import (
	"slices"

	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/metrics"
)

// Decoding returns how much of a binary's instructions must be read for an exact sum.
func (s Sum) Decoding() metrics.Decoding {
	if slices.ContainsFunc(s, func(m metrics.Metric) bool { return m.Info().Mixed }) {
		return metrics.DecodeDigests
	}
	if slices.Contains(s, metrics.CodeSize) {
		return metrics.DecodeFigures
	}
	return metrics.DecodeScratch
}

// Undecoded reports whether k lacks an exact term only because it was stored without its instructions.
func (s Sum) Undecoded(k *metrics.Kernel) bool {
	return slices.ContainsFunc(s, func(m metrics.Metric) bool {
		least, most := k.Implied(m)
		if m == metrics.CalleeSpills { // which no older release stored
			return least != most && k.Lacks(m) && k.Launch.WaveSize != 0 && !k.IsNVIDIA()
		}
		if m.Info().Mixed { // likewise
			return k.Lacks(m) && k.Launch.WaveSize != 0 && k.Bytes() == ""
		}
		needsCode := m.Info().Decoded || m == metrics.SpillBytes && k.IsNVIDIA()
		return needsCode && least != most && k.Undecoded(Sum{m}.Decoding())
	})
}

// LimitsSpills reports whether the rule is about vector spills.
func (r Rule) LimitsSpills() bool {
	return slices.ContainsFunc(r.Sum, func(m metrics.Metric) bool { return m.Info().SpillOf != "" })
}

// LimitsLoops reports whether the rule is about scratch traffic in loops.
func (r Rule) LimitsLoops() bool { return slices.Contains(r.Sum, metrics.LoopScratchOps) }

// WithLoops adds loop_scratch_ops=0 to rules on spills, for the same kernels, since a spill
// count misses callees. It adds nothing unless all the kernels come from binaries or assembly.
func WithLoops(rules []Rule, kernels []metrics.Kernel) []Rule {
	isUndecoded := func(k metrics.Kernel) bool { return k.Lacks(metrics.ScratchOps) }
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

// Outweighs reports whether one figure for loop_scratch_bytes is clearly above another. They are
// estimates, so that takes a quarter.
func Outweighs(a, b int) bool { return 4*int64(a) > 5*int64(b) }

// LoopTraffic returns what a kernel's scratch traffic in loops is known to weigh, for rankings. Where
// only the accesses are counted, each weighs 16 turns of 4 bytes.
func LoopTraffic(k *metrics.Kernel) int {
	if bytes, _ := k.Bounds(metrics.LoopScratchBytes); bytes > 0 {
		return bytes
	}
	ops, _ := k.Bounds(metrics.LoopScratchOps)
	return 64 * min(ops, metrics.Unbounded/64)
}

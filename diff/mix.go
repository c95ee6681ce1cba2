package diff

// This file compares the instructions of two kernels.

import (
	"slices"

	"github.com/spillstat/spillstat/internal/judge/harm"
	"github.com/spillstat/spillstat/internal/judge/pairing"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
)

// A CodeChange says how the instructions of a kernel differ.
type CodeChange string

// The changes, the least first.
const (
	OtherOperands CodeChange = "operands" // only registers or constants do
	OtherOrder    CodeChange = "order"    // the same instructions come in another order, and perhaps wait elsewhere
	OtherMix      CodeChange = "mix"
)

// compareMixes sets how a kernel's code differs, and returns the harms and the gains of that.
func (c *comparison) compareMixes(change *Change) (harms, gains []Effect) {
	base, head := change.Base, change.Head
	if base.Bytes() != "" && base.Bytes() == head.Bytes() {
		return nil, nil
	}
	if base.Mix() != "" && base.Mix() == head.Mix() {
		if change.CodeChanged {
			change.How = OtherOperands
		}
		return nil, nil
	}
	forth := harm.Compare(base, head)
	switch {
	case forth.Head == nil:
		if base.Launch.WaveSize != 0 && head.Launch.WaveSize != 0 && (change.CodeChanged || base.Digest() == "" || head.Digest() == "") {
			c.Unmixed++
		}
	case forth.Base.Opcodes != forth.Head.Opcodes:
		change.How = OtherMix
	case !change.CodeChanged: // assembly has no digest, and pads otherwise than machine code
	case forth.Base.Order != forth.Head.Order:
		change.How = OtherOrder
	default:
		change.How = OtherOperands
	}
	if forth.HasUnknowns() {
		c.unknownOpcodes++
	}
	for _, h := range forth.Harms() {
		if !c.tolerates(change, h.Metric) {
			harms = append(harms, Effect{Harm(h.Name), h.Metric, true})
		}
	}
	for _, h := range forth.Reversed().Harms() {
		if !slices.ContainsFunc(harms, func(e Effect) bool { return e.Metric == h.Metric }) && !c.tolerates(change, h.Metric) {
			gains = append(gains, Effect{Harm(h.Name), h.Metric, false})
		}
	}
	return harms, gains
}

// graveHarms returns how many of the first effects are harms that outweigh any in the mix.
func (c *Change) graveHarms() (n int) {
	for n < len(c.Effects) && c.Effects[n].Worse && (c.Effects[n].Harm == MoreInLoops || c.Effects[n].Harm == NewSpill) {
		n++
	}
	return n
}

// weighTraffic lets the weight of the traffic in loops overrule its count. Fewer instructions are no
// gain if they are wider or run more often. The weight is an estimate, so it counts only from a quarter.
func (c *Change) weighTraffic() {
	before, baseKnown := c.Base.Get(metrics.LoopScratchBytes)
	after, headKnown := c.Head.Get(metrics.LoopScratchBytes)
	direction, _ := pairing.Direction(c.Base, c.Head, metrics.LoopScratchOps)
	isCounted := direction > 0
	c.dropEffects(func(e Effect) bool {
		if e.Metric == metrics.LoopScratchBytes {
			return !e.Worse || isCounted || !rule.Outweighs(after, before)
		}
		return e.Metric == metrics.LoopScratchOps && !e.Worse && baseKnown && headKnown && after >= before
	})
}

// doubtGain lets a growth of scratch set the kind, unless the loops are known to be no worse for it.
// Spills also end when the whole array that they were of moves to scratch.
func (c *Change) doubtGain() {
	i := slices.IndexFunc(c.Effects, func(e Effect) bool { return e.Metric == metrics.Scratch && e.Worse })
	if i <= 0 || c.Effects[0].Worse {
		return
	}
	before, _ := c.Base.Implied(metrics.LoopScratchBytes)
	_, after := c.Head.Implied(metrics.LoopScratchBytes)
	if after > 0 && !rule.Outweighs(before, after) {
		e := c.Effects[i]
		c.Effects = slices.Insert(slices.Delete(c.Effects, i, i+1), 0, e)
	}
}

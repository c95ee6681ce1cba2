package code

// This file gives a kernel what a diff compares of its instructions.

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spillstat/spillstat/internal/code/flow"
	"github.com/spillstat/spillstat/internal/code/tally"
	"github.com/spillstat/spillstat/internal/model/mix"
	"github.com/spillstat/spillstat/metrics"
)

// Describe gives a kernel its digest, its mix, and the figures that follow from that. Damaged code gets none.
func (o *Object) Describe(k *metrics.Kernel) {
	m, isBinary := o.source.(*machineCode)
	if isBinary {
		m.digests = true
		defer m.inTurn()()
	}
	visits, err := o.reach(k.Name)
	described := *cmp.Or(k.Code, &metrics.Code{})
	switch {
	case errors.Is(err, errUnknownTarget):
		described.Digest = m.rawDigest(k.Name)
	case err != nil || damage(visits) != nil:
		return
	default:
		whole := o.mixOf(visits)
		k.SetMix(whole)
		described.Mix = whole.String()
		if isBinary {
			described.Digest = fmt.Sprintf("%016x", wholeDigest(visits))
		}
	}
	if described != (metrics.Code{}) {
		k.Code = &described
	}
}

// isReal reports whether a loop is more than the one with which ptxas ends a function.
func isReal(loop flow.Loop, m mix.Mix) bool { return loop.Entered || m.Instructions > 1 }

func (o *Object) mixOf(visits []visit) *mix.Kernel {
	const prime = 16777619
	k := &mix.Kernel{}
	for _, v := range visits {
		if v.tally == nil {
			v.tally = new(tally.Of(o.whole(v.function), nil))
		}
		k.Order, k.Opcodes = k.Order*prime+v.tally.Order, k.Opcodes+v.tally.Opcodes
		k.Regions = append(slices.Grow(k.Regions, len(v.tally.Regions)), mix.Region{Mix: v.tally.Regions[0], Depth: v.depth})
		for i, loop := range v.flow().Loops {
			if m := v.tally.Regions[i+1]; isReal(loop, m) {
				k.Regions = append(k.Regions, mix.Region{Mix: m, Depth: v.depth + loop.Depth, IsLoop: true})
			}
		}
	}
	return k
}

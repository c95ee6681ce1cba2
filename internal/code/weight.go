package code

// This file says how much a kernel's scratch traffic weighs, and what pointers may add to it.

import (
	"cmp"
	"slices"

	"github.com/spillstat/spillstat/internal/code/flow"
	"github.com/spillstat/spillstat/internal/code/isa"
	"github.com/spillstat/spillstat/internal/code/turns"
	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/metrics"
)

// weigh gives a kernel its loop_scratch_bytes. If pointers may lead more accesses to scratch, it
// makes ranges of the counts instead.
func (o *Object) weigh(k *metrics.Kernel, visits []visit, all, inLoops int) {
	generic, genericInLoops := o.throughPointers(visits)
	if generic > 0 {
		k.SetRange(metrics.ScratchOps, all, all+generic)
	}
	bytes, known := o.loopBytes(visits, inLoops)
	if genericInLoops > 0 {
		k.SetRange(metrics.LoopScratchOps, inLoops, inLoops+genericInLoops)
	}
	if known {
		setCount(k, metrics.LoopScratchBytes, bytes, genericInLoops == 0)
	}
}

// loopBytes adds up the widths of the accesses in loops, each times the turns of the loops around it.
// Assembly does not give them.
func (o *Object) loopBytes(visits []visit, inLoops int) (bytes int, known bool) {
	if inLoops == 0 {
		return 0, true
	}
	if _, isText := o.source.(module); isText {
		return 0, false
	}
	w := weigher{o, visits, map[[2]int]float64{}}
	sum := 0.0
	for i := range visits {
		for _, in := range visits[i].Instructions {
			if isAccess(in) && visits[i].depthAt(in.Address) > 0 {
				sum += float64(max(in.Width, 1)) * w.runs(i, visits[i].flow().LoopAt(in.Address))
			}
		}
	}
	return int(min(sum, metrics.Unbounded-1)), true
}

type weigher struct {
	*Object
	visits []visit
	known  map[[2]int]float64 // by visit and loop
}

// runs returns how often the body of a loop runs, or for -1 that of the function.
func (w weigher) runs(visit, loop int) float64 {
	key, v := [2]int{visit, loop}, &w.visits[visit]
	if runs, ok := w.known[key]; ok {
		return runs
	}
	w.known[key] = 1 // which ends a recursion
	switch {
	case loop >= 0:
		each := cmp.Or(turns.Of(w.whole(v.function), loop), traffic.AssumedTurns)
		w.known[key] = float64(each) * w.runs(visit, v.flow().Loops[loop].Parent)
	case visit > 0:
		w.known[key] = w.runs(v.caller, w.visits[v.caller].flow().LoopAt(v.calledAt))
	}
	return w.known[key]
}

// throughPointers counts the flat or generic accesses of a kernel that makes such a pointer to its scratch.
func (o *Object) throughPointers(visits []visit) (all, inLoops int) {
	if !slices.ContainsFunc(visits, func(v visit) bool { return v.HasGeneric }) ||
		!slices.ContainsFunc(visits, func(v visit) bool { return v.SharesFrame || sharesFrame(o.whole(v.function)) }) {
		return 0, 0
	}
	for _, v := range visits {
		for _, in := range o.whole(v.function).Insts {
			if in.Space != isa.Generic {
				continue
			}
			all++
			if v.depthAt(in.Address) > 0 {
				inLoops++
			}
		}
	}
	return all, inLoops
}

// sharesFrame reports whether a function may make a generic pointer to its scratch.
func sharesFrame(f *flow.Func) bool {
	set, _ := f.Set().(interface{ SharesFrame(code []byte) bool })
	for i := 0; i < len(f.Insts) && f.HasOperands(); i++ {
		if set.SharesFrame(f.Code(i)) {
			return true
		}
	}
	return false
}

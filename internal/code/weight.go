package code

// This file says how much a kernel's scratch traffic weighs, and what pointers may add to it.

import (
	"cmp"
	"slices"

	"github.com/spillstat/spillstat/internal/code/amdgpu"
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
	calls, sum := make([]float64, len(visits)), 0.0
	for i := range visits {
		if _, inLoops := visits[i].ops(); inLoops > 0 {
			sum += o.bytesOf(visits[i].function).looped(visits[i].depth) * o.callsOf(visits, i, calls)
		}
	}
	return int(min(sum, metrics.Unbounded-1)), true
}

// callsOf returns how often a visit's function is called. known keeps the answers.
func (o *Object) callsOf(visits []visit, i int, known []float64) float64 {
	if known[i] > 0 {
		return known[i]
	}
	known[i] = 1 // which ends a recursion
	if v := &visits[i]; i > 0 {
		caller := visits[v.caller].function
		known[i] = o.runsOf(caller, caller.flow().LoopAt(v.calledAt)) * o.callsOf(visits, v.caller, known)
	}
	return known[i]
}

// runsOf returns how often the body of a loop runs in one call, and 1 for -1.
func (o *Object) runsOf(f *function, loop int) float64 {
	if loop < 0 {
		return 1
	}
	if f.runs == nil {
		f.runs = map[int]float64{}
	}
	if f.runs[loop] == 0 {
		each := cmp.Or(turns.Of(o.whole(f), loop), traffic.AssumedTurns)
		f.runs[loop] = float64(each) * o.runsOf(f, f.flow().Loops[loop].Parent)
	}
	return f.runs[loop]
}

func (o *Object) bytesOf(f *function) share[float64] {
	if f.bytes != nil {
		return *f.bytes
	}
	f.bytes = &share[float64]{}
	for _, in := range f.Instructions {
		if isAccess(in) {
			loop := f.flow().LoopAt(in.Address)
			f.bytes.add(float64(max(in.Width, 1))*o.runsOf(f, loop), loop >= 0)
		}
	}
	return *f.bytes
}

// throughPointers counts the flat or generic accesses of a kernel that makes such a pointer to its scratch.
func (o *Object) throughPointers(visits []visit) (all, inLoops int) {
	if !slices.ContainsFunc(visits, func(v visit) bool { return v.HasGeneric }) ||
		!slices.ContainsFunc(visits, func(v visit) bool { return o.lends(v.function) }) {
		return 0, 0
	}
	for _, v := range visits {
		generic := o.genericOf(v.function)
		all, inLoops = all+generic.all, inLoops+generic.looped(v.depth)
	}
	return all, inLoops
}

func (o *Object) lends(f *function) bool {
	if f.lends == nil {
		m, isBinary := o.source.(*machineCode)
		f.lends = new(f.SharesFrame || isBinary && m.amd != nil && sharesFrame(m.amd, o.whole(f)))
	}
	return *f.lends
}

func (o *Object) genericOf(f *function) share[int] {
	if f.generic != nil {
		return *f.generic
	}
	f.generic = &share[int]{}
	for _, in := range o.whole(f).Insts {
		if in.Space == isa.Generic {
			f.generic.add(1, f.flow().DepthAt(in.Address) > 0)
		}
	}
	return *f.generic
}

// sharesFrame reports whether a function may make a generic pointer to its scratch.
func sharesFrame(set *amdgpu.Generation, f *flow.Func) bool {
	for i := 0; i < len(f.Insts) && f.HasOperands(); i++ {
		if set.SharesFrame(f.Code(i)) {
			return true
		}
	}
	return false
}

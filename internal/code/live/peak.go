package live

// This file finds where most values are live, and says of what kind each is.

import (
	"cmp"
	"slices"

	"github.com/spillstat/spillstat/internal/code/flow"
	"github.com/spillstat/spillstat/internal/code/isa"
	"github.com/spillstat/spillstat/internal/model/traffic"
)

// A Point is an instruction of a function. Its index is -1 for the function's entry.
type Point struct {
	*flow.Func
	Inst int
}

// A Value is what one register would hold.
type Value struct {
	Made   Point
	Kind   traffic.Holding
	Loaded bool // from memory
	Early  bool // it was made before the loop around the peak
}

// A Peak is where the most values are live.
type Peak struct {
	Point
	Budget int // the registers that setmaxnreg gives the warps that run here, or 0
	Depth  int // the loops around it, with those around the calls that lead to it
	Values []Value
}

// Peaks returns the peak of the function. If that splits its registers with setmaxnreg, there is one
// for each budget.
func (a *Analysis) Peaks() (peaks []Peak) {
	budgets := a.budgets()
	for _, budget := range slices.Compact(slices.Sorted(slices.Values(budgets))) {
		peak := a.peakAt(a.highest(func(i int) bool { return budgets[i] == budget }))
		peak.Budget = budget
		peaks = append(peaks, peak)
	}
	return peaks
}

// Each calls visit with the need and the budget of each instruction, also in the callees. There, the
// need includes the most that the callers keep meanwhile.
func (a *Analysis) Each(visit func(at Point, need, budget int)) {
	budgets, most := a.budgets(), map[*Analysis]int{}
	var walk func(f *Analysis, kept, budget int)
	walk = func(f *Analysis, kept, budget int) {
		if was, seen := most[f]; seen && was >= kept {
			return
		}
		most[f] = kept
		for i, need := range f.Need {
			if f == a {
				budget = budgets[i]
			}
			visit(Point{f.Func, i}, kept+need, budget)
			if callee := f.callees[i]; callee != nil {
				walk(callee, kept+need-callee.peak, budget)
			}
		}
	}
	walk(a, 0, 0)
}

// budgets returns, for each instruction, the count of the last setmaxnreg on the way to it, or 0.
func (a *Analysis) budgets() []int {
	budgets, seen := make([]int, len(a.Insts)), make([]bool, len(a.Starts))
	type visit struct{ block, budget int }
	for todo := []visit{{}}; len(todo) > 0; todo = todo[1:] {
		block, budget := todo[0].block, todo[0].budget
		from, to := a.Span(block)
		for i := from; i < to; i++ {
			if a.Name(i) == "USETMAXREG" {
				operands, _ := a.Operands(nil, i)
				budget = int(operands[slices.IndexFunc(operands, func(o isa.Operand) bool { return o.File == isa.Immediate })].Value)
			}
			budgets[i] = budget
		}
		for _, next := range a.Succs(block) {
			if !seen[next] {
				seen[next], todo = true, append(todo, visit{next, budget})
			}
		}
	}
	return budgets
}

// highest returns the instruction with the greatest need, among some. One in a deeper loop is
// preferred if it falls short by no more than two or 3%, since that is where spills cost.
func (a *Analysis) highest(among func(inst int) bool) (best int) {
	most := 0
	for i, need := range a.Need {
		if among(i) {
			most = max(most, need)
		}
	}
	bestDepth := -1
	for i, need := range a.Need {
		if !among(i) || most-need > max(2, 3*most/100) {
			continue
		}
		if depth := a.depthOf(i); depth > bestDepth || depth == bestDepth && need > a.Need[best] {
			best, bestDepth = i, depth
		}
	}
	return best
}

func (a *Analysis) depthOf(inst int) int {
	if inst < 0 {
		return 0
	}
	return a.DepthAt(a.Insts[inst].Address)
}

func (a *Analysis) peakAt(inst int) Peak {
	s := a.newState()
	a.walk(a.BlockOf(inst), s, func(i int) bool { return i < inst })
	peak, places := Peak{Point: Point{a.Func, inst}}, s.values()
	if callee := a.callees[inst]; callee != nil && a.Need[inst] > len(places) {
		peak, places = callee.peakAt(callee.highest(func(int) bool { return true })), a.across(inst, s)
		for i := range peak.Values {
			if made := &peak.Values[i].Made; made.Inst < 0 {
				*made = Point{a.Func, inst}
			}
		}
	}
	peak.Depth += a.depthOf(inst)
	peak.Values = append(peak.Values, a.describe(inst, places)...)
	return peak
}

// describe tells what the values in some places are, before an instruction.
func (a *Analysis) describe(inst int, places []place) (values []Value) {
	loop := a.LoopOf(a.BlockOf(inst))
	addresses := a.readLater(inst, func(_ int, t *touch) bool { return t.address })
	used, carried := a.usedIn(loop, inst), a.carriedBy(loop)
	waited := a.waitedBefore(inst)
	a.solve(everyUse) // for the touches
	for _, at := range places {
		origins := a.origins(at, inst)
		w := a.maker(origins, inst)
		v := Value{Made: Point{a.Func, int(w.inst)}, Kind: traffic.Temporary}
		var made isa.Inst
		if w != given {
			made = a.Insts[w.inst].Inst
		}
		v.Loaded = made.Class == isa.Read && made.Space != isa.Constant
		v.Early = loop >= 0 && (w == given || !a.Within(int(w.inst), loop))
		isSetUp, isNumber := a.setsUp(origins)
		if isSetUp { // such a move has no line of its own, and takes that of whatever precedes it
			v.Made.Inst = a.userOf(at, inst, v.Made.Inst)
		}
		switch {
		case isNumber && v.Early:
			v.Kind = traffic.Constant
		case made.Class == isa.Matrix || made.Class == isa.AsyncMatrix:
			v.Kind = traffic.Accumulator
		case addresses.has(at):
			v.Kind = traffic.Address
		case v.Early && !used.has(at), waited[w]:
			v.Kind = traffic.Idle
		case !v.Early && carried[w]:
			v.Kind = traffic.Carried
		case v.Loaded:
			v.Kind = traffic.Hoisted
		case v.Early:
			v.Kind = traffic.Invariant
		}
		values = append(values, v)
	}
	return values
}

// usedIn returns the places whose values before an instruction a loop goes on to read.
func (a *Analysis) usedIn(loop, inst int) set {
	if loop < 0 {
		return a.newSet()
	}
	inside := make([]bool, len(a.Insts))
	for _, block := range a.Loops[loop].Blocks {
		from, to := a.Span(block)
		for i := from; i < to; i++ {
			inside[i] = true
		}
	}
	return a.readLater(inst, func(i int, _ *touch) bool { return inside[i] })
}

// waitedBefore returns, for an instruction in no loop, the writes whose values were idle through the last loop before it.
func (a *Analysis) waitedBefore(inst int) map[written]bool {
	last, waited := -1, map[written]bool{}
	for i, loop := range a.Loops {
		if loop.Depth == 1 && loop.Latch < a.Insts[inst].Address && a.depthOf(inst) == 0 {
			last = i
		}
	}
	if last < 0 {
		return waited
	}
	start, _ := a.Index(a.Loops[last].Header)
	used := a.usedIn(last, start)
	for at := range a.entry[a.BlockOf(start)].all() {
		for _, w := range a.origins(at, start) {
			waited[w] = !used.has(at) && w != given && !a.Within(int(w.inst), last)
		}
	}
	return waited
}

// carriedBy returns the writes whose values are live when a turn of a loop starts.
func (a *Analysis) carriedBy(loop int) map[written]bool {
	carried := map[written]bool{}
	if loop < 0 {
		return carried
	}
	start, ok := a.Index(a.Loops[loop].Header)
	if !ok && start == len(a.Insts) {
		return carried
	}
	for at := range a.entry[a.BlockOf(start)].all() {
		for _, w := range a.origins(at, start) {
			carried[w] = true
		}
	}
	return carried
}

// maker chooses among a value's origins one in the deepest loop, and of those the last before an
// instruction. For a sum, that is where it is added to, and not where it is set to zero.
func (a *Analysis) maker(origins []written, inst int) written {
	if len(origins) == 0 {
		return given
	}
	age := func(w written) uint32 { return uint32(int32(inst) - 1 - w.inst) }
	return slices.MinFunc(origins, func(x, y written) int {
		return cmp.Or(a.depthOf(int(y.inst))-a.depthOf(int(x.inst)), cmp.Compare(age(x), age(y)))
	})
}

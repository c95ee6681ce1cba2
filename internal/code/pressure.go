package code

// This file gives a profile its live values, by the lines that made them.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/code/flow"
	"github.com/spillstat/spillstat/internal/code/isa"
	"github.com/spillstat/spillstat/internal/code/live"
	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/metrics"
)

// programOf returns the analysis of one file of registers, over the functions that a kernel reaches.
func (o *Object) programOf(k *metrics.Kernel, visits []visit, file isa.File) *live.Program {
	byAddress := map[uint64]*function{}
	for _, v := range visits {
		byAddress[v.address] = v.function
	}
	return &live.Program{
		File: file, Lanes: int(k.Launch.WaveSize),
		Callee: func(address uint64) *flow.Func {
			if f := o.whole(byAddress[address]); len(f.Insts) > 0 {
				return f
			}
			return nil
		},
		Spills: func(f *flow.Func) bool { return file == isa.Vector && maySpill(k, f.Kernel) },
	}
}

func (p *profiler) pressures(k *metrics.Kernel, visits []visit) {
	kernel, functions := p.whole(visits[0].function), map[*flow.Func]*function{}
	p.vectors, p.Needs = p.programOf(k, visits, isa.Vector), map[traffic.Place]traffic.Need{}
	for _, v := range visits {
		functions[p.whole(v.function)] = v.function
	}
	vectors := p.vectors.Analyze(kernel)
	for _, peak := range vectors.Peaks() {
		p.Pressures = append(p.Pressures, p.pressureOf(peak, vectors.IsLeast, functions))
	}
	p.needs(vectors, functions, func(n *traffic.Need, values, budget int) {
		if values > n.Vectors {
			n.Vectors, n.Budget = values, budget
		}
	})
	if spilled, _ := k.Get(metrics.SGPRSpill); spilled > 0 {
		scalars := p.programOf(k, visits, isa.Scalar).Analyze(kernel)
		p.Scalars = new(p.pressureOf(scalars.Peaks()[0], scalars.IsLeast, functions))
		p.needs(scalars, functions, func(n *traffic.Need, values, _ int) { n.Scalars = max(n.Scalars, values) })
	}
}

// needs lets raise change the need of each instruction's line.
func (p *profiler) needs(a *live.Analysis, functions map[*flow.Func]*function, raise func(n *traffic.Need, values, budget int)) {
	if p.Start.Line == 0 {
		return
	}
	a.Each(func(point live.Point, values, budget int) {
		if at := p.lineOf(point, functions); at.Line != 0 {
			need := p.Needs[at]
			raise(&need, values, budget)
			p.Needs[at] = need
		}
	})
}

func (p *profiler) lineOf(at live.Point, functions map[*flow.Func]*function) traffic.Place {
	f := functions[at.Func]
	if at.Inst < 0 {
		return p.table.First(f.address, f.end())
	}
	place, _ := p.locate(f, at.Insts[at.Inst].Address)
	return place
}

func (p *profiler) pressureOf(peak live.Peak, isLeast bool, functions map[*flow.Func]*function) traffic.Pressure {
	pressure := traffic.Pressure{Peak: len(peak.Values), IsLeast: isLeast, Budget: peak.Budget, Place: p.lineOf(peak.Point, functions), Depth: peak.Depth}
	if loop := peak.LoopOf(peak.BlockOf(peak.Inst)); loop >= 0 {
		pressure.Loop = p.placeOf(functions[peak.Func], peak.Loops[loop])
	}
	indexes := map[traffic.Holder]int{}
	for _, v := range peak.Values {
		key := traffic.Holder{Place: p.lineOf(v.Made, functions), Kind: v.Kind}
		if _, seen := indexes[key]; !seen {
			indexes[key] = len(pressure.Holders)
			pressure.Holders = append(pressure.Holders, traffic.Holder{Place: key.Place, Kind: key.Kind, Loaded: true, Early: true})
		}
		h := &pressure.Holders[indexes[key]]
		h.Registers++
		h.Loaded, h.Early = h.Loaded && v.Loaded, h.Early && v.Early
	}
	slices.SortFunc(pressure.Holders, func(a, b traffic.Holder) int {
		return cmp.Or(b.Registers-a.Registers, strings.Compare(a.File, b.File), a.Line-b.Line, cmp.Compare(a.Kind, b.Kind))
	})
	return pressure
}

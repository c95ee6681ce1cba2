package live

// This file follows a value back, through moves, spills and reloads, to the instructions that made it.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/code/isa"
	"github.com/spillstat/spillstat/internal/model/traffic"
)

// A written is one write of a place.
type written struct{ inst, touch int32 }

// given stands for the write of a value that the function receives.
var given = written{-1, -1}

// origins returns the writes that can have made the value in a place before an instruction.
func (a *Analysis) origins(at place, inst int) (origins []written) {
	todo, followed := a.reaching(at, inst, nil), map[written]bool{}
	for len(todo) > 0 {
		w := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		switch {
		case followed[w]:
		case w != given && a.touches[w.touch].from != nowhere:
			todo = a.reaching(a.touches[w.touch].from, int(w.inst), todo)
		default:
			origins = append(origins, w)
		}
		followed[w] = true
	}
	return origins
}

// reaching appends the last write of a place on each path to an instruction.
func (a *Analysis) reaching(at place, inst int, found []written) []written {
	if a.writes == nil {
		a.listWrites()
	}
	a.search++
	type stretch struct{ block, end int }
	for todo := []stretch{{a.BlockOf(inst), inst}}; len(todo) > 0; {
		s := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		start, _ := a.Span(s.block)
		i, _ := slices.BinarySearchFunc(a.writes[at], int32(s.end), func(w written, end int32) int { return cmp.Compare(w.inst, end) })
		if i > 0 && int(a.writes[at][i-1].inst) >= start {
			found = append(found, a.writes[at][i-1])
			continue
		}
		if s.block == 0 {
			found = append(found, given)
		}
		for _, before := range a.Preds(s.block) {
			if a.seen[before] != a.search {
				_, end := a.Span(before)
				a.seen[before], todo = a.search, append(todo, stretch{before, end})
			}
		}
	}
	return found
}

func (a *Analysis) listWrites() {
	a.writes, a.seen = make([][]written, a.places), make([]uint32, len(a.Starts))
	for inst := range a.Insts {
		for i := a.firsts[inst]; i < a.firsts[inst+1]; i++ {
			if t := &a.touches[i]; t.writes() {
				a.writes[t.at] = append(a.writes[t.at], written{int32(inst), i})
			}
		}
	}
}

// IndexOf tells how an access to scratch gets its address. The analysis must be of vector registers.
func (a *Analysis) IndexOf(inst int) traffic.Index {
	if a.varying[inst] {
		return traffic.Computed
	}
	const mostSteps = 24
	index, steps := traffic.Fixed, mostSteps
	for _, t := range a.touchesOf(inst) {
		if t.address {
			index = max(index, a.indexIn(t.at, inst, &steps))
		}
	}
	return index
}

// indexIn tells whether the value in a place is a constant address, one of several, or neither.
func (a *Analysis) indexIn(at place, inst int, steps *int) traffic.Index {
	const nvidiaStackPointer = 1
	if at == nvidiaStackPointer && a.Insts[inst].Len == 16 {
		return traffic.Fixed
	}
	origins := a.origins(at, inst)
	index := traffic.Fixed
	if len(origins) > 1 {
		index = traffic.Chosen
	}
	for _, w := range origins {
		*steps--
		if w == given || *steps < 0 || index == traffic.Computed {
			return traffic.Computed
		}
		index = max(index, a.indexOfResult(int(w.inst), steps))
	}
	return index
}

func (a *Analysis) indexOfResult(inst int, steps *int) traffic.Index {
	isNamed := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(a.Name(inst), part) })
	}
	index := traffic.Fixed
	switch {
	case isNamed("cndmask", "SEL"):
		index = traffic.Chosen
	case !isNamed("v_mov", "v_add", "v_or", "MOV", "IADD", "IMAD"):
		return traffic.Computed
	}
	operands, _ := a.Operands(nil, inst)
	for _, o := range operands {
		switch {
		case o.Role&isa.Use == 0:
		case o.File == isa.Vector:
			index = max(index, a.indexIn(place(o.Number), inst, steps))
		case o.Address, o.File == isa.Scalar && !isNamed("cndmask") && (a.Kernel || o.Number != stackPointer && o.Number != framePointer):
			return traffic.Computed
		}
	}
	return index
}

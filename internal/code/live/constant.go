package live

import (
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/code/isa"
)

// This file is about values that are only moved into a register, which compilers hoist far from their use.

// setsUp reports whether a value's one origin is a move that reads nothing in the file of registers, and
// whether what it moves is a number.
func (a *Analysis) setsUp(origins []written) (isSetUp, isNumber bool) {
	if len(origins) != 1 || origins[0] == given {
		return false, false
	}
	inst := int(origins[0].inst)
	isMove := strings.Contains(a.Name(inst), "_mov_") || strings.Contains(a.Name(inst), "MOV")
	if !isMove || slices.ContainsFunc(a.touchesOf(inst), func(t touch) bool { return t.role&isa.Use != 0 }) {
		return false, false
	}
	operands, _ := a.Operands(nil, inst)
	return true, !slices.ContainsFunc(operands, func(o isa.Operand) bool {
		return o.Role&isa.Use != 0 && o.File != isa.Immediate && o.File != isa.Special
	})
}

// userOf follows the value in a place, from before an instruction and through copies, to an instruction
// that computes with it. It returns otherwise if it finds none.
func (a *Analysis) userOf(at place, inst, otherwise int) int {
	type step struct {
		at   place
		inst int
	}
	seen := map[step]bool{}
	for todo := []step{{at, inst}}; len(todo) > 0; todo = todo[1:] {
		s := todo[0]
		if seen[s] {
			continue
		}
		seen[s] = true
		block := a.BlockOf(s.inst)
		_, end := a.Span(block)
		isKept := true
		for i := s.inst; i < end && isKept; i++ {
			for _, t := range a.touchesOf(i) {
				switch {
				case t.at == s.at && t.role&isa.Use != 0 && !t.carried:
					return i
				case t.from == s.at && i+1 < len(a.Insts):
					todo = append(todo, step{t.at, i + 1})
				case t.at == s.at && t.role&isa.Def != 0:
					isKept = false
				}
			}
		}
		for _, next := range a.Succs(block) {
			if start, _ := a.Span(next); isKept && a.entry[next].has(s.at) {
				todo = append(todo, step{s.at, start})
			}
		}
	}
	return otherwise
}

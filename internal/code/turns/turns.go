// Package turns finds how often a loop repeats, where that is a constant.
//
// Such a loop has a counter: a register that starts as a constant, gets a constant added once in
// each turn, and is compared with a constant before a branch that leaves the loop.
package turns

import (
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/code/flow"
	"github.com/spillstat/spillstat/internal/code/isa"
)

// Of returns the turns of a loop, to within one, or 0 if they are not known.
func Of(f *flow.Func, loop int) (turns int) {
	if !f.HasOperands() {
		return 0
	}
	s := search{Func: f, loop: loop}
	leaves := func(to int) bool { return !slices.Contains(f.Loops[loop].Blocks, to) }
	for _, block := range f.Loops[loop].Blocks {
		if f.LoopOf(block) != loop || !slices.ContainsFunc(f.Succs(block), leaves) {
			continue
		}
		from, to := f.Span(block)
		for i := to - 1; i >= from && turns == 0; i-- {
			if s.isNamed(i, "s_cmp", "ISETP", "UISETP") {
				turns = s.fromComparison(i)
			}
		}
	}
	return turns
}

type search struct {
	*flow.Func
	loop int
	room [16]isa.Operand
}

// A register is one word of an operand.
type register struct {
	file   isa.File
	number uint16
}

func (s *search) isNamed(i int, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s.Name(i), prefix) })
}

// sources returns the numbers that an instruction reads: its registers, and the sum of its constants.
// It reports false if one comes from memory.
func (s *search) sources(i int) (registers []register, constant int32, ok bool) {
	listed, ok := s.Operands(s.room[:0], i)
	for _, o := range listed {
		switch {
		case o.Role&isa.Use == 0:
		case o.File == isa.Vector || o.File == isa.Scalar:
			registers = append(registers, register{o.File, o.Number})
		case o.Address:
			return nil, 0, false
		case o.File == isa.Immediate && (constant == 0 || !s.isNamed(i, "ISETP", "UISETP")): // a predicate follows
			constant += int32(o.Value)
		}
	}
	return registers, constant, ok
}

func (s *search) writes(i int, r register) bool {
	listed, _ := s.Operands(s.room[:0], i)
	return slices.ContainsFunc(listed, func(o isa.Operand) bool {
		return o.Role != isa.Use && o.File == r.file && r.number-o.Number < uint16(o.Count)
	})
}

func (s *search) fromComparison(i int) int {
	registers, limit, ok := s.sources(i)
	if !ok || len(registers) != 1 {
		return 0
	}
	start, ok := s.startOf(registers[0]) // which looks at far fewer instructions
	if !ok {
		return 0
	}
	step := s.stepOf(registers[0])
	if step == 0 {
		return 0
	}
	return max((int(limit)-int(start))/int(step), 0)
}

// stepOf returns what each turn adds to a counter, or 0 if the loop writes it in any other way.
func (s *search) stepOf(counter register) (step int32) {
	for _, block := range s.Loops[s.loop].Blocks {
		from, to := s.Span(block)
		for i := from; i < to; i++ {
			if !s.writes(i, counter) {
				continue
			}
			registers, added, ok := s.sources(i)
			adds := ok && s.isNamed(i, "s_add", "IADD", "UIADD", "VIADD") && slices.Equal(registers, []register{counter})
			if !adds || step != 0 || s.LoopOf(block) != s.loop {
				return 0
			}
			step = added
		}
	}
	return step
}

// startOf returns the constant that the last write before the loop gives a counter.
func (s *search) startOf(counter register) (start int32, ok bool) {
	const reach = 512
	first, _ := s.Span(s.Loops[s.loop].Blocks[0])
	for i := first - 1; i >= max(first-reach, 0); i-- {
		if s.writes(i, counter) {
			registers, start, ok := s.sources(i)
			return start, ok && registers == nil && s.isNamed(i, "s_mov", "MOV", "UMOV", "IMAD", "CS2R", "HFMA2")
		}
	}
	return 0, false
}

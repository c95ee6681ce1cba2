// Package live finds the values that a thread keeps at once, and the instructions that made them.
//
// A value lives in a register or in a slot: four bytes of scratch or of shared memory, or for a
// scalar value one lane of a vector register. Moves, spills and reloads only carry it from one
// place to another. So the count goes past the limit on registers, and says how many would do.
//
// A write ends the life of what was there, also under a mask of lanes. A guarded write and a write
// of a part end nothing.
package live

import (
	"github.com/spillstat/spillstat/internal/code/flow"
	"github.com/spillstat/spillstat/internal/code/isa"
)

// A Program analyses a kernel and its callees, each function once.
type Program struct {
	File  isa.File // Vector, which includes the AGPRs, or Scalar
	Lanes int      // of a wave
	// Callee returns the function at an address, or nil if it cannot be read.
	Callee func(address uint64) *flow.Func
	// Spills reports whether accesses to fixed places of a function's frame may be spills.
	Spills func(*flow.Func) bool

	done map[*flow.Func]*Analysis
}

// An Analysis is the live values of one function.
type Analysis struct {
	*flow.Func
	// Need is the number of values that are live before each instruction. At a call, it counts the
	// callee's too.
	Need []int
	// IsLeast says that more may be live: an instruction is not known, or a callee.
	IsLeast bool

	touches []touch
	firsts  []int32           // the index of each instruction's first touch, and last their number
	callees map[int]*Analysis // by the index of the call
	varying map[int]bool      // the accesses to scratch whose scalar address is no constant
	places  int               // registers and slots
	entry   []set             // for each block, what is live at its start
	written []set             // likewise, what some path has written by then

	peak   int         // the most of Need
	writes [][]written // for each place, in order; filled on first use
	seen   []uint32    // for each block, the last search that came by
	search uint32
}

// Analyze returns the analysis of a function, or nil while that is under way, as in a recursion.
func (p *Program) Analyze(f *flow.Func) *Analysis {
	if a, started := p.done[f]; started {
		return a
	}
	if p.done == nil {
		p.done = map[*flow.Func]*Analysis{}
	}
	p.done[f] = nil
	a := &Analysis{Func: f, Need: make([]int, len(f.Insts)), callees: map[int]*Analysis{}, varying: map[int]bool{}}
	newReader(p, a).read()
	a.written = a.solveWritten(p.File)
	a.entry = a.solve(everyUse)
	state := a.newState()
	for block := range f.Starts {
		a.walk(block, state, func(i int) bool {
			a.Need[i] = state.count()
			if callee := a.callees[i]; callee != nil {
				a.Need[i] = max(a.Need[i], len(a.across(i, state))+callee.peak)
			}
			a.peak = max(a.peak, a.Need[i])
			return true
		})
	}
	p.done[f] = a
	return a
}

// AtEntry returns the registers that the function reads before it writes them. AGPRs count from 256.
func (a *Analysis) AtEntry() (registers []int) {
	for at := range a.entry[0].all() {
		if at < firstSlot {
			registers = append(registers, int(at))
		}
	}
	return registers
}

// Registers calls visit with the registers that are live before each instruction, last first.
func (a *Analysis) Registers(visit func(inst int, registers []int)) {
	var registers []int
	for block := len(a.Starts) - 1; block >= 0; block-- {
		live := a.exit(block, a.entry, a.newSet())
		from, to := a.Span(block)
		for i := to - 1; i >= from; i-- {
			a.undo(i, live, everyUse)
			registers = registers[:0]
			for at := range live[:firstSlot/64].all() {
				registers = append(registers, int(at))
			}
			visit(i, registers)
		}
	}
}

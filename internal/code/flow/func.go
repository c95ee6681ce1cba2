package flow

import (
	"cmp"
	"slices"

	"github.com/spillstat/spillstat/internal/code/isa"
)

// A Func is a function with all its instructions, in their blocks and loops. Each analysis only reads it.
type Func struct {
	*Graph
	Insts  []isa.Placed // by address
	Body   *isa.Body
	Kernel bool

	set    isa.Set
	code   []byte // nil for assembly
	firsts []int  // the index of each block's first instruction, and last their number
}

// NewFunc joins a graph and its instructions. The code starts with the first of them, and may be nil.
func NewFunc(g *Graph, insts []isa.Placed, set isa.Set, code []byte) *Func {
	f := &Func{Graph: g, Insts: insts, set: set, code: code, firsts: make([]int, 1, len(g.Starts)+1)}
	i := 0
	for _, start := range g.Starts[1:] {
		for i < len(insts) && insts[i].Address < start {
			i++
		}
		f.firsts = append(f.firsts, i)
	}
	f.firsts = append(f.firsts, len(insts))
	return f
}

// Span returns the indexes between which a block's instructions lie. It may have none.
func (f *Func) Span(block int) (from, to int) { return f.firsts[block], f.firsts[block+1] }

// BlockOf returns the block of an instruction.
func (f *Func) BlockOf(inst int) int { return f.BlockAt(f.Insts[inst].Address) }

// Index returns the index of the instruction at an address.
func (f *Func) Index(address uint64) (int, bool) {
	return slices.BinarySearchFunc(f.Insts, address, func(in isa.Placed, address uint64) int { return cmp.Compare(in.Address, address) })
}

// Set returns the function's instruction set.
func (f *Func) Set() isa.Set { return f.set }

// Name returns the mnemonic of an instruction.
func (f *Func) Name(inst int) string { return f.set.Name(f.Insts[inst].Inst) }

// HasOperands reports whether the function is machine code. Assembly is read without its operands.
func (f *Func) HasOperands() bool { return f.code != nil }

// Code returns the bytes from an instruction on, or nil for assembly.
func (f *Func) Code(inst int) []byte {
	if f.code == nil {
		return nil
	}
	return f.code[f.Insts[inst].Address-f.Insts[0].Address:]
}

// Operands appends the operands of an instruction, and reports whether they are all known.
func (f *Func) Operands(to []isa.Operand, inst int) (_ []isa.Operand, known bool) {
	if f.code == nil {
		return to, false
	}
	return f.set.Operands(to, f.Code(inst))
}

// Within reports whether an instruction lies in a loop, or in one inside it.
func (f *Func) Within(inst, loop int) bool {
	at := f.LoopOf(f.BlockOf(inst))
	for at > loop {
		at = f.Loops[at].Parent
	}
	return at == loop
}

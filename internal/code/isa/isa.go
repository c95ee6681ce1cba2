// Package isa is what the decoders of all instruction sets take and give. A [Set] decodes any one
// instruction. A [Body] lists only a function's branches, calls and scratch accesses, which is all
// that a check needs.
package isa

import "github.com/spillstat/spillstat/internal/model/traffic"

// An Op is what an instruction does.
type Op uint8

// The operations. A jump through a table is one Branch for each target, and a tail call is a
// Call and then a Stop, all at one address.
const (
	Load         Op = iota + 1 // from scratch
	Store                      // to scratch
	Branch                     // to Target, in the same function
	Call                       // of the function at Target
	Stop                       // a return, or the end of the program
	IndirectJump               // to an address that is not known
	IndirectCall               // likewise
	ExternalCall               // of a function that is not in this file
)

// An Instruction is one that matters to scratch traffic or to the flow of control.
type Instruction struct {
	Address     uint64
	Target      uint64
	Op          Op
	Conditional bool  // a Branch, Stop or IndirectJump may go on to the next instruction
	Width       uint8 // bytes that each lane loads or stores; 0 if that varies
	Indexed     bool  // the address comes from a vector register
	Cause       traffic.Cause
}

// FallsThrough reports whether the next instruction can follow this one.
func (in *Instruction) FallsThrough() bool {
	return in.Conditional || in.Op != Branch && in.Op != Stop && in.Op != IndirectJump
}

// A Function is the input of a decoder.
type Function struct {
	Address uint64
	Code    []byte
	Kernel  bool
	// Unsized says that Code may run on into other functions, since no symbol gives its size.
	Unsized bool
	// Links holds the relocations of the file, by the address that each one patches.
	Links map[uint64]Link
	Room  *Room // may be nil
}

// A Room is memory that serves one function after another.
type Room struct {
	All    []Placed // a decoder that has to decode every instruction leaves them here
	Listed []Instruction
}

// Holds reports whether an address lies in the function's code.
func (f *Function) Holds(address uint64) bool { return address-f.Address < uint64(len(f.Code)) }

// A Link is what a relocation refers to.
type Link struct {
	Target   uint64
	Name     string
	External bool // the symbol is not defined in this file, so Target means nothing
	ViaTable bool // the code loads Target from the global offset table
}

// A Reference is a part of an instruction that changes when code or data moves in the file.
type Reference struct {
	Address uint64 // of the first byte
	Size    int
	Target  uint64 // 0 if it is not known
}

// A Body is the output of a decoder. After an error it holds what came before the fault.
type Body struct {
	Instructions []Instruction // by address
	References   []Reference
	Size         int  // bytes that were decoded
	Unattributed bool // it has buffer accesses that may or may not go to scratch
	HasGeneric   bool // it has flat or generic accesses, which a pointer can lead to scratch
	SharesFrame  bool // it makes such a pointer; AMD's decoder tells that only on demand
	// Handovers are the barriers at which Triton's specialized warps are given their work, and
	// Dispatch is the load that tells them which. They are empty in other code.
	Handovers   []uint64
	Dispatch    uint64
	ListsSpills bool // in a cubin: an access whose Cause is not Spill is certainly none
}

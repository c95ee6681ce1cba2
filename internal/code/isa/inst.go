package isa

import "github.com/spillstat/spillstat/internal/model/mix"

// A Set is an instruction set. It keeps no state, so one serves every goroutine.
type Set interface {
	// Decode returns the instruction with which code begins. Its Len is 0 if the encoding is
	// damaged, and can exceed the length of code.
	Decode(code []byte) Inst
	// DecodeAll appends the instructions of code that lies at an address, up to any that is damaged
	// or cut short.
	DecodeAll(to []Placed, address uint64, code []byte) []Placed
	// Name returns the mnemonic as the vendor's listing spells it, without modifiers.
	Name(Inst) string
	// Operands appends the registers and constants of the instruction with which code begins, in
	// the order of the listing and then the implicit ones. It reports false if they are not all known.
	Operands(to []Operand, code []byte) (_ []Operand, known bool)
}

// An Inst is what one instruction does.
type Inst struct {
	Opcode  uint16 // its row in the set's table; 0 if the opcode is unknown
	Len     uint8  // bytes
	Class   Class
	Space   Space // of an access; of an AsyncCopy, the one that it reads
	Width   uint8 // bytes that each lane accesses at one address; 0 if that varies
	Guarded bool  // a predicate decides whether it runs
	Paired  bool  // it accesses Width bytes at each of two addresses, as ds_read2 does
}

// A Placed is an instruction with its address.
type Placed struct {
	Inst
	Address uint64
}

// A Class is a kind of work.
type Class uint8

// The classes.
const (
	Unknown     Class = iota // it may be any of the others
	Plain                    // none of the others
	Matrix                   // MFMA, WMMA, HMMA and their kin, and tcgen05's MMA
	AsyncMatrix              // wgmma
	MatrixWait               // for the end of earlier wgmma
	FP64                     // arithmetic, a comparison or a conversion in double precision
	Divide                   // the one instruction that each division's sequence has, such as a reciprocal
	Read                     // of memory
	Write                    // likewise
	Atomic                   // likewise
	AsyncCopy                // between global and shared memory, past the registers
	Move                     // a whole copy from register to register
	Park                     // a move to or from an AGPR, or a lane of a vector register
	Barrier                  // of a block's threads
	FullWait                 // for every access to global memory that is under way
	Control                  // a branch, a call, a return or an end
)

// A Space is where an access goes.
type Space = mix.Space

// The spaces.
const (
	NoSpace  = mix.NoSpace
	Global   = mix.Global
	Shared   = mix.Shared
	Scratch  = mix.Scratch
	Constant = mix.Constant
	Generic  = mix.Generic
	Texture  = mix.Texture
)

// An Operand is some adjacent registers, or a constant.
type Operand struct {
	File    File
	Role    Role
	Address bool   // it is part of the address of an access
	Count   uint8  // registers
	Number  uint16 // of the first register
	Value   int64  // of an Immediate
}

// A File is a kind of register.
type File uint8

// The files. A register that always reads as a constant, such as RZ or PT, is an Immediate.
const (
	Immediate   File = iota
	Vector           // VGPRs, or NVIDIA's R
	Accumulator      // AGPRs
	Scalar           // SGPRs, or NVIDIA's UR
	Predicate        // NVIDIA's P from 0, and UP from 8
	Special          // such as vcc, exec, m0 and scc
)

// A Role says what an instruction does with an operand. One that it reads and writes has both.
type Role uint8

// The roles.
const (
	Use     Role = 1 << iota
	Def          // it replaces the value, if the instruction is not Guarded
	PartDef      // it replaces a part, such as half a register or one lane, and keeps the rest
)

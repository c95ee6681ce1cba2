// Package sass decodes NVIDIA's machine code, from sm_70 to sm_121, as far as branches, calls
// and accesses to local memory, which is NVIDIA's name for scratch.
//
// NVIDIA publishes no encodings. These were read off the listings of nvdisasm -hex, with which
// the tests compare them. Every instruction has 128 bits.
package sass

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/internal/code/isa"
	"github.com/spillstat/spillstat/internal/model/traffic"
)

// Length is the size of every instruction in bytes.
const Length = 16

// The lowest 9 bits name an instruction. The next 3 give the form of its operands.
const (
	opCallAbsolute = 0x143 // CALL.ABS
	opCallRelative = 0x144 // CALL.REL
	opBranch       = 0x147 // BRA
	opBranchTable  = 0x149 // BRX
	opJump         = 0x14a // JMP
	opJumpTable    = 0x14c // JMX
	opExit         = 0x14d // EXIT
	opReturn       = 0x150 // RET
	opBranchTableU = 0x158 // BRXU
	opJumpTableU   = 0x159 // JMXU
	opLoad         = 0x183 // LDL
	opStore        = 0x187 // STL

	formUniform   = 2 // of a branch: it also depends on a uniform predicate
	formImmediate = 4

	always       = 7 // as a predicate: PT, not negated
	stackPointer = 1 // R1
)

// IsDrivers reports whether the driver links a function in. The notes of an unlinked cubin do not list its calls.
func IsDrivers(function string) bool {
	return slices.Contains([]string{"vprintf", "malloc", "free", "__assertfail"}, function)
}

// A Generation is an instruction set.
type Generation struct {
	splitOffsets bool // from sm_90, the lowest 8 bits of a branch's offset lie apart
}

// For returns the instruction set of a target such as sm_90a, or nil if it is not known.
func For(target string) *Generation {
	const oldest, hopper, newest = 70, 90, 121
	digits, ok := strings.CutPrefix(strings.TrimRight(target, "af"), "sm_")
	number, err := strconv.Atoi(digits)
	if !ok || err != nil || number < oldest || number > newest {
		return nil
	}
	return &Generation{splitOffsets: number >= hopper}
}

// An instruction is its two halves.
type instruction struct{ low, high uint64 }

func bits(half uint64, lowest, count uint) uint64 { return half >> lowest & (1<<count - 1) }

func (in instruction) form() uint64 { return bits(in.low, 9, 3) }

// conditional reports whether an instruction that transfers control has a guard or a second predicate.
func (in instruction) conditional() bool {
	return bits(in.low, 12, 4) != always || bits(in.high, 23, 4) != always
}

type decoder struct {
	*Generation
	*isa.Function
	*Notes
	isa.Body
	furthest   uint64      // the highest target of a branch so far
	lastCalled uint64      // likewise, of a call that leads into the same code
	lastMove   [256]uint64 // for each register, the address of the last MOV of a constant to it
}

// Decode decodes a function, given the notes of its section.
func (g *Generation) Decode(f *isa.Function, notes *Notes) (isa.Body, error) {
	d := decoder{Generation: g, Function: f, Notes: notes}
	for ; d.Size+Length <= len(f.Code) && !d.hasEnded(); d.Size += Length {
		code := f.Code[d.Size:]
		in := instruction{binary.LittleEndian.Uint64(code), binary.LittleEndian.Uint64(code[8:])}
		if in.form() == 0 || in.high>>62 == 3 {
			return d.Body, fmt.Errorf("the instruction at offset %#x has an unknown encoding, %#016x", d.Size, in.low)
		}
		d.instruction(f.Address+uint64(d.Size), in)
	}
	if d.Size < len(f.Code) && !d.hasEnded() {
		return d.Body, fmt.Errorf("the instruction at offset %#x is cut short", d.Size)
	}
	for i, in := range d.Instructions {
		inside := in.Target-f.Address < uint64(d.Size)
		if in.Op == isa.Call && inside && in.Target != f.Address { // it may be a jump, or may come back
			d.Instructions[i].Op, d.Instructions[i].Conditional = isa.Branch, true
		}
		if in.Op == isa.Branch && (!inside || (in.Target-f.Address)%Length != 0) {
			return d.Body, fmt.Errorf("the branch at offset %#x leads to no instruction of the function", in.Address-f.Address)
		}
	}
	d.markSaves()
	d.ListsSpills = notes.release >= FirstListing
	return d.Body, nil
}

// hasEnded reports whether the next instruction belongs to another function. ptxas gives no
// symbol to some copies of its routines, and then only the calls show where they start.
func (d *decoder) hasEnded() bool {
	if len(d.Instructions) == 0 {
		return false
	}
	next, last := d.Address+uint64(d.Size), &d.Instructions[len(d.Instructions)-1]
	return last.Address+Length == next && !last.FallsThrough() && d.furthest < next && (d.Unsized || next <= d.lastCalled)
}

func (d *decoder) add(in isa.Instruction) {
	if in.Op == isa.Branch {
		d.furthest = max(d.furthest, in.Target)
	} else if in.Op == isa.Call && d.Holds(in.Target) {
		d.lastCalled = max(d.lastCalled, in.Target)
	}
	d.Instructions = append(d.Instructions, in)
}

func (d *decoder) instruction(address uint64, in instruction) {
	switch op := bits(in.low, 0, 9); op {
	case opLoad:
		d.access(address, isa.Load, in)
	case opStore:
		d.access(address, isa.Store, in)
	case opBranch:
		const firstOnConvergence = 2 // the modes .DIV and .CONV
		conditional := in.conditional() || bits(in.low, 32, 2) >= firstOnConvergence || in.form() == formUniform && bits(in.low, 24, 4) != always
		d.add(isa.Instruction{Address: address, Op: isa.Branch, Target: d.target(address, in), Conditional: conditional})
	case opExit, opReturn:
		d.add(isa.Instruction{Address: address, Op: isa.Stop, Conditional: in.conditional()})
	case opCallRelative, opCallAbsolute:
		d.call(address, op, in)
	case opBranchTable, opBranchTableU, opJump, opJumpTable, opJumpTableU:
		targets := d.tables[address]
		if len(targets) == 0 {
			d.add(isa.Instruction{Address: address, Op: isa.IndirectJump, Conditional: in.conditional()})
		}
		for i, target := range targets {
			d.add(isa.Instruction{Address: address, Op: isa.Branch, Target: target, Conditional: in.conditional() || i+1 < len(targets)})
		}
	default:
		d.reference(address, in)
	}
}

// reference notes an offset into bank 4 of the constants. That bank holds the addresses of all
// globals of the file, so the offset changes when another kernel gains one. It lies in the
// instruction, or in one that has moved it to a register.
func (d *decoder) reference(address uint64, in instruction) {
	const moveImmediate, loadConstant, addressBank = 0x802, 0xb82, 4 // MOV and LDC
	op := bits(in.low, 0, 12)
	switch {
	case op == moveImmediate:
		d.lastMove[bits(in.low, 16, 8)] = address
	case (in.form() == 3 || in.form() == 5) && bits(in.low, 54, 5) == addressBank:
		d.References = append(d.References, isa.Reference{Address: address + 4, Size: 3})
		if move := d.lastMove[bits(in.low, 24, 8)]; op == loadConstant && move != 0 {
			d.References = append(d.References, isa.Reference{Address: move + 4, Size: 4})
		}
	}
}

// target reads a signed number of 4-byte words, which counts from the next instruction.
func (d *decoder) target(address uint64, in instruction) uint64 {
	words := int64(in.high<<46)>>16 | int64(in.low>>34) // bits 34 to 81
	if d.splitOffsets {
		words = words<<8 | int64(bits(in.low, 16, 8))
	}
	return address + Length + 4*uint64(words)
}

func (d *decoder) call(address, op uint64, in instruction) {
	link, linked := d.Links[address]
	call := isa.Instruction{Address: address, Op: isa.Call, Target: link.Target}
	switch {
	case d.systemCalls[address], link.External && IsDrivers(link.Name): // the driver's code is not the kernel's
		return
	case in.form() != formImmediate, op == opCallAbsolute && !linked:
		call.Op = isa.IndirectCall
	case link.External:
		call.Op = isa.ExternalCall
	case !linked:
		call.Target = d.target(address, in)
		if in.conditional() && call.Target != d.Address && d.Holds(call.Target) { // ptxas leaves long loops this way
			call.Op, call.Conditional = isa.Branch, true
		}
	}
	d.add(call)
}

func (d *decoder) access(address uint64, op isa.Op, in instruction) {
	widths := [8]uint8{1, 1, 2, 2, 4, 8, 16, 16} // U8, S8, U16, S16, 32, 64, 128, U.128
	access := isa.Instruction{Address: address, Op: op, Width: widths[bits(in.high, 9, 3)]}
	if d.spills[address] {
		access.Cause = traffic.Spill
	} else {
		access.Indexed = bits(in.low, 24, 8) != stackPointer
		if len(d.spills) > 0 {
			access.Cause = traffic.Private
		}
	}
	d.add(access)
}

package sass

import (
	"fmt"
	"slices"

	"github.com/spillstat/spillstat/internal/code/isa"
	"github.com/spillstat/spillstat/internal/model/traffic"
)

// This file finds a function's branches, calls and accesses to local memory, which is NVIDIA's name for scratch.

const (
	formOnUniformPredicate = 2 // of a branch
	stackPointer           = 1 // R1
)

// IsDrivers reports whether the driver links a function in. The notes of an unlinked cubin do not list its calls.
func IsDrivers(function string) bool {
	return slices.Contains([]string{"vprintf", "malloc", "free", "__assertfail"}, function)
}

// conditional reports whether an instruction that transfers control has a guard or a second predicate.
func (in instruction) conditional() bool {
	return in.bits(guard, 4) != always || in.bits(condition, 4) != always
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

// Function decodes a function, given the notes of its section.
func (g *Generation) Function(f *isa.Function, notes *Notes) (isa.Body, error) {
	d := decoder{Generation: g, Function: f, Notes: notes}
	for ; d.Size+Length <= len(f.Code) && !d.hasEnded(); d.Size += Length {
		in := read(f.Code[d.Size:])
		if in.damaged() {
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

// anyForm returns the mnemonic of an instruction. Branches and accesses to local memory are the
// same in every family and form, so one that no listing had still counts, and hides no traffic.
func (d *decoder) anyForm(in instruction) mnemonic {
	if op := d.mnemonic(in); op != opUnknown {
		return op
	}
	for opcode := in.operation(); opcode < uint64(len(mnemonics)); opcode += 1 << 9 {
		for _, op := range mnemonics[opcode] {
			if rows[op].class == isa.Control || rows[op].space == isa.Scratch {
				return op
			}
		}
	}
	return opUnknown
}

func (d *decoder) instruction(address uint64, in instruction) {
	switch op := d.anyForm(in); op {
	case opLDL:
		d.access(address, isa.Load, in)
	case opSTL:
		d.access(address, isa.Store, in)
	case opBRA:
		const firstOnConvergence = 2 // the modes .DIV and .CONV
		conditional := in.conditional() || in.bits(32, 2) >= firstOnConvergence || in.form() == formOnUniformPredicate && in.bits(fieldA, 4) != always
		d.add(isa.Instruction{Address: address, Op: isa.Branch, Target: d.target(address, in), Conditional: conditional})
	case opEXIT, opRET:
		d.add(isa.Instruction{Address: address, Op: isa.Stop, Conditional: in.conditional()})
	case opCALL:
		d.call(address, in)
	case opBRX, opBRXU, opJMP, opJMX, opJMXU:
		targets := d.tables[address]
		if len(targets) == 0 {
			d.add(isa.Instruction{Address: address, Op: isa.IndirectJump, Conditional: in.conditional()})
		}
		for i, target := range targets {
			d.add(isa.Instruction{Address: address, Op: isa.Branch, Target: target, Conditional: in.conditional() || i+1 < len(targets)})
		}
	default:
		d.noteHandover(address, op, in)
		d.HasGeneric = d.HasGeneric || rows[op].space == isa.Generic
		d.SharesFrame = d.SharesFrame || d.sharesFrame(op, in)
		d.reference(address, op, in)
	}
}

// noteHandover knows the loop in which Triton's workers wait: the whole block meets at barrier 1,
// and then each warp loads one byte.
func (d *decoder) noteHandover(address uint64, op mnemonic, in instruction) {
	const wholeBlockAtOne, reach = 1 << 12, 8 * Length
	switch last := len(d.Handovers) - 1; {
	case op == opBAR && in.form() == formConstant && in.bits(42, 16) == wholeBlockAtOne:
		d.Handovers = append(d.Handovers, address)
	case op == opLDS && d.Dispatch == 0 && last >= 0 && address-d.Handovers[last] <= reach && d.Decode(d.Code[d.Size:]).Width == 1:
		d.Dispatch = address
	}
}

// reference notes an offset into bank 4 of the constants. That bank holds the addresses of all
// globals of the file, so the offset changes when another kernel gains one. It lies in the
// instruction, or in one that has moved it to a register.
func (d *decoder) reference(address uint64, op mnemonic, in instruction) {
	const addressBank = 4
	switch {
	case op == opMOV && in.form() == formImmediate:
		d.lastMove[in.bits(fieldD, 8)] = address
	case (in.form() == formLateConstant || in.form() == formConstant) && in.bits(54, 5) == addressBank:
		d.References = append(d.References, isa.Reference{Address: address + 4, Size: 3})
		if move := d.lastMove[in.bits(fieldA, 8)]; op == opLDC && in.form() == formConstant && move != 0 {
			d.References = append(d.References, isa.Reference{Address: move + 4, Size: 4})
		}
	}
}

// target reads a signed number of 4-byte words, which counts from the next instruction.
func (d *decoder) target(address uint64, in instruction) uint64 {
	words := int64(in.high<<46)>>16 | int64(in.low>>34) // bits 34 to 81
	if d.family >= sm90 {                               // the lowest 8 bits lie apart
		words = words<<8 | int64(in.bits(16, 8))
	}
	return address + Length + 4*uint64(words)
}

func (d *decoder) call(address uint64, in instruction) {
	const absolute = 0x143 // the operation of CALL.ABS
	link, linked := d.Links[address]
	call := isa.Instruction{Address: address, Op: isa.Call, Target: link.Target}
	switch {
	case d.systemCalls[address], link.External && IsDrivers(link.Name): // the driver's code is not the kernel's
		return
	case in.form() != formImmediate, in.operation() == absolute && !linked:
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
	access := isa.Instruction{Address: address, Op: op, Width: in.plainWidth()}
	if d.spills[address] {
		access.Cause = traffic.Spill
	} else {
		access.Indexed = in.bits(fieldA, 8) != stackPointer
		if len(d.spills) > 0 {
			access.Cause = traffic.Private
		}
	}
	d.add(access)
}

// Package amdgpu decodes AMD's machine code, from gfx9 to gfx12, as far as lengths, branches,
// calls and scratch accesses. The size of a wave makes no difference to any of them.
package amdgpu

import (
	"fmt"

	"github.com/spillstat/spillstat/internal/code/isa"
)

// Scalar opcodes and registers that every generation shares.
const (
	addLow        = 0  // SOP2: s_add_u32
	addHigh       = 4  // SOP2: s_addc_u32
	returnAddress = 30 // s[30:31], by the calling convention
	scalars       = 108
)

// A decoder holds what is known part of the way through a function.
type decoder struct {
	*Generation
	*isa.Function
	isa.Body
	starts   []uint64 // one bit for each word: an instruction starts there
	furthest uint64   // the highest target of a branch so far
	computed bool     // some jump or call takes its target from registers

	// Without flat scratch, scratch is a buffer. descriptor is the first of the four registers
	// that describe it. A function receives it in s[0:3], and a kernel may move it.
	buffered, settled bool
	descriptor        uint32

	pc         uint64 // what the last s_getpc gave, until an offset has been added to it
	pcRegister uint32
}

// Decode decodes a function. buffered says that its kernel is given a scratch descriptor.
func (g *Generation) Decode(f *isa.Function, buffered bool) (isa.Body, error) {
	d := decoder{Generation: g, Function: f, starts: make([]uint64, len(f.Code)/256+1), buffered: buffered, settled: !f.Kernel}
	err := d.sweep()
	if d.computed {
		d.resolve()
	}
	if err != nil {
		return d.Body, err
	}
	for _, in := range d.Instructions {
		if in.Op == isa.Branch && !d.startsAt(in.Target) {
			return d.Body, fmt.Errorf("the branch at offset %#x leads to no instruction of the function", in.Address-f.Address)
		}
	}
	return d.Body, nil
}

func (d *decoder) startsAt(address uint64) bool {
	offset := address - d.Address
	return d.Holds(address) && offset%4 == 0 && d.starts[offset/256]>>(offset/4%64)&1 != 0
}

func (d *decoder) sweep() error {
	for d.Size < len(d.Code) {
		code := d.Code[d.Size:]
		length := d.Length(code)
		if length == 0 {
			return fmt.Errorf("the instruction at offset %#x has an unknown encoding, %#08x", d.Size, word(code, 0))
		}
		if length > len(code) {
			return fmt.Errorf("the instruction at offset %#x is cut short", d.Size)
		}
		d.starts[d.Size/256] |= 1 << (d.Size / 4 % 64)
		address, listed := d.Address+uint64(d.Size), len(d.Instructions)
		d.instruction(address, code)
		d.Size += length
		if d.Unsized && len(d.Instructions) > listed && !d.Instructions[listed].FallsThrough() && d.furthest <= address {
			break
		}
	}
	return nil
}

func (d *decoder) instruction(address uint64, code []byte) {
	first := word(code, 0)
	switch d.formatOf(first) {
	case sopp:
		d.program(address, first)
	case sopk:
		op := bits(first, 23, 5)
		if op == d.call {
			d.add(isa.Instruction{Address: address, Op: isa.Call, Target: nearTarget(address, first)})
			d.References = append(d.References, isa.Reference{Address: address, Size: 2, Target: nearTarget(address, first)})
		} else if d.subvectorLoops.has(op) {
			d.add(isa.Instruction{Address: address, Op: isa.Branch, Target: nearTarget(address, first), Conditional: true})
		}
	case sop1:
		d.unary(address, first)
	case sop2:
		d.binary(address, first, word(code, 4))
	case flat:
		d.flat(address, first, word(code, 4))
	case vscratch:
		d.access(address, bits(first, 14, 8), bits(word(code, 4), 17, 1) != 0)
	case mubuf:
		d.buffer(address, first, word(code, 4))
	}
}

func (d *decoder) buffer(address uint64, first, second uint32) {
	op := bits(first, 18, 7)
	switch {
	case !d.buffered:
	case !d.settled:
		d.Unattributed = d.Unattributed || d.loads[op]+d.stores[op] > 0
	case 4*bits(second, 16, 5) == d.descriptor:
		d.access(address, op, bits(first, 12, 1) != 0)
	}
}

func (d *decoder) add(in isa.Instruction) {
	if in.Op == isa.Branch {
		d.furthest = max(d.furthest, in.Target)
	}
	d.Instructions = append(d.Instructions, in)
}

// nearTarget reads a signed number of words, which counts from the next instruction.
func nearTarget(address uint64, first uint32) uint64 { return address + 4 + 4*uint64(int16(first)) }

func (d *decoder) program(address uint64, first uint32) {
	switch op := bits(first, 16, 7); {
	case op == d.branch || d.conditional.has(op):
		d.add(isa.Instruction{Address: address, Op: isa.Branch, Target: nearTarget(address, first), Conditional: op != d.branch})
	case d.stops.has(op):
		d.add(isa.Instruction{Address: address, Op: isa.Stop})
	}
}

func (d *decoder) unary(address uint64, first uint32) {
	to, from := bits(first, 16, 7), bits(first, 0, 8)
	switch bits(first, 8, 8) {
	case d.getPC:
		d.pc, d.pcRegister = address+4, to
	case d.getPC + 1:
		if from == returnAddress && !d.Kernel {
			d.add(isa.Instruction{Address: address, Op: isa.Stop})
			return
		}
		d.add(isa.Instruction{Address: address, Op: isa.IndirectJump})
		d.computed = true
	case d.getPC + 2:
		d.add(isa.Instruction{Address: address, Op: isa.IndirectCall})
		d.computed = true
	case d.move + 1:
		if !d.settled && d.descriptor == 0 && from == 0 && to%4 == 0 {
			d.descriptor = to
		}
	}
}

// binary notes two kinds of addition: of the wave's offset to the scratch descriptor, which
// settles where that is, and of an offset to the program counter.
func (d *decoder) binary(address uint64, first, second uint32) {
	op, to, left, right := bits(first, 23, 7), bits(first, 16, 7), bits(first, 0, 8), bits(first, 8, 8)
	switch {
	case to != left:
	case op == addLow && to == d.descriptor && right < scalars:
		d.settled = true
	case op == addLow && d.pc != 0 && to == d.pcRegister && right == literal:
		d.References = append(d.References, isa.Reference{Address: address + 4, Size: 4, Target: d.pc + uint64(int32(second))})
	case op == addHigh && d.pc != 0 && to == d.pcRegister+1:
		if right == literal {
			d.References = append(d.References, isa.Reference{Address: address + 4, Size: 4})
		}
		d.pc = 0
	}
}

func (d *decoder) flat(address uint64, first, second uint32) {
	const scratchSegment, off, null = 1, 0x7f, 0x7d
	segment, scalarAddress := bits(first, 14, 2), bits(second, 16, 7)
	var indexed bool
	switch {
	case d.number == 11:
		segment, indexed = bits(first, 16, 2), bits(second, 23, 1) != 0
	case d.number == 10:
		indexed = scalarAddress == null
	case d.cdna3:
		indexed = bits(first, 13, 1) != 0
	default:
		indexed = scalarAddress == off
	}
	if segment == scratchSegment {
		d.access(address, bits(first, 18, 7), indexed)
	}
}

func (d *decoder) access(address uint64, op uint32, indexed bool) {
	if width, ok := d.loads[op]; ok {
		d.add(isa.Instruction{Address: address, Op: isa.Load, Width: width, Indexed: indexed})
	} else if width, ok := d.stores[op]; ok {
		d.add(isa.Instruction{Address: address, Op: isa.Store, Width: width, Indexed: indexed})
	}
}

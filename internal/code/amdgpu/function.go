package amdgpu

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spillstat/spillstat/internal/code/amdgpu/trace"
	"github.com/spillstat/spillstat/internal/code/isa"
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
	descriptor        uint16

	pc         uint64 // what the last s_getpc gave, until an offset has been added to it
	pcRegister uint16

	room [12]isa.Operand // for the operands of one instruction
}

// Function lists the branches, calls and scratch accesses of a function. buffered says that its
// kernel is given a scratch descriptor.
func (g *Generation) Function(f *isa.Function, buffered bool) (isa.Body, error) {
	d := decoder{Generation: g, Function: f, starts: make([]uint64, len(f.Code)/256+1), buffered: buffered, settled: !f.Kernel || !buffered}
	room := cmp.Or(f.Room, &isa.Room{})
	d.Instructions = room.Listed[:0]
	room.All = g.DecodeAll(room.All[:0], f.Address, f.Code)
	var err error
	room.All, err = d.sweep(room.All)
	room.Listed, d.Instructions = d.Instructions, slices.Clone(d.Instructions)
	if d.computed {
		d.Instructions = trace.Resolve(&d, f.Address, d.Size, d.Instructions)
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

// sweep looks at each instruction, and returns those that belong to the function.
func (d *decoder) sweep(all []isa.Placed) ([]isa.Placed, error) {
	for i := range all {
		in := &all[i]
		offset := in.Address - d.Address
		d.starts[offset/256] |= 1 << (offset / 4 % 64)
		d.Size = int(offset) + int(in.Len)
		d.HasGeneric = d.HasGeneric || in.Space == isa.Generic
		op := &opcodes[in.Opcode]
		if op.kind == 0 || op.kind >= withLiteral {
			continue
		}
		listed := len(d.Instructions)
		d.instruction(in.Address, op, d.Code[offset:d.Size])
		if d.Unsized && len(d.Instructions) > listed && !d.Instructions[listed].FallsThrough() && d.furthest <= in.Address {
			return all[:i+1], nil
		}
	}
	switch rest := d.Code[d.Size:]; {
	case len(rest) == 0:
		return all, nil
	case d.Decode(rest).Len == 0:
		return all, fmt.Errorf("the instruction at offset %#x has an unknown encoding, %#08x", d.Size, uint32(twoWords(rest)))
	}
	return all, fmt.Errorf("the instruction at offset %#x is cut short", d.Size)
}

// operandsOf returns the operands of an instruction, which stay valid until the next call.
func (d *decoder) operandsOf(code []byte) []isa.Operand {
	listed, _ := d.Operands(d.room[:0], code)
	return listed
}

func (d *decoder) instruction(address uint64, op *opcode, code []byte) {
	switch op.kind {
	case jump, branch:
		target := nearTarget(address, code)
		d.furthest = max(d.furthest, target)
		d.add(isa.Instruction{Address: address, Op: isa.Branch, Target: target, Conditional: op.kind == branch})
	case stop:
		d.add(isa.Instruction{Address: address, Op: isa.Stop})
	case call:
		d.add(isa.Instruction{Address: address, Op: isa.Call, Target: nearTarget(address, code)})
		d.References = append(d.References, isa.Reference{Address: address, Size: 2, Target: nearTarget(address, code)})
	case getPC:
		d.pc, d.pcRegister = address+4, d.operandsOf(code)[0].Number
	case setPC:
		if isScalar(d.operandsOf(code)[0], trace.ReturnAddress) && !d.Kernel {
			d.add(isa.Instruction{Address: address, Op: isa.Stop})
			return
		}
		d.add(isa.Instruction{Address: address, Op: isa.IndirectJump})
		d.computed = true
	case swapPC:
		d.add(isa.Instruction{Address: address, Op: isa.IndirectCall})
		d.computed = true
	case scalarMove:
		if !d.settled && d.descriptor == 0 {
			d.move(d.operandsOf(code))
		}
	case addLow, addHigh:
		if !d.settled || d.pc != 0 {
			d.addition(address, op.kind, code)
		}
	case scratchAccess:
		d.access(address, op, d.operandsOf(code))
	case bufferAccess:
		if d.buffered {
			d.buffer(address, op, d.operandsOf(code))
		}
	}
}

func (d *decoder) add(in isa.Instruction) { d.Instructions = append(d.Instructions, in) }

// nearTarget reads a signed number of words, which counts from the next instruction.
func nearTarget(address uint64, code []byte) uint64 {
	return address + 4 + 4*uint64(int16(uint16(code[0])|uint16(code[1])<<8))
}

func isRegister(o isa.Operand) bool { return o.File == isa.Scalar || o.File == isa.Special }

func isScalar(o isa.Operand, number uint16) bool { return isRegister(o) && o.Number == number }

// move notes where a kernel moves its scratch descriptor.
func (d *decoder) move(listed []isa.Operand) {
	if to, from := listed[0], listed[1]; to.Count == 2 && isScalar(from, 0) && to.Number%4 == 0 {
		d.descriptor = to.Number
	}
}

// addition notes two kinds of addition: of the wave's offset to the scratch descriptor, which
// settles where that is, and of an offset to the program counter.
func (d *decoder) addition(address uint64, half kind, code []byte) {
	listed := d.operandsOf(code)
	to, left, right, hasLiteral := listed[0], listed[1], listed[2], len(code) > 4
	switch {
	case !isScalar(left, to.Number):
	case half == addLow && to.Number == d.descriptor && isRegister(right):
		d.settled = true
	case half == addLow && d.pc != 0 && to.Number == d.pcRegister && hasLiteral:
		d.References = append(d.References, isa.Reference{Address: address + 4, Size: 4, Target: d.pc + uint64(right.Value)})
	case half == addHigh && d.pc != 0 && to.Number == d.pcRegister+1:
		if hasLiteral {
			d.References = append(d.References, isa.Reference{Address: address + 4, Size: 4})
		}
		d.pc = 0
	}
}

func (d *decoder) buffer(address uint64, op *opcode, listed []isa.Operand) {
	if !d.settled {
		d.Unattributed = true
		return
	}
	for _, o := range listed {
		if o.Address && o.Count == 4 && isScalar(o, d.descriptor) {
			d.access(address, op, listed)
		}
	}
}

func (d *decoder) access(address uint64, op *opcode, listed []isa.Operand) {
	in := isa.Instruction{Address: address, Op: isa.Load, Width: op.width}
	if op.class == isa.Write {
		in.Op = isa.Store
	}
	for _, o := range listed {
		in.Indexed = in.Indexed || o.Address && o.File == isa.Vector
	}
	d.add(in)
}

package sass

import "github.com/spillstat/spillstat/internal/code/isa"

// This file has the widths and the operands of accesses to memory.

// Operations that share a mnemonic with others.
const (
	load256, store256                        = 0x17e, 0x17f
	genericSwap, sharedSwap, globalSwap      = 0x18b, 0x18d, 0x1a9 // compare and swap
	genericFloats, globalFloats, reduceFloat = 0x1a2, 0x1a3, 0x1a6 // from sm_90
)

// width returns the bytes that each lane accesses, or 0 for textures and bulk copies.
func (g *Generation) width(op mnemonic, in instruction) uint8 {
	switch op {
	case opLDG, opSTG, opLD, opST, opLDL, opSTL, opLDS, opSTS, opLDC, opULDC, opLDCU, opSTAS:
		if in.operation() == load256 || in.operation() == store256 {
			return 32
		}
		return in.plainWidth()
	case opLDGSTS:
		if g.family >= sm100 {
			return 4 << in.bits(74, 2)
		}
		return in.plainWidth()
	case opLDSM, opSTSM:
		return 4 << in.bits(72, 2)
	case opATOM, opATOMG, opATOMS, opRED, opREDG, opREDAS:
		return g.atomicWidth(in)
	}
	return 0
}

func (in instruction) plainWidth() uint8 {
	return [8]uint8{1, 1, 2, 2, 4, 8, 16, 16}[in.bits(73, 3)] // U8, S8, U16, S16, 32, 64, 128, U.128
}

func (g *Generation) atomicWidth(in instruction) uint8 {
	switch operation := in.operation(); {
	case operation == genericFloats || operation == globalFloats || operation == reduceFloat:
		return [16]uint8{4, 8, 16, 4, 8, 16, 0, 0, 0, 4, 8, 16, 4, 8, 16, 8}[in.bits(73, 4)] // vectors of F16, BF16 and F32, and F64
	case g.family >= sm90:
		return [8]uint8{4, 4, 8, 8, 16}[in.bits(73, 3)] // U32, S32, U64, S64, 128
	}
	return [8]uint8{4, 4, 8, 4, 4, 8, 8}[in.bits(73, 3)] // U32, S32, U64, F32, F16x2, S64, F64
}

// access lists the operands of an instruction that has an address.
func (o *operands) access(op mnemonic) {
	words := (o.width(op, o.instruction) + 3) / 4
	if words == 0 {
		o.known = false
		return
	}
	switch op {
	case opLD, opLDG:
		o.load(op, words)
	case opST, opSTG:
		o.store(op, words)
	case opLDL, opLDS, opLDSM:
		o.def(fieldD, words)
		o.nearAddress(op, fieldB)
	case opSTL, opSTS, opSTSM:
		o.nearAddress(op, fieldC)
		o.use(fieldB, words)
	case opSTAS, opREDAS:
		o.address(isa.Vector, fieldA, 2) // the place and the mbarrier
		o.address(isa.Scalar, fieldC, 1)
		o.offset(o.signed(40, 24))
		o.use(fieldB, words)
	case opLDC, opULDC, opLDCU:
		const indexedULDC = 0xbb
		o.def(fieldD, words)
		if op != opULDC || o.operation() == indexedULDC {
			o.address(o.file, fieldA, 1)
		}
		if op == opLDCU {
			o.offset(o.signed(37, 17))
		} else {
			o.offset(o.signed(38, 16))
		}
		if op == opLDC && o.has(hasUniform) { // a uniform register gives the bank
			o.known = false
		}
	case opLDGSTS:
		o.asyncCopy()
	default:
		o.atomic(op, words)
	}
}

func (o *operands) load(op mnemonic, words uint8) {
	offset := o.signed(40, 24)
	switch {
	case o.operation() == load256:
		o.def(fieldC, 4)
		o.def(fieldD, 4)
		o.known = o.known && o.has(hasDescriptor)
		o.farAddress(fieldB, hasDescriptor, 32*o.signed(40, 17))
		return
	case op == opLDG:
		o.optionalResult(fieldP)
	case !o.has(hasUniform):
		offset = o.signed(32, 32)
	}
	o.def(fieldD, words)
	o.farAddress(fieldB, 90, offset)
	if inverted := o.bits(64, 3); inverted != 0 && (op == opLDG || o.family >= sm80) {
		o.add(isa.Operand{File: isa.Predicate, Role: isa.Use, Count: 1, Number: uint16(always - inverted)})
	}
}

func (o *operands) store(op mnemonic, words uint8) {
	switch {
	case o.operation() == store256:
		o.farAddress(fieldC, 90, 32*o.signed(40, 19))
		o.use(fieldB, 4)
		o.use(fieldD, 4)
	case op == opST && !o.has(hasUniform):
		o.farAddress(fieldC, 90, o.signed(32, 32))
		o.use(fieldC, words)
	default:
		o.farAddress(fieldC, 90, o.signed(40, 24))
		o.use(fieldB, words)
	}
}

func (o *operands) atomic(op mnemonic, words uint8) {
	operation := o.operation()
	swaps := operation == genericSwap || operation == sharedSwap || operation == globalSwap
	switch op {
	case opRED, opREDG:
		o.farAddress(fieldC, 90, o.signed(40, 24))
	case opATOMS:
		if swaps && o.form() == formLateImmediate { // it gives only whether it succeeded
			o.predicate(isa.Def, fieldP)
		} else {
			o.def(fieldD, words)
		}
		o.nearAddress(op, fieldC)
	default:
		o.predicate(isa.Def, fieldP)
		o.def(fieldD, words)
		if o.family >= sm100 && o.has(hasUniform) {
			o.farAddress(fieldC, 63, o.signed(40, 23))
		} else {
			o.farAddress(fieldC, 70, o.signed(40, 24))
		}
	}
	kind := o.bits(87, 4)
	hasNoValue := kind >= 0x9 && kind <= 0xb // .ARRIVE and .POPC.INC
	if op == opATOMS && o.form() == formLateUniform && hasNoValue {
		return
	}
	o.use(fieldB, words)
	if swaps {
		o.use(fieldC, words)
	}
}

// asyncCopy lists an address in shared memory and one in global memory. The form says to which
// of them the uniform register belongs.
func (o *operands) asyncCopy() {
	wide := uint(70)
	if o.family >= sm100 {
		wide = hasUniform // every listing has a pair
		o.known = o.has(hasDescriptor) || o.form() == formUniform || o.isZeroUniform(o.instruction, fieldC)
	}
	o.address(isa.Vector, fieldD, 1)
	if o.form() == formUniform {
		o.address(isa.Scalar, fieldC, pairIf(o.has(hasDescriptor)))
		o.offset(o.signed(44, 20))
		o.address(isa.Vector, fieldA, pairIf(o.has(wide)))
		o.offset(o.signed(32, 12))
	} else {
		o.offset(o.signed(44, 20))
		o.farAddress(fieldC, wide, o.signed(32, 12))
	}
	o.optionalSource(condition)
}

const hasDescriptor = 76 // the uniform registers of an access describe the memory, and are not added

// farAddress lists a global or generic address. With uniform registers, a bit says if the others are a pair.
func (o *operands) farAddress(uniform, wide uint, offset int64) {
	const extended = 72 // .E
	if o.has(hasUniform) {
		o.address(isa.Scalar, uniform, 2)
	} else {
		wide = extended
	}
	o.address(isa.Vector, fieldA, pairIf(o.has(wide)))
	o.offset(offset)
}

// nearAddress lists an address in shared or local memory.
func (o *operands) nearAddress(op mnemonic, uniform uint) {
	o.address(isa.Vector, fieldA, 1)
	if o.has(hasUniform) {
		o.address(isa.Scalar, uniform, pairIf((op == opLDL || op == opSTL) && o.has(hasDescriptor)))
	}
	o.offset(o.signed(40, 24))
}

// memoryBarrier lists the operands of SYNCS, which works on an mbarrier.
func (o *operands) memoryBarrier() {
	const arrive, test, exchange, control = 0x9a7, 0x5a7, 0x5b2, 0x9b1
	switch o.bits(0, 12) {
	case arrive:
		o.def(fieldD, 2)
		o.nearAddress(opSYNCS, fieldC)
		o.use(fieldB, 1)
	case test:
		o.predicate(isa.Def, fieldP)
		o.nearAddress(opSYNCS, fieldC)
		o.use(fieldB, 1)
	case exchange:
		o.file = isa.Scalar
		o.def(fieldD, 2)
		o.address(isa.Scalar, fieldA, 1)
		o.offset(o.signed(40, 24))
		o.use(fieldB, 2)
	case control:
		if o.has(hasUniform) {
			o.nearAddress(opSYNCS, fieldC)
		}
	default:
		o.known = false
	}
}

// texture lists the operands of a fetch with plain coordinates and at most a level of detail.
func (o *operands) texture(op mnemonic) {
	const offsets, compares, scattered, inRegister = 76, 78, 60, 59 // .AOFFI, .DC, .SCR and .B
	components := uint8(o.bits(72, 1) + o.bits(73, 1) + o.bits(74, 1) + o.bits(75, 1))
	first := [8]uint8{1, 2, 3, 3, 2, 3, 0, 4}[o.bits(61, 3)] // 1D, 2D, 3D, a cube, and arrays of them
	if components == 0 || first == 0 || o.has(offsets) || o.has(compares) {
		o.known = false
		return
	}
	o.optionalResult(fieldP)
	o.def(fieldC, max(components, 3)-2)
	o.def(fieldD, min(components, 2))
	second := uint8(0)
	if o.form() == formRegister && o.has(inRegister) {
		second++
	}
	if op != opTLD4 && o.bits(87, 3) > 1 { // neither none nor .LZ
		second++
	}
	if total := first + second; o.has(scattered) {
		first, second = (total+1)/2, total/2
	}
	o.use(fieldA, first)
	o.use(fieldB, max(second, 1))
	if o.has(hasUniform) {
		o.register(isa.Scalar, isa.Use, 40, pairIf(op != opTLD || o.family < sm120))
	}
}

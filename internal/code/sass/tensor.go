package sass

import "github.com/spillstat/spillstat/internal/code/isa"

// This file has the operands of bulk copies and of tcgen05. Most are blocks of uniform registers.

// tensor lists the operands of such an instruction, if op is one.
func (o *operands) tensor(op mnemonic) bool {
	switch op {
	case opUTMALDG, opUTMASTG, opUTMAREDG, opUTMAPF:
		o.tensorCopy(op)
	case opUBLKCP, opUBLKRED:
		const fromShared = 74
		o.use(fieldB, 2)
		o.use(fieldA, pairIf(!o.has(fromShared)))
		o.use(fieldC, 1)
		o.cacheHint()
	case opUBLKPF:
		o.use(fieldA, 2)
		o.use(fieldC, 1)
		o.cacheHint()
	case opUTMACCTL:
		o.use(fieldA, 2)
	case opUTCHMMA:
		o.tensorMatrix()
	case opUTCBAR:
		o.use(fieldA, 1)
		o.use(fieldB, 1)
		o.use(fieldC, 1)
	case opUTCCP:
		o.use(fieldA, 1)
		o.use(fieldB, 2)
	case opUTCSHIFT:
		o.use(fieldA, 1)
	case opUTCATOMSWS:
		if o.form() == formLateImmediate {
			o.predicate(isa.Def, fieldP)
		}
		o.def(fieldD, 1)
		o.use(fieldB, 1)
	case opUVIRTCOUNT:
		o.formed(1)
	case opLDTM:
		o.def(fieldD, o.tensorWords())
		o.address(isa.Scalar, fieldB, 1)
		o.offset(o.signed(40, 24))
	case opSTTM:
		o.address(isa.Scalar, fieldC, 1)
		o.offset(o.signed(40, 24))
		o.use(fieldB, o.tensorWords())
	default:
		return false
	}
	return true
}

// tensorCopy lists a block with the place in shared memory, a load's mbarrier and the coordinates,
// and then the address of the tensor's map. A prefetch has only the coordinates in its block.
func (o *operands) tensorCopy(op mnemonic) {
	block := 1 + uint8(o.bits(79, 3))
	if op != opUTMAPF {
		block++
	}
	if op == opUTMALDG {
		block++
	}
	o.use(fieldB, block)
	o.use(fieldA, 2)
	if op == opUTMALDG && o.form() == formRegister { // the blocks that get it
		o.use(fieldC, 1)
	}
	o.cacheHint()
}

func (o *operands) cacheHint() {
	if o.has(hasDescriptor) {
		o.use(40, 2)
	}
}

// tensorMatrix lists A, B, the accumulator, the metadata with the shape, and the scales or else
// the mask of lanes to leave out.
func (o *operands) tensorMatrix() {
	inTensorMemory := o.form() == formImmediate || o.form() == formLateUniform
	o.use(fieldA, pairIf(!inTensorMemory))
	o.use(fieldB, 2)
	o.use(fieldC, 1)
	o.use(40, 1)
	o.add(isa.Operand{File: isa.Scalar, Role: isa.Use, Count: 1, Number: uint16(o.bits(40, 7)) + 1})
	const ofTwoBlocks = 85 // .2CTA
	if o.form() >= formUniform || o.tensorMMA() == opUTCOMMA {
		o.use(48, 2)
	} else {
		o.use(48, 4*pairIf(o.has(ofTwoBlocks)))
	}
	o.predicate(isa.Use, condition)
}

// tensorWords returns the registers that LDTM or STTM moves: a shape, repeated.
func (o *operands) tensorWords() uint8 {
	perRepeat := [8]uint{2, 4, 1, 1, 1, 1}[o.bits(81, 2)|o.bits(87, 1)<<2] // 16dp128bit, 16dp256bit and the narrow ones
	words := perRepeat << o.bits(83, 3)
	if words > 128 {
		return 0
	}
	return uint8(words)
}

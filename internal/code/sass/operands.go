package sass

import "github.com/spillstat/spillstat/internal/code/isa"

const firstUniformPredicate = 8

// Operands appends the operands of the instruction with which code begins, and then its guard.
// It reports false if they are not all known.
//
// An immediate has the bits of its field, with their sign extended. A place in a bank of constants
// is an Immediate that has Address set and holds the offset. Modifiers, special and convergence
// registers and the targets of branches are left out, and so is what a callee reads and writes.
func (g *Generation) Operands(to []isa.Operand, code []byte) (_ []isa.Operand, known bool) {
	if len(code) < Length || read(code).damaged() {
		return to, false
	}
	o := operands{Generation: g, instruction: read(code), list: to, file: isa.Vector, known: true}
	op := g.mnemonic(o.instruction)
	if rows[op].uniform {
		o.file = isa.Scalar
	}
	if !o.arithmetic(op) && !o.control(op) && !o.tensor(op) {
		o.other(op)
	}
	o.optionalSource(guard)
	return o.list, o.known
}

// An operands is the list of one instruction, while it is made.
type operands struct {
	*Generation
	instruction
	list  []isa.Operand
	file  isa.File // of its own registers, and so of its own predicates
	known bool
}

func (o *operands) add(operand isa.Operand) { o.list = append(o.list, operand) }

func (o *operands) register(file isa.File, role isa.Role, field uint, count uint8) {
	size := uint(8)
	if file == isa.Scalar {
		size = o.uniformBits()
	}
	number, last := o.bits(field, size), uint64(1)<<size-1
	switch {
	case number == last:
		o.add(isa.Operand{Role: role})
	case count == 0 || number+uint64(count) > last:
		o.known = false
	default:
		o.add(isa.Operand{File: file, Role: role, Count: count, Number: uint16(number)})
	}
}

func (o *operands) def(field uint, count uint8) { o.register(o.file, isa.Def, field, count) }
func (o *operands) use(field uint, count uint8) { o.register(o.file, isa.Use, field, count) }
func (o *operands) immediate(value int64)       { o.add(isa.Operand{Role: isa.Use, Value: value}) }
func (o *operands) offset(value int64) {
	o.add(isa.Operand{Role: isa.Use, Address: true, Value: value})
}

func (o *operands) address(file isa.File, field uint, count uint8) {
	next := len(o.list)
	o.register(file, isa.Use, field, count)
	if next < len(o.list) {
		o.list[next].Address = true
	}
}

func (o *operands) predicateOf(file isa.File, role isa.Role, field uint) {
	number := uint16(o.bits(field, 3))
	switch {
	case number == always && role == isa.Use && o.has(field+3): // !PT
		o.immediate(0)
	case number == always:
		o.add(isa.Operand{Role: role, Value: 1})
	case file == isa.Scalar:
		o.add(isa.Operand{File: isa.Predicate, Role: role, Count: 1, Number: firstUniformPredicate + number})
	default:
		o.add(isa.Operand{File: isa.Predicate, Role: role, Count: 1, Number: number})
	}
}

func (o *operands) predicate(role isa.Role, field uint) { o.predicateOf(o.file, role, field) }

// optionalResult and optionalSource list a predicate unless it is PT.
func (o *operands) optionalResult(field uint) {
	if o.bits(field, 3) != always {
		o.predicate(isa.Def, field)
	}
}

func (o *operands) optionalSource(field uint) {
	if o.bits(field, 4) != always {
		o.predicate(isa.Use, field)
	}
}

// formed lists the source that the form describes.
func (o *operands) formed(count uint8) {
	switch o.form() {
	case formRegister:
		o.use(fieldB, count)
	case formImmediate, formLateImmediate:
		o.immediate(o.signed(fieldB, 32))
	case formConstant, formLateConstant:
		if o.has(hasUniform) { // a uniform register gives the bank
			o.known = false
		}
		o.offset(o.signed(38, 16))
	default:
		o.register(isa.Scalar, isa.Use, fieldB, count)
	}
}

// two and three list the sources of arithmetic, given the registers of each.
func (o *operands) two(count uint8) {
	o.use(fieldA, count)
	o.formed(count)
}

func (o *operands) three(a, b, c uint8) {
	o.use(fieldA, a)
	if form := o.form(); form == formLateImmediate || form == formLateConstant || form == formLateUniform {
		o.use(fieldC, b)
		o.formed(c)
		return
	}
	o.formed(b)
	o.use(fieldC, c)
}

// wideIf returns 2 if a bit is set that, from sm_100, makes integers 64 bits wide.
func (o *operands) wideIf(bit uint) uint8 { return pairIf(o.family >= sm100 && o.has(bit)) }

// arithmetic lists the operands of an instruction that works on registers alone, if op is one.
func (o *operands) arithmetic(op mnemonic) bool {
	switch op {
	case opIABS, opBREV, opPOPC, opUPOPC, opMUFU, opI2I, opI2FP, opUI2FP:
		o.def(fieldD, 1)
		o.formed(1)
	case opFLO, opUFLO:
		o.def(fieldD, 1)
		o.optionalResult(fieldP)
		o.formed(1)
	case opF2F, opF2I, opI2F, opFRND, opUF2I, opUI2F:
		o.def(fieldD, o.convertsTo())
		o.formed(o.convertsFrom())
	case opFADD, opFMUL, opUFMUL, opHADD2, opHMUL2, opSGXT, opUSGXT, opBMSK, opVIADD:
		o.def(fieldD, 1)
		o.two(1)
	case opFFMA, opUFFMA, opPRMT, opUPRMT, opSHF, opUSHF, opIDP, opI2IP, opHFMA2, opF2FP, opUF2FP, opF2IP:
		o.def(fieldD, 1)
		o.three(1, 1, 1)
	case opVABSDIFF, opVABSDIFF4:
		o.def(fieldD, 1)
		o.optionalResult(fieldP)
		o.three(1, 1, 1)
	case opFSEL, opUFSEL, opFMNMX, opHMNMX2, opFSET, opHSET2:
		o.def(fieldD, 1)
		o.two(1)
		o.predicate(isa.Use, condition)
	case opFMNMX3, opVIMNMX3, opVIADDMNMX:
		o.def(fieldD, 1)
		o.three(1, 1, 1)
		o.predicate(isa.Use, condition)
	case opFSETP, opUFSETP, opHSETP2:
		o.compare(1)
	case opDSETP:
		o.compare(2)
	case opISETP, opUISETP:
		o.compare(o.wideIf(80))
		if o.has(72) { // .EX
			o.predicate(isa.Use, 68)
		}
	case opFCHK:
		o.predicate(isa.Def, fieldP)
		o.two(1)
	case opDADD, opUFADD:
		o.lateSum(pairIf(op == opDADD))
	case opDMUL:
		o.def(fieldD, 2)
		o.two(2)
	case opDFMA:
		o.def(fieldD, 2)
		o.three(2, 2, 2)
	case opFADD2, opFMUL2, opFFMA2:
		o.packedFloats(op)
	case opMOV, opUMOV:
		o.move()
	case opSEL, opUSEL:
		o.selection(op)
	case opIADD, opIADD3, opUIADD3, opIMAD, opUIMAD, opLEA, opULEA:
		o.sum(op)
	case opIMNMX, opUIMNMX, opVIMNMX, opUVIMNMX:
		o.extreme(op)
	case opLOP3, opULOP3:
		o.optionalResult(fieldP)
		o.def(fieldD, 1)
		o.three(1, 1, 1)
		o.immediate(int64(o.bits(72, 8)))
		o.predicate(isa.Use, condition)
	case opPLOP3, opUPLOP3:
		o.predicateLogic()
	default:
		return false
	}
	return true
}

func (o *operands) compare(count uint8) {
	o.predicate(isa.Def, fieldP)
	o.predicate(isa.Def, fieldQ)
	o.two(count)
	o.predicate(isa.Use, condition)
}

// lateSum lists the operands of an addition that has its second register in the place of a third.
func (o *operands) lateSum(count uint8) {
	o.def(fieldD, count)
	if o.form() != formRegister {
		o.two(count)
		return
	}
	o.use(fieldA, count)
	o.use(fieldC, count)
}

func (o *operands) move() {
	if o.form() == formLateImmediate {
		o.def(fieldD, 2)
		o.immediate(int64(o.low>>24 | o.high<<40))
		return
	}
	o.def(fieldD, o.wideIf(80))
	o.formed(o.wideIf(80))
}

// selection lists the operands of SEL. From sm_100, some of its forms stand for .64.
func (o *operands) selection(op mnemonic) {
	form := o.form()
	wide := o.family >= sm100 && form != formRegister && form != formImmediate && (form != formUniform || op == opUSEL)
	o.def(fieldD, pairIf(wide))
	o.use(fieldA, pairIf(wide))
	if wide && form == formLateConstant {
		o.use(fieldB, 2)
	} else {
		o.formed(pairIf(wide))
	}
	o.predicate(isa.Use, condition)
}

// sum lists the operands of an instruction that adds integers, and so can give and take a carry.
func (o *operands) sum(op mnemonic) {
	const wideMultiply, highMultiply, wideUniform, highUniform, wideUniformSum = 0x25, 0x27, 0xa5, 0xa6, 0x97
	operation, result := o.operation(), pairIf(op == opIADD && o.has(73))
	if operation == wideMultiply || operation == wideUniform || operation == wideUniformSum {
		result = 2
	}
	o.def(fieldD, result)
	o.optionalResult(fieldP)
	ofThree := op == opIADD3 || op == opUIADD3
	switch {
	case ofThree:
		o.optionalResult(fieldQ)
		o.three(result, result, result)
	case op == opIADD:
		o.two(result)
	case op == opIMAD || op == opUIMAD:
		o.three(1, 1, pairIf(result == 2 || operation == highMultiply || operation == highUniform))
	case o.has(80) && !o.has(73): // LEA.HI without .SX32
		o.three(1, 1, 1)
	default:
		o.two(1)
	}
	if op == opLEA || op == opULEA {
		o.immediate(int64(o.bits(75, 5)))
	}
	if o.has(74) { // .X
		o.predicate(isa.Use, condition)
		if ofThree {
			o.predicate(isa.Use, 77)
		}
	}
}

// extreme lists the operands of a minimum or maximum of integers.
func (o *operands) extreme(op mnemonic) {
	count := uint8(1)
	hasMore := o.family >= sm100 && (op == opIMNMX || op == opUIMNMX)
	if hasMore {
		count = o.wideIf(74)
		o.predicate(isa.Def, fieldP)
		o.predicate(isa.Def, fieldQ)
	}
	o.def(fieldD, count)
	if o.family >= sm100 && op == opVIMNMX {
		o.predicate(isa.Def, fieldP)
		o.predicate(isa.Def, fieldQ)
	}
	o.two(count)
	o.predicate(isa.Use, condition)
	if hasMore {
		o.predicate(isa.Use, 77)
	}
}

// packedFloats lists the operands of FFMA2 and its kin. A source is a pair, or one value for both halves.
func (o *operands) packedFloats(op mnemonic) {
	a, b, c := pairIf(!o.has(82)), pairIf(!o.has(88)), pairIf(!o.has(85))
	o.def(fieldD, 2)
	switch op {
	case opFFMA2:
		o.three(a, b, c)
	case opFMUL2:
		o.use(fieldA, a)
		o.formed(b)
	default:
		o.use(fieldA, a)
		o.formed(c)
	}
}

func (o *operands) predicateLogic() {
	const ofPredicates, ofUniformPredicates, thirdIsUniform = 0x81c, 0x89c, 67
	if opcode := o.bits(0, 12); opcode != ofPredicates && opcode != ofUniformPredicates {
		o.known = false
		return
	}
	o.predicate(isa.Def, fieldP)
	o.predicate(isa.Def, fieldQ)
	o.predicate(isa.Use, condition)
	o.predicate(isa.Use, 77)
	if o.has(thirdIsUniform) {
		o.predicateOf(isa.Scalar, isa.Use, 68)
	} else {
		o.predicate(isa.Use, 68)
	}
}

// control lists the operands of an instruction that steers threads or makes them wait, if op is one.
func (o *operands) control(op mnemonic) bool {
	switch op {
	case opNOP, opERRBAR, opCGAERRBAR, opMEMBAR, opFENCE, opLDGDEPBAR, opDEPBAR, opBPT, opPMTRIG, opPREEXIT, opACQBULK,
		opUCGABARARV, opUCGABARWAIT, opUTMACMDFLUSH:
	case opEXIT, opBSSY, opBSYNC, opBREAK, opYIELD, opENDCOLLECTIVE:
		o.optionalSource(condition)
	case opBRA:
		o.optionalSource(condition)
		if o.form() == formOnUniformPredicate {
			o.predicateOf(isa.Scalar, isa.Use, fieldA)
		} else if o.has(hasUniform) {
			o.register(isa.Scalar, isa.Use, fieldA, 1)
		}
	case opCALL, opRET, opBRX, opBRXU:
		o.optionalSource(condition)
		if o.has(hasUniform) {
			o.register(isa.Scalar, isa.Use, fieldA, 2)
		} else if op != opCALL || o.form() == formRegister {
			o.use(fieldA, 2)
		}
	case opWARPSYNC:
		o.optionalSource(condition)
		if o.form() == formRegister {
			o.use(o.maskField(), 1)
		}
	case opNANOSLEEP:
		o.optionalSource(condition)
		o.formed(1)
	case opBAR:
		if o.form() == formRegister || o.form() == formLateImmediate { // the barrier
			o.use(fieldB, 1)
		}
		if o.form() == formRegister || o.form() == formImmediate { // the count of threads
			o.use(fieldB, 1)
		}
		if o.bits(77, 2) == 2 { // .RED
			o.predicate(isa.Use, condition)
		}
	case opWARPGROUP:
		if o.has(80) { // the groups that may still be under way
			o.immediate(int64(o.bits(72, 3)))
		}
	case opUSETMAXREG:
		o.optionalResult(fieldP)
		o.immediate(int64(o.registerCount()))
	case opUSETSHMSZ:
		o.formed(1)
	case opSYNCS:
		o.memoryBarrier()
	default:
		return false
	}
	return true
}

// maskField returns where WARPSYNC has its mask of lanes.
func (o *operands) maskField() uint {
	if o.family >= sm90 {
		return fieldA
	}
	return fieldB
}

// other lists the operands of accesses, of matrix instructions and of those that cross lanes or files.
func (o *operands) other(op mnemonic) {
	switch op {
	case opHMMA, opIMMA, opBMMA, opDMMA, opQMMA, opOMMA:
		o.matrix(op)
	case opHGMMA, opIGMMA, opBGMMA, opQGMMA:
		o.groupMatrix(op)
	case opTEX, opTLD, opTLD4:
		o.texture(op)
	case opS2R, opS2UR:
		o.def(fieldD, 1)
	case opCS2R:
		o.def(fieldD, pairIf(o.has(80)))
	case opLEPC:
		o.def(fieldD, 2)
	case opB2R:
		o.def(fieldD, 1)
		o.optionalResult(fieldP)
	case opBMOV:
		const toRegister = 0x155
		if o.operation() == toRegister {
			o.def(fieldD, 1)
		} else {
			o.formed(1)
		}
	case opMOVM:
		o.def(fieldD, pairIf(o.has(78)))
		o.use(fieldA, 1)
	case opR2UR, opREDUX, opCREDUX:
		if op == opR2UR {
			o.optionalResult(fieldP)
		}
		o.register(isa.Scalar, isa.Def, fieldD, 1)
		o.use(fieldA, 1)
	case opVOTE, opVOTEU:
		file := isa.Vector
		if op == opVOTEU {
			file = isa.Scalar
		}
		o.register(file, isa.Def, fieldD, 1)
		o.predicateOf(file, isa.Def, fieldP)
		o.predicate(isa.Use, condition)
	case opELECT:
		o.predicate(isa.Def, fieldP)
		o.register(isa.Scalar, isa.Def, fieldD, 1)
		o.predicate(isa.Use, condition)
	case opMATCH:
		o.optionalResult(fieldP)
		o.def(fieldD, 1)
		o.use(fieldA, pairIf(o.has(73)))
	case opSHFL:
		o.shuffle()
	case opP2R, opUP2UR:
		o.def(fieldD, 1)
		o.maskedPredicates(isa.Use)
		o.two(1)
	case opR2P:
		o.maskedPredicates(isa.Def)
		o.two(1)
	case opQSPC:
		o.predicate(isa.Def, fieldP)
		o.def(fieldD, 1)
		o.address(isa.Vector, fieldA, pairIf(o.has(72) && !o.has(hasUniform) || o.has(90)))
		if o.has(hasUniform) {
			o.address(isa.Scalar, fieldB, 2)
		}
		o.offset(o.signed(40, 24))
	case opCCTL:
		o.address(isa.Vector, fieldA, pairIf(o.has(72)))
		o.offset(o.signed(32, 32))
	case opARRIVES:
		o.nearAddress(op, fieldC)
	default:
		o.access(op)
	}
}

func (o *operands) shuffle() {
	o.predicate(isa.Def, fieldP)
	o.def(fieldD, 1)
	o.use(fieldA, 1)
	form := o.form()
	if form == formRegister || form == formLateImmediate {
		o.use(fieldB, 1)
	} else {
		o.immediate(int64(o.bits(53, 5)))
	}
	if form == formRegister || form == formImmediate {
		o.use(fieldC, 1)
	} else {
		o.immediate(int64(o.bits(40, 13)))
	}
}

// maskedPredicates lists the predicates that P2R, UP2UR or R2P moves.
func (o *operands) maskedPredicates(role isa.Role) {
	o.known = o.form() == formImmediate
	first := uint16(0)
	if o.file == isa.Scalar {
		first = firstUniformPredicate
	}
	for number := range uint(always) {
		if o.has(fieldB + number) {
			o.add(isa.Operand{File: isa.Predicate, Role: role, Count: 1, Number: first + uint16(number)})
		}
	}
}

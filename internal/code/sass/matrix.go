package sass

import "github.com/spillstat/spillstat/internal/code/isa"

// A fragments is the registers in which each lane holds its part of the matrices A, B and C.
type fragments struct{ a, b, c uint8 }

// shape returns the fragments of an m by 8 by k product, given the bits of the elements of A and of C.
func shape(m, k, element, accumulator int) fragments {
	const perRegister = 32 * 32 // bits, over all lanes
	return fragments{uint8(m * k * element / perRegister), uint8(8 * k * element / perRegister), uint8(m * 8 * accumulator / perRegister)}
}

// choose returns one of two numbers by a bit.
func (in instruction) choose(bit uint, unset, set int) int {
	if in.has(bit) {
		return set
	}
	return unset
}

// matrix lists the operands of a warp's MMA.
func (o *operands) matrix(op mnemonic) {
	const steps = 0x36 // HMMA.884, which takes several instructions
	var f fragments
	sparse := false
	switch {
	case op == opHMMA && o.operation() == steps:
		f = fragments{2, 2, 2}
	case op == opHMMA:
		k := [4]int{8, 16, 4, 32}[o.bits(75, 1)|o.bits(78, 1)<<1]
		f, sparse = shape(16, k, o.choose(83, 16, 32), o.choose(76, 16, 32)), o.has(73)
	case op == opIMMA:
		k := [8]int{16, 0, 32, 0, 16, 32, 64, 128}[o.bits(75, 1)|o.bits(85, 2)<<1]
		f, sparse = shape(o.choose(86, 8, 16), k, o.choose(83, 8, 4), 32), o.has(72)
	case op == opBMMA:
		f = [4]fragments{{1, 1, 2}, {2, 1, 4}, {4, 2, 4}}[o.bits(75, 2)]
	case op == opDMMA:
		f = [4]fragments{{2, 2, 4}, {4, 2, 8}, {8, 4, 8}, {16, 8, 8}}[o.bits(76, 2)]
	case op == opQMMA:
		k := [4]int{16, 32, 64}[o.bits(75, 2)]
		if o.form() == formLateImmediate {
			k = 32
		}
		f, sparse = shape(16, k, 8, o.choose(77, 16, 32)), o.has(80)
	case op == opOMMA:
		f, sparse = shape(16, 64, 4, 32), o.has(80)
	}
	scaled := o.form() == formLateImmediate // .SF
	if sparse {
		f.a /= 2
	}
	if f.a == 0 || f.b == 0 || scaled && (sparse || o.bits(60, 3) != always) {
		o.known = false
		return
	}
	o.def(fieldD, f.c)
	o.use(fieldA, f.a)
	o.use(fieldB, f.b)
	o.use(fieldC, f.c)
	if sparse || scaled {
		o.use(40, 1)
	}
	if scaled {
		o.use(52, 1)
	}
	o.enablingPredicate()
}

// groupMatrix lists the operands of a wgmma. Descriptors stand for B, and for A unless it is in registers.
func (o *operands) groupMatrix(op mnemonic) {
	columns, accumulator := 8*(int(o.bits(53, 5))+1), 32
	switch op {
	case opHGMMA, opQGMMA:
		accumulator = o.choose(75, 16, 32)
	case opIGMMA:
		columns = integerColumns(int(o.bits(53, 6)) / 3)
	case opBGMMA:
		columns = integerColumns(int(o.bits(53, 5)))
	}
	const rowsOfC, lanes = 64, 128
	words := uint8(rowsOfC * columns * accumulator / 32 / lanes)
	o.def(fieldD, words)
	if o.form() == formUniform {
		o.use(fieldA, 4)
		o.register(isa.Scalar, isa.Use, fieldB, 4)
	} else {
		o.register(isa.Scalar, isa.Use, fieldA, 4)
	}
	o.use(fieldC, words)
	o.enablingPredicate()
	if o.has(73) { // .SP
		o.use(40, 1)
	}
}

// integerColumns returns the nth of 8, 16, 24, 32, 48, 64 and so on.
func integerColumns(n int) int { return max(8*(n+1), 16*(n-1)) }

// enablingPredicate lists a uniform predicate whose number is stored inverted.
func (o *operands) enablingPredicate() {
	if inverted := o.bits(condition, 3); inverted != 0 {
		o.add(isa.Operand{File: isa.Predicate, Role: isa.Use, Count: 1, Number: firstUniformPredicate + uint16(always-inverted)})
	}
}

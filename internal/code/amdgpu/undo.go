package amdgpu

// An outcome is what becomes of a lead at an instruction.
type outcome uint8

const (
	followed outcome = iota // it goes on before the instruction, perhaps with another holder
	origin                  // the instruction is the s_getpc
	lost                    // the instruction writes the holder in a way that is not followed
)

// undo changes a lead that holds after the instruction at offset into one that holds before it.
// Comparisons and carries write scalar registers too, but never an address, so they are ignored.
func (t *tracer) undo(offset int, l *lead) outcome {
	first, second := word(t.Code, offset), word(t.Code, offset+4)
	switch f := t.formatOf(first); f {
	case sop1, sop2, sopk:
		return t.undoScalar(f, offset, l)
	case smem:
		return t.undoLoad(first, second, l)
	case vop1:
		const readFirstLane = 2
		if bits(first, 9, 8) == readFirstLane && holder(bits(first, 17, 8)) == l.holder {
			return lost
		}
	case vop3:
		return t.undoLane(first, second, l)
	}
	return followed
}

func (t *tracer) undoScalar(f format, offset int, l *lead) outcome {
	first := word(t.Code, offset)
	to, left, right := holder(bits(first, 16, 7)), holder(bits(first, 0, 8)), bits(first, 8, 8)
	isUpper := to%2 == 0 && l.holder == to+1 // an instruction of 64 bits writes this one too
	op := right
	switch {
	case to != l.holder && !isUpper, isUpper && f == sop1 && op == t.move:
		return followed
	case f == sop1 && (op == t.move || op == t.move+1) && left < scalars:
		l.holder += left - to
		return followed
	case isUpper:
		return lost
	case f == sop1 && op == t.getPC:
		return origin
	case f == sop2 && bits(first, 23, 7) == addLow && left < scalars && right == literal:
		l.holder = left
		l.offset += uint64(int32(word(t.Code, offset+4)))
		at := t.Address + uint64(offset) + 4
		if _, ok := t.Links[at]; ok {
			l.linked = at
		}
		return followed
	}
	return lost
}

func (t *tracer) undoLoad(first, second uint32, l *lead) outcome {
	const loadPair, offsetBits = 1, 21
	op := bits(first, 18, 8)
	if t.number == 12 {
		op = bits(first, 13, 6)
	}
	to := holder(bits(first, 6, 7))
	count := [8]holder{1, 2, 4, 8, 16, 3, 1, 1}[op%8]
	if l.holder < to || l.holder >= to+count {
		return followed
	}
	if op != loadPair || bits(second, 0, offsetBits) != 0 || *l != (lead{holder: to}) {
		return lost
	}
	l.holder, l.loaded = holder(2*bits(first, 0, 6)), true
	return followed
}

func (t *tracer) undoLane(first, second uint32, l *lead) outcome {
	const firstVector, zero, lanes = 256, 128, 64 // as source operands
	op, to, from, lane := bits(first, 16, 10), bits(first, 0, 8), bits(second, 0, 9), bits(second, 9, 9)-zero
	switch {
	case op == t.readLane && holder(to) == l.holder:
		if from < firstVector || lane >= lanes {
			return lost
		}
		l.holder = laneOf(from-firstVector, lane)
	case op == t.readLane+1 && lane < lanes && laneOf(to, lane) == l.holder:
		if from >= scalars {
			return lost
		}
		l.holder = holder(from)
	}
	return followed
}

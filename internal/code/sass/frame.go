package sass

import (
	"slices"

	"github.com/spillstat/spillstat/internal/code/isa"
	"github.com/spillstat/spillstat/internal/model/traffic"
)

// PrologueSize is how many bytes at the start of a function [FrameSize] looks at.
const PrologueSize = 32 * Length

// FrameSize returns the bytes by which a function lowers the stack pointer in its first instructions.
func FrameSize(code []byte) int {
	for rest := code[:min(len(code), PrologueSize)]; len(rest) >= Length; rest = rest[Length:] {
		in := read(rest)
		// It adds an immediate to R1, whatever the predicate. The newest family has all three opcodes.
		op, added := mnemonics[in.bits(0, 12)][sm120], in.signed(fieldB, 32)
		adds := (op == opIADD3 || op == opIADD || op == opVIADD) && in.form() == formImmediate
		if adds && in.bits(fieldD, 8) == stackPointer && in.bits(fieldA, 8) == stackPointer && added < 0 {
			return -int(added)
		}
	}
	return 0
}

// A slot is a register, and a place in the frame.
type slot struct{ register, offset uint64 }

func (d *decoder) slotOf(access *isa.Instruction) slot {
	in := read(d.Code[access.Address-d.Address:])
	if access.Op == isa.Load {
		return slot{in.bits(fieldD, 8), in.bits(40, 24)}
	}
	return slot{in.bits(fieldB, 8), in.bits(40, 24)}
}

// isPreserved reports whether a callee must leave a register as it found it.
func isPreserved(register uint64) bool {
	return register == 2 || register >= 16 && (register < 32 || register&4 != 0)
}

// markSaves finds the accesses by which a callee with a frame keeps its caller's registers. The log
// of ptxas counts them as spills, and the notes do not list them. A save is the first store of a
// preserved register, if that register is loaded from the same place again.
func (d *decoder) markSaves() {
	if d.Kernel || FrameSize(d.Code) == 0 {
		return
	}
	first := map[uint64]*isa.Instruction{} // stores, by register
	for i := range d.Instructions {
		in := &d.Instructions[i]
		if in.Op != isa.Load && in.Op != isa.Store || in.Indexed || d.spills[in.Address] {
			continue
		}
		at := d.slotOf(in)
		switch store := first[at.register]; {
		case !isPreserved(at.register):
		case in.Op == isa.Store && store == nil:
			first[at.register] = in
		case in.Op == isa.Load && store != nil && d.slotOf(store) == at && store.Width == in.Width:
			store.Cause, in.Cause = traffic.Spill, traffic.Spill
		}
	}
}

// sharesFrame reports whether an instruction reads where local memory lies among the generic
// addresses. The driver puts that in bank 0 of the constants.
func (d *decoder) sharesFrame(op mnemonic, in instruction) bool {
	window := int64(0x20)
	if d.family >= sm100 {
		window = 0x2f8
	}
	hasOffset := in.signed(38, 16) == window || in.signed(37, 17) == window
	if space := rows[op].space; !hasOffset || in.bits(54, 5) != 0 || space != isa.NoSpace && space != isa.Constant {
		return false
	}
	listed, _ := d.Operands(nil, d.Code[d.Size:])
	return slices.ContainsFunc(listed, func(o isa.Operand) bool { return o.File == isa.Immediate && o.Address && o.Value == window })
}

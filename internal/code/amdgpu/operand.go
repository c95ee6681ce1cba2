package amdgpu

import (
	"math"
	"slices"

	"github.com/spillstat/spillstat/internal/code/isa"
)

// The numbers of registers in the file isa.Special, on every generation. The others, such as
// flat_scratch and the ttmp registers, have the numbers of their encodings.
const (
	VCC  = 106 // and the next, for the upper half
	M0   = 124
	Exec = 126 // likewise
	SCC  = 253
)

// The values of a source.
const (
	firstConstant = 128 // 0 to 64, and then -1 to -16
	firstNegative = 193
	lastNegative  = 208
	firstFloat    = 240
	firstVector   = 256
)

var floats = [...]float32{0.5, -0.5, 1, -1, 2, -2, 4, -4, 1 / (2 * math.Pi)}

// null returns the source that reads as 0 and keeps nothing. Before gfx10, it is merely reserved.
func (g *Generation) null() uint64 {
	if g.number >= 11 {
		return 124
	}
	return 125
}

// scalars returns how many SGPRs there are.
func (g *Generation) scalars() uint64 {
	if g.number >= 10 {
		return 106
	}
	return 102
}

// Operands appends the registers and constants of the instruction with which code begins: those
// of the listing in its order, then an access's offset, then the implicit registers.
//
// Every access but an image's ends its address with an offset in bytes, which may be 0; a Paired one
// has two. A part of an address that is off or null is left out. A packed instruction reads only those
// words of a pair that op_sel picks. An atomic that returns a value in its data has that
// twice, as a Use and as a Def. An inline float is the bits of a float32. The mode register and
// the implicit use of flat_scratch are left out.
//
// DPP is a PartDef unless it writes every active lane, and SDWA if it preserves the unused bits.
//
// They are not known for images before gfx10, rays, exports, interpolation, loads that also return
// a status, and registers that are picked at run time.
// s_set_gpr_idx_on and its kin report that for the instructions that follow them.
func (g *Generation) Operands(to []isa.Operand, code []byte) (_ []isa.Operand, known bool) {
	row, length := g.locate(code)
	op := &opcodes[row]
	if row == 0 || int(length) > len(code) || g.otherMatrices && op.class == isa.Matrix {
		return to, false
	}
	words := [2]uint64{twoWords(code), wordsAt(code, 8)}
	last := uint32(wordsAt(code, int(length)-4))
	wave, first, extension := 0, len(to), uint64(0)
	if g.wave64 {
		wave = 1
	}
	known = true
	for _, i := range forms[op.form] {
		o := &operands[i]
		if value := o.when.field.in(&words); value < uint64(o.when.least) || value > uint64(o.when.most) {
			continue
		}
		operand := isa.Operand{Role: o.role, Address: o.address, Count: o.counts[wave]}
		value := o.field.in(&words) << o.shift
		switch o.reading {
		case opaque:
			known = false
			continue
		case image:
			to, known = g.imageOperands(to, op, code[:length])
			continue
		case vector, halfVector, accumulator:
			g.setSource(&operand, o, firstVector+value)
		case secondResult:
			g.setSource(&operand, o, firstVector+value+(^words[0]>>56&1))
		case fixed:
			operand.File, operand.Number = isa.Special, uint16(o.add)
		case literalWord:
			operand.Value = int64(int32(last))
		case signed:
			operand.Value = int64(value) << (64 - o.field.size) >> (64 - o.field.size)
		case unsigned:
			operand.Value = int64(value)
		default:
			if value == literal {
				operand.Count, operand.Value = 0, int64(int32(last))
				break
			}
			if extraWords[value] != 0 { // the register is in the last word
				extension, value = value, firstVector+uint64(uint8(last))
				if extension == sdwa && last>>sdwaScalar0&1 != 0 {
					value -= firstVector
				}
			}
			if o.address && value == g.null() {
				continue
			}
			known = g.setSource(&operand, o, value) && known
		}
		if operand.File == isa.Vector && o.accumulator != 0 && (field{bit: o.accumulator, size: 1}).in(&words) != 0 {
			operand.File = isa.Accumulator
		}
		to = append(to, operand)
	}
	switch {
	case extension == sdwa:
		known = g.applySDWA(to[first:], op, last) && known
	case extension == dpp16 && last&dppEveryLane != dppEveryLane && to[first].File == isa.Vector:
		to[first].Role = withWrite(to[first].Role, isa.PartDef)
	}
	return to, known
}

// setSource makes an operand what the value of a source stands for, and reports whether that exists.
func (g *Generation) setSource(operand *isa.Operand, o *operand, value uint64) bool {
	switch {
	case value >= firstVector:
		operand.File, operand.Number = isa.Vector, uint16(value-firstVector)+uint16(o.add)
		switch o.reading {
		case halfVector, halfSource:
			operand.Number %= 128
		case accumulator, accumulatorSource:
			operand.File = isa.Accumulator
		}
	case value < g.scalars():
		operand.File, operand.Number = isa.Scalar, uint16(value)+uint16(o.add)
	case value == g.null():
		operand.Count = 0
	case value == M0 || value == M0+1: // it changed places with null
		operand.File, operand.Number = isa.Special, M0
	case value < firstConstant:
		operand.File, operand.Number = isa.Special, uint16(value)+uint16(o.add)
	case value < firstNegative:
		operand.Count, operand.Value = 0, int64(value-firstConstant)
	case value <= lastNegative:
		operand.Count, operand.Value = 0, firstNegative-1-int64(value)
	case value-firstFloat < uint64(len(floats)):
		operand.Count, operand.Value = 0, int64(int32(math.Float32bits(floats[value-firstFloat])))
	default: // such as src_shared_base and scc
		operand.File, operand.Number, operand.Count = isa.Special, uint16(value), 1
		return value >= firstAperture
	}
	return true
}

const firstAperture = 235

// The bits of the last word of DPP and of SDWA.
const (
	dppEveryLane = 0xff<<24 | 1<<19 // row_mask, bank_mask and bound_ctrl

	sdwaUnused   = 11 // two bits
	sdwaPreserve = 2
	sdwaResult   = 8  // seven bits, of a comparison
	sdwaHasOwn   = 15 // the comparison's result is not vcc
	sdwaScalar0  = 23
	sdwaScalar1  = 31
)

// applySDWA changes the result and the second source as the last word says.
func (g *Generation) applySDWA(listed []isa.Operand, op *opcode, last uint32) (known bool) {
	const secondSource = 9 // its lowest bit
	known = true
	for i, index := range forms[op.form][:len(listed)] {
		o, operand := &operands[index], &listed[i]
		switch {
		case i == 0 && operand.File == isa.Vector && operand.Role != isa.Use:
			write := isa.Def
			if last>>sdwaUnused&3 == sdwaPreserve {
				write = isa.PartDef
			}
			operand.Role = withWrite(operand.Role, write)
		case i == 0 && o.reading == fixed && o.add == VCC && g.number > 8 && last>>sdwaHasOwn&1 != 0:
			g.setSource(operand, &plainSource, uint64(last>>sdwaResult&127))
		case o.reading == vector && o.field.bit == secondSource && last>>sdwaScalar1 != 0:
			value := uint64(operand.Number)
			operand.File, operand.Number = isa.Immediate, 0
			known = g.setSource(operand, &plainSource, value)
		}
	}
	return known
}

var plainSource = operand{reading: source}

// withWrite replaces the kind of write in a role that has one.
func withWrite(role, write isa.Role) isa.Role {
	if role == isa.Use {
		return role
	}
	return role&isa.Use | write
}

// SharesFrame reports whether the instruction with which code begins reads where scratch lies among
// the flat addresses. gfx8 loads that from memory, so there any instruction may.
func (g *Generation) SharesFrame(code []byte) bool {
	const privateBase, memoryBases, registerAndBit = 237, 15, 0x7ff
	if g.number == 8 {
		return true
	}
	if row, _ := g.locate(code); opcodes[row].name == "s_getreg_b32" {
		return twoWords(code)&registerAndBit == memoryBases
	}
	var room [12]isa.Operand
	listed, _ := g.Operands(room[:0], code)
	return slices.ContainsFunc(listed, func(o isa.Operand) bool { return o.File == isa.Special && o.Number == privateBase })
}

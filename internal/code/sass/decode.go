// Package sass decodes NVIDIA's machine code, from sm_70 to sm_121. Every instruction has 128 bits.
//
// NVIDIA publishes no encodings. table.go names each opcode that nvdisasm listed in compiled code,
// and internal/dev/sasslist/generate writes it. The places of modifiers and operands were read off
// the same listings, with which the tests compare them.
package sass

import (
	"encoding/binary"
	"slices"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/internal/code/isa"
)

// Length is the size of every instruction in bytes.
const Length = 16

// A family is some targets that give each opcode the same meaning.
type family uint8

const (
	sm70 family = iota
	sm80
	sm90
	sm100
	sm120
	families
)

// A Generation is an instruction set. It is an [isa.Set].
type Generation struct{ family family }

// For returns the instruction set of a target such as sm_90a, or nil if it is not known.
func For(target string) *Generation {
	const newest = 121
	oldest := [families]int{70, 80, 90, 100, 120}
	digits, ok := strings.CutPrefix(strings.TrimRight(target, "af"), "sm_")
	number, err := strconv.Atoi(digits)
	if !ok || err != nil || number < oldest[sm70] || number > newest {
		return nil
	}
	f := sm120
	for number < oldest[f] {
		f--
	}
	return &Generation{f}
}

// A mnemonic is an index of rows.
type mnemonic uint8

// A row is what holds for a mnemonic, unless a modifier says otherwise.
type row struct {
	name    string
	class   isa.Class
	space   isa.Space
	uniform bool // it runs once for a warp, on uniform registers and predicates
}

// An instruction is its two halves.
type instruction struct{ low, high uint64 }

func read(code []byte) instruction {
	return instruction{binary.LittleEndian.Uint64(code), binary.LittleEndian.Uint64(code[8:Length])}
}

// bits returns a field that lies in one half.
func (in instruction) bits(lowest, count uint) uint64 {
	half := in.low
	if lowest >= 64 {
		half = in.high
	}
	return half >> (lowest % 64) & (1<<count - 1)
}

func (in instruction) has(bit uint) bool { return in.bits(bit, 1) != 0 }

func (in instruction) signed(lowest, count uint) int64 {
	return int64(in.bits(lowest, count)<<(64-count)) >> (64 - count)
}

// The lowest bit of each field that many instructions have.
const (
	guard     = 12 // a predicate, and then a bit that negates it
	fieldD    = 16 // the result
	fieldA    = 24 // the first source, or the base of an address
	fieldB    = 32 // the second, which the form describes
	fieldC    = 64 // the third
	fieldP    = 81 // a predicate that is a result
	fieldQ    = 84 // a second one
	condition = 87 // a predicate that is a source

	hasUniform = 91 // an address has a uniform register
)

const (
	always = 7   // as a predicate: PT, not negated
	zero   = 255 // as a register: RZ
)

// The forms say what fieldB holds. A late one holds the third source, and fieldC the second.
const (
	formRegister      = 1
	formLateImmediate = 2
	formLateConstant  = 3
	formImmediate     = 4
	formConstant      = 5
	formUniform       = 6
	formLateUniform   = 7
)

func (in instruction) form() uint64 { return in.bits(9, 3) }

// operation is the opcode without its form. Some mnemonics have several.
func (in instruction) operation() uint64 { return in.bits(0, 9) }

func (in instruction) damaged() bool { return in.form() == 0 || in.high>>62 == 3 }

func (g *Generation) mnemonic(in instruction) mnemonic { return mnemonics[in.bits(0, 12)][g.family] }

// Name returns the mnemonic of an instruction, or "" if its opcode is unknown.
func (*Generation) Name(in isa.Inst) string { return rows[mnemonic(in.Opcode)].name }

// Decode returns the instruction with which code begins.
func (g *Generation) Decode(code []byte) isa.Inst {
	if len(code) < Length {
		return isa.Inst{Len: Length}
	}
	in := read(code)
	if in.damaged() {
		return isa.Inst{}
	}
	op := g.mnemonic(in)
	class, space, width := rows[op].class, rows[op].space, uint8(0)
	switch {
	case space != isa.NoSpace:
		width = g.width(op, in)
		if op == opUBLKCP && !in.has(73) { // it is not .S.G
			space = isa.Shared
		}
	case op == opUTCHMMA:
		op = in.tensorMMA()
	case modified[op]:
		class = g.modifiedClass(op, in)
	}
	return isa.Inst{Opcode: uint16(op), Len: Length, Class: class, Space: space, Width: width, Guarded: in.bits(guard, 4) != always}
}

// DecodeAll appends the instructions of code, up to any that is damaged or cut short.
func (g *Generation) DecodeAll(to []isa.Placed, address uint64, code []byte) []isa.Placed {
	to = slices.Grow(to, len(code)/Length)
	for ; len(code) >= Length && !read(code).damaged(); address, code = address+Length, code[Length:] {
		to = append(to, isa.Placed{Inst: g.Decode(code), Address: address})
	}
	return to
}

// modified holds the mnemonics that modifiedClass knows.
var modified = [len(rows)]bool{
	opMOV: true, opUMOV: true, opIMAD: true, opMUFU: true, opF2F: true, opFRND: true, opF2I: true, opI2F: true,
	opWARPGROUP: true, opDEPBAR: true,
}

// modifiedClass returns the class of an instruction that is plain but for its modifiers or operands.
func (g *Generation) modifiedClass(op mnemonic, in instruction) isa.Class {
	switch op {
	case opIMAD:
		if g.multiplyCopies(in) {
			return isa.Move
		}
	case opMOV, opUMOV:
		if in.form() == formRegister && in.bits(fieldB, 8) != zero || in.form() == formUniform && !g.isZeroUniform(in, fieldB) {
			return isa.Move
		}
	case opMUFU:
		switch in.function() {
		case reciprocal:
			return isa.Divide
		case reciprocal64, root64:
			return isa.FP64
		}
	case opF2F, opFRND, opF2I, opI2F:
		if op != opF2I && in.convertsTo() == 2 || op != opI2F && in.convertsFrom() == 2 {
			return isa.FP64
		}
	case opWARPGROUP:
		if in.has(80) { // .DEPBAR
			return isa.MatrixWait
		}
	case opDEPBAR:
		if g.family >= sm80 && in.bits(38, 10) == 1<<9 { // .LE SB0, 0: until no asynchronous copy is left
			return isa.FullWait
		}
	}
	return isa.Plain
}

// Functions of MUFU: .RCP, .RCP64H and .RSQ64H.
const reciprocal, reciprocal64, root64 = 4, 6, 7

func (in instruction) function() uint64 { return in.bits(74, 4) }

// DividesDoubles reports whether code begins with MUFU.RCP64H. It stands for a division, but an
// instruction has one class, and that is FP64.
func (g *Generation) DividesDoubles(code []byte) bool {
	return len(code) >= Length && g.mnemonic(read(code)) == opMUFU && read(code).function() == reciprocal64
}

// multiplyCopies reports whether an IMAD is RZ*RZ+c or a*1+RZ. ptxas copies so to use another unit.
func (g *Generation) multiplyCopies(in instruction) bool {
	const plainMultiply, carries, negatesC, negatesLate = 0x24, 74, 75, 63
	if in.operation() != plainMultiply || in.has(carries) {
		return false
	}
	a, c := in.bits(fieldA, 8), in.bits(fieldC, 8)
	switch in.form() {
	case formRegister:
		return a == zero && in.bits(fieldB, 8) == zero && c != zero && !in.has(negatesC)
	case formImmediate:
		return a != zero && in.bits(fieldB, 32) == 1 && c == zero
	case formLateUniform:
		return a == zero && c == zero && !g.isZeroUniform(in, fieldB) && !in.has(negatesLate)
	}
	return false
}

// uniformBits returns the size of a field that holds a uniform register. With all bits set, it is URZ.
func (g *Generation) uniformBits() uint {
	if g.family >= sm100 {
		return 8
	}
	return 6
}

func (g *Generation) isZeroUniform(in instruction, field uint) bool {
	return in.signed(field, g.uniformBits()) == -1
}

// convertsTo and convertsFrom return the registers of a conversion's result and source.
func (in instruction) convertsTo() uint8   { return pairIf(in.bits(75, 2) == 3) }
func (in instruction) convertsFrom() uint8 { return pairIf(in.bits(84, 2) == 3) }

func pairIf(wide bool) uint8 {
	if wide {
		return 2
	}
	return 1
}

// tensorMMA tells apart the matrix instructions of tcgen05, which share their opcodes.
func (in instruction) tensorMMA() mnemonic {
	switch kind := in.bits(72, 2); {
	case kind == 1:
		return opUTCIMMA
	case kind == 3:
		return opUTCQMMA
	case in.has(63):
		return opUTCOMMA
	}
	return opUTCHMMA
}

// EndsGroup reports whether the wgmma with which code begins is the last of a group, which
// nvdisasm shows as gsb0. Where ptxas has serialized them each one is, and a wait follows it.
func EndsGroup(code []byte) bool { return len(code) >= Length && read(code).bits(fieldQ, 3) != always }

// SetsRegisters reports whether code begins with USETMAXREG. If so, count is how many registers
// each thread that runs it has from then on.
func (g *Generation) SetsRegisters(code []byte) (count int, ok bool) {
	if len(code) < Length || g.mnemonic(read(code)) != opUSETMAXREG {
		return 0, false
	}
	return read(code).registerCount(), true
}

func (in instruction) registerCount() int { return int(in.bits(fieldB, 10)) }

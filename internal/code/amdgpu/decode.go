// Package amdgpu decodes AMD's machine code, from gfx8 to gfx12.
//
// The classes mean this here:
//   - Matrix is MFMA, SMFMAC, WMMA and SWMMAC. FP64 is every other vector instruction with f64 in
//     its name, so a division of doubles is FP64 and not Divide.
//   - Divide is a reciprocal, which each division of floats or integers has once.
//   - Move is s_mov or v_mov from a register, without DPP or SDWA.
//   - Park is v_accvgpr_read, _write and _mov, v_readlane and v_writelane.
//   - Barrier is s_barrier, and on gfx12 s_barrier_wait, so that a barrier counts once.
//   - FullWait is a wait until vmcnt or loadcnt is 0.
//   - ds_swizzle and ds_permute access no memory, and are Plain.
//
// VOPD is one instruction, named "v_dual_mul_f32 :: v_dual_mov_b32", with the operands of both
// operations. It is a Move if both are, and Plain otherwise.
//
// ds_read2 and ds_write2 are Paired, and their Width is what one of the two addresses moves. The
// compiler makes a ds_read2_b32 both of two loads of 4 bytes and of one load of 8 that may not be
// aligned. So an access is surely narrower than another only if twice its Width is less.
package amdgpu

import (
	"encoding/binary"

	"github.com/spillstat/spillstat/internal/code/isa"
)

// These values of a source stand for one more word after the instruction.
const (
	literal = 255
	dpp16   = 250
	sdwa    = 249
	dpp8    = 233 // and the next
)

var extraWords = [512]uint8{literal: 1, dpp16: 1, sdwa: 1, dpp8: 1, dpp8 + 1: 1}

// twoWords returns the first two words of code, with zeros for what is past its end.
func twoWords(code []byte) uint64 {
	if len(code) >= 8 {
		return binary.LittleEndian.Uint64(code)
	}
	var padded [8]byte
	copy(padded[:], code)
	return binary.LittleEndian.Uint64(padded[:])
}

// wordsAt is like twoWords, from an offset.
func wordsAt(code []byte, offset int) uint64 { return twoWords(code[min(offset, len(code)):]) }

func (g *Generation) encodingOf(words uint64) *encoding {
	return &g.encodings[g.prefixes[uint32(words)>>(32-prefixBits)]]
}

func (e *encoding) rowOf(words uint64) uint16 {
	if key := e.key.of(words); key < uint64(len(e.rows)) {
		return e.rows[key]
	}
	return 0
}

// locate returns the row and the length in bytes of the instruction with which code begins.
func (g *Generation) locate(code []byte) (row uint16, length uint8) {
	words := twoWords(code)
	e := g.encodingOf(words)
	row = e.rowOf(words)
	extra := extraWords[e.sources[0].of(words)%512] | extraWords[e.sources[1].of(words)%512] | extraWords[e.sources[2].of(words)%512]
	switch opcodes[row].kind {
	case withLiteral:
		extra = 1
	case withMessage:
		extra = 0
	case loadScale:
		scaled, product := &g.encodings[len(g.encodings)-1], wordsAt(code, 8)
		if whole := scaled.rowOf(product); whole != 0 && g.encodingOf(product) == e {
			return whole, 4 * scaled.words
		}
	}
	return row, 4 * (e.words + extra + uint8(e.more.of(words)))
}

// Decode returns the instruction with which code begins. Its Len is 0 if the encoding is damaged,
// and can exceed the length of code. For a whole function, [Generation.DecodeAll] is faster.
func (g *Generation) Decode(code []byte) (in isa.Inst) {
	row, length := g.locate(code)
	op := &opcodes[row]
	class := op.class
	if class == isa.Move && !g.copies(op, twoWords(code)) || class == isa.FullWait && twoWords(code)&g.loadCounter(op.kind) != 0 {
		class = isa.Plain
	}
	return isa.Inst{Opcode: row, Len: length, Class: class, Space: op.space, Width: op.width, Paired: op.kind == twoAddresses}
}

// copies reports whether the sources of a move are whole registers.
func (g *Generation) copies(op *opcode, words uint64) bool {
	for _, i := range forms[op.form] {
		if o := &operands[i]; o.reading == source && o.role == isa.Use && !g.isRegister(o.field.of(words)) {
			return false
		}
	}
	return true
}

func (g *Generation) isRegister(source uint64) bool {
	return source >= firstVector || source < firstConstant && source != g.null()
}

// loadCounter returns the bits of a wait that say how many loads may still be under way.
func (g *Generation) loadCounter(wait kind) uint64 {
	switch {
	case wait == waitLoads:
		return 0xffff
	case wait == waitLoadsAndLDS:
		return 0x3f00
	case g.number == 8:
		return 0x000f
	case g.number <= 10:
		return 0xc00f
	}
	return 0xfc00
}

// Name returns the mnemonic, without the suffix of its encoding, such as _e32 or _dpp. It is
// empty if the opcode is unknown.
func (*Generation) Name(in isa.Inst) string { return opcodes[in.Opcode].name }

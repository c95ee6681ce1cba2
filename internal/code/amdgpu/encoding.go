package amdgpu

// This file holds the encodings, from the chapters "Microcode Formats" of AMD's instruction set
// manuals for Vega, CDNA 1 to 4 and RDNA 1 to 4. The tests compare them with llvm-objdump.

import (
	"strings"

	"github.com/spillstat/spillstat/internal/model/target"
)

// A format is a layout of instruction, by the name that the manuals give it.
type format uint8

const (
	unknown format = iota
	sop2
	sopk
	sop1
	sopc
	sopp
	smem
	vop2
	vop1
	vopc
	vop3
	vop3p
	vopd
	flat
	mubuf
	mimg
	vscratch
	oneWord // formats of which only the length matters
	twoWords
	threeWords
)

// prefixBits is how many of the first word's highest bits it takes to tell the format.
const prefixBits = 9

// An encoding gives a format to the instructions that begin with some bits.
type encoding struct {
	prefix string
	format format
}

// In each list, a later row overrides an earlier one.
var (
	everyGeneration = []encoding{
		{"0", vop2}, {"0111111", vop1}, {"0111110", vopc},
		{"10", sop2}, {"1011", sopk}, {"101111101", sop1}, {"101111110", sopc}, {"101111111", sopp},
		{"110110", twoWords}, // DS
	}
	gfx9Encodings = []encoding{
		{"110000", smem}, {"110100", vop3}, {"110100111", vop3p}, {"110111", flat}, {"111000", mubuf},
		{"110101", oneWord},                                              // VINTRP
		{"110001", twoWords}, {"111010", twoWords}, {"111100", twoWords}, // EXP, MTBUF, MIMG
	}
	gfx10Encodings = []encoding{
		{"111101", smem}, {"110101", vop3}, {"11001100", vop3p}, {"110111", flat}, {"111000", mubuf}, {"111100", mimg},
		{"110010", oneWord},                        // VINTRP
		{"111110", twoWords}, {"111010", twoWords}, // EXP, MTBUF
	}
	gfx11Encodings = []encoding{
		{"111101", smem}, {"110101", vop3}, {"11001100", vop3p}, {"110010", vopd}, {"110111", flat}, {"111100", mimg},
		{"11001110", oneWord}, {"11001101", twoWords}, // LDSDIR, VINTERP
		{"111110", twoWords}, {"111000", twoWords}, {"111010", twoWords}, // EXP, MUBUF, MTBUF
	}
	gfx12Encodings = []encoding{
		{"111101", smem}, {"110101", vop3}, {"11001100", vop3p}, {"110010", vopd}, {"11101101", vscratch},
		{"11001110", oneWord}, {"11001101", twoWords}, {"111110", twoWords}, // VDSDIR, VINTERP, VEXPORT
		{"11101100", threeWords}, {"11101110", threeWords}, // VFLAT, VGLOBAL
		{"110001", threeWords}, {"110100", threeWords}, {"111001", threeWords}, // VBUFFER, VIMAGE, VSAMPLE
	}
)

func formatsOf(encodings []encoding) (formats [1 << prefixBits]format) {
	for _, list := range [][]encoding{everyGeneration, encodings} {
		for _, e := range list {
			first := 0
			for i, bit := range e.prefix {
				first |= int(bit-'0') << (prefixBits - 1 - i)
			}
			for i := range 1 << (prefixBits - len(e.prefix)) {
				formats[first+i] = e.format
			}
		}
	}
	return formats
}

// A set holds opcodes below 64.
type set uint64

func setOf(opcodes ...uint32) (s set) {
	for _, op := range opcodes {
		s |= 1 << op
	}
	return s
}

func (s set) has(op uint32) bool { return s>>op&1 != 0 }

// opcodes holds the numbers of the instructions that the decoder knows.
type opcodes struct {
	branch             uint32 // SOPP
	conditional, stops set    // SOPP
	getPC, move        uint32 // SOP1; s_setpc and s_swappc follow s_getpc, and s_mov_b64 follows s_mov_b32
	call, setRegister  uint32 // SOPK: s_call_b64, and s_setreg_imm32_b32, which has a literal
	subvectorLoops     set    // SOPK, which branch
	readLane           uint32 // VOP3; v_writelane follows it
	withLiteral        set    // VOP2: the madmk, madak, fmamk and fmaak instructions
	// The widths of loads and stores in bytes, by opcode. Buffer and scratch instructions share them.
	loads, stores map[uint32]uint8
}

var (
	gfx9Opcodes = opcodes{
		branch: 2, conditional: setOf(4, 5, 6, 7, 8, 9, 23, 24, 25, 26), stops: setOf(1, 27, 30),
		getPC: 28, move: 0, call: 21, setRegister: 20, readLane: 0x289, withLiteral: setOf(23, 24, 36, 37),
		loads: map[uint32]uint8{
			16: 1, 17: 1, 18: 2, 19: 2, 20: 4, 21: 8, 22: 12, 23: 16, 32: 1, 33: 1, 34: 1, 35: 1, 36: 2, 37: 2,
			38: 1, 39: 1, 40: 2, 41: 2, 42: 4, // into LDS
		},
		stores: map[uint32]uint8{24: 1, 25: 1, 26: 2, 27: 2, 28: 4, 29: 8, 30: 12, 31: 16},
	}
	gfx10Opcodes = opcodes{
		branch: 2, conditional: gfx9Opcodes.conditional, stops: gfx9Opcodes.stops,
		getPC: 31, move: 3, call: 22, setRegister: 21, subvectorLoops: setOf(27, 28),
		readLane: 0x360, withLiteral: setOf(32, 33, 44, 45, 55, 56),
		loads:  map[uint32]uint8{8: 1, 9: 1, 10: 2, 11: 2, 12: 4, 13: 8, 14: 16, 15: 12, 32: 1, 33: 1, 34: 1, 35: 1, 36: 2, 37: 2},
		stores: map[uint32]uint8{24: 1, 25: 1, 26: 2, 27: 2, 28: 4, 29: 8, 30: 16, 31: 12},
	}
	gfx11Opcodes = opcodes{ // also those of gfx12
		branch: 32, conditional: setOf(33, 34, 35, 36, 37, 38, 39, 40, 41, 42), stops: setOf(48, 49, 50),
		getPC: 71, move: 0, call: 20, setRegister: 19, subvectorLoops: setOf(22, 23),
		readLane: 0x360, withLiteral: setOf(44, 45, 55, 56),
		loads:  map[uint32]uint8{16: 1, 17: 1, 18: 2, 19: 2, 20: 4, 21: 8, 22: 12, 23: 16, 30: 1, 31: 1, 32: 2, 33: 1, 34: 1, 35: 2, 83: 0},
		stores: map[uint32]uint8{24: 1, 25: 2, 26: 4, 27: 8, 28: 12, 29: 16, 36: 1, 37: 2, 84: 0},
	}
)

// A Generation is an instruction set.
type Generation struct {
	number  int // 9 to 12
	formats [1 << prefixBits]format
	opcodes
	cdna3 bool // gfx940 to gfx950
}

// generations is searched in order, for the first name with which the target begins.
var generations = []struct {
	name string
	Generation
}{
	{"gfx94", Generation{9, formatsOf(gfx9Encodings), gfx9Opcodes, true}},
	{"gfx95", Generation{9, formatsOf(gfx9Encodings), gfx9Opcodes, true}},
	{"gfx9-4", Generation{9, formatsOf(gfx9Encodings), gfx9Opcodes, true}},
	{"gfx9", Generation{9, formatsOf(gfx9Encodings), gfx9Opcodes, false}},
	{"gfx10", Generation{10, formatsOf(gfx10Encodings), gfx10Opcodes, false}},
	{"gfx11", Generation{11, formatsOf(gfx11Encodings), gfx11Opcodes, false}},
	{"gfx120", Generation{12, formatsOf(gfx12Encodings), gfx11Opcodes, false}},
	{"gfx12-generic", Generation{12, formatsOf(gfx12Encodings), gfx11Opcodes, false}},
}

// For returns the instruction set of a target, or nil if it is not known. gfx1250 is not: it has
// other encodings than gfx1200.
func For(name string) *Generation {
	if target.FamilyOf(name) == nil {
		return nil
	}
	for i := range generations {
		if strings.HasPrefix(name, generations[i].name) {
			return &generations[i].Generation
		}
	}
	return nil
}

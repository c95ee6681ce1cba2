package amdgpu

import "encoding/binary"

// These values of a source operand stand for one more word after the instruction.
const (
	literal = 255
	dpp16   = 250
	sdwa    = 249
	dpp8    = 233 // and the next
)

// bits returns a field of a word.
func bits(word uint32, lowest, count uint) uint32 { return word >> lowest & (1<<count - 1) }

// word returns the word at an offset, or 0 past the end of the code.
func word(code []byte, offset int) uint32 {
	if offset+4 > len(code) {
		return 0
	}
	return binary.LittleEndian.Uint32(code[offset:])
}

func (g *Generation) formatOf(first uint32) format { return g.formats[first>>(32-prefixBits)] }

// Length returns the bytes of the instruction with which code begins, or 0 if its encoding is
// not known. The result can exceed the length of code.
func (g *Generation) Length(code []byte) int {
	first := word(code, 0)
	words, extra := 1, false
	switch f := g.formatOf(first); f {
	case unknown:
		return 0
	case sop2:
		const fmaak, fmamk = 69, 70 // from gfx1150
		op := bits(first, 23, 7)
		extra = bits(first, 0, 8) == literal || bits(first, 8, 8) == literal || op == fmaak || op == fmamk
	case sopc:
		extra = bits(first, 0, 8) == literal || bits(first, 8, 8) == literal
	case sop1:
		extra = bits(first, 0, 8) == literal
	case sopk:
		extra = bits(first, 23, 5) == g.setRegister
	case vop1, vopc, vop2:
		source := bits(first, 0, 9)
		extra = source == literal || source == sdwa || isDPP(source) || g.withLiteral.has(bits(first, 25, 6))
	case vop3, vop3p:
		second := word(code, 4)
		source := bits(second, 0, 9)
		words = 2
		extra = g.number >= 10 && (source == literal || isDPP(source) || bits(second, 9, 9) == literal || bits(second, 18, 9) == literal)
		// On gfx950, a scaled matrix instruction is a load of the scales and then the product.
		const loadScale = 0xd3ac
		if g.cdna3 && first>>16 == loadScale && isScalable(word(code, 8)) {
			words = 4
		}
	case vopd:
		const fmaak, fmamk = 1, 2
		x, y := bits(first, 22, 4), bits(first, 17, 5)
		words = 2
		extra = bits(first, 0, 9) == literal || bits(word(code, 4), 0, 9) == literal || x == fmaak || x == fmamk || y == fmaak || y == fmamk
	case mimg: // further words hold a list of address registers
		words = 2 + int(bits(first, 0, 1))
		if g.number == 10 {
			words = 2 + int(bits(first, 1, 2))
		}
	case smem, flat, mubuf, twoWords:
		words = 2
	case vscratch, threeWords:
		words = 3
	}
	if extra {
		words++
	}
	return 4 * words
}

func isDPP(source uint32) bool { return source == dpp16 || source == dpp8 || source == dpp8+1 }

// isScalable reports whether a word begins one of the two v_mfma_*_f8f6f4 instructions.
func isScalable(first uint32) bool { return first>>16 == 0xd3ad || first>>16 == 0xd3ae }

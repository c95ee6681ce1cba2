package amdgpu

// This file holds the types of tables.go, and says which table serves which target.

//go:generate go run ../../dev/amdtables

import (
	"strings"

	"github.com/spillstat/spillstat/internal/code/isa"
	"github.com/spillstat/spillstat/internal/model/target"
)

// prefixBits is how many of the first word's highest bits it takes to tell the format.
const prefixBits = 9

// A table is the encodings of one instruction set.
type table struct {
	number    int                     // of the generation, from 8
	prefixes  *[1 << prefixBits]uint8 // indexes among encodings
	encodings []encoding              // the first is that of no instruction
}

// An encoding is a format of instruction.
type encoding struct {
	words   uint8
	key     field    // the opcode, and the bits that make another instruction of it
	sources [3]span  // each may ask for one more word, which they share
	more    span     // counts further words
	rows    []uint16 // indexes among opcodes, by key
}

// A span is some adjacent bits of the first two words.
type span struct {
	bit  uint8
	mask uint16
}

func (s span) of(words uint64) uint16 { return uint16(words>>(s.bit&63)) & s.mask }

// A field is some adjacent bits of an instruction, and perhaps more that are its upper part.
type field struct{ bit, size, upperBit, upperSize uint8 }

// of returns a field that lies in the first two words.
func (f field) of(words uint64) uint64 {
	return words>>(f.bit&63)&(1<<(f.size&63)-1) | words>>(f.upperBit&63)&(1<<(f.upperSize&63)-1)<<(f.size&63)
}

// in returns a field from anywhere in an instruction.
func (f field) in(words *[2]uint64) uint64 { return f.of(words[f.bit/64&1]) }

// An opcode is an instruction in one format. The table of them is sorted by name.
type opcode struct {
	name  string
	form  uint16 // an index among forms, which list indexes among operands
	class isa.Class
	space isa.Space
	width uint8
	kind  kind
}

// A kind marks an opcode that needs more than its row says.
type kind uint8

const (
	jump   kind = iota + 1
	branch      // on a condition
	stop
	call
	getPC
	setPC
	swapPC
	addLow  // s_add_u32
	addHigh // s_addc_u32
	scalarMove
	loadPair
	readLane
	readFirstLane
	writeLane
	scratchAccess
	bufferAccess // without a format

	// From here on, they matter to Decode.
	withLiteral
	withMessage // its source is the number of a message, and never asks for a word
	twoAddresses
	loadScale  // v_mfma_ld_scale_b32, which may be the first half of a matrix instruction
	waitCounts // s_waitcnt
	waitLoads
	waitLoadsAndLDS
)

// An operand says where an instruction has a register or a constant.
type operand struct {
	reading     reading
	field       field
	role        isa.Role
	counts      [2]uint8 // of registers, in waves of 32 and of 64
	shift, add  uint8    // make the field a number
	accumulator uint8    // the bit that makes a VGPR an AGPR, or 0
	address     bool
	when        condition
}

// A reading is what the number in a field stands for.
type reading uint8

const (
	opaque            reading = iota // registers that are not known
	vector                           // a VGPR
	halfVector                       // a VGPR, under a bit that picks a half of it
	secondResult                     // a VGPR of VOPD, whose lowest bit is the opposite of the first result's
	accumulator                      // an AGPR
	source                           // a scalar register, a constant, or from 256 a VGPR
	halfSource                       // likewise, with a bit that picks a half of a VGPR
	accumulatorSource                // likewise, with AGPRs for VGPRs
	fixed                            // a special register
	literalWord                      // the field is empty, and the constant follows the instruction
	signed
	unsigned
	image // all the listed operands of an image instruction
)

// A condition holds if a field lies in a range. The zero value always holds.
type condition struct {
	field       field
	least, most uint8
}

// A Generation is an instruction set, for one size of wave.
type Generation struct {
	table
	wave64 bool
	// otherMatrices says that the operands of its matrix instructions are not those of its table.
	otherMatrices bool
}

var _ isa.Set = (*Generation)(nil)

// generations is searched in order, for the first name with which the target begins.
var generations = []struct {
	name string
	*table
}{
	{"gfx8", &gfx803},
	{"gfx904", &gfx906}, {"gfx906", &gfx906}, {"gfx908", &gfx908}, {"gfx90a", &gfx90a},
	{"gfx94", &gfx942}, {"gfx9-4", &gfx942}, {"gfx95", &gfx950}, {"gfx9", &gfx900},
	{"gfx101", &gfx1010}, {"gfx10-1", &gfx1010}, {"gfx10", &gfx1030},
	{"gfx11", &gfx1100},
	{"gfx120", &gfx1200}, {"gfx12-generic", &gfx1200},
}

// For returns the instruction set of a target, or nil if it is not known. Its waves have the
// target's default size: 32 lanes from gfx10, and 64 before.
func For(name string) *Generation {
	if target.FamilyOf(name) == nil || strings.HasPrefix(name, "gfx810") { // it packs halves unlike the rest of gfx8
		return nil
	}
	for _, g := range generations {
		if strings.HasPrefix(name, g.name) {
			otherMatrices := strings.HasPrefix(name, "gfx117") || strings.HasPrefix(name, "gfx11-7")
			return &Generation{*g.table, g.number < 10, otherMatrices}
		}
	}
	return nil
}

// Wave returns the set for waves of 32 or 64 lanes. Only Operands depends on that: a mask of
// lanes takes one register or two, and a matrix is spread over more registers or fewer.
func (g *Generation) Wave(lanes int) *Generation {
	sized := *g
	sized.wave64 = lanes == 64 || g.number < 10
	return &sized
}

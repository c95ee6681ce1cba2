package main

// This file says where the fields of each format lie, after the chapters "Microcode Formats" of
// AMD's instruction set manuals. Which opcodes exist, and which fields each one uses, is probed.

import "slices"

// A set is an instruction set, for which one table is written.
type set struct {
	name    string
	number  int      // of the generation
	targets []string // it has the opcodes of all these
	cdna    int      // 1 for gfx908, to 4 for gfx950
}

var sets = []set{
	{"gfx803", 8, []string{"gfx803"}, 0},
	{"gfx900", 9, []string{"gfx900"}, 0},
	{"gfx906", 9, []string{"gfx906"}, 0},
	{"gfx908", 9, []string{"gfx908"}, 1},
	{"gfx90a", 9, []string{"gfx90a"}, 2},
	{"gfx942", 9, []string{"gfx942"}, 3},
	{"gfx950", 9, []string{"gfx950"}, 4},
	{"gfx1010", 10, []string{"gfx1011", "gfx1013"}, 0},
	{"gfx1030", 10, []string{"gfx1030"}, 0},
	{"gfx1100", 11, []string{"gfx1151"}, 0},
	{"gfx1200", 12, []string{"gfx1201"}, 0},
}

// since returns the value for the set's generation: the first is for gfx8, and the last one
// holds for all later generations too.
func since[T any](s set, values ...T) T { return values[min(s.number-8, len(values)-1)] }

// A field is some adjacent bits of an instruction, and perhaps more that are its upper part.
type field struct{ bit, size, upperBit, upperSize int }

func at(bit, size int) field { return field{bit: bit, size: size} }

// An instruction is the words of a probe.
type instruction [4]uint32

// with returns the instruction with more bits set in a field.
func (in instruction) with(f field, value int) instruction {
	for i := range f.size + f.upperSize {
		bit := f.bit + i
		if i >= f.size {
			bit = f.upperBit + i - f.size
		}
		in[bit/32] |= uint32(value>>i&1) << (bit % 32)
	}
	return in
}

// ones returns an instruction in which only some bits are set.
func ones(bits ...int) (in instruction) {
	for _, bit := range bits {
		in = in.with(at(bit, 1), 1)
	}
	return in
}

// A purpose is what a field is for.
type purpose int

const (
	input         purpose = iota
	result                // it is written, unless the opcode is an exception
	data                  // it is written by a load, and read by anything else
	address               // a register
	vectorAddress         // of a flat or buffer access, whose other bits decide its size
	scalarAddress         // of a flat access
	constant
)

// A slot is a field that may hold an operand.
type slot struct {
	field
	purpose     purpose
	shift       int  // the field lacks this many of the number's lowest bits
	accumulator int  // the bit that may make it an AGPR, or 0
	paired      bool // the second result of VOPD
}

// A format is a layout of instruction.
type format struct {
	name, prefix string
	words        int
	key          field   // the opcode, and the bits that make another instruction of it
	sources      []field // which may ask for one more word
	more         field   // counts further words
	slots        []slot  // without any, the operands are not decoded
	// An opcode is probed with each of these until one is valid: LLVM wants zero in most fields
	// that are not used, and certain values in some.
	templates []instruction

	// These are for accesses to memory.
	offset   field
	signed   bool
	returns  int // the bit with which an atomic returns the old value
	status   int // the bit with which a load writes one more register, or 0
	indexing field
}

const prefixBits = 9

// formats returns the formats of a set. The prefix of a later one overrides that of an earlier one.
func (s set) formats() []format {
	return slices.Concat(s.scalarFormats(), s.vectorFormats(), s.memoryFormats(), s.graphicsFormats())
}

func (s set) scalarFormats() []format {
	to, left, right := slot{field: at(16, 7), purpose: result}, slot{field: at(0, 8)}, slot{field: at(8, 8)}
	number := slot{field: at(0, 16), purpose: constant}
	both := []field{left.field, right.field}
	return []format{
		{name: "sop2", prefix: "10", words: 1, key: at(23, 7), sources: both, slots: []slot{to, left, right}},
		{name: "sopk", prefix: "1011", words: 1, key: at(23, 5), slots: []slot{to, number}},
		{name: "sop1", prefix: "101111101", words: 1, key: at(8, 8), sources: both[:1], slots: []slot{to, left}},
		{name: "sopc", prefix: "101111110", words: 1, key: at(16, 7), sources: both, slots: []slot{left, right}},
		{name: "sopp", prefix: "101111111", words: 1, key: at(16, 7), slots: []slot{number}},
	}
}

func (s set) vectorFormats() []format {
	to, first, second := slot{field: at(17, 8), purpose: result}, slot{field: at(0, 9)}, slot{field: at(9, 8)}
	short := []instruction{ones(8), {}} // with a vector source, and without
	long := []instruction{ones(40, 49, 58), ones(40, 49), ones(40), {}}
	var packed []instruction
	for _, in := range long {
		packed = append(packed, in, in.with(field{14, 1, 59, 2}, 7)) // op_sel_hi
	}
	one, three := []field{first.field}, []field{at(32, 9), at(41, 9), at(50, 9)}
	extending := since(s, nil, nil, three)
	formats := []format{
		{name: "vop2", prefix: "0", words: 1, key: at(25, 6), sources: one, slots: []slot{to, first, second}, templates: short},
		{name: "vop1", prefix: "0111111", words: 1, key: at(9, 8), sources: one, slots: []slot{to, first}, templates: short},
		{name: "vopc", prefix: "0111110", words: 1, key: at(17, 8), sources: one, slots: []slot{first, second}, templates: short},
		{
			name: "vop3", prefix: since(s, "110100", "110100", "110101"), words: 2, key: at(16, 10), sources: extending,
			slots:     []slot{{field: at(0, 8), purpose: result}, {field: at(8, 7), purpose: result}, {field: three[0]}, {field: three[1]}, {field: three[2]}},
			templates: append(long, long[1].with(at(0, 8), mask)),
		},
	}
	if s.number >= 9 {
		formats = append(formats, format{
			name: "vop3p", prefix: since(s, "", "110100111", "11001100"), words: 2, key: at(16, 7), sources: extending,
			slots: productSlots(0), templates: packed,
		})
	}
	if s.number >= 11 {
		formats = append(formats, format{
			name: "vopd", prefix: "110010", words: 2, key: at(17, 9), sources: []field{first.field, three[0]},
			slots: []slot{
				{field: at(56, 8), purpose: result}, first, second,
				{field: at(49, 7), purpose: result, shift: 1, paired: true}, {field: three[0]}, {field: at(41, 8)},
			},
			templates: []instruction{ones(8, 40)},
		})
	}
	return formats
}

// productSlots returns those of VOP3P, for an instruction that starts at some bit.
func productSlots(start int) []slot {
	return []slot{
		{field: at(start, 8), purpose: result, accumulator: start + 15},
		{field: at(start+32, 9), accumulator: start + 59},
		{field: at(start+41, 9), accumulator: start + 60},
		{field: at(start+50, 9), accumulator: start + 15},
	}
}

// scaled is gfx950's matrix instruction with scales: v_mfma_ld_scale_b32 and then the product.
// No prefix leads to it.
var scaled = format{
	name: "scaled", words: 4, key: at(80, 7),
	slots:     append(productSlots(64), slot{field: at(32, 9)}, slot{field: at(41, 9)}),
	templates: []instruction{{0xd3ac0000, 0x00020100, 0xd3800800, 0x04020100}},
}

// null returns the number of the scalar register that stands for none.
func (s set) null() int { return since(s, 0x7f, 0x7f, 0x7d, 0x7c) }

func (s set) memoryFormats() []format {
	scalar := format{
		name: "smem", prefix: since(s, "110000", "110000", "111101"), words: 2, key: at(18, 8),
		slots:     []slot{{field: at(6, 7), purpose: data}, {field: at(0, 6), purpose: address, shift: 1}},
		templates: []instruction{since(s, ones(17), ones(17), instruction{}.with(at(57, 7), s.null())), {}},
		offset:    at(32, since(s, 20, 21, 21, 21, 24)), signed: s.number > 8, returns: 16,
	}
	shared := format{
		name: "ds", prefix: "110110", words: 2, key: at(since(s, 17, 17, 18), 8),
		slots: []slot{
			{field: at(56, 8), purpose: result, accumulator: 25}, {field: at(32, 8), purpose: address},
			{field: at(40, 8), accumulator: 25}, {field: at(48, 8), accumulator: 25},
		},
		templates: []instruction{{}, ones(since(s, 16, 16, 17))},
		offset:    at(0, 16),
	}
	if s.number == 12 {
		scalar.key = at(13, 8)
		return append(s.wideFormats(), scalar, shared)
	}

	flat := format{
		name: "flat", prefix: "110111", words: 2,
		key: since(s, at(18, 7), field{18, 7, 13, 3}, field{18, 7, 13, 3}, field{18, 7, 16, 2}), // with the segment, and lds
		slots: []slot{
			{field: at(56, 8), purpose: result, accumulator: 55}, {field: at(32, 8), purpose: vectorAddress},
			{field: at(40, 8), accumulator: 55}, {field: at(48, 7), purpose: scalarAddress},
		},
		offset: at(0, since(s, 0, 13, 12, 13)), signed: true, returns: since(s, 16, 16, 16, 14),
	}
	flat.templates = s.flatTemplates(flat)
	if s.number == 11 {
		flat.indexing = at(55, 1)
	} else if s.cdna >= 3 {
		flat.indexing = at(13, 1)
	}

	buffer := format{
		name: "buffer", prefix: "111000", words: 2,
		key: since(s, field{18, 7, 16, 1}, field{18, 7, 16, 1}, field{18, 8, 16, 1}, at(18, 8)), // with lds
		slots: []slot{
			{field: at(40, 8), purpose: data, accumulator: 55}, {field: at(32, 8), purpose: vectorAddress},
			{field: at(48, 5), purpose: address, shift: 2}, {field: at(56, 8), purpose: address},
		},
		templates: []instruction{{}, ones(14)},
		offset:    at(0, 12), returns: 14, indexing: at(since(s, 12, 12, 12, 54), 2),
	}
	if s.cdna < 2 {
		buffer.status = since(s, 55, 55, 55, 53)
	}
	typed := buffer
	typed.prefix, typed.key = "111010", since(s, at(15, 4), at(15, 4), field{16, 3, 53, 1}, at(15, 4))
	return []format{scalar, shared, flat, buffer, typed}
}

// flatTemplates prefers an atomic that returns a value, and an access with a scalar address.
func (s set) flatTemplates(f format) []instruction {
	returning, none := ones(f.returns), instruction{}
	base := f.slots[len(f.slots)-1].field
	return []instruction{returning, returning.with(base, s.null()), none, none.with(base, s.null())}
}

// wideFormats returns gfx12's accesses of three words.
func (s set) wideFormats() []format {
	index := slot{field: at(64, 8), purpose: vectorAddress}
	flat := format{
		name: "flat", prefix: "111011", words: 3, key: field{14, 8, 24, 2},
		slots:  []slot{{field: at(32, 8), purpose: result}, index, {field: at(55, 8)}, {field: at(0, 7), purpose: scalarAddress}},
		offset: at(72, 24), signed: true, returns: 52, indexing: at(49, 1),
	}
	flat.templates = s.flatTemplates(flat)
	return []format{flat, {name: "none", prefix: "11101111"}, {
		name: "buffer", prefix: "110001", words: 3, key: at(14, 8),
		slots:     []slot{{field: at(32, 8), purpose: data}, index, {field: at(41, 7), purpose: address}, {field: at(0, 7), purpose: address}},
		templates: []instruction{ones(55), {}},
		offset:    at(72, 24), signed: true, returns: 52, status: 22, indexing: at(62, 2),
	}}
}

// graphicsFormats returns those whose operands are not probed.
func (s set) graphicsFormats() []format {
	formats := []format{{name: "export", prefix: since(s, "110001", "110001", "111110"), words: 2}}
	if s.number < 11 {
		formats = append(formats, format{name: "vintrp", prefix: since(s, "110101", "110101", "110010"), words: 1, key: at(16, 2)})
	} else {
		formats = append(formats,
			format{name: "ldsdir", prefix: "11001110", words: 1, key: at(20, 2)},
			format{name: "vinterp", prefix: "11001101", words: 2, key: at(16, 7), templates: []instruction{ones(40, 49, 58)}})
	}
	if s.number == 12 {
		templates := []instruction{ones(22), ones(22, 23), ones(4, 22, 23, 24, 25), ones(4, 6, 22, 23, 24, 25)} // dmask, r128 and a16
		return append(formats,
			format{name: "image", prefix: "110100", words: 3, key: at(14, 8), templates: templates},
			format{name: "sample", prefix: "111001", words: 3, key: at(14, 8), templates: templates})
	}
	unnormalized := since(s, 12, 12, 12, 7)
	return append(formats, format{
		name: "image", prefix: "111100", words: 2,
		key:       since(s, at(18, 7), at(18, 7), field{18, 7, 0, 1}, at(18, 8)),
		more:      since(s, field{}, field{}, at(1, 2), at(0, 1)),
		templates: []instruction{ones(8), ones(8, 9), ones(8, 9, 10, 11, unnormalized, 15)},
	})
}

package amdgpu

// This file is the fast path for whole functions. It asks Decode about each opcode beforehand,
// which leaves only the sources to look at.

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/spillstat/spillstat/internal/code/isa"
)

// An index holds the instructions whose opcode the first word decides.
type index struct {
	groups  [1 << prefixBits]group
	entries []entry // the first is empty
	// lowest says of the lowest 9 bits in which places they ask for a word, and in which they
	// are no register.
	lowest [512]uint8
}

// A group is the instructions with one prefix.
type group struct {
	first   uint16 // among entries
	key     span   // what adds to that
	length  uint8
	sources uint8 // their places
}

// An entry is an opcode. It is left to Decode if its Len is 0.
type entry struct {
	inst    isa.Inst
	counter uint16 // a wait is Plain if any of these bits is set
	source  uint8  // a move is Plain if the lowest bits have this property
}

// The places where a source can be, and two more properties of the lowest bits.
const (
	vectorFirst = 1 << iota
	scalarFirst
	scalarSecond
	longFirst
	longOthers
	noVectorCopy
	noScalarCopy
)

var places = map[span]uint8{
	{0, 511}: vectorFirst, {0, 255}: scalarFirst, {8, 255}: scalarSecond, {32, 511}: longFirst, {41, 511}: longOthers, {50, 511}: longOthers,
}

// DecodeAll appends what Decode gives for each instruction in turn, and is twice as fast.
// It stops before one that is damaged or cut short.
func (g *Generation) DecodeAll(to []isa.Placed, address uint64, code []byte) []isa.Placed {
	x, count, size := g.index(), len(to), 0
	to = slices.Grow(to, len(code)/4)[:count+len(code)/4]
	for {
		count, size = x.decode(to, address, code, count, size)
		in := g.Decode(code[size:])
		if in.Len == 0 || int(in.Len) > len(code)-size {
			return to[:count]
		}
		to[count] = isa.Placed{Inst: in, Address: address + uint64(size)}
		count++
		size += int(in.Len)
	}
}

// decode goes on until an instruction is not in the index, or is near the end. Each length waits
// for the one before, so its lookups do not wait for each other, and need no branch.
func (x *index) decode(to []isa.Placed, address uint64, code []byte, count, at int) (_, _ int) {
	const longest = 16
	entries := x.entries
	for ; at <= len(code)-longest; count++ {
		words := binary.LittleEndian.Uint64(code[at : at+8])
		group := &x.groups[uint32(words)>>(32-prefixBits)]
		e := &entries[int(group.first)+int(group.key.of(words))]
		if e.inst.Len == 0 {
			break
		}
		lowest := x.lowest[words%512]
		asking := lowest | extraWords[words>>8%256]*scalarSecond | extraWords[words>>32%512]*longFirst |
			(extraWords[words>>41%512]|extraWords[words>>50%512])*longOthers
		length := group.length + 4*oneIf(asking&group.sources != 0)
		denied := oneIf(uint16(words)&e.counter|uint16(lowest&e.source) != 0)
		in := &to[count]
		in.Inst, in.Address = e.inst, address+uint64(at)
		in.Len = length
		in.Class = e.inst.Class - (e.inst.Class-isa.Plain)*isa.Class(denied)
		at += int(length)
	}
	return count, at
}

func oneIf(condition bool) uint8 {
	if condition {
		return 1
	}
	return 0
}

var indexes sync.Map // by the first encoding of a table

// index builds the index of a table when it is first needed.
func (g *Generation) index() *index {
	x, ok := indexes.Load(&g.encodings[0])
	if !ok {
		x, _ = indexes.LoadOrStore(&g.encodings[0], g.newIndex())
	}
	return x.(*index)
}

func (g *Generation) newIndex() *index {
	x := &index{entries: make([]entry, 1)}
	for value := range uint64(len(x.lowest)) {
		x.lowest[value] = extraWords[value]*vectorFirst | extraWords[value%256]*scalarFirst |
			oneIf(!g.isRegister(value))*noVectorCopy | oneIf(!g.isRegister(value%256))*noScalarCopy
	}
	for prefix := range x.groups {
		x.groups[prefix] = g.addGroup(x, uint64(prefix)<<(32-prefixBits))
	}
	return x
}

// addGroup adds the entries of the words that begin alike, unless they are too many.
func (g *Generation) addGroup(x *index, start uint64) group {
	const below, widest = 32 - prefixBits, 10
	e := g.encodingOf(start)
	low := min(e.key.bit, below)
	if e.key.upperSize > 0 {
		low = min(low, e.key.upperBit)
	}
	size := min(max(e.key.bit+e.key.size, e.key.upperBit+e.key.upperSize), below) - low
	if e.more.mask != 0 || e.key.upperBit >= 32 || size > widest {
		return group{}
	}
	added := group{first: uint16(len(x.entries)), key: span{low, 1<<size - 1}, length: 4 * e.words}
	for _, source := range e.sources {
		added.sources |= places[source]
	}
	for key := range uint64(1) << size {
		x.entries = append(x.entries, g.entryOf(start|key<<low, added.sources))
	}
	return added
}

// entryOf takes an instruction whose sources are all s0, and whose counters are 0.
func (g *Generation) entryOf(words uint64, sources uint8) entry {
	var code [8]byte
	binary.LittleEndian.PutUint64(code[:], words)
	e := entry{inst: g.Decode(code[:])}
	switch op := &opcodes[e.inst.Opcode]; {
	case op.kind == withLiteral, op.kind == withMessage, op.kind == loadScale:
		return entry{}
	case op.class == isa.FullWait:
		e.counter = uint16(g.loadCounter(op.kind))
	case op.class == isa.Move && sources == vectorFirst:
		e.source = noVectorCopy
	case op.class == isa.Move && sources == scalarFirst:
		e.source = noScalarCopy
	case op.class == isa.Move:
		return entry{}
	}
	return e
}

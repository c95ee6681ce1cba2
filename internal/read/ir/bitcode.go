package ir

import (
	"bytes"
	"slices"
	"strings"
)

// This file reads just enough of LLVM's bitcode: the records of a module's functions, and the table
// of their names. See https://llvm.org/docs/BitCodeFormat.html.

const bitcodeMagic = "BC\xc0\xde"

// Blocks, and the records in them.
const (
	moduleBlock, namesBlock      = 8, 23
	tripleRecord, functionRecord = 2, 8
)

// kernelConventions are the calling conventions ptx_kernel, spir_kernel and amdgpu_kernel.
var kernelConventions = []uint64{71, 76, 91}

func bitcode(data []byte) (m Module) {
	const outerWidth = 2
	var (
		triple  string
		names   []byte
		kernels [][2]uint64 // the offset and size of each name
		modules int
	)
	s := &bitstream{data: data, at: 8 * uint64(len(bitcodeMagic))}
	for names == nil && s.fixed(outerWidth) == enterBlock {
		block, width, end := s.blockHeader()
		switch block {
		case moduleBlock:
			modules++
			s.eachRecord(width, func(fields []uint64, _ []byte) {
				const offset, size, convention, isDeclaration = 1, 2, 4, 5
				switch {
				case fields[0] == tripleRecord:
					triple = text(fields[1:])
				case fields[0] == functionRecord && len(fields) > isDeclaration && fields[isDeclaration] == 0 &&
					slices.Contains(kernelConventions, fields[convention]):
					kernels = append(kernels, [2]uint64{fields[offset], fields[size]})
				}
			})
		case namesBlock:
			s.eachRecord(width, func(_ []uint64, blob []byte) { names = blob })
		}
		s.at = end
	}
	if s.damaged || modules == 0 {
		return Module{}
	}
	for _, k := range kernels {
		if k[0] > uint64(len(names)) || k[1] > uint64(len(names))-k[0] {
			return Module{}
		}
		m.Kernels = append(m.Kernels, string(names[k[0]:][:k[1]]))
	}
	m.NVIDIA = strings.HasPrefix(triple, "nvptx")
	// Before LLVM 20, only metadata marks NVIDIA's kernels. The host's half of a file has only their stubs.
	m.Listed = m.Kernels != nil || !m.NVIDIA && !bytes.Contains(names, []byte("__device_stub__"))
	return m
}

func text(fields []uint64) string {
	letters := make([]byte, len(fields))
	for i, field := range fields {
		letters[i] = byte(field)
	}
	return string(letters)
}

// What an entry of a block can be. Higher numbers are the abbreviations that the block has defined.
const (
	endBlock = iota
	enterBlock
	defineAbbreviation
	plainRecord
	firstAbbreviation
)

// How an abbreviation encodes a field.
const (
	asLiteral = iota
	asFixed
	asVariable
	asArray
	asChar6
	asBlob
)

// An operand is one field of an abbreviation. Its value is a literal or a width.
type operand struct{ encoding, value uint64 }

// A bitstream gives zeros once it is damaged, and those end every block.
type bitstream struct {
	data    []byte
	at      uint64 // in bits
	damaged bool
}

func (s *bitstream) left() uint64 { return 8*uint64(len(s.data)) - min(s.at, 8*uint64(len(s.data))) }

func (s *bitstream) fixed(width uint64) (value uint64) {
	s.damaged = s.damaged || width > min(s.left(), 64)
	for bit := uint64(0); bit < width && !s.damaged; bit++ {
		value |= uint64(s.data[s.at/8]>>(s.at%8)&1) << bit
		s.at++
	}
	return value
}

func (s *bitstream) variable(width uint64) (value uint64) {
	more := uint64(1) << (width - 1)
	for shift := uint64(0); ; shift += width - 1 {
		piece := s.fixed(width)
		value |= piece &^ more << shift
		if piece&more == 0 {
			return value
		}
	}
}

// count reads how many things follow.
func (s *bitstream) count(width uint64) uint64 {
	n := s.variable(width)
	if n > s.left() {
		s.damaged = true
		return 0
	}
	return n
}

func (s *bitstream) align() { s.at = (s.at + 31) &^ 31 }

func (s *bitstream) blockHeader() (block, width, end uint64) {
	block = s.variable(8)
	width = s.variable(4)
	s.align()
	words := s.fixed(32)
	return block, width, s.at + 32*words
}

// eachRecord visits the records of a block, and skips the blocks in it. The first field is the code.
func (s *bitstream) eachRecord(width uint64, visit func(fields []uint64, blob []byte)) {
	var abbreviations [][]operand
	for {
		switch entry := s.fixed(width); {
		case entry == endBlock:
			return
		case entry == enterBlock:
			_, _, s.at = s.blockHeader()
		case entry == defineAbbreviation:
			abbreviations = append(abbreviations, s.abbreviation())
		case entry == plainRecord:
			code := s.variable(6)
			visit(s.array([]uint64{code}, operand{asVariable, 6}), nil)
		case entry-firstAbbreviation < uint64(len(abbreviations)):
			if fields, blob := s.record(abbreviations[entry-firstAbbreviation]); fields != nil {
				visit(fields, blob)
			}
		default:
			s.damaged = true
		}
	}
}

func (s *bitstream) abbreviation() (operands []operand) {
	const mostOperands = 64
	n := s.count(5)
	s.damaged = s.damaged || n > mostOperands
	for range min(n, mostOperands) {
		if s.fixed(1) == 1 {
			operands = append(operands, operand{asLiteral, s.variable(8)})
			continue
		}
		o := operand{encoding: s.fixed(3)}
		if o.encoding == asFixed || o.encoding == asVariable {
			o.value = s.variable(5)
		}
		operands = append(operands, o)
	}
	return operands
}

func (s *bitstream) record(operands []operand) (fields []uint64, blob []byte) {
	for i, o := range operands {
		switch {
		case o.encoding == asArray && i+1 < len(operands):
			return s.array(fields, operands[i+1]), nil
		case o.encoding == asBlob:
			return fields, s.blob()
		}
		fields = append(fields, s.scalar(o))
	}
	return fields, nil
}

// array appends the first elements of an array to fields. No record that is used needs more.
func (s *bitstream) array(fields []uint64, element operand) []uint64 {
	const mostKept = 64
	for range s.count(6) {
		before := s.at
		value := s.scalar(element)
		if s.at == before { // its elements take no room, so nothing bounds them
			break
		}
		if len(fields) < mostKept {
			fields = append(fields, value)
		}
	}
	return fields
}

func (s *bitstream) blob() []byte {
	size := s.count(6)
	s.align()
	if s.damaged || 8*size > s.left() || s.left() == 0 {
		s.damaged = true
		return nil
	}
	blob := s.data[s.at/8:][:size]
	s.at += 8 * size
	s.align()
	return blob
}

func (s *bitstream) scalar(o operand) uint64 {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"
	switch o.encoding {
	case asFixed:
		return s.fixed(o.value)
	case asVariable:
		return s.variable(o.value)
	case asChar6:
		return uint64(letters[s.fixed(6)])
	}
	return o.value
}

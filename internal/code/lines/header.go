package lines

import (
	"bytes"
	"debug/dwarf"
	"encoding/hex"
	"errors"
	"path"
	"strings"

	"github.com/spillstat/spillstat/internal/model/traffic"
)

// A header is what comes before the instructions of a line program.
type header struct {
	version, offsetSize uint64
	leastLength         uint64 // of an instruction of the GPU, by which addresses advance
	opcodeBase          byte
	operands            cursor // how many each standard opcode has
	advances            [256]struct{ address, line int32 }
	files, code         cursor
}

// headerOf reads the first of some programs. Like debug/dwarf, it lets a field run past the sizes that
// the header states.
func headerOf(fields cursor) *header {
	h := &header{offsetSize: 4}
	if isWide(fields) {
		h.offsetSize = 8
		fields.take(4)
	}
	size := fields.word(h.offsetSize)
	h.code = fields[:min(size, uint64(len(fields)))]
	before := len(fields)
	h.version = fields.word(2)
	if h.version >= 5 {
		fields.take(2) // the sizes of an address and a segment
	}
	rest := fields.word(h.offsetSize)
	h.code.take(uint64(before - len(fields)))
	h.code.take(rest)
	h.leastLength = fields.word(1)
	if h.version >= 4 {
		fields.take(1) // the operations in an instruction
	}
	fields.take(1) // whether rows are statements
	lineBase := int32(int8(fields.byte()))
	lineRange := int32(max(fields.byte(), 1))
	h.opcodeBase = max(fields.byte(), 1)
	h.operands = make(cursor, h.opcodeBase-1)
	copy(h.operands, fields.take(uint64(len(h.operands))))
	for i := range 256 - int32(h.opcodeBase) {
		advance := &h.advances[int32(h.opcodeBase)+i]
		advance.address, advance.line = i/lineRange*int32(h.leastLength), lineBase+i%lineRange
	}
	h.files = fields
	return h
}

// digests returns the MD5 of each file of a program of DWARF 5, which debug/dwarf skips.
//
// It refuses a program that claims more folders or files than it has bytes. debug/dwarf allocates
// for that many at once, and running out of memory cannot be recovered from.
func (h *header) digests() (digests []string, _ error) {
	if h.version != 5 {
		return nil, nil
	}
	program := h.files
	for range 2 { // the folders, and then the files
		forms := make([]uint64, program.byte())
		for i := range forms {
			program.number() // what the field means
			forms[i] = program.number()
		}
		count := program.number()
		if count*uint64(max(len(forms), 1)) > uint64(len(program)) || count > uint64(len(program)) {
			return nil, errors.New("it claims more files than it can hold")
		}
		for range count {
			for _, form := range forms {
				if form == formDigest {
					digests = append(digests, hex.EncodeToString(program.take(16)))
				} else if !program.skip(form, unit{offsetSize: h.offsetSize}) {
					return nil, errors.New("a file is described in an unknown form")
				}
			}
		}
	}
	return digests, nil
}

// isWide reports whether a part of a section is in the 64-bit format of DWARF.
func isWide(part []byte) bool { return bytes.HasPrefix(part, []byte{0xff, 0xff, 0xff, 0xff}) }

const formDigest = 0x1e // DW_FORM_data16

// noteChecksums adds what a program says of its files.
func noteChecksums(all map[string]traffic.Checksum, files []*dwarf.LineFile, digests []string) {
	for i, file := range files {
		if file == nil {
			continue
		}
		sum := traffic.Checksum{Size: file.Length}
		if len(digests) == len(files) && strings.Trim(digests[i], "0") != "" {
			sum.MD5 = digests[i]
		}
		if sum != (traffic.Checksum{}) {
			all[path.Clean(file.Name)] = sum
		}
	}
}

// A cursor is the rest of a program. At its end it gives zeros.
type cursor []byte

func (c *cursor) take(n uint64) (taken cursor) {
	n = min(n, uint64(len(*c)))
	taken, *c = (*c)[:n], (*c)[n:]
	return taken
}

func (c *cursor) byte() (b byte) {
	if len(*c) > 0 {
		b, *c = (*c)[0], (*c)[1:]
	}
	return b
}

// signed reads a signed LEB128.
func (c *cursor) signed() int64 {
	before := len(*c)
	value := c.number()
	unused := uint(max(64-7*(before-len(*c)), 0))
	return int64(value<<unused) >> unused
}

// number reads an unsigned LEB128 as debug/dwarf does, which drops the bits that overflow.
func (c *cursor) number() (value uint64) {
	for i, b := range *c {
		value |= uint64(b&0x7f) << uint(7*i)
		if b < 0x80 {
			*c = (*c)[i+1:]
			return value
		}
	}
	*c = nil
	return value
}

package lines

import (
	"bytes"
	"debug/dwarf"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"path"
	"strings"

	"github.com/spillstat/spillstat/internal/model/traffic"
)

// digestsOf returns the MD5 of each file of a line program of DWARF 5, which debug/dwarf skips.
//
// It refuses a program that claims more folders or files than it has bytes. debug/dwarf allocates
// for that many at once, and running out of memory cannot be recovered from.
func digestsOf(program cursor) (digests []string, _ error) {
	const fixedFields = 5
	offsetSize := uint64(4)
	if isWide(program.take(4)) {
		offsetSize = 8
		program.take(8)
	}
	if version := program.take(2); len(version) < 2 || binary.LittleEndian.Uint16(version) != 5 {
		return nil, nil
	}
	program.take(2 + offsetSize + fixedFields)
	program.take(uint64(max(program.byte(), 1) - 1)) // the lengths of the opcodes
	for range 2 {                                    // the folders, and then the files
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
				} else if !program.skip(form, unit{offsetSize: offsetSize}) {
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

func (c *cursor) byte() byte {
	if taken := c.take(1); len(taken) == 1 {
		return taken[0]
	}
	return 0
}

// number reads an unsigned LEB128 as debug/dwarf does, which drops the bits that overflow.
func (c *cursor) number() (value uint64) {
	for shift := uint(0); ; shift += 7 {
		b := c.byte()
		value |= uint64(b&0x7f) << shift
		if b < 0x80 {
			return value
		}
	}
}

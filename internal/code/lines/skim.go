package lines

// Nearly all of .debug_info is types and variables. debug/dwarf allocates for each entry that it
// passes, which takes twenty times as long as this file takes to find the few that matter.

import (
	"bytes"
	"debug/dwarf"
	"encoding/binary"
	"errors"
	"math"
)

// A shape is what an abbreviation says of the entries that use it.
type shape struct {
	tag         dwarf.Tag
	hasChildren bool
	hasCode     bool
	fixed       uint64   // bytes of the values before the first whose size varies
	rest        []uint64 // the forms from there on
}

// A unit is the sizes of the values in one unit.
type unit struct{ offsetSize, addressSize uint64 }

const formImplicit = 0x21 // its value is in the abbreviation

// sizeOf returns the bytes of a form's value, and whether that is the same for all.
func (u unit) sizeOf(form uint64) (size uint64, fixed bool) {
	switch form {
	case 0x19, formImplicit:
		return 0, true
	case 0x0b, 0x0c, 0x11, 0x25, 0x29:
		return 1, true
	case 0x05, 0x12, 0x26, 0x2a:
		return 2, true
	case 0x27, 0x2b:
		return 3, true
	case 0x06, 0x13, 0x1c, 0x28, 0x2c:
		return 4, true
	case 0x07, 0x14, 0x20, 0x24:
		return 8, true
	case formDigest:
		return 16, true
	case 0x01:
		return u.addressSize, true
	case 0x0e, 0x10, 0x17, 0x1d, 0x1f, 0x1f20, 0x1f21:
		return u.offsetSize, true
	}
	return 0, false
}

// skip passes over a value.
func (c *cursor) skip(form uint64, u unit) (known bool) {
	size, known := u.sizeOf(form)
	switch form {
	case 0x08: // a string
		_, *c, _ = bytes.Cut(*c, []byte{0})
	case 0x0d, 0x0f, 0x15, 0x1a, 0x1b, 0x22, 0x23, 0x1f01, 0x1f02: // a number
		c.number()
	case 0x09, 0x18: // a block after its length
		c.take(c.number())
	case 0x0a:
		c.take(c.word(1))
	case 0x03:
		c.take(c.word(2))
	case 0x04:
		c.take(c.word(4))
	default:
		c.take(size)
		return known
	}
	return true
}

// word reads a number of up to 8 bytes.
func (c *cursor) word(size uint64) uint64 {
	var bytes [8]byte
	copy(bytes[:], c.take(size))
	return binary.LittleEndian.Uint64(bytes[:])
}

// shapesOf reads a table of abbreviations, which compilers number from 1.
func shapesOf(table *cursor, u unit) (shapes []shape) {
	for table.number() == uint64(len(shapes))+1 {
		s := shape{tag: dwarf.Tag(table.number())}
		s.hasChildren = table.byte() != 0
		for {
			attribute := dwarf.Attr(table.number())
			form := table.number()
			if attribute == 0 && form == 0 {
				break
			}
			if form == formImplicit {
				table.number()
			}
			s.hasCode = s.hasCode || attribute == dwarf.AttrLowpc || attribute == dwarf.AttrRanges
			if size, fixed := u.sizeOf(form); fixed && s.rest == nil {
				s.fixed += size
			} else {
				s.rest = append(s.rest, form)
			}
		}
		shapes = append(shapes, s)
	}
	return shapes
}

// A visitor is given an entry, with the number of entries around it. It says whether it wants those inside.
type visitor func(entry dwarf.Offset, depth int) (enter bool, _ error)

// skim visits each unit, and each function or inlined call that has code.
func skim(info, abbreviations []byte, visit visitor) error {
	const compileUnit, skeletonUnit = 1, 4
	budget := 4*len(info) + 4*len(abbreviations) // since damaged units can share one large table
	var shapes []shape
	lastTable := uint64(len(abbreviations))
	for rest := cursor(info); len(rest) >= 4; {
		size, ok := sizeOf(rest)
		if !ok {
			return errors.New("a unit runs past the end of its section")
		}
		entries, u := rest.take(size), unit{offsetSize: 4}
		if isWide(entries.take(4)) {
			u.offsetSize = 8
			entries.take(8)
		}
		var table uint64
		kind := byte(compileUnit)
		if entries.word(2) >= 5 {
			kind = entries.byte()
			u.addressSize = entries.word(1)
			table = entries.word(u.offsetSize)
		} else {
			table = entries.word(u.offsetSize)
			u.addressSize = entries.word(1)
		}
		if kind == skeletonUnit {
			entries.take(8)
		} else if kind != compileUnit {
			continue
		}
		if table != lastTable {
			from := cursor(abbreviations)
			from.take(table)
			budget -= len(from)
			shapes, lastTable = shapesOf(&from, u), table
			budget += len(from)
		}
		if budget < 0 {
			return errOverlap
		}
		if err := u.skim(entries, len(info)-len(rest), shapes, visit); err != nil {
			return err
		}
	}
	return nil
}

var errOverlap = errors.New("its parts overlap")

// skim is for the entries of one unit, which end at an offset.
func (u unit) skim(entries cursor, end int, shapes []shape, visit visitor) error {
	depth, deepest := 0, math.MaxInt // of the entries that are wanted
	for len(entries) > 0 {
		offset := dwarf.Offset(end - len(entries))
		code := entries.number()
		if code == 0 {
			depth--
			continue
		}
		if code > uint64(len(shapes)) {
			return errors.New("an entry has no abbreviation")
		}
		s := &shapes[code-1]
		entries.take(s.fixed)
		for _, form := range s.rest {
			if !entries.skip(form, u) {
				return errors.New("a value has an unknown form")
			}
		}
		if depth <= deepest {
			deepest = math.MaxInt
			isCode := s.hasCode && (s.tag == dwarf.TagSubprogram || s.tag == dwarf.TagInlinedSubroutine)
			if isCode || s.tag == dwarf.TagCompileUnit || s.tag == dwarf.TagSkeletonUnit {
				enter, err := visit(offset, depth)
				if err != nil {
					return err
				} else if !enter {
					deepest = depth
				}
			}
		}
		if s.hasChildren {
			depth++
		}
	}
	return nil
}

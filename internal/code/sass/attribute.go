package sass

import (
	"encoding/binary"
	"errors"
	"iter"
)

// NVIDIA does not document the attributes. The names are those that cuobjdump -elf prints.
const (
	attributeBranchTargets = 0x34 // EIATTR_INDIRECT_BRANCH_TARGETS
	AttributeRelease       = 0x37 // EIATTR_CUDA_API_VERSION
	attributeSystemCalls   = 0x46 // EIATTR_SYSCALL_OFFSETS
	AttributeAnnotations   = 0x55 // EIATTR_ANNOTATIONS
)

// FirstListing is the oldest release of ptxas that is known to list every spill, but for the
// registers that a callee saves for its caller. 12.0 to 12.4 list none.
const FirstListing = 126

// FirstSharedSpills is the oldest release of ptxas that can spill to shared memory.
const FirstSharedSpills = 130

// MostListed is how many entries ptxas drops from a list at a time, since its size has 16 bits.
const MostListed = 8192

// ListedSpills returns the offsets of the spills and reloads in the value of [AttributeAnnotations].
func ListedSpills(value []byte) iter.Seq[uint64] {
	const spillRefill = 1
	return func(yield func(uint64) bool) {
		for rest := value; len(rest) >= 8; rest = rest[8:] { // pairs of a kind and an offset
			if binary.LittleEndian.Uint32(rest) == spillRefill && !yield(uint64(binary.LittleEndian.Uint32(rest[4:]))) {
				return
			}
		}
	}
}

// ErrCutShort is returned for an attribute that runs past the end of its section.
var ErrCutShort = errors.New("an attribute is cut short")

// EachAttribute visits the records of a section such as .nv.info. A record is a format, an
// attribute and two bytes, which in format 4 are the size of a payload.
func EachAttribute(data []byte, visit func(attribute byte, value []byte)) error {
	const headerSize, sizedFormat = 4, 4
	for len(data) > 0 {
		start, end := 2, headerSize
		if len(data) >= headerSize && data[0] == sizedFormat {
			start, end = headerSize, headerSize+int(binary.LittleEndian.Uint16(data[2:]))
		}
		if end > len(data) {
			return ErrCutShort
		}
		visit(data[1], data[start:end])
		data = data[end:]
	}
	return nil
}

// Notes is what ptxas says of the instructions of one section, by their addresses.
type Notes struct {
	spills      map[uint64]bool     // the loads and stores that are spills
	systemCalls map[uint64]bool     // the calls into the driver, such as printf and assert
	tables      map[uint64][]uint64 // the targets of each jump through a table
	release     uint32              // of ptxas: 129 for 12.9
}

// ReadNotes reads the section .nv.info.NAME, whose offsets count from base, the address of .text.NAME.
func ReadNotes(data []byte, base uint64) (*Notes, error) {
	n := &Notes{map[uint64]bool{}, map[uint64]bool{}, map[uint64][]uint64{}, 0}
	address := func(value []byte) uint64 { return base + uint64(binary.LittleEndian.Uint32(value)) }
	err := EachAttribute(data, func(attribute byte, value []byte) {
		switch attribute {
		case AttributeAnnotations:
			for offset := range ListedSpills(value) {
				n.spills[base+offset] = true
			}
		case AttributeRelease:
			if len(value) == 4 {
				n.release = binary.LittleEndian.Uint32(value)
			}
		case attributeSystemCalls:
			for ; len(value) >= 4; value = value[4:] {
				n.systemCalls[address(value)] = true
			}
		case attributeBranchTargets: // an offset, a word of flags, a count and that many targets
			for len(value) >= 12 && uint64(binary.LittleEndian.Uint32(value[8:])) <= uint64(len(value)-12)/4 {
				jump, targets := address(value), make([]uint64, binary.LittleEndian.Uint32(value[8:]))
				for i := range targets {
					targets[i] = address(value[12+4*i:])
				}
				n.tables[jump] = targets
				value = value[12+4*len(targets):]
			}
		}
	})
	return n, err
}

// IsKernel reports whether the st_other of a function's symbol marks it as a kernel.
func IsKernel(other byte) bool { return other&0x10 != 0 }

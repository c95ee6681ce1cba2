package nvidia

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/spillstat/spillstat/internal/base/binfile"
	"github.com/spillstat/spillstat/internal/code/sass"
	"github.com/spillstat/spillstat/metrics"
)

// NVIDIA does not document these. The names are those that cuobjdump -elf prints.
const (
	attributeFrame       = 0x11 // EIATTR_FRAME_SIZE
	attributeStack       = 0x12 // EIATTR_MIN_STACK_SIZE
	attributeRegisters   = 0x2f // EIATTR_REGCOUNT
	attributeAnnotations = 0x55 // EIATTR_ANNOTATIONS
	annotationSpill      = 1    // SpillRefill
	compatSpecific       = 0x09 // EICOMPAT_ATTR_CUDA_ACCELERATOR_TARGET
)

// eachAttribute visits the records of a section, if it exists.
func (c *cubin) eachAttribute(section string, visit func(attribute byte, value []byte)) (err error) {
	s := c.sections[section]
	if s == nil {
		return nil
	}
	if c.buf, err = binfile.Section(c.buf, c.file, s); err != nil {
		return err
	}
	if c.read += s.FileSize; c.read > uint64(c.file.Size()) {
		return errors.New("the cubin is damaged: its sections overlap")
	}
	if sass.EachAttribute(c.buf, visit) != nil {
		return fmt.Errorf("an attribute in section %.80s is cut short", section)
	}
	return nil
}

type optional struct {
	value uint32
	given bool
}

func (o optional) figure() int {
	if !o.given || o.value >= metrics.Unbounded {
		return metrics.Unknown
	}
	return int(o.value)
}

// A function's frame is its own; its stack includes its callees.
type function struct{ registers, frame, stack optional }

// functions returns the attributes of .nv.info by symbol index.
func (c *cubin) functions() (map[uint32]function, error) {
	functions := map[uint32]function{}
	err := c.eachAttribute(".nv.info", func(attribute byte, value []byte) {
		if len(value) != 8 {
			return
		}
		symbol, given := binary.LittleEndian.Uint32(value), optional{binary.LittleEndian.Uint32(value[4:]), true}
		f := functions[symbol]
		switch attribute {
		case attributeRegisters:
			f.registers = given
		case attributeFrame:
			f.frame = given
		case attributeStack:
			f.stack = given
		}
		functions[symbol] = f
	})
	return functions, err
}

// listsSpills reports whether the kernel's annotations, pairs of a kind and an
// offset, mark a spill instruction. Not every ptxas writes them, so their absence
// proves nothing.
func (c *cubin) listsSpills(kernel string) (spills bool, err error) {
	err = c.eachAttribute(".nv.info."+kernel, func(attribute byte, value []byte) {
		for ; attribute == attributeAnnotations && len(value) >= 8; value = value[8:] {
			spills = spills || binary.LittleEndian.Uint32(value) == annotationSpill
		}
	})
	return spills, err
}

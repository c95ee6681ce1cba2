package nvidia

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/spillstat/spillstat/internal/code/object"

	"github.com/spillstat/spillstat/internal/code/sass"
	"github.com/spillstat/spillstat/metrics"
)

// NVIDIA does not document these. The names are those that cuobjdump -elf prints.
const (
	attributeMaxThreads = 0x05 // EIATTR_MAX_THREADS
	attributeThreads    = 0x10 // EIATTR_REQNTID
	attributeFrame      = 0x11 // EIATTR_FRAME_SIZE
	attributeStack      = 0x12 // EIATTR_MIN_STACK_SIZE
	attributeCap        = 0x1b // EIATTR_MAXREG_COUNT
	attributeRegisters  = 0x2f // EIATTR_REGCOUNT
	attributeBarriers   = 0x4c // EIATTR_NUM_BARRIERS
	attributeReconfig   = 0x54 // EIATTR_REG_RECONFIG
	compatSpecific      = 0x09 // EICOMPAT_ATTR_CUDA_ACCELERATOR_TARGET
)

// eachAttribute visits the records of a section, if it exists.
func (c cubin) eachAttribute(section string, visit func(attribute byte, value []byte)) error {
	data, err := c.Table(c.Section(section))
	if err == nil && sass.EachAttribute(data, visit) != nil {
		return fmt.Errorf("an attribute in section %.80s is cut short", section)
	}
	return err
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

// A function is what the attributes say of a kernel or of a device function.
type function struct {
	registers, frame, stack optional // the frame is its own, and the stack includes its callees
	isKernel                bool
	release                 uint32 // of the ptxas that compiled it: 129 for 12.9
	threads, maxThreads     uint16 // the size of block that it requires, and the greatest; or 0
	hasBarriers             bool
	registerCap             uint8 // or 0
	setsRegisters           bool
	listed                  evidence // of its list of spills alone
	evidence                evidence
}

func isKernel(s *object.Symbol) bool { return s.IsFunction() && sass.IsKernel(s.Other) }

// functions returns each function that the cubin defines, by symbol index.
func (c cubin) functions(symbols []object.Symbol, arch string) (map[uint32]*function, error) {
	functions := map[uint32]*function{}
	for i := range symbols {
		if !symbols[i].IsFunction() {
			continue
		}
		f := &function{isKernel: isKernel(&symbols[i])}
		functions[uint32(i)] = f
		if err := c.eachAttribute(".nv.info."+symbols[i].Name, f.takeOwn); err != nil {
			return nil, err
		}
	}
	err := c.eachAttribute(".nv.info", func(attribute byte, value []byte) {
		if len(value) != 8 {
			return
		}
		if f := functions[binary.LittleEndian.Uint32(value)]; f != nil {
			f.takeCommon(attribute, optional{binary.LittleEndian.Uint32(value[4:]), true})
		}
	})
	if err != nil {
		return nil, err
	}
	return functions, c.weighSpills(symbols, functions, sass.For(arch))
}

// takeCommon takes an attribute of the section that all functions share.
func (f *function) takeCommon(attribute byte, value optional) {
	switch attribute {
	case attributeRegisters:
		f.registers = value
	case attributeFrame:
		f.frame = value
	case attributeStack:
		f.stack = value
	}
}

// takeOwn takes an attribute of the function's own section.
func (f *function) takeOwn(attribute byte, value []byte) {
	switch {
	case attribute == sass.AttributeRelease && len(value) == 4:
		f.release = binary.LittleEndian.Uint32(value)
	case attribute == attributeThreads:
		f.threads = blockSize(value)
	case attribute == attributeMaxThreads:
		f.maxThreads = blockSize(value)
	case attribute == attributeCap && len(value) == 2:
		f.registerCap = uint8(min(binary.LittleEndian.Uint16(value), math.MaxUint8))
	case attribute == attributeBarriers:
		f.hasBarriers = true
	case attribute == attributeReconfig:
		f.setsRegisters = true
	case attribute == sass.AttributeAnnotations:
		if len(value) == 0 { // the size of a long list wraps around, and can end at 0
			f.listed = spills
		}
		for range sass.ListedSpills(value) {
			f.listed = spills
			break
		}
	}
}

// blockSize multiplies a block's three dimensions.
func blockSize(dimensions []byte) uint16 {
	if len(dimensions) != 12 {
		return 0
	}
	size := uint64(1)
	for ; len(dimensions) > 0; dimensions = dimensions[4:] {
		size = min(size*uint64(binary.LittleEndian.Uint32(dimensions)), math.MaxUint16)
	}
	return uint16(size)
}

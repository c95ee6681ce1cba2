package amdgpu

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spillstat/spillstat/internal/model/symbol"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/read/amdmeta"
	"github.com/spillstat/spillstat/metrics"
	"github.com/tinylib/msgp/msgp"
)

// appendKernels decodes one metadata note. It builds no tree: most of a note
// describes arguments, and is only skipped.
func appendKernels(kernels []metrics.Kernel, note []byte, o amdmeta.Origin, described descriptors) ([]metrics.Kernel, error) {
	first, listed := len(kernels), false
	var symbols [][]byte // of their descriptors
	_, err := eachField(note, func(key, value []byte) (rest []byte, err error) {
		switch string(key) {
		case "amdhsa.target":
			id, rest, err := msgp.ReadStringBytes(value)
			o.Target = amdmeta.TargetOf(id)
			return rest, err
		case "amdhsa.kernels":
			var n uint32
			n, rest, err = msgp.ReadArrayHeaderBytes(value)
			const leastKernelSize = 100 // so that a false count reserves little
			kernels = slices.Grow(kernels, min(int(n), len(rest)/leastKernelSize))
			for listed = true; err == nil && n > 0; n-- {
				kernels, symbols = append(kernels, metrics.Kernel{}), append(symbols, nil)
				rest, err = decodeKernel(&kernels[len(kernels)-1], &symbols[len(symbols)-1], rest)
			}
			return rest, err
		}
		return skip(value)
	})
	if err != nil {
		return nil, fmt.Errorf("the metadata note is damaged: %w", err)
	}
	if !listed {
		return nil, errors.New("the metadata note has no amdhsa.kernels")
	}
	family := target.FamilyOf(o.Target)
	var d amdmeta.Descriptor
	o.Complete(kernels[first:], func(i int) *amdmeta.Descriptor {
		data := described[string(symbols[i])]
		if data == nil || family == nil {
			return nil
		}
		d = amdmeta.DecodeDescriptor(data, family)
		return &d
	})
	return kernels, nil
}

func decodeKernel(k *metrics.Kernel, descriptor *[]byte, data []byte) ([]byte, error) {
	rest, err := eachField(data, func(key, value []byte) (rest []byte, err error) {
		switch {
		case len(value) > 0 && value[0] < 0x80: // a small integer, as most are
			amdmeta.SetNumber(k, string(key), int(value[0]))
			return value[1:], nil
		case string(key) == ".name":
			name, rest, err := msgp.ReadStringZC(value)
			k.Name = symbol.SharedBytes(name)
			return rest, err
		case string(key) == ".symbol":
			*descriptor, rest, err = msgp.ReadStringZC(value)
			return rest, err
		case string(key) == ".args":
			rest, err = skip(value)
			amdmeta.NoteArguments(k, value[:len(value)-len(rest)])
			return rest, err
		case string(key) == amdmeta.FixedSizeKey:
			k.Launch.MinWorkgroup = amdmeta.FixedSize
		}
		switch msgp.NextType(value) {
		case msgp.IntType, msgp.UintType:
			if n, rest, err := msgp.ReadInt32Bytes(value); err == nil {
				amdmeta.SetNumber(k, string(key), int(n))
				return rest, nil
			}
		case msgp.BoolType:
			on, rest, err := msgp.ReadBoolBytes(value)
			amdmeta.SetNumber(k, string(key), btoi(on))
			return rest, err
		}
		return skip(value)
	})
	if err == nil && k.Name == "" {
		err = errors.New("a kernel has no name")
	}
	return rest, err
}

// eachField visits the map that data starts with. visit consumes the value.
func eachField(data []byte, visit func(key, value []byte) (rest []byte, err error)) ([]byte, error) {
	n, data, err := msgp.ReadMapHeaderBytes(data)
	for ; err == nil && n > 0; n-- {
		var key []byte
		if size := shortStringSize(data); size > 0 {
			key, data = data[1:size], data[size:]
		} else {
			key, data, err = msgp.ReadMapKeyZC(data)
		}
		if err == nil {
			data, err = visit(key, data)
		}
	}
	return data, err
}

// shortStringSize returns the size of the value that data starts with, if it is a whole string of
// up to 31 bytes, and otherwise 0.
func shortStringSize(data []byte) int {
	if len(data) == 0 || data[0]>>5 != 0b101 || int(data[0]&0x1f) >= len(data) {
		return 0
	}
	return 1 + int(data[0]&0x1f)
}

// skip is msgp.Skip with the short forms inline, since most of a scan goes on the
// descriptions of arguments.
func skip(data []byte) (rest []byte, err error) {
	for pending := 1; pending > 0 && err == nil; pending-- {
		if len(data) == 0 {
			return nil, msgp.ErrShortBytes
		}
		switch lead := int(data[0]); {
		case lead>>5 == 0b101 && lead&0x1f < len(data): // a string
			data = data[1+lead&0x1f:]
		case lead < 0x80: // an integer
			data = data[1:]
		case lead>>4 == 0b1000: // a map
			data, pending = data[1:], pending+2*(lead&0xf)
		case lead>>4 == 0b1001: // an array
			data, pending = data[1:], pending+lead&0xf
		case msgp.NextType(data) == msgp.ArrayType:
			var n uint32
			n, data, err = msgp.ReadArrayHeaderBytes(data)
			pending += min(int(n), len(data)+1)
		default:
			data, err = msgp.Skip(data)
		}
	}
	return data, err
}

func btoi(b bool) int {
	if b {
		return 1
	}
	return 0
}

package amdgpu

import (
	"errors"
	"fmt"

	"github.com/spillstat/spillstat/metrics"
	"github.com/tinylib/msgp/msgp"
)

// appendKernels decodes one metadata note. It builds no tree: most of a note
// describes arguments, and is only skipped.
func appendKernels(kernels []metrics.Kernel, note []byte, o origin) ([]metrics.Kernel, error) {
	first, listed := len(kernels), false
	_, err := eachField(note, func(key, value []byte) (rest []byte, err error) {
		switch string(key) {
		case "amdhsa.target":
			id, rest, err := msgp.ReadStringBytes(value)
			o.target = targetOf(id)
			return rest, err
		case "amdhsa.kernels":
			var n uint32
			n, rest, err = msgp.ReadArrayHeaderBytes(value)
			for listed = true; err == nil && n > 0; n-- {
				kernels = append(kernels, metrics.Kernel{})
				rest, err = decodeKernel(&kernels[len(kernels)-1], rest)
			}
			return rest, err
		}
		return msgp.Skip(value)
	})
	if err != nil {
		return nil, fmt.Errorf("the metadata note is damaged: %w", err)
	}
	if !listed {
		return nil, errors.New("the metadata note has no amdhsa.kernels")
	}
	o.complete(kernels[first:])
	return kernels, nil
}

func decodeKernel(k *metrics.Kernel, data []byte) ([]byte, error) {
	rest, err := eachField(data, func(key, value []byte) (rest []byte, err error) {
		switch kind := msgp.NextType(value); {
		case string(key) == ".name":
			k.Name, rest, err = msgp.ReadStringBytes(value)
			return rest, err
		case string(key) == fixedSizeKey:
			k.Launch.MinWorkgroup = fixedSize
		case kind == msgp.IntType || kind == msgp.UintType:
			if n, rest, err := msgp.ReadInt32Bytes(value); err == nil {
				setNumber(k, string(key), int(n))
				return rest, nil
			}
		case kind == msgp.BoolType:
			on, rest, err := msgp.ReadBoolBytes(value)
			setNumber(k, string(key), btoi(on))
			return rest, err
		}
		return msgp.Skip(value)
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
		if key, data, err = msgp.ReadMapKeyZC(data); err == nil {
			data, err = visit(key, data)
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

//go:build linux

package backend

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"syscall"
	"unsafe"

	"github.com/spillstat/spillstat/metrics"
)

func (d *driverDevice) Load(p Program, symbol string) (Kernel, error) {
	if len(p.Image) == 0 {
		return nil, errors.New("cannot load the code: it is empty")
	}
	// A runtime is given no size, and would read past the end of a cut image.
	known, err := readSignatures(p.Image)
	if err != nil {
		return nil, fmt.Errorf("cannot load the code: %w", err)
	}
	// A runtime may come back to the image at any launch, and PTX must end in NUL.
	image, err := syscall.Mmap(-1, 0, len(p.Image)+1, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	if err != nil {
		return nil, fmt.Errorf("cannot load the code: %w", err)
	}
	copy(image, p.Image)
	var module uintptr
	if status := d.loadModule(&module, image); status != 0 {
		return nil, d.failure("load the code on "+cmp.Or(d.info.Target, d.info.Name), status)
	}

	k := &driverKernel{device: d, params: known[symbol], resources: metrics.Kernel{Name: symbol, Target: d.info.Target}}
	status := d.getFunction(&k.handle, module, symbol)
	if _, listed := known[symbol]; status == statusNotFound && len(known) > 0 && !listed {
		return nil, noKernel(symbol, slices.Sorted(maps.Keys(known)))
	} else if status != 0 {
		return nil, d.failure("load "+symbol, status)
	}
	for attribute, m := range map[int32]metrics.Metric{functionRegisters: metrics.VGPRCount, functionLocalBytes: metrics.Scratch, functionSharedBytes: metrics.LDS} {
		if figure := int32(0); d.functionAttribute(&figure, attribute, k.handle) == 0 {
			k.resources.Set(m, int(figure))
		}
	}
	d.adopt(k)
	return k, nil
}

type driverKernel struct {
	device    *driverDevice
	handle    uintptr
	params    []param // nil if unknown
	resources metrics.Kernel
}

func (k *driverKernel) Resources() metrics.Kernel { return k.resources }

func (k *driverKernel) ResidentBlocks(threads int) (int, error) {
	if k.device.residentBlocks == nil {
		return 0, unavailable("%s does not tell occupancy", k.device.library.Path)
	}
	var blocks int32
	status := k.device.residentBlocks(&blocks, k.handle, int32(threads), 0)
	return int(blocks), k.device.failure("tell the occupancy of "+k.resources.Name, status)
}

func (k *driverKernel) Launch(shape Shape, args []Arg) (float64, error) {
	d, name := k.device, k.resources.Name
	if err := checkArgs(name, k.params, args); err != nil {
		return 0, err
	}
	values, err := k.values(args)
	if err != nil {
		return 0, err
	}
	var pins runtime.Pinner
	defer pins.Unpin()
	params, extra, err := d.prepare(k, shape, values, func(value []byte) uintptr {
		aligned := make([]uint64, len(value)/8+1)
		pins.Pin(&aligned[0])
		copy(unsafe.Slice((*byte)(unsafe.Pointer(&aligned[0])), len(value)), value)
		return uintptr(unsafe.Pointer(&aligned[0]))
	})
	if err != nil {
		return 0, err
	}

	g, b := shape.Grid, shape.Block
	begun := d.recordEvent(d.begin, 0)
	launched := d.launch(k.handle, uint32(g[0]), uint32(g[1]), uint32(g[2]), uint32(b[0]), uint32(b[1]), uint32(b[2]), uint32(shape.SharedBytes), 0, params, extra)
	ended := d.recordEvent(d.end, 0)
	if launched != 0 {
		return 0, d.failure("launch "+name, launched)
	}
	// A fault of the kernel shows only here.
	if status := cmp.Or(begun, ended, d.synchronizeEvent(d.end)); status != 0 {
		return 0, d.failure("finish "+name, status)
	}
	var milliseconds float32
	if status := d.elapsedMillisecond(&milliseconds, d.begin, d.end); status != 0 {
		return 0, d.failure("time "+name, status)
	}
	return float64(milliseconds) / 1e3, nil
}

// values returns the bytes of each argument.
func (k *driverKernel) values(args []Arg) (values [][]byte, err error) {
	for i, arg := range args {
		value := arg.Value
		if arg.Buffer != nil {
			b := arg.Buffer.(*driverBuffer)
			value = binary.LittleEndian.AppendUint64(nil, uint64(b.address)+uint64(b.guard))
		} else if arg.Local > 0 {
			return nil, fmt.Errorf("argument %d of %s is local memory, which only OpenCL passes as an argument", i+1, k.resources.Name)
		}
		values = append(values, value)
	}
	return values, nil
}

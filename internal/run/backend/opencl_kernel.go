//go:build linux

package backend

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"unsafe"

	"github.com/spillstat/spillstat/metrics"
)

func (d *clDevice) Load(p Program, symbol string) (Kernel, error) {
	program, err := d.build(p)
	if err != nil {
		return nil, err
	}
	var status int32
	k := &clKernel{device: d, handle: d.createKernel(program, symbol, &status)}
	if status == clInvalidKernelName {
		names := d.programInfo.of(program, clProgramKernelNames).text()
		return nil, noKernel(symbol, strings.FieldsFunc(names, func(r rune) bool { return r == ';' }))
	} else if status != 0 {
		return nil, clError("load "+symbol, status)
	}
	k.describe(symbol)
	return k, nil
}

func (d *clDevice) build(p Program) (program uintptr, err error) {
	var (
		status  int32
		pins    runtime.Pinner
		options []string
	)
	defer pins.Unpin()
	if src := p.Source; src.Text != "" || len(p.Image) == 0 {
		options = []string{"-cl-kernel-arg-info"}
		if src.Path != "" {
			src.Text = "#line 1 " + strconv.Quote(src.Path) + "\n" + src.Text
			folder := filepath.Dir(src.Path)
			// Drivers split their options at spaces, and not all heed quotes.
			if strings.ContainsAny(folder, " \t\"'\\#") {
				if f, err := os.Open(folder); err == nil {
					defer f.Close()
					folder = fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), f.Fd())
				}
			}
			options = append(options, "-I", folder)
		}
		options = append(options, src.Options...)
		text := terminated([]byte(src.Text))
		pins.Pin(&text[0])
		program = d.createProgramWithSource(d.context, 1, new(&text[0]), new(uintptr(len(src.Text))), &status)
	} else {
		pins.Pin(&p.Image[0])
		program = d.createProgramWithBinary(d.context, 1, new(d.id), new(uintptr(len(p.Image))), new(&p.Image[0]), nil, &status)
	}
	if status != 0 {
		return 0, clError("load the program", status)
	}
	status = d.buildProgram(program, 1, new(d.id), strings.Join(options, " "), 0, 0)
	if err = clError("build the program", status); status == clBuildProgramFailure || status == clInvalidBuildOptions {
		err = &CompileError{Log: cmp.Or(strings.TrimSpace(d.buildInfo.of(program, d.id, clProgramBuildLog).text()), err.Error())}
	}
	return program, err
}

type clKernel struct {
	device    *clDevice
	handle    uintptr
	params    []param
	resources metrics.Kernel
}

// clScalarSizes is for drivers that accept a scalar of the wrong size.
var clScalarSizes = map[string]int{
	"char": 1, "uchar": 1, "short": 2, "ushort": 2, "half": 2, "int": 4, "uint": 4, "float": 4, "long": 8, "ulong": 8, "double": 8,
}

// describe must come before any launch, whose __local arguments count as the kernel's own.
func (k *clKernel) describe(symbol string) {
	d := k.device
	k.resources = metrics.Kernel{Name: symbol, Target: d.info.Target}
	if v := d.workGroupInfo.of(k.handle, d.id, clKernelLocalMemSize); v.status == 0 {
		k.resources.Set(metrics.LDS, int(v.number()))
	}
	// A CPU has no scratch, and PoCL gives the same figure for every kernel.
	if v := d.workGroupInfo.of(k.handle, d.id, clKernelPrivateMemSize); v.status == 0 && d.info.IsGPU {
		k.resources.Set(metrics.Scratch, int(v.number()))
	}
	if count := d.kernelInfo.of(k.handle, clKernelNumArgs); count.status == 0 {
		k.params = make([]param, count.number())
	}
	for i := range k.params {
		switch space := d.argInfo.of(k.handle, uintptr(i), clKernelArgAddressQualifier); {
		case space.status != 0: // a binary need not say
		case space.number() == clKernelArgAddressPrivate:
			k.params[i] = param{kind: valueArg, size: clScalarSizes[d.argInfo.of(k.handle, uintptr(i), clKernelArgTypeName).text()]}
		case space.number() == clKernelArgAddressLocal:
			k.params[i].kind = localArg
		default:
			k.params[i].kind = bufferArg
		}
	}
}

func (k *clKernel) Resources() metrics.Kernel { return k.resources }

func (k *clKernel) Launch(shape Shape, args []Arg) (float64, error) {
	d, name := k.device, k.resources.Name
	if shape.SharedBytes != 0 {
		return 0, errors.New("OpenCL takes dynamic shared memory as a __local argument")
	}
	if err := checkArgs(name, k.params, args); err != nil {
		return 0, err
	}
	if err := k.setArgs(args); err != nil {
		return 0, err
	}
	var global, local [3]uintptr
	for i := range global {
		global[i], local[i] = uintptr(shape.Grid[i]*shape.Block[i]), uintptr(shape.Block[i])
	}
	var event uintptr
	if status := d.enqueueNDRangeKernel(d.queue, k.handle, uint32(shape.Dimensions), nil, &global, &local, 0, nil, &event); status != 0 {
		return 0, clError("launch "+name, status)
	}
	defer d.releaseEvent(event)
	if status := d.waitForEvents(1, &event); status != 0 {
		return 0, clError("finish "+name, status)
	}
	start, end := d.profilingInfo.of(event, clProfilingCommandStart), d.profilingInfo.of(event, clProfilingCommandEnd)
	if err := clError("time "+name, cmp.Or(start.status, end.status)); err != nil {
		return 0, err
	} else if end.number() < start.number() {
		return 0, fmt.Errorf("cannot time %s: the device's clock ran backwards", name)
	}
	return float64(end.number()-start.number()) / 1e9, nil
}

func (k *clKernel) setArgs(args []Arg) error {
	d := k.device
	local, _ := k.resources.Get(metrics.LDS)
	for i, arg := range args {
		size, value := len(arg.Value), unsafe.Pointer(unsafe.SliceData(arg.Value))
		if arg.Buffer != nil {
			size, value = pointerSize, unsafe.Pointer(new(arg.Buffer.(*clBuffer).middle))
		} else if arg.Local > 0 {
			size, value = arg.Local, nil
			// PoCL would abort.
			if most := d.info.SharedBytes; most > 0 && size > most-local {
				return fmt.Errorf("%s needs more than the device's %d bytes of local memory", k.resources.Name, most)
			}
			local += size
		}
		if status := d.setKernelArg(k.handle, uint32(i), uintptr(size), value); status != 0 {
			return clError(fmt.Sprintf("pass %s as argument %d of %s", arg.param(), i+1, k.resources.Name), status)
		}
	}
	return nil
}

// Package nvidia reads the kernels of NVIDIA cubins.
//
// A cubin gives registers per thread ([metrics.VGPRCount]), the stack
// ([metrics.Scratch]), static shared memory ([metrics.LDS]) and the kernel's bound on
// the size of a block. [metrics.Occupancy] follows from those.
//
// From CUDA 12.6, a cubin lists its spill instructions. [metrics.SpillBytes] is then 0
// for a kernel with none, and at least 1 for the others. In an older cubin it is 0 for
// a kernel with no stack, and otherwise unknown. As in the log of ptxas, spills to shared
// memory do not count.
//
// Package remark reads the logs of ptxas -v, and package scan finds cubins inside
// fatbins and libraries.
package nvidia

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/spillstat/spillstat/internal/code/object"

	"github.com/spillstat/spillstat/internal/model/compiler"
	"github.com/spillstat/spillstat/internal/model/symbol"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/metrics"
)

// A Cubin is what one cubin says.
type Cubin struct {
	Kernels []metrics.Kernel // without device functions
	// Relocatable says that the code is not linked yet (-rdc). Registers and stack
	// then leave out the kernel's callees.
	Relocatable bool
	Compilers   []string // the toolkits that made it, such as "cuda 13.2.51"
}

// ReadCubin reads the headers, symbols and attributes of a cubin. Of its code it reads only
// the first instructions of the functions that kernels call, and spills that may go to shared memory.
func ReadCubin(r io.ReaderAt, size int64) (*Cubin, error) {
	f, err := object.Open(io.NewSectionReader(r, 0, size))
	if err != nil {
		return nil, err
	}
	defer f.Rest()
	return FromObject(f)
}

// FromObject is [ReadCubin] for spillstat's own packages, which go on to read the instructions.
func FromObject(f *object.File) (*Cubin, error) {
	if f.Machine != elf.EM_CUDA {
		return nil, errors.New("the ELF file is not a cubin")
	}
	c := cubin{f}
	symbols, err := f.Symbols()
	if err != nil {
		return nil, err
	}
	if symbols == nil {
		return nil, errors.New("the cubin is damaged: it has no symbols")
	}
	arch, err := c.target()
	if err != nil {
		return nil, err
	}
	functions, err := c.functions(symbols, arch)
	if err != nil {
		return nil, err
	}

	result := &Cubin{Relocatable: f.Type == elf.ET_REL, Compilers: c.compilers()}
	result.Kernels = slices.Grow(result.Kernels, countKernels(functions))
	for i := range symbols {
		s := &symbols[i]
		if !isKernel(s) {
			continue
		}
		if s.Name == "" {
			return nil, errors.New("the symbol table is damaged: a kernel has no name")
		}
		k := metrics.Kernel{Name: symbol.Shared(s.Name), Target: arch}
		c.fill(&k, functions[uint32(i)], result.Relocatable)
		result.Kernels = append(result.Kernels, k)
	}
	c.addRecursion(result.Kernels, symbols)
	return result, nil
}

func countKernels(functions map[uint32]*function) (n int) {
	for _, f := range functions {
		if f.isKernel {
			n++
		}
	}
	return n
}

type cubin struct{ *object.File }

// target returns a name such as sm_90a. Where it is kept depends on the ABI version.
func (c cubin) target() (name string, err error) {
	const firstNewABI = 8
	flags := [2]byte{byte(c.Flags), byte(c.Flags >> 8)}
	number, specific := flags[0], flags[1]&0x08 != 0
	if c.ABIVersion >= firstNewABI {
		number, specific = flags[1], flags[0]&0x08 != 0
		err = c.eachAttribute(".nv.compat", func(attribute byte, value []byte) {
			specific = specific || attribute == compatSpecific && len(value) > 0 && value[0] != 0
		})
	}
	if specific {
		return fmt.Sprintf("sm_%da", number), err
	}
	return fmt.Sprintf("sm_%d", number), err
}

// compilers reads the note that ptxas and nvlink leave. Older cubins have only the
// release, in e_version: 129 for 12.9.
func (c cubin) compilers() []string {
	if s := c.Section(".note.nv.tkinfo"); s != nil {
		note, _ := c.Table(s) // without it, the figures are still whole
		return compiler.CUDA(note)
	}
	const oldest = 20
	if c.Toolkit >= oldest {
		return []string{fmt.Sprintf("cuda %d.%d", c.Toolkit/10, c.Toolkit%10)}
	}
	return nil
}

func (c cubin) fill(k *metrics.Kernel, f *function, relocatable bool) {
	k.Set(metrics.VGPRCount, f.registers.figure())
	shared, section := 0, c.Section(".nv.shared."+k.Name)
	if section != nil {
		shared = int(min(section.Size, metrics.Unbounded))
	}
	k.Set(metrics.LDS, shared)
	if !relocatable {
		k.ReservedLDS = uint16(target.LinkedReserve(k.Target, shared))
	}
	// Where a unit declares extern __shared__, all its kernels have a section. A barrier tells those that use it.
	k.SharedAtLaunch = section != nil && shared == int(k.ReservedLDS) && f.hasBarriers

	k.Set(metrics.Scratch, f.stack.figure())
	if f.stack.figure() == metrics.Unknown {
		k.Set(metrics.Scratch, f.frame.figure()) // a relocatable cubin has only this
	}
	if f.stack.given && f.stack.value == math.MaxUint32 {
		k.Set(metrics.DynamicStack, 1)
	}
	f.evidence.record(k)

	greatest := cmp.Or(f.threads, min(f.maxThreads, target.MostThreads))
	k.Launch = metrics.Launch{WaveSize: target.WarpSize, MinWorkgroup: f.threads, MaxWorkgroup: greatest}
	k.RegisterCap, k.SetsRegisters = f.registerCap, f.setsRegisters
	k.Derive()
}

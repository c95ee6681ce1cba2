// Package nvidia reads the kernels of NVIDIA cubins.
//
// A cubin gives registers per thread ([metrics.VGPRCount]), the stack
// ([metrics.Scratch]), static shared memory ([metrics.LDS]) and the kernel's bound on
// the size of a block. [metrics.Occupancy] follows from those.
//
// From CUDA 12.6, a cubin lists its spill instructions. [metrics.SpillBytes] is then 0
// for a kernel with none, and at least 1 for the others. In an older cubin it is 0 for
// a kernel with no stack, and otherwise unknown.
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
	"strings"

	"github.com/spillstat/spillstat/internal/base/binfile"
	"github.com/spillstat/spillstat/internal/code/sass"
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
	Relocatable  bool
	Compilers    []string // the toolkits that made it, such as "cuda 13.2.51"
	HasLines     bool     // it has the line table of -lineinfo, from which package scan gives sources
	HasFunctions bool     // it has device functions, besides ptxas's own routines
}

// ReadCubin reads the headers, symbols and attributes of a cubin. Of its code it reads only
// the first instructions of the functions that kernels call.
func ReadCubin(r io.ReaderAt, size int64) (*Cubin, error) {
	file := io.NewSectionReader(r, 0, size)
	f, err := sass.ELF(file)
	if err != nil {
		return nil, err
	}
	if f.Machine != elf.EM_CUDA || f.Class != elf.ELFCLASS64 || f.Data != elf.ELFDATA2LSB {
		return nil, errors.New("the ELF file is not a 64-bit cubin")
	}
	c := cubin{file: file, sections: make(map[string]*elf.Section, len(f.Sections))}
	for _, s := range f.Sections {
		c.sections[s.Name] = s
	}
	symbols, err := sass.Symbols(f, file)
	if err != nil {
		return nil, err
	}
	arch, err := c.target(f)
	if err != nil {
		return nil, err
	}
	functions, err := c.functions(symbols)
	if err != nil {
		return nil, err
	}

	result := &Cubin{Relocatable: f.Type == elf.ET_REL, Compilers: c.compilers(), HasLines: c.sections[".debug_line"] != nil}
	result.Kernels = slices.Grow(result.Kernels, countKernels(functions))
	for i := range symbols {
		s := &symbols[i]
		if !isKernel(s) {
			result.HasFunctions = result.HasFunctions || isFunction(s) && !strings.HasPrefix(s.Name, builtIn)
			continue
		}
		if s.Name == "" {
			return nil, errors.New("the symbol table is damaged: a kernel has no name")
		}
		k := metrics.Kernel{Name: symbol.Shared(s.Name), Target: arch}
		c.fill(&k, functions[symbolIndex(i)], result.Relocatable)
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

type cubin struct {
	file     *io.SectionReader
	sections map[string]*elf.Section
	buf      []byte
	read     uint64 // bytes of attributes so far
}

// target returns a name such as sm_90a. Where it is kept depends on the ABI version.
func (c *cubin) target(f *elf.File) (string, error) {
	const flagsOffset, firstNewABI = 48, 8
	flags, err := binfile.Read(nil, c.file, flagsOffset, 2, "the ELF header")
	if err != nil {
		return "", err
	}
	number, specific := flags[0], flags[1]&0x08 != 0
	if f.ABIVersion >= firstNewABI {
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
func (c *cubin) compilers() []string {
	if s := c.sections[".note.nv.tkinfo"]; s != nil {
		note, _ := binfile.Section(nil, c.file, s) // without it, the figures are still whole
		return compiler.CUDA(note)
	}
	const oldest = 20
	if version, err := binfile.Read(nil, c.file, sass.VersionOffset, 1, "the ELF header"); err == nil && version[0] >= oldest {
		return []string{fmt.Sprintf("cuda %d.%d", version[0]/10, version[0]%10)}
	}
	return nil
}

func (c *cubin) fill(k *metrics.Kernel, f *function, relocatable bool) {
	k.Set(metrics.VGPRCount, f.registers.figure())
	shared := 0
	if s := c.sections[".nv.shared."+k.Name]; s != nil {
		shared = int(min(s.Size, metrics.Unbounded))
	}
	k.Set(metrics.LDS, shared)
	if !relocatable {
		k.ReservedLDS = uint16(target.LinkedReserve(k.Target, shared))
	}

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
	k.Derive()
}

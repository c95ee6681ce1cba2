// Package nvidia reads the kernels of NVIDIA cubins.
//
// A cubin gives registers per thread ([metrics.VGPRCount]), the stack
// ([metrics.Scratch]) and static shared memory ([metrics.LDS]). It does not give
// [metrics.SpillBytes], but often bounds it: a kernel with no stack spills
// nothing, and one with listed spill instructions spills something.
//
// Package remark reads the logs of ptxas -v, which do give it, and package scan
// finds cubins inside fatbins and libraries.
package nvidia

import (
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/spillstat/spillstat/internal/base/binfile"
	"github.com/spillstat/spillstat/internal/code/sass"
	"github.com/spillstat/spillstat/internal/model/compiler"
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

// entryFlag marks a kernel in a symbol's st_other.
const entryFlag = 0x10

// ReadCubin reads the headers, symbols and attributes of a cubin, not its code.
func ReadCubin(r io.ReaderAt, size int64) (*Cubin, error) {
	file := io.NewSectionReader(r, 0, size)
	f, err := sass.ELF(file)
	if err != nil {
		return nil, err
	}
	if f.Machine != elf.EM_CUDA || f.Class != elf.ELFCLASS64 || f.Data != elf.ELFDATA2LSB {
		return nil, errors.New("the ELF file is not a 64-bit cubin")
	}
	c := cubin{file: file, sections: map[string]*elf.Section{}}
	for _, s := range f.Sections {
		c.sections[s.Name] = s
	}
	symbols, err := binfile.Guard("the symbol table", f.Symbols)
	if err != nil {
		return nil, err
	}
	target, err := c.target(f)
	if err != nil {
		return nil, err
	}
	functions, err := c.functions()
	if err != nil {
		return nil, err
	}

	result := &Cubin{Relocatable: f.Type == elf.ET_REL, Compilers: c.compilers()}
	for i, s := range symbols {
		if elf.ST_TYPE(s.Info) != elf.STT_FUNC || s.Other&entryFlag == 0 || s.Section == elf.SHN_UNDEF {
			continue
		}
		if s.Name == "" {
			return nil, errors.New("the symbol table is damaged: a kernel has no name")
		}
		k := metrics.Kernel{Name: s.Name, Target: target}
		if err := c.fill(&k, functions[uint32(i+1)]); err != nil { // debug/elf omits symbol 0
			return nil, err
		}
		result.Kernels = append(result.Kernels, k)
	}
	return result, nil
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

func (c *cubin) fill(k *metrics.Kernel, f function) error {
	k.Set(metrics.VGPRCount, f.registers.figure())
	k.Set(metrics.LDS, 0)
	if s := c.sections[".nv.shared."+k.Name]; s != nil {
		k.Set(metrics.LDS, int(min(s.Size, metrics.Unbounded)))
	}
	if k.Set(metrics.Scratch, f.stack.figure()); f.stack.figure() == metrics.Unknown {
		k.Set(metrics.Scratch, f.frame.figure()) // a relocatable cubin has only this
	}
	if f.stack.given && f.stack.value == math.MaxUint32 {
		k.Set(metrics.DynamicStack, 1)
	}

	if scratch, _ := k.Get(metrics.Scratch); f.frame.figure() == 0 && scratch == 0 && !k.MayHaveDynamicStack() {
		k.SetRange(metrics.SpillBytes, 0, 0)
		return nil
	}
	spills, err := c.listsSpills(k.Name)
	if spills {
		k.SetRange(metrics.SpillBytes, 1, metrics.Unbounded)
	}
	return err
}

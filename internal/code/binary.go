package code

import (
	"cmp"
	"debug/elf"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/base/binfile"
	"github.com/spillstat/spillstat/internal/code/amdgpu"
	"github.com/spillstat/spillstat/internal/code/isa"
	"github.com/spillstat/spillstat/internal/code/sass"
)

// A machineCode is a code object or a cubin.
type machineCode struct {
	file *io.SectionReader
	elf  *elf.File
	// One of these is set, if the target is known.
	amd    *amdgpu.Generation
	nvidia *sass.Generation

	symbols   []symbol // with addresses as their values
	functions []int    // indexes among symbols, by address
	byName    map[string]int
	stripped  bool // only kernels have symbols
	digests   bool

	// These are filled on first use.
	links       map[uint64]isa.Link
	descriptors map[string]int // like byName, for AMD's descriptors of kernels
	objects     []int          // like functions, for data
	sections    map[string]*elf.Section
	notes       map[elf.SectionIndex]*sass.Notes

	buf    []byte
	budget int64 // the bytes that may still be decoded, since damaged calls can lead anywhere
}

// Open reads the symbols of a code object or a cubin for the given target.
func Open(file *io.SectionReader, target string) (*Object, error) {
	m, err := openMachineCode(file, target)
	if err != nil {
		return nil, err
	}
	return newObject(m), nil
}

func openMachineCode(file *io.SectionReader, target string) (*machineCode, error) {
	f, err := sass.ELF(file) // which reads any other ELF file too
	if err != nil {
		return nil, err
	}
	m := &machineCode{
		file: file, elf: f, amd: amdgpu.For(target), nvidia: sass.For(target),
		notes: map[elf.SectionIndex]*sass.Notes{}, budget: 16*file.Size() + 16<<20,
	}
	table := f.SectionByType(elf.SHT_SYMTAB)
	if table == nil {
		table, m.stripped = f.SectionByType(elf.SHT_DYNSYM), true
	}
	m.symbols, err = m.readSymbols(table)
	if err != nil {
		return nil, err
	}
	m.byName = make(map[string]int, len(m.symbols)/2)
	for i := range m.symbols {
		s := &m.symbols[i]
		if !m.defines(s) {
			continue
		}
		s.Value += m.baseOf(s.Section) - m.elf.Sections[s.Section].Addr
		if elf.ST_TYPE(s.Info) == elf.STT_FUNC {
			m.byName[s.Name] = i
		}
	}
	m.functions = m.sorted(elf.STT_FUNC)
	return m, nil
}

func (m *machineCode) defines(s *symbol) bool {
	return s.Section != elf.SHN_UNDEF && s.Section < elf.SHN_LORESERVE && int(s.Section) < len(m.elf.Sections)
}

// baseOf returns the address of a section. Unless the file is a linked code object, all its
// sections start at 0, and their offsets in the file serve to tell them apart.
func (m *machineCode) baseOf(section elf.SectionIndex) uint64 {
	if m.elf.Type == elf.ET_DYN {
		return m.elf.Sections[section].Addr
	}
	return m.elf.Sections[section].Offset
}

// sorted returns the indexes of the symbols of one type, by address.
func (m *machineCode) sorted(kind elf.SymType) (indexes []int) {
	for i := range m.symbols {
		if s := &m.symbols[i]; elf.ST_TYPE(s.Info) == kind && m.defines(s) {
			indexes = append(indexes, i)
		}
	}
	slices.SortStableFunc(indexes, func(a, b int) int { return cmp.Compare(m.symbols[a].Value, m.symbols[b].Value) })
	return indexes
}

// around returns the last of some sorted symbols that starts at or before an address, and the
// first that starts after it. Either may be nil.
func (m *machineCode) around(sorted []int, address uint64) (before, after *symbol) {
	i, _ := slices.BinarySearchFunc(sorted, address, func(s int, address uint64) int { return cmp.Or(cmp.Compare(m.symbols[s].Value, address), -1) })
	if i > 0 {
		before = &m.symbols[sorted[i-1]]
	}
	if i < len(sorted) {
		after = &m.symbols[sorted[i]]
	}
	return before, after
}

// sizeOf returns the bytes of a function's own code. In a cubin, a kernel's symbol also spans
// the functions that ptxas has copied in after it.
func (m *machineCode) sizeOf(s *symbol) uint64 {
	if _, next := m.around(m.functions, s.Value); next != nil {
		return min(s.Size, next.Value-s.Value)
	}
	return s.Size
}

func (m *machineCode) symbol(name string) (*symbol, error) {
	i, ok := m.byName[name]
	if !ok {
		return nil, errNoSymbol
	}
	return &m.symbols[i], nil
}

// read returns bytes of a section, which stay valid until the next call.
func (m *machineCode) read(section elf.SectionIndex, address, size uint64) (data []byte, err error) {
	s, offset := m.elf.Sections[section], address-m.baseOf(section)
	if offset > s.FileSize || size > s.FileSize-offset {
		return nil, errors.New("it lies outside its section")
	}
	m.budget -= int64(min(size, binfile.MaxRead))
	if m.budget < 0 {
		return nil, errors.New("its functions overlap")
	}
	m.buf, err = binfile.Read(m.buf, m.file, s.Offset+offset, size, "the code")
	return m.buf, err
}

// nameOf undoes what ptxas does to the name of a function that it copies: $kernel$name.
func nameOf(s *symbol) string {
	if parts := strings.SplitN(s.Name, "$", 3); len(parts) == 3 && parts[0] == "" {
		return parts[2]
	}
	return s.Name
}

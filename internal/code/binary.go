package code

import (
	"cmp"
	"debug/elf"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/spillstat/spillstat/internal/code/flow"
	"github.com/spillstat/spillstat/internal/code/object"

	"github.com/spillstat/spillstat/internal/code/amdgpu"
	"github.com/spillstat/spillstat/internal/code/isa"
	"github.com/spillstat/spillstat/internal/code/sass"
)

// A machineCode is a code object or a cubin.
type machineCode struct {
	*object.File
	// One of these is set, if the target is known.
	amd    *amdgpu.Generation
	nvidia *sass.Generation

	symbols   []object.Symbol
	functions []int // indexes among symbols, by address
	byName    map[string]int
	digests   bool   // each function gets its digest and its tally while it is decoded
	bench     *bench // see inTurn
	held      []byte // a part of the file
	heldAt    uint64

	// These are filled on first use.
	links       map[uint64]isa.Link
	descriptors map[string]int // like byName, for AMD's descriptors of kernels
	objects     []int          // like functions, for data
	notes       map[elf.SectionIndex]*sass.Notes
}

func newMachineCode(f *object.File, target string) (*machineCode, error) {
	symbols, err := f.Symbols()
	if err != nil {
		return nil, err
	}
	m := &machineCode{File: f, amd: amdgpu.For(target), nvidia: sass.For(target), symbols: symbols, notes: map[elf.SectionIndex]*sass.Notes{}}
	m.functions = m.sorted(elf.STT_FUNC)
	m.byName = make(map[string]int, len(m.functions))
	for _, i := range m.functions {
		m.byName[symbols[i].Name] = i
	}
	return m, nil
}

// sorted returns the indexes of the symbols of one type, by address.
func (m *machineCode) sorted(kind elf.SymType) (indexes []int) {
	for i := range m.symbols {
		if s := &m.symbols[i]; s.Type == kind && s.Defined {
			indexes = append(indexes, i)
		}
	}
	slices.SortStableFunc(indexes, func(a, b int) int { return cmp.Compare(m.symbols[a].Address, m.symbols[b].Address) })
	return indexes
}

// around returns the last of some sorted symbols that starts at or before an address, and the
// first that starts after it. Either may be nil.
func (m *machineCode) around(sorted []int, address uint64) (before, after *object.Symbol) {
	i, _ := slices.BinarySearchFunc(sorted, address, func(s int, address uint64) int { return cmp.Or(cmp.Compare(m.symbols[s].Address, address), -1) })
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
func (m *machineCode) sizeOf(s *object.Symbol) uint64 {
	if _, next := m.around(m.functions, s.Address); next != nil {
		return min(s.Size, next.Address-s.Address)
	}
	return s.Size
}

func (m *machineCode) symbol(name string) (*object.Symbol, error) {
	i, ok := m.byName[name]
	if !ok {
		return nil, errNoSymbol
	}
	return &m.symbols[i], nil
}

// read returns bytes of a section, which stay valid until the next call.
func (m *machineCode) read(section elf.SectionIndex, address, size uint64) ([]byte, error) {
	s, offset := m.Sections[section], address-m.Base(section)
	if offset > s.FileSize || size > s.FileSize-offset {
		return nil, errors.New("it lies outside its section")
	}
	if at := s.Offset + offset - m.heldAt; at < uint64(len(m.held)) && size <= uint64(len(m.held))-at {
		return m.held[at:][:size], nil
	}
	return m.Read(s.Offset+offset, size, "the code")
}

// A bench is the memory for one kernel's analyses.
type bench struct {
	flow.Builder
	insts []isa.Placed
	code  []byte
}

var benches = sync.Pool{New: func() any { return new(bench) }}

// inTurn gives a bench to the kernel that is decoded next. It must be done with before release.
func (m *machineCode) inTurn() (release func()) {
	m.bench = benches.Get().(*bench)
	return func() {
		benches.Put(m.bench)
		m.bench = nil
	}
}

var holds = sync.Pool{New: func() any { return new([]byte) }}

// hold reads a linked code object's descriptors and code at once, which spares three system calls
// for each kernel. The caller must release them.
func (m *machineCode) hold() (release func()) {
	const most = 32 << 20
	from, to := m.Section(".rodata"), m.Section(".text")
	if from == nil || to == nil || to.Offset+to.FileSize-from.Offset > most {
		return func() {}
	}
	room := holds.Get().(*[]byte)
	if held, err := m.Copy(*room, from.Offset, to.Offset+to.FileSize-from.Offset); err == nil { // else each read tells what is wrong
		*room, m.held, m.heldAt = held, held, from.Offset
	}
	return func() {
		m.held = nil
		holds.Put(room)
	}
}

// nameOf undoes what ptxas does to the name of a function that it copies: $kernel$name.
func nameOf(s *object.Symbol) string {
	if parts := strings.SplitN(s.Name, "$", 3); len(parts) == 3 && parts[0] == "" {
		return parts[2]
	}
	return s.Name
}

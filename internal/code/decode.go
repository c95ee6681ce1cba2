package code

import (
	"debug/elf"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/base/binfile"
	"github.com/spillstat/spillstat/internal/code/isa"
	"github.com/spillstat/spillstat/internal/code/sass"
)

func (m *machineCode) kernel(name string) (*function, error) {
	if m.amd == nil && m.nvidia == nil {
		return nil, errUnknownTarget
	}
	s, err := m.symbol(name)
	if err != nil {
		return nil, err
	}
	if err := m.loadLinks(); err != nil {
		return nil, err
	}
	f := &function{callee: callee{address: s.Value}, name: name}
	if m.amd != nil {
		f.buffered, err = m.isBuffered(name)
	}
	m.decodeSymbol(f, s, true)
	return f, err
}

// isBuffered reads from an AMD kernel's descriptor whether it is given a buffer for its scratch.
func (m *machineCode) isBuffered(kernel string) (bool, error) {
	const properties, privateSegmentBuffer = 56, 1
	if m.descriptors == nil {
		m.descriptors = map[string]int{}
		for i := range m.symbols {
			if name, ok := strings.CutSuffix(m.symbols[i].Name, ".kd"); ok && m.defines(&m.symbols[i]) {
				m.descriptors[name] = i
			}
		}
	}
	i, ok := m.descriptors[kernel]
	if !ok {
		return false, errNoSymbol
	}
	s := &m.symbols[i]
	data, err := m.read(s.Section, s.Value+properties, 1)
	if err != nil {
		return false, fmt.Errorf("the descriptor of %.200s is damaged: %w", kernel, err)
	}
	return data[0]&privateSegmentBuffer != 0, nil
}

func (m *machineCode) function(c callee) *function {
	f := &function{callee: c, name: fmt.Sprintf("function at %#x", c.address)}
	s, next := m.around(m.functions, c.address)
	switch {
	case s != nil && s.Value == c.address:
		f.name = nameOf(s)
		m.decodeSymbol(f, s, false)
	case m.amd != nil && s != nil && c.address-s.Value < s.Size:
		f.err = errors.New("a call leads to it, and no function starts there")
	default:
		m.decodeUnsized(f, next, false)
	}
	return f
}

func (m *machineCode) decodeSymbol(f *function, s *symbol, kernel bool) {
	if s.Size == 0 { // as in assembly that was written without .size
		_, next := m.around(m.functions, s.Value)
		m.decodeUnsized(f, next, kernel)
		return
	}
	m.decode(f, s.Section, m.sizeOf(s), isa.Function{Kernel: kernel})
}

// decodeUnsized decodes a function whose end only its instructions tell, in ever larger parts.
func (m *machineCode) decodeUnsized(f *function, next *symbol, kernel bool) {
	for i, s := range m.elf.Sections {
		section := elf.SectionIndex(i)
		offset := f.address - m.baseOf(section)
		if s.Flags&elf.SHF_EXECINSTR == 0 || offset >= s.FileSize {
			continue
		}
		most := s.FileSize - offset
		if next != nil {
			most = min(most, next.Value-f.address)
		}
		for size := uint64(4096); ; size *= 4 {
			m.decode(f, section, min(size, most), isa.Function{Kernel: kernel, Unsized: true})
			if size >= min(most, binfile.MaxRead) || f.err == nil && uint64(f.Size) < size {
				return
			}
		}
	}
	f.err = errors.New("it lies outside the code")
}

func (m *machineCode) decode(f *function, section elf.SectionIndex, size uint64, input isa.Function) {
	var notes *sass.Notes
	if m.nvidia != nil {
		notes, f.err = m.notesOf(section)
		if f.err != nil {
			return
		}
	}
	input.Address, input.Links = f.address, m.links
	input.Code, f.err = m.read(section, f.address, size)
	switch {
	case f.err != nil:
		return
	case m.amd != nil:
		f.Body, f.err = m.amd.Decode(&input, f.buffered)
	default:
		f.Body, f.err = m.nvidia.Decode(&input, notes)
	}
	if f.err == nil && f.Size > blankSize && !slices.ContainsFunc(f.Instructions, func(in isa.Instruction) bool { return !isAccess(in) }) {
		f.err = errors.New("it has no end")
	}
	if m.digests {
		f.digest = m.digestOf(f, input.Code[:f.Size])
	}
}

// Code that was overwritten with zeros decodes, and has no branch, call or return. Nor has a
// function that only traps, but that is no longer than blankSize.
const blankSize = 32

func (m *machineCode) section(name string) *elf.Section {
	if m.sections == nil {
		m.sections = make(map[string]*elf.Section, len(m.elf.Sections))
		for _, s := range m.elf.Sections {
			m.sections[s.Name] = s
		}
	}
	return m.sections[name]
}

func (m *machineCode) notesOf(section elf.SectionIndex) (notes *sass.Notes, err error) {
	if known := m.notes[section]; known != nil {
		return known, nil
	}
	var data []byte
	if s := m.section(".nv.info" + strings.TrimPrefix(m.elf.Sections[section].Name, ".text")); s != nil {
		data, err = m.table(s)
	}
	if err == nil {
		notes, err = sass.ReadNotes(data, m.baseOf(section))
	}
	if err != nil {
		return nil, err
	}
	m.notes[section] = notes
	return notes, nil
}

// table is like read, for a whole section.
func (m *machineCode) table(s *elf.Section) (data []byte, err error) {
	m.budget -= int64(min(s.FileSize, binfile.MaxRead))
	if m.budget < 0 {
		return nil, errors.New("the sections of the file overlap")
	}
	m.buf, err = binfile.Section(m.buf, m.file, s)
	return m.buf, err
}

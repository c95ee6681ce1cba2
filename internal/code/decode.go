package code

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/spillstat/spillstat/internal/code/flow"
	"github.com/spillstat/spillstat/internal/code/object"
	"github.com/spillstat/spillstat/internal/code/tally"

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
	f := &function{callee: callee{address: s.Address}, name: name, isKernel: true, bench: m.bench}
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
			if name, ok := strings.CutSuffix(m.symbols[i].Name, ".kd"); ok && m.symbols[i].Defined {
				m.descriptors[name] = i
			}
		}
	}
	i, ok := m.descriptors[kernel]
	if !ok {
		return false, errNoSymbol
	}
	s := &m.symbols[i]
	data, err := m.read(s.Section, s.Address+properties, 1)
	if err != nil {
		return false, fmt.Errorf("the descriptor of %.200s is damaged: %w", kernel, err)
	}
	return data[0]&privateSegmentBuffer != 0, nil
}

func (m *machineCode) function(c callee) *function {
	f := &function{callee: c, name: fmt.Sprintf("function at %#x", c.address)}
	s, next := m.around(m.functions, c.address)
	switch {
	case s != nil && s.Address == c.address:
		f.name = strings.Clone(nameOf(s)) // or it would keep every name in memory
		m.decodeSymbol(f, s, false)
	case m.amd != nil && s != nil && c.address-s.Address < s.Size:
		f.err = errors.New("a call leads to it, and no function starts there")
	default:
		m.decodeUnsized(f, next, false)
	}
	return f
}

func (m *machineCode) decodeSymbol(f *function, s *object.Symbol, kernel bool) {
	if s.Size == 0 { // as in assembly that was written without .size
		_, next := m.around(m.functions, s.Address)
		m.decodeUnsized(f, next, kernel)
		return
	}
	m.decode(f, s.Section, m.sizeOf(s), isa.Function{Kernel: kernel})
}

// decodeUnsized decodes a function whose end only its instructions tell, in ever larger parts.
func (m *machineCode) decodeUnsized(f *function, next *object.Symbol, kernel bool) {
	for i, s := range m.Sections {
		section := elf.SectionIndex(i)
		offset := f.address - m.Base(section)
		if s.Flags&elf.SHF_EXECINSTR == 0 || offset >= s.FileSize {
			continue
		}
		most := s.FileSize - offset
		if next != nil {
			most = min(most, next.Address-f.address)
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

var rooms = sync.Pool{New: func() any { return new(isa.Room) }}

func (m *machineCode) decode(f *function, section elf.SectionIndex, size uint64, input isa.Function) {
	var notes *sass.Notes
	if m.nvidia != nil {
		notes, f.err = m.notesOf(section)
		if f.err != nil {
			return
		}
	}
	room := rooms.Get().(*isa.Room)
	defer rooms.Put(room)
	room.All = room.All[:0]
	input.Address, input.Links, input.Room = f.address, m.links, room
	f.section, f.graph = section, nil
	input.Code, f.err = m.read(section, f.address, size)
	switch {
	case f.err != nil:
		return
	case m.amd != nil:
		f.Body, f.err = m.amd.Function(&input, f.buffered)
	default:
		f.Body, f.err = m.nvidia.Function(&input, notes)
	}
	if f.err == nil && f.Size > blankSize && !slices.ContainsFunc(f.Instructions, func(in isa.Instruction) bool { return !isAccess(in) }) {
		f.err = errors.New("it has no end")
	}
	if m.digests {
		all := m.sweep(f, room.All, input.Code[:f.Size])
		room.All, f.tally = all.Insts, new(tally.Of(all, nil))
		f.digest = m.digestOf(f, input.Code[:f.Size])
	}
	f.References = nil
}

func (m *machineCode) whole(f *function) *flow.Func {
	code, _ := m.read(f.section, f.address, uint64(f.Size)) // it has been read before
	room := cmp.Or(f.bench, &bench{})
	room.code = append(room.code[:0], code...)
	all := m.sweep(f, room.insts[:0], room.code)
	room.insts = all.Insts
	return all
}

// sweep decodes all of a function into insts, unless they are there already.
func (m *machineCode) sweep(f *function, insts []isa.Placed, code []byte) *flow.Func {
	if m.amd != nil {
		if len(insts) == 0 {
			insts = m.amd.DecodeAll(insts, f.address, code)
		}
		return f.newFunc(insts, m.amd, code)
	}
	insts = m.nvidia.DecodeAll(insts, f.address, code)
	for i, notes := 0, m.notes[f.section]; i < len(insts); i++ {
		if in := &insts[i]; in.Space == isa.Shared && notes.IsSpill(in.Address) {
			in.Class = isa.Park
		}
	}
	return f.newFunc(insts, m.nvidia, code)
}

// Code that was overwritten with zeros decodes, and has no branch, call or return. Nor has a
// function that only traps, but that is no longer than blankSize.
const blankSize = 32

func (m *machineCode) notesOf(section elf.SectionIndex) (*sass.Notes, error) {
	if known := m.notes[section]; known != nil {
		return known, nil
	}
	data, err := m.Table(m.Section(".nv.info" + strings.TrimPrefix(m.Sections[section].Name, ".text")))
	if err != nil {
		return nil, err
	}
	notes, err := sass.ReadNotes(data, m.Base(section))
	if err != nil {
		return nil, err
	}
	m.notes[section] = notes
	return notes, nil
}

package code

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"sync"

	"github.com/spillstat/spillstat/internal/base/binfile"
	"github.com/spillstat/spillstat/internal/code/lines"
)

// debugRooms holds memory for each debug section. Those are most of a library, and a table keeps no part of them.
var debugRooms = sync.Pool{New: func() any { return map[string][]byte{} }}

func (m *machineCode) lines(scope lines.Scope) (*lines.Table, error) {
	sections, rooms := map[string][]byte{}, debugRooms.Get().(map[string][]byte)
	defer debugRooms.Put(rooms)
	for _, name := range lines.Sections {
		s := m.Section(name)
		if s == nil {
			continue
		}
		if s.Size > binfile.MaxRead {
			return nil, fmt.Errorf("section %s is larger than the limit of %d MiB", name, binfile.MaxRead>>20)
		}
		data, err := m.Content(rooms[name], s)
		if err != nil {
			return nil, err
		}
		sections[name], rooms[name] = data, data
	}
	if m.Type != elf.ET_DYN {
		if err := m.relocate(sections); err != nil {
			return nil, err
		}
	}
	return binfile.Guard("the line table", func() (*lines.Table, error) { return lines.Read(sections, m.Machine == elf.EM_CUDA, scope) })
}

// relocate fills in the addresses and offsets of debug sections. debug/elf does so for neither vendor.
func (m *machineCode) relocate(sections map[string][]byte) error {
	wide := uint32(amdAbsolute64)
	if m.Machine == elf.EM_CUDA {
		wide = cudaAddress64
	}
	for _, s := range m.Sections {
		if !isRelocations(s) || int(s.Info) >= len(m.Sections) {
			continue
		}
		data := sections[m.Sections[s.Info].Name]
		if data == nil {
			continue
		}
		err := m.eachRelocation(s, func(r relocation) {
			place := data[min(r.offset, uint64(len(data))):]
			switch {
			case r.kind == wide && len(place) >= 8:
				binary.LittleEndian.PutUint64(place, binary.LittleEndian.Uint64(place)+r.Target)
			case r.kind != wide && len(place) >= 4: // an offset into another debug section
				binary.LittleEndian.PutUint32(place, binary.LittleEndian.Uint32(place)+uint32(r.Target-r.base))
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

package code

import (
	"debug/elf"
	"encoding/binary"

	"github.com/spillstat/spillstat/internal/code/isa"
)

// The types of relocation that need telling apart, from LLVM's guide to the AMDGPU back end.
const (
	amdAbsolute64 = 3 // R_AMDGPU_ABS64
	amdTableLow   = 8 // R_AMDGPU_GOTPCREL32_LO
	cudaAddress64 = 2 // R_CUDA_64
)

type relocation struct {
	offset uint64
	kind   uint32
	base   uint64 // the address of the section that holds the target
	isa.Link
}

// eachRelocation visits the entries of a section of type REL or RELA. In the first, the addend
// lies in the place that is patched, and is left out.
func (m *machineCode) eachRelocation(s *elf.Section, visit func(relocation)) (err error) {
	size := 16
	if s.Type == elf.SHT_RELA {
		size = 24
	}
	symbols := m.symbols
	if int(s.Link) < len(m.Sections) && m.Sections[s.Link].Type == elf.SHT_DYNSYM {
		symbols, err = m.SymbolsOf(m.Sections[s.Link])
		if err != nil {
			return err
		}
	}
	data, err := m.Table(s)
	for ; len(data) >= size; data = data[size:] {
		info := binary.LittleEndian.Uint64(data[8:])
		r := relocation{offset: binary.LittleEndian.Uint64(data), kind: elf.R_TYPE64(info)}
		if size == 24 {
			r.Target = binary.LittleEndian.Uint64(data[16:])
		}
		if i := int(elf.R_SYM64(info)); i > 0 && i < len(symbols) {
			r.Target += symbols[i].Address
			r.Name, r.External = symbols[i].Name, !symbols[i].Defined
			if !r.External {
				r.base = m.Base(symbols[i].Section)
			}
		}
		visit(r)
	}
	return err
}

func isRelocations(s *elf.Section) bool { return s.Type == elf.SHT_REL || s.Type == elf.SHT_RELA }

// loadLinks reads the relocations of the code, and those that fill the global offset table. The
// others fill variables, which a program can change.
func (m *machineCode) loadLinks() error {
	if m.links != nil {
		return nil
	}
	links, table := map[uint64]isa.Link{}, m.Section(".got")
	for _, s := range m.Sections {
		var err error
		switch {
		case !isRelocations(s) || int(s.Info) >= len(m.Sections):
		case m.Type == elf.ET_DYN && table != nil && s.Flags&elf.SHF_ALLOC != 0:
			err = m.eachRelocation(s, func(r relocation) {
				if r.offset-table.Addr < table.Size {
					r.ViaTable = true
					links[r.offset] = r.Link
				}
			})
		case m.Type != elf.ET_DYN && m.Sections[s.Info].Flags&elf.SHF_EXECINSTR != 0:
			err = m.eachRelocation(s, func(r relocation) {
				r.ViaTable = m.amd != nil && r.kind == amdTableLow
				links[m.Base(elf.SectionIndex(s.Info))+r.offset] = r.Link
			})
		}
		if err != nil {
			return err
		}
	}
	m.links = links
	return nil
}

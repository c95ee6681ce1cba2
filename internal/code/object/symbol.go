package object

import (
	"cmp"
	"debug/elf"
	"errors"
)

// A Symbol is an entry of a symbol table.
type Symbol struct {
	Name        string
	Value, Size uint64
	Address     uint64 // by [File.Base], if it is Defined
	Section     elf.SectionIndex
	Type        elf.SymType
	Other       byte
	Defined     bool // it lies in a section of this file
}

// IsFunction reports whether s is a kernel or a function that the file defines.
func (s *Symbol) IsFunction() bool { return s.Type == elf.STT_FUNC && s.Defined }

// Symbols returns the file's symbols by their numbers. A stripped code object has only those of
// its kernels, and one without sections has none.
func (f *File) Symbols() ([]Symbol, error) {
	return f.SymbolsOf(cmp.Or(f.SectionByType(elf.SHT_SYMTAB), f.SectionByType(elf.SHT_DYNSYM)))
}

// SymbolsOf is like Symbols, for one table.
func (f *File) SymbolsOf(table *elf.Section) ([]Symbol, error) {
	if known, ok := f.symbols[table]; ok || table == nil {
		return known, nil
	}
	names, err := f.names(table.Link)
	if err != nil {
		return nil, err
	}
	data, err := f.Table(table)
	if err != nil {
		return nil, err
	}
	if len(data)%elf.Sym64Size != 0 {
		return nil, errors.New("the symbol table is cut short")
	}
	symbols := make([]Symbol, len(data)/elf.Sym64Size)
	for i := range symbols {
		entry, s := data[i*elf.Sym64Size:], &symbols[i]
		*s = Symbol{
			Type: elf.ST_TYPE(entry[4]), Other: entry[5], Section: elf.SectionIndex(le.Uint16(entry[6:])),
			Value: le.Uint64(entry[8:]), Size: le.Uint64(entry[16:]),
		}
		if s.Name, err = f.nameAt(names, le.Uint32(entry)); err != nil {
			return nil, err
		}
		s.Defined = s.Section != elf.SHN_UNDEF && s.Section < elf.SHN_LORESERVE && int(s.Section) < len(f.Sections)
		s.Address = s.Value
		if s.Defined {
			s.Address += f.Base(s.Section) - f.Sections[s.Section].Addr
		}
	}
	f.symbols[table] = symbols
	return symbols, nil
}

package code

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"strings"
)

// A symbol is the part of an [elf.Symbol] that is used here.
type symbol struct {
	Name        string
	Value, Size uint64
	Section     elf.SectionIndex
	Info        byte
}

// readSymbols returns a table's symbols by their numbers. Unlike debug/elf it does not copy each
// name, which for a library of long template names costs as much as all the rest of a scan.
func (m *machineCode) readSymbols(table *elf.Section) ([]symbol, error) {
	if table == nil { // as in a code object that has only segments
		return nil, nil
	}
	if int(table.Link) >= len(m.elf.Sections) {
		return nil, errors.New("the symbol table is damaged: it has no names")
	}
	text, err := m.table(m.elf.Sections[table.Link])
	if err != nil {
		return nil, err
	}
	names := string(text)
	data, err := m.table(table)
	if err != nil {
		return nil, err
	}
	symbols := make([]symbol, len(data)/elf.Sym64Size)
	for i := range symbols {
		entry := data[i*elf.Sym64Size:]
		name, _, _ := strings.Cut(names[min(uint64(binary.LittleEndian.Uint32(entry)), uint64(len(names))):], "\x00")
		m.budget -= int64(len(name) / 16) // damaged names can all share one long text
		if m.budget < 0 {
			return nil, errors.New("the symbol table is damaged: its names overlap")
		}
		symbols[i] = symbol{
			Name: name, Info: entry[4], Section: elf.SectionIndex(binary.LittleEndian.Uint16(entry[6:])),
			Value: binary.LittleEndian.Uint64(entry[8:]), Size: binary.LittleEndian.Uint64(entry[16:]),
		}
	}
	return symbols, nil
}

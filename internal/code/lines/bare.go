package lines

import (
	"debug/dwarf"
	"encoding/binary"
	"errors"

	"github.com/spillstat/spillstat/internal/model/traffic"
)

// A cubin built with -lineinfo, and a code object built with -gline-directives-only, have .debug_line
// and no .debug_info.

// debug/dwarf reads a line program only through a unit. These are the least that make one, for
// a program at offset 0.
var (
	oneAbbreviation = []byte{1, byte(dwarf.TagCompileUnit), 0, byte(dwarf.AttrStmtList), 0x06, 0, 0, 0} // 0x06 is DW_FORM_data4
	oneUnit         = []byte{12, 0, 0, 0, 2, 0, 0, 0, 0, 0, 8, 1, 0, 0, 0, 0}                           // DWARF 2, with addresses of 8 bytes
)

// readBare reads every line program, without the units that they belong to.
func readBare(sections map[string][]byte, isCubin bool, scope Scope) (*Table, error) {
	m := rowMaker{checksums: map[string]traffic.Checksum{}, scope: scope}
	if isCubin {
		m.scope, m.strings, m.known = nil, sections[".debug_str"], map[uint64]string{}
	}
	programs := cursor(sections[".debug_line"])
	for len(programs) >= 4 { // a linker leaves one for each unit
		size, ok := sizeOf(programs)
		if !ok {
			return nil, errors.New("a line program runs past the end of its section")
		}
		if err := m.readAlone(programs.take(size), sections); err != nil {
			return nil, err
		}
	}
	return m.table(), nil
}

// sizeOf returns the size of the first of some programs, and whether all of it is there.
func sizeOf(programs []byte) (size uint64, ok bool) {
	field, length := uint64(4), uint64(binary.LittleEndian.Uint32(programs))
	if isWide(programs) && len(programs) >= 12 {
		field, length = 12, binary.LittleEndian.Uint64(programs[4:])
	}
	return field + length, length <= uint64(len(programs))-field
}

func (m *rowMaker) readAlone(program []byte, sections map[string][]byte) error {
	data, err := dwarf.New(oneAbbreviation, nil, nil, oneUnit, program, nil, nil, sections[".debug_str"])
	if err != nil {
		return err
	}
	if err := data.AddSection(".debug_line_str", sections[".debug_line_str"]); err != nil {
		return err
	}
	unit, err := data.Reader().Next()
	if err != nil {
		return err
	}
	return m.read(program, data, unit)
}

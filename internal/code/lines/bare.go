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
func readBare(sections map[string][]byte, isCubin bool) (*Table, error) {
	var rows []Row
	checksums := map[string]traffic.Checksum{}
	programs := cursor(sections[".debug_line"])
	for len(programs) >= 4 { // a linker leaves one for each unit
		size, ok := sizeOf(programs)
		if !ok {
			return nil, errors.New("a line program runs past the end of its section")
		}
		program := programs.take(size)
		some, err := readProgram(program, sections, checksums)
		if err != nil {
			return nil, err
		}
		if isCubin && !isWide(program) {
			addFrames(some, callsOf(program), sections[".debug_str"])
		}
		rows = append(rows, some...)
	}
	table := New(rows)
	table.Checksums = checksums
	return table, nil
}

// sizeOf returns the size of the first of some programs, and whether all of it is there.
func sizeOf(programs []byte) (size uint64, ok bool) {
	field, length := uint64(4), uint64(binary.LittleEndian.Uint32(programs))
	if isWide(programs) && len(programs) >= 12 {
		field, length = 12, binary.LittleEndian.Uint64(programs[4:])
	}
	return field + length, length <= uint64(len(programs))-field
}

func readProgram(program []byte, sections map[string][]byte, checksums map[string]traffic.Checksum) ([]Row, error) {
	digests, err := digestsOf(program)
	if err != nil {
		return nil, err
	}
	data, err := dwarf.New(oneAbbreviation, nil, nil, oneUnit, program, nil, nil, sections[".debug_str"])
	if err != nil {
		return nil, err
	}
	if err := data.AddSection(".debug_line_str", sections[".debug_line_str"]); err != nil {
		return nil, err
	}
	unit, err := data.Reader().Next()
	if err != nil {
		return nil, err
	}
	reader, err := data.LineReader(unit)
	if err != nil {
		return nil, err
	}
	noteChecksums(checksums, reader.Files(), digests)
	return appendRows(nil, reader, nil)
}

package lines

// With -lineinfo, a cubin has .debug_line and no .debug_info. Its line programs name inlined
// functions by an extended opcode of NVIDIA's, which debug/dwarf skips.

import (
	"debug/dwarf"
	"encoding/binary"
	"errors"

	"github.com/spillstat/spillstat/internal/base/binfile"
	"github.com/spillstat/spillstat/internal/model/traffic"
)

// debug/dwarf reads a line program only through a unit. These are the least that make one, for
// a program at offset 0.
var (
	oneAbbreviation = []byte{1, byte(dwarf.TagCompileUnit), 0, byte(dwarf.AttrStmtList), 0x06, 0, 0, 0} // 0x06 is DW_FORM_data4
	oneUnit         = []byte{12, 0, 0, 0, 2, 0, 0, 0, 0, 0, 8, 1, 0, 0, 0, 0}                           // DWARF 2, with addresses of 8 bytes
)

func readCubin(programs, names []byte) (*Table, error) {
	var rows []Row
	checksums := map[string]traffic.Checksum{}
	for len(programs) >= 4 { // nvlink leaves one for each unit
		size := 4 + uint64(binary.LittleEndian.Uint32(programs))
		if size > uint64(len(programs)) {
			return nil, errors.New("a line program runs past the end of its section")
		}
		some, err := readProgram(programs[:size], checksums)
		if err != nil {
			return nil, err
		}
		addFrames(some, callsOf(programs[:size]), names)
		rows, programs = append(rows, some...), programs[size:]
	}
	table := New(rows)
	table.Checksums = checksums
	return table, nil
}

func readProgram(program []byte, checksums map[string]traffic.Checksum) ([]Row, error) {
	digests, err := digestsOf(program)
	if err != nil {
		return nil, err
	}
	data, err := dwarf.New(oneAbbreviation, nil, nil, oneUnit, program, nil, nil, nil)
	if err != nil {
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

// An inlinedCall is the operands of DW_LNE_NVIDIA_inlined_call, which hold until the next one.
type inlinedCall struct {
	row  uint64 // of the call, counted from 1 in its sequence; 0 if the code is not inlined
	name uint64 // an offset in .debug_str
}

// callsOf returns the inlined call of each row of a program that debug/dwarf has accepted.
func callsOf(program []byte) (calls []inlinedCall) {
	const (
		headerSizeAt, opcodeBaseAt         = 6, 14 // in DWARF 2 and 3
		extended, copyRow, fixedAdvance    = 0, 1, 9
		endSequence, inlinedCallOp, nameOp = 1, 0x90, 0x91
	)
	if binary.LittleEndian.Uint16(program[4:]) > 3 {
		return nil
	}
	opcodeBase, operands := program[opcodeBaseAt], program[opcodeBaseAt:]
	code := cursor(program)
	code.take(headerSizeAt + 4 + uint64(binary.LittleEndian.Uint32(program[headerSizeAt:])))
	var current inlinedCall
	for len(code) > 0 {
		switch op := code.take(1)[0]; {
		case op >= opcodeBase || op == copyRow:
			calls = append(calls, current)
		case op == fixedAdvance:
			code.take(2)
		case op == extended:
			body := code.take(code.number())
			switch body.byte() {
			case endSequence:
				calls, current = append(calls, inlinedCall{}), inlinedCall{}
			case inlinedCallOp:
				current.row = body.number()
				current.name = body.number()
			case nameOp:
				current.name = body.number()
			}
		default:
			for range operands[op] {
				code.number()
			}
		}
	}
	return calls
}

func addFrames(rows []Row, calls []inlinedCall, names []byte) {
	if len(calls) != len(rows) {
		return
	}
	first := 0 // of the sequence
	known := map[uint64]string{}
	for i, call := range calls {
		if call.row != 0 && call.row <= uint64(i-first) {
			if _, ok := known[call.name]; !ok {
				known[call.name] = binfile.CString(names[min(call.name, uint64(len(names))):])
			}
			caller := rows[first+int(call.row)-1]
			rows[i].Inlined = inside(traffic.Frame{Function: known[call.name], CalledAt: caller.Place}, caller.Inlined)
		}
		if rows[i].End {
			first = i + 1
		}
	}
}

package lines

// A cubin's line programs name inlined functions by an extended opcode of NVIDIA's, which
// debug/dwarf skips.

import (
	"encoding/binary"

	"github.com/spillstat/spillstat/internal/base/binfile"
	"github.com/spillstat/spillstat/internal/model/traffic"
)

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

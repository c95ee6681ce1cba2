package lines

// This file runs a line program, whose files debug/dwarf has read. That package skips the opcodes by
// which NVIDIA names inlined functions, and is slower over a library's rows.

import (
	"debug/dwarf"
	"errors"
	"fmt"
	"math"
	"path"

	"github.com/spillstat/spillstat/internal/base/binfile"
	"github.com/spillstat/spillstat/internal/model/traffic"
)

// The standard opcodes, and then the extended ones.
const (
	extended, copyRow, advanceAddress, advanceLine, setFile = 0, 1, 2, 3, 4
	addConstant, addFixed                                   = 8, 9

	endSequence, setAddress, nvidiaCall, nvidiaName = 1, 2, 0x90, 0x91
)

// maxRows bounds the memory for one file's table. A row can be stored in one byte, or compressed in less.
const maxRows = 8 << 20

// A state is the registers of a program.
type state struct {
	address, file uint64
	line          int
	end           bool
	// In a cubin's inlined code, call is the row of the call, counted from 1 in its sequence, and name
	// is an offset in .debug_str.
	call, name uint64
}

// A rowMaker keeps the rows of some programs that reach into a scope.
type rowMaker struct {
	rows      []Row
	checksums map[string]traffic.Checksum
	scope     Scope
	// These are set for a cubin, whose scope must be nil.
	strings []byte            // its .debug_str
	known   map[uint64]string // by offset

	files    []string // of the current program
	sequence int      // the index of the current one's first row
	// No address between these is in the scope. Most rows lie between those of the row before.
	gapStart, gapEnd uint64
}

// read adds the rows and the checksums of the program of a unit.
func (m *rowMaker) read(programs cursor, data *dwarf.Data, unit *dwarf.Entry) error {
	h := headerOf(programs)
	digests, err := h.digests()
	if err != nil {
		return err
	}
	reader, err := data.LineReader(unit)
	if reader == nil || err != nil {
		return err
	}
	noteChecksums(m.checksums, reader.Files(), digests)
	return m.run(h, reader.Files())
}

func (m *rowMaker) table() *Table {
	table := New(m.rows)
	table.Checksums = m.checksums
	return table
}

func (m *rowMaker) run(h *header, files []*dwarf.LineFile) error {
	m.files, m.sequence = make([]string, len(files)), len(m.rows)
	for i, file := range files {
		if file != nil {
			m.files[i] = path.Clean(file.Name)
		}
	}
	start := state{file: 1, line: 1}
	now, last := start, state{end: true}
	for code := h.code; len(code) > 0; {
		isRow, err := h.step(&code, &now)
		if err != nil {
			return err
		} else if !isRow {
			continue
		}
		// Only now is it known how far the last row reaches.
		if !last.end && m.reaches(last.address, now.address) {
			m.add(&last)
		}
		last = now
		if now.end {
			m.add(&now)
			now, m.sequence = start, len(m.rows)
		}
		if len(m.rows) > maxRows {
			return fmt.Errorf("it has more rows than the limit of %d", maxRows)
		}
	}
	if !last.end {
		m.add(&last)
	}
	return nil
}

// step runs one instruction, and reports whether that makes a row.
func (h *header) step(code *cursor, s *state) (isRow bool, _ error) {
	switch op := code.byte(); {
	case op >= h.opcodeBase:
		s.address += uint64(h.advances[op].address)
		s.line += int(h.advances[op].line)
		return true, nil
	case op == copyRow:
		return true, nil
	case op == advanceAddress:
		s.address += h.leastLength * code.number()
	case op == advanceLine:
		s.line += int(code.signed())
	case op == setFile:
		s.file = code.number()
	case op == addConstant:
		s.address += uint64(h.advances[math.MaxUint8].address)
	case op == addFixed:
		s.address += code.word(2)
	case op == extended:
		size := code.number()
		if size > uint64(len(*code)) {
			return false, errors.New("a line program ends inside an instruction")
		}
		s.extend(code.take(size))
		return s.end, nil
	default:
		for range h.operands[op-1] {
			code.number()
		}
	}
	return false, nil
}

func (s *state) extend(body cursor) {
	switch body.byte() {
	case endSequence:
		s.end = true
	case setAddress:
		s.address = body.word(8)
	case nvidiaCall:
		s.call = body.number()
		s.name = body.number()
	case nvidiaName:
		s.name = body.number()
	}
}

// reaches is [Scope.meets], with no search for most rows.
func (m *rowMaker) reaches(start, end uint64) bool {
	if m.scope == nil {
		return true
	}
	if start < m.gapStart || end >= m.gapEnd {
		m.gapStart, m.gapEnd = start, m.scope.next(start)
	}
	return end >= m.gapEnd
}

func (m *rowMaker) add(s *state) {
	row := Row{Address: s.address, End: s.end}
	if !s.end && s.line > 0 && s.file < uint64(len(m.files)) && m.files[s.file] != "" {
		row.Place = traffic.Place{File: m.files[s.file], Line: s.line}
	}
	if !s.end && m.known != nil && s.call != 0 && s.call <= uint64(len(m.rows)-m.sequence) {
		if _, ok := m.known[s.name]; !ok {
			m.known[s.name] = binfile.CString(m.strings[min(s.name, uint64(len(m.strings))):])
		}
		caller := &m.rows[m.sequence+int(s.call)-1]
		row.Inlined = inside(traffic.Frame{Function: m.known[s.name], CalledAt: caller.Place}, caller.Inlined)
	}
	m.rows = append(m.rows, row)
}

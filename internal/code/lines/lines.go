// Package lines tells the source line of an instruction, and the inlined functions around it.
package lines

import (
	"cmp"
	"slices"
	"sort"

	"github.com/spillstat/spillstat/internal/model/traffic"
)

// A Row gives a line to the instructions from its address up to that of the next row.
type Row struct {
	Address uint64
	traffic.Place
	Inlined []traffic.Frame // innermost first
	End     bool            // it ends a sequence of rows, and gives no line
}

// A Table holds the rows of a file. The zero value has none.
type Table struct {
	Checksums map[string]traffic.Checksum // by file

	rows    []Row
	inlined []span           // by start, each before those inside it
	layers  map[string]layer // by file; filled on use
}

// A span is a range of addresses that came from an inlined function.
type span struct {
	start, end uint64
	depth      int
	frames     []traffic.Frame // innermost first
	outer      int             // the index of the span around it, or -1
}

// New returns a table of rows. Of several at one address, the last counts.
func New(rows []Row) *Table {
	rank := func(r Row) int { // where one sequence ends and another begins, the end comes first
		if r.End {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(rows, func(a, b Row) int { return cmp.Or(cmp.Compare(a.Address, b.Address), rank(a)-rank(b)) })
	return &Table{rows: rows}
}

func (t *Table) setInlined(spans []span) {
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Or(cmp.Compare(a.start, b.start), a.depth-b.depth) })
	for i := range spans {
		outer := i - 1
		for outer >= 0 && spans[outer].end <= spans[i].start {
			outer = spans[outer].outer
		}
		spans[i].outer = outer
	}
	t.inlined = spans
}

// rowAt returns the index of the row that covers an address, or -1.
func (t *Table) rowAt(address uint64) int {
	return sort.Search(len(t.rows), func(i int) bool { return t.rows[i].Address > address }) - 1
}

// mostSkipped bounds the search for a row with a line. A compiler never writes two without in a row.
const mostSkipped = 16

// Near returns the user's line of an instruction in the block from start to end. Spills often have
// line 0, and then take the nearest line before them in the block, or else the nearest after.
func (t *Table) Near(address, start, end uint64) (traffic.Place, []traffic.Frame) {
	at := t.rowAt(address)
	if at < 0 || t.rows[at].End {
		return traffic.Place{}, nil
	}
	first := max(t.rowAt(start), at-mostSkipped, 0)
	for i := at; i >= first && !t.rows[i].End; i-- {
		if t.rows[i].Line != 0 {
			return t.own(t.rows[i].Place, t.framesOf(i, min(address, t.lastOf(i))))
		}
	}
	for i := at + 1; i < min(len(t.rows), at+mostSkipped) && t.rows[i].Address < end; i++ {
		if t.rows[i].Line != 0 {
			return t.own(t.rows[i].Place, t.framesOf(i, t.rows[i].Address))
		}
	}
	return traffic.Place{}, nil
}

// lastOf returns the last address that a row covers.
func (t *Table) lastOf(row int) uint64 {
	if row+1 == len(t.rows) {
		return t.rows[row].Address
	}
	return t.rows[row+1].Address - 1
}

func (t *Table) framesOf(row int, address uint64) []traffic.Frame {
	i := sort.Search(len(t.inlined), func(i int) bool { return t.inlined[i].start > address }) - 1
	for i >= 0 && t.inlined[i].end <= address {
		i = t.inlined[i].outer
	}
	if i < 0 {
		return t.rows[row].Inlined
	}
	return t.inlined[i].frames
}

// First returns the first line of the function from start to end, which is never in one that was inlined.
func (t *Table) First(start, end uint64) (first traffic.Place) {
	for i := sort.Search(len(t.rows), func(i int) bool { return t.rows[i].Address >= start }); i < len(t.rows) && t.rows[i].Address < end; i++ {
		at := t.rows[i].Place
		if frames := t.framesOf(i, t.rows[i].Address); len(frames) > 0 {
			at = frames[len(frames)-1].CalledAt
		}
		if at.Line != 0 && t.layerOf(at.File) != toolchain {
			return at
		}
		if first.Line == 0 && at.Line != 0 {
			first = at
		}
	}
	return first
}

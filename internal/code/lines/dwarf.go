package lines

import (
	"debug/dwarf"
	"slices"

	"github.com/spillstat/spillstat/internal/model/traffic"
)

// Sections lists the sections that [Read] uses.
var Sections = []string{
	".debug_line", ".debug_info", ".debug_abbrev", ".debug_str", ".debug_ranges",
	".debug_addr", ".debug_line_str", ".debug_str_offsets", ".debug_rnglists",
}

// maxFrames bounds the inlined functions that are kept around one instruction.
const maxFrames = 64

// Read returns the table of a file, given its debug sections by name with their relocations
// applied. The table may lack what lies outside the scope. debug/dwarf may panic on damaged
// input, so callers guard against that.
func Read(sections map[string][]byte, isCubin bool, scope Scope) (*Table, error) {
	if len(sections[".debug_line"]) == 0 {
		return &Table{}, nil
	}
	if isCubin || len(sections[".debug_info"]) == 0 {
		return readBare(sections, isCubin, scope)
	}
	data, err := dwarf.New(sections[".debug_abbrev"], nil, nil, sections[".debug_info"], sections[".debug_line"], nil, sections[".debug_ranges"], sections[".debug_str"])
	for name, content := range sections {
		if name == ".debug_str_offsets" {
			content = withoutHeader(content)
		}
		if err == nil {
			err = data.AddSection(name, content) // which ignores those that it has already
		}
	}
	if err != nil {
		return nil, err
	}
	r := reader{data: data, programs: sections[".debug_line"], entries: data.Reader(), names: map[dwarf.Offset]string{}}
	r.rowMaker = rowMaker{scope: scope, checksums: map[string]traffic.Checksum{}}
	for _, content := range sections {
		r.budget += 4 * len(content)
	}
	if err := skim(sections[".debug_info"], sections[".debug_abbrev"], r.visit); err != nil {
		return nil, err
	}
	table := r.table()
	table.setInlined(r.spans)
	return table, nil
}

// withoutHeader returns a table of string offsets whose header is zeros. debug/dwarf looks up a unit's
// first strings before it knows where the table starts, and so takes the header for offsets.
func withoutHeader(offsets []byte) []byte {
	size := 8
	if isWide(offsets) {
		size = 16
	}
	offsets = slices.Clone(offsets)
	clear(offsets[:min(size, len(offsets))])
	return offsets
}

type reader struct {
	rowMaker
	data     *dwarf.Data
	programs []byte
	entries  *dwarf.Reader
	names    map[dwarf.Offset]string
	spans    []span
	open     []openCall // around the current entry, outermost first
	budget   int        // for entries, rows and spans, since damaged units can share one large table
}

// An openCall is an inlined call whose entries are being read.
type openCall struct {
	depth  int
	frames []traffic.Frame
}

func (r *reader) visit(offset dwarf.Offset, depth int) (enter bool, _ error) {
	r.entries.Seek(offset)
	entry, err := r.entries.Next()
	r.budget--
	if entry == nil || err != nil {
		return false, err
	}
	if len(r.rows)+len(r.spans) > r.budget {
		return false, errOverlap
	}
	if entry.Tag != dwarf.TagSubprogram && entry.Tag != dwarf.TagInlinedSubroutine {
		r.open = nil
		return true, r.unit(entry)
	}
	for len(r.open) > 0 && r.open[len(r.open)-1].depth >= depth {
		r.open = r.open[:len(r.open)-1]
	}
	ranges, err := r.data.Ranges(entry)
	if err != nil || !slices.ContainsFunc(ranges, func(bounds [2]uint64) bool { return r.scope.meets(bounds[0], bounds[1]) }) {
		return false, err
	}
	if entry.Tag == dwarf.TagInlinedSubroutine {
		r.inlined(entry, depth, ranges)
	}
	return true, nil
}

func (r *reader) unit(entry *dwarf.Entry) error {
	offset, ok := entry.Val(dwarf.AttrStmtList).(int64)
	if !ok {
		return nil
	}
	return r.read(r.programs[min(uint64(offset), uint64(len(r.programs))):], r.data, entry)
}

func (r *reader) inlined(entry *dwarf.Entry, depth int, ranges [][2]uint64) {
	frame := traffic.Frame{Function: r.nameOf(entry)}
	file, _ := entry.Val(dwarf.AttrCallFile).(int64)
	line, _ := entry.Val(dwarf.AttrCallLine).(int64)
	if line > 0 && uint64(file) < uint64(len(r.files)) && r.files[file] != "" {
		frame.CalledAt = traffic.Place{File: r.files[file], Line: int(line)}
	}
	var outer []traffic.Frame
	if len(r.open) > 0 {
		outer = r.open[len(r.open)-1].frames
	}
	frames := inside(frame, outer)
	r.open = append(r.open, openCall{depth, frames})
	for _, bounds := range ranges {
		r.spans = append(r.spans, span{start: bounds[0], end: bounds[1], depth: len(frames), frames: frames})
	}
}

// inside returns the frames of a function that was inlined into outer.
func inside(frame traffic.Frame, outer []traffic.Frame) []traffic.Frame {
	return append([]traffic.Frame{frame}, outer[max(len(outer)-maxFrames+1, 0):]...)
}

// nameOf follows an inlined call to its function, and that perhaps to its declaration.
func (r *reader) nameOf(entry *dwarf.Entry) string {
	const mostSteps = 4
	origin, _ := entry.Val(dwarf.AttrAbstractOrigin).(dwarf.Offset)
	name, known := r.names[origin]
	for at, step := origin, 0; !known && step < mostSteps; step++ {
		lookup := r.data.Reader()
		lookup.Seek(at)
		found, err := lookup.Next()
		if found == nil || err != nil {
			break
		}
		name, known = found.Val(dwarf.AttrName).(string)
		at, _ = found.Val(dwarf.AttrSpecification).(dwarf.Offset)
	}
	r.names[origin] = name
	return name
}

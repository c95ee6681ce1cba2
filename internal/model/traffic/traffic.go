// Package traffic describes where a kernel loads from and stores to scratch. Package code
// works it out from instructions, and judges and renderers use the result.
package traffic

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// A Cause is why an instruction touches scratch.
type Cause uint8

// The causes.
const (
	Unexplained Cause = iota // the input does not say
	Spill                    // a register that did not fit
	Private                  // an array or another local variable that lives in memory
)

// String returns "spill", "private" or "".
func (c Cause) String() string { return [...]string{"", "spill", "private"}[c] }

// A Count is a number of instructions, however often each is executed.
type Count struct{ Loads, Stores int }

// Ops returns the loads and stores together.
func (c Count) Ops() int { return c.Loads + c.Stores }

// Add adds other to c.
func (c *Count) Add(other Count) {
	c.Loads += other.Loads
	c.Stores += other.Stores
}

// A Place is a line of source. In the zero value it is unknown.
type Place struct {
	File string
	Line int
}

// String returns "file:line", or "" if the place is unknown.
func (p Place) String() string {
	if p.Line == 0 {
		return ""
	}
	return p.File + ":" + strconv.Itoa(p.Line)
}

// Base returns the place without its folder.
func (p Place) Base() Place {
	p.File = p.File[strings.LastIndexAny(p.File, `/\`)+1:]
	return p
}

// A Frame is a function that the compiler inlined.
type Frame struct {
	Function string
	CalledAt Place
}

// A Site is the accesses that share a function, a line, a depth of loops and a cause.
type Site struct {
	Function string // the symbol of the kernel or callee that holds the instructions
	Place
	Inlined []Frame // the functions around Place, innermost first
	Depth   int     // the number of loops around it, with those around the calls that lead to it
	Count
	Cause   Cause
	Indexed bool // the address of some access differs from lane to lane or from turn to turn
}

// A Loop is a cycle of a function's control-flow graph.
type Loop struct {
	Function string
	Offset   uint64 // of its first instruction in the function; in assembly, counted in lines
	Place
	Depth     int // 1 for a loop that lies in no other
	Count         // without those of the loops inside it, and of callees
	AGPRMoves int // spills to AGPRs and reloads from them, if the input marks them
}

// A Callee is a function that the kernel reaches by direct calls.
type Callee struct {
	Function     string
	CalledAt     Place // its deepest call
	Depth        int   // the number of loops around that call
	Ops, LoopOps int   // its own accesses, and those of them that lie in a loop
}

// A Profile is all that is known of one kernel's scratch traffic.
type Profile struct {
	Decoded bool // the instructions were read; otherwise there are only Allocations

	Sites   []Site // the hottest first: by depth, then by number of accesses
	Loops   []Loop // in the order of the code, each before those inside it
	Callees []Callee
	// AGPRMoves counts spills to AGPRs and reloads from them, which touch no memory. Only
	// assembly marks them.
	AGPRMoves   int
	Allocations []Allocation // of the kernel itself, if a log has them
	// Doubts say why there may be more traffic than was found.
	Doubts []string
	Start  Place // the kernel's first line; unknown if the input has no line table

	Checksums map[string]Checksum // of the files that the places name; shared among profiles
	Sources   map[string]Source   // the same files, if they were sought
}

// Places returns every place that the profile names: its start, and then the hottest first.
func (p *Profile) Places() (places []Place) {
	places = append(places, p.Start)
	for _, s := range p.Sites {
		places = append(places, s.Place)
		for _, frame := range s.Inlined {
			places = append(places, frame.CalledAt)
		}
	}
	for _, l := range p.Loops {
		places = append(places, l.Place)
	}
	for _, c := range p.Callees {
		places = append(places, c.CalledAt)
	}
	for _, a := range p.Allocations {
		places = append(places, a.Place)
	}
	return slices.DeleteFunc(places, func(at Place) bool { return at.Line <= 0 })
}

// Show returns "path:line" with the path at which the file was found, or "" if the place is unknown.
func (p *Profile) Show(at Place) string {
	at.File = cmp.Or(p.Sources[at.File].Path, at.File)
	return at.String()
}

// Text returns the source at a place, or "" if it cannot be shown.
func (p *Profile) Text(at Place) string {
	if lines := p.Sources[at.File].Lines; at.Line > 0 && at.Line <= len(lines) {
		return strings.TrimSpace(lines[at.Line-1])
	}
	return ""
}

// A Source is a file that a line table names.
type Source struct {
	Path    string   // to show
	Lines   []string // nil if they cannot be shown
	Absence string   // why that is, in whole sentences
}

// A Checksum is what a line table records of a source file, so that a changed one is not shown.
type Checksum struct {
	MD5  string // in hexadecimal; empty if it is not known
	Size int    // in bytes, which is all that a cubin has; 0 if it is not known
}

// An Allocation is what clang's register allocator says of a loop or a whole function, under
// -Rpass-missed=regalloc. It counts spills to AGPRs like those to memory, and a wide register once.
type Allocation struct {
	Place
	InLoop          bool // with the loops inside it
	Spills, Reloads int
}

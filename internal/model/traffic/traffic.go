// Package traffic describes what explain and the findings tell of one kernel: where it loads from and
// stores to scratch, what its loops do, and what holds its registers. Package code works that out from
// instructions, and judges and renderers use the result.
package traffic

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/internal/model/mix"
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

// An Index is how an access to scratch gets its address.
type Index uint8

// The ways, each less fixed than the one before.
const (
	Untraced Index = iota
	Fixed          // it is a constant
	Chosen         // a condition picks one of several constants
	Computed       // at run time
)

// A Detail says how much a profile is to hold. Each includes those before it.
type Detail uint8

// The amounts of detail.
const (
	FirstLine Detail = iota // only [Profile.Start]
	Traffic                 // all but the live values
	Values
)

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

// Compare orders places by file, and then by line.
func (p Place) Compare(other Place) int {
	return cmp.Or(strings.Compare(p.File, other.File), p.Line-other.Line)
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
	Indexed bool  // the address of some access differs from lane to lane or from turn to turn
	Index   Index // the least fixed among them
}

// A Loop is a cycle of a function's control-flow graph.
type Loop struct {
	Function string
	Offset   uint64 // of its first instruction in the function; in assembly, counted in lines
	Place
	Depth  int // 1 for a loop that lies in no other
	Count      // without those of the loops inside it, and of callees
	Turns  int // 0 unless they are a constant
	Region int // its index among the regions of [Profile.Mix]
}

// A Copy is the moves of one kind that share a line and a depth of loops.
type Copy struct {
	Place
	Work         mix.Work // AGPRCopy, LaneCopy or SharedCopy
	Depth, Moves int
}

// A Region says where a region of a mix lies.
type Region struct {
	Place                    // of a loop
	First map[mix.Kind]Place // of the first instruction of each kind
}

// A Callee is a function that the kernel reaches by direct calls.
type Callee struct {
	Function     string
	CalledAt     Place // its deepest call
	Depth        int   // the number of loops around that call
	Ops, LoopOps int   // its own accesses, and those of them that lie in a loop
}

// ThroughPointers is the doubt about a kernel that takes the address of a local variable.
const ThroughPointers = "its loops go through pointers, which may lead to its local variables"

// A Profile is all that is known of one kernel's instructions.
type Profile struct {
	Decoded bool // the instructions were read; otherwise there are only Allocations

	Sites   []Site // the hottest first: by depth, then by number of accesses
	Loops   []Loop // in the order of the code, each before those inside it
	Callees []Callee
	Copies  []Copy // the hottest first

	Mix     *mix.Kernel
	Regions []Region // one for each of its regions

	// Pressures has the peak of the vector registers, or one for each budget of setmaxnreg. It is nil
	// for assembly. Scalars is the peak of the scalar registers, if they spill.
	Pressures []Pressure
	Scalars   *Pressure
	Needs     map[Place]Need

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
	for _, peak := range p.Pressures {
		places = peak.appendPlaces(places)
	}
	for _, s := range p.Sites {
		places = append(places, s.Place)
		for _, frame := range s.Inlined {
			places = append(places, frame.CalledAt)
		}
	}
	for _, l := range p.Loops {
		places = append(places, l.Place)
	}
	for _, c := range p.Copies {
		places = append(places, c.Place)
	}
	if p.Scalars != nil {
		places = p.Scalars.appendPlaces(places)
	}
	for _, c := range p.Callees {
		places = append(places, c.CalledAt)
	}
	for _, a := range p.Allocations {
		places = append(places, a.Place)
	}
	places = append(places, slices.SortedFunc(maps.Keys(p.Needs), Place.Compare)...)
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

// Moves returns the copies of a kind: all, and those in loops.
func (p *Profile) Moves(work mix.Work) (all, inLoops int) {
	if p.Mix == nil {
		return 0, 0
	}
	return p.Mix.Sum(0).Count(mix.Is(work)), p.Mix.Sum(1).Count(mix.Is(work))
}

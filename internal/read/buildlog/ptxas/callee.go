package ptxas

import (
	"github.com/spillstat/spillstat/metrics"
)

// This file works out which kernel calls a device function.
//
// Usually ptxas compiles a private copy of each callee for each kernel, and lists it right
// after that kernel. With -rdc or -G it compiles each function once, on its own, and the log
// does not say who calls it. Such a function can come before any kernel, and has a "Compile
// time" line of its own from CUDA 12.8. Older releases must be told by what else they print.

// A unit is the output for one file and target.
type unit struct {
	separate   bool // it compiles functions on their own
	timed      bool // it has "Compile time" lines
	cumulative bool // it gives a cumulative stack, which relocatable code never has
	deep       bool // a kernel's cumulative stack exceeds its frame, as it does for any callee's frame with -G
	hasCopy    bool // a function spills and has no frame, so it is a private copy
	strays     strays
}

// A compile is what is known of a kernel beyond its figures.
type compile struct {
	unit   *unit
	frame  int // its own
	linked bool
}

// A callee is a device function.
type callee struct {
	name string
	line int
	unit *unit
	// after is the kernel that precedes it in its unit, or -1.
	after int
	// These are the most that it can have. isCopy says that it may have no frame, as is usual
	// for a private copy: it spills into the frame of its kernel.
	frame, spills, loads int
	isCopy               bool
}

// maySpill is true also if the figure is unknown.
func (c *callee) maySpill() bool { return c.spills != 0 }

// A stream is where one source of lines has got to.
type stream struct {
	unit        *unit
	kernel      int // the latest in the unit, or -1
	afterCallee bool
}

// follow notes what a message says of the order of functions.
func (p *parser) follow(m *message) {
	s := p.streams[m.stream]
	if s == nil || m.kind == kindUnit {
		s = &stream{unit: new(unit), kernel: -1}
		p.streams[m.stream] = s
	}
	switch m.kind {
	case kindEntry:
		m.kernel = len(p.Kernels)
		p.Kernels = append(p.Kernels, metrics.Kernel{Name: m.name, Target: m.target})
		p.compiles = append(p.compiles, compile{unit: s.unit})
		p.announced[m.name]++
		s.kernel, s.afterCallee = m.kernel, false
	case kindUsed:
		s.afterCallee = false
	case kindTime:
		s.unit.timed = true
		s.unit.separate = s.unit.separate || s.afterCallee
	case kindProperties:
		if p.claim(m.name) {
			break
		}
		m.callee = &callee{name: m.name, line: m.line, unit: s.unit, after: s.kernel}
		s.afterCallee = true
		s.unit.separate = s.unit.separate || s.kernel < 0
	}
}

// claim reports whether name is a kernel that awaits its properties, and ends that wait.
func (p *parser) claim(name string) bool {
	n := p.announced[name]
	p.announced[name] = n - 1
	if n <= 1 {
		delete(p.announced, name)
	}
	return n > 0
}

func (p *parser) addCallee(c *callee, r replies) {
	c.frame, c.spills, c.isCopy = r.stack[len(r.stack)-1], r.spills[len(r.spills)-1], r.stack[0] == 0
	c.loads = r.loads[len(r.loads)-1]
	c.unit.hasCopy = c.unit.hasCopy || c.frame == 0 && c.spills > 0
	if c.frame > 0 || c.spills > 0 {
		p.callees = append(p.callees, c)
	}
}

// isPrivate reports whether c is certainly called by the kernel before it, and by no other.
func (p *parser) isPrivate(c *callee) bool {
	switch {
	case p.mixed || c.unit.separate:
		return false
	case c.isCopy:
		return p.stackOf(c.after) > 0
	case c.unit.timed || c.unit.hasCopy:
		return true
	}
	// With -G, a recursive callee leaves the stack as it is, and its kernel gets a warning.
	return c.unit.cumulative && !c.unit.deep && (len(p.unbounded) == 0 || p.unbounded[p.Kernels[c.after].Name])
}

// stackOf returns the most stack that a kernel can have.
func (p *parser) stackOf(kernel int) int {
	_, most := p.Kernels[kernel].Bounds(metrics.Scratch)
	return most
}

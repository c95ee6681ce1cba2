package ptxas

import (
	"cmp"

	"github.com/spillstat/spillstat/internal/read/buildlog/dialect"
	"github.com/spillstat/spillstat/metrics"
)

// This file counts the spills and frames of device functions for the kernels that call them.
//
// Usually ptxas compiles a private copy of each callee for each kernel, and lists it right
// after that kernel. With -rdc or -G it compiles each function once, on its own, and the log
// does not say who calls it. Such a function can come before any kernel, and has a "Compile
// time" line of its own if the release prints those.

// A unit is the output for one file and target.
type unit struct {
	separate   bool // it compiles functions on their own
	timed      bool // it has "Compile time" lines
	cumulative bool // it gives a cumulative stack, which relocatable code never has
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
	frame, spills int
	isCopy        bool
}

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
	}
	return c.unit.timed
}

// stackOf returns the most stack that a kernel can have.
func (p *parser) stackOf(kernel int) int {
	_, most := p.Kernels[kernel].Bounds(metrics.Scratch)
	return most
}

// strays says what the functions with no known caller do.
type strays struct {
	copySpills  bool // one spills into the frame of its kernel
	frameSpills bool // one spills into a frame of its own
	uncounted   bool // one has a frame that no kernel's stack is known to include
}

func (p *parser) chargeCallees() {
	var (
		s                strays
		private          []*callee
		charged, unowned []string
		firstUnowned     int
		anyFrame         bool
	)
	for _, c := range p.callees {
		anyFrame = anyFrame || c.frame > 0
		if p.isPrivate(c) {
			private = append(private, c)
			continue
		}
		s.uncounted = s.uncounted || c.frame > 0 && (p.mixed || c.unit.separate || p.stackOf(c.after) < c.frame)
		if c.spills > 0 {
			s.copySpills, s.frameSpills = s.copySpills || c.isCopy, s.frameSpills || c.frame > 0
			unowned = append(unowned, c.name)
			firstUnowned = cmp.Or(firstUnowned, c.line)
		}
	}
	doubted := false
	for i := range p.compiles {
		doubted = p.doubt(i, s, anyFrame) || doubted
	}
	for _, c := range private {
		p.charge(c)
		if c.spills > 0 {
			charged = append(charged, c.name)
		}
	}

	if charged != nil {
		p.Warnings = append(p.Warnings, "the spill_bytes of kernels include those of the device functions that they call: "+dialect.List(charged))
	}
	const noCaller = "device functions spill, and the log does not say which kernels call them"
	switch {
	case unowned == nil:
	case doubted:
		p.Warnings = append(p.Warnings, noCaller+", so spill_bytes is only a lower bound for those that may "+
			"(with -rdc, add -Xnvlink -v; in a parallel build, use make -O or Ninja): "+dialect.List(unowned))
	case len(p.Kernels) == 0 || s.copySpills:
		p.Gaps.Add(dialect.Callee, firstUnowned, noCaller+": "+dialect.List(unowned))
	}
}

// doubt leaves a kernel only lower bounds for what stray functions may add to it, and reports
// whether its spills are among that. anyFrame says that the log has a function with a frame.
func (p *parser) doubt(kernel int, s strays, anyFrame bool) bool {
	k, c := &p.Kernels[kernel], &p.compiles[kernel]
	stackIsWhole := c.linked || !p.mixed && c.unit.cumulative && (c.unit.separate || c.unit.timed)
	callsFrames := p.stackOf(kernel) > c.frame
	callsPrebuilt := c.linked && callsFrames && !anyFrame
	maySpill := s.copySpills && p.stackOf(kernel) > 0 || s.frameSpills && (callsFrames || !stackIsWhole) || callsPrebuilt
	if maySpill {
		unbound(k, metrics.SpillBytes)
	}
	if s.uncounted && !stackIsWhole {
		unbound(k, metrics.Scratch)
	}
	return maySpill
}

func unbound(k *metrics.Kernel, m metrics.Metric) {
	least, _ := k.Bounds(m)
	k.SetRange(m, least, metrics.Unbounded)
}

// charge adds a private callee to its kernel.
func (p *parser) charge(c *callee) {
	k := &p.Kernels[c.after]
	add(k, metrics.SpillBytes, max(c.spills, 0))
	// An optimized build leaves a recursive callee out of the stack, and gives no warning.
	if p.stackOf(c.after) < p.compiles[c.after].frame+c.frame {
		add(k, metrics.Scratch, c.frame)
		k.Set(metrics.DynamicStack, 1)
	}
}

func add(k *metrics.Kernel, m metrics.Metric, n int) {
	least, _ := k.Bounds(m)
	sum := min(least+n, metrics.Unbounded-1)
	if knows(k, m) {
		k.Set(m, sum)
	} else {
		k.SetRange(m, sum, metrics.Unbounded)
	}
}

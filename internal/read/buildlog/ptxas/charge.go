package ptxas

import (
	"cmp"

	"github.com/spillstat/spillstat/internal/read/buildlog/dialect"
	"github.com/spillstat/spillstat/metrics"
)

// This file adds what device functions use to the figures of kernels. A function whose caller
// is not known is a stray, and leaves every kernel that may call it with only a lower bound.

// strays says what the stray functions of a unit do, or those that any unit can call.
type strays struct {
	copySpills  bool // one spills into the frame of its kernel
	frameSpills bool // one spills into a frame of its own
	uncounted   bool // one has a frame that no kernel's stack is known to include
}

// straysOf returns the strays that the kernels of u can call, which its own are among.
// Only relocatable code calls the functions of other units.
func (p *parser) straysOf(u *unit) *strays {
	if !p.mixed && (u.cumulative || u.hasCopy) {
		return &u.strays
	}
	return &p.strays
}

func (p *parser) chargeCallees() {
	var (
		private      []*callee
		unowned      []string
		firstUnowned int
		anyFrame     bool
	)
	for _, c := range p.callees {
		anyFrame = anyFrame || c.frame > 0
		if p.isPrivate(c) {
			private = append(private, c)
			continue
		}
		s := p.straysOf(c.unit)
		s.uncounted = s.uncounted || c.frame > 0 && (p.mixed || c.unit.separate || p.stackOf(c.after) < c.frame)
		if c.maySpill() {
			s.copySpills, s.frameSpills = s.copySpills || c.isCopy, s.frameSpills || c.frame > 0
			unowned = append(unowned, c.name)
			firstUnowned = cmp.Or(firstUnowned, c.line)
		}
	}
	doubted := false
	for i := range p.compiles {
		doubted = p.doubt(i, anyFrame) || doubted
	}
	for _, c := range private {
		p.charge(c)
	}

	const noCaller = "device functions spill, and the log does not say which kernels call them"
	switch {
	case unowned == nil:
	case doubted:
		p.Warnings = append(p.Warnings, noCaller+", so spill_bytes is only a lower bound for those that may "+
			"(check the binary; with -rdc, add -Xnvlink -v; in a parallel build, use make -O or Ninja): "+dialect.List(unowned))
	case len(p.linker.unmatched)+p.linker.indexed == 0: // a link would show that no kernel calls them
		p.Gaps.Add(dialect.Callee, firstUnowned, noCaller+": "+dialect.List(unowned))
	}
}

// doubt leaves a kernel only lower bounds for what strays may add to it, and reports whether
// its spills are among that. anyFrame says that the log has a function with a frame.
func (p *parser) doubt(kernel int, anyFrame bool) bool {
	k, c := &p.Kernels[kernel], &p.compiles[kernel]
	s := p.straysOf(c.unit)
	stackIsWhole := c.linked || !p.mixed && c.unit.cumulative && c.unit.separate
	callsFrames := p.stackOf(kernel) > c.frame
	callsPrebuilt := c.linked && callsFrames && !anyFrame
	maySpill := s.copySpills && p.stackOf(kernel) > 0 || s.frameSpills && (callsFrames || !stackIsWhole) || callsPrebuilt
	if maySpill {
		unbound(k, metrics.SpillBytes)
		unbound(k, metrics.SpillLoadBytes)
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
	add(k, metrics.SpillBytes, c.spills)
	add(k, metrics.SpillLoadBytes, c.loads)
	// An optimized build leaves a recursive callee out of the stack, and gives no warning.
	if stack, _ := k.Bounds(metrics.Scratch); stack < p.compiles[c.after].frame+c.frame {
		add(k, metrics.Scratch, c.frame)
		k.Set(metrics.DynamicStack, 1)
	}
}

// add raises a figure by n, which may be unknown.
func add(k *metrics.Kernel, m metrics.Metric, n int) {
	if n == metrics.Unknown {
		unbound(k, m)
		return
	}
	least, _ := k.Bounds(m)
	sum := min(least+n, metrics.Unbounded-1)
	if knows(k, m) {
		k.Set(m, sum)
	} else {
		k.SetRange(m, sum, metrics.Unbounded)
	}
}

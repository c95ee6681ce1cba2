// Package tally counts what the instructions of a function do, loop by loop.
package tally

import (
	"strings"

	"github.com/spillstat/spillstat/internal/code/flow"
	"github.com/spillstat/spillstat/internal/code/isa"
	"github.com/spillstat/spillstat/internal/model/mix"
)

// A Tally is the mix of one function.
type Tally struct {
	// Regions has what lies outside every loop, and then each loop of the graph, without those inside it.
	Regions        []mix.Mix
	Order, Opcodes uint32 // as in [mix.Kernel]
}

// A Visitor is told of each instruction that has a kind, and of the index of its region.
type Visitor func(region, inst int, kind mix.Kind)

type counter struct {
	*flow.Func
	Tally
	visit  Visitor
	region int

	room     [16]isa.Operand
	slowPath int        // how many of the next instructions in double precision belong to that of sinf
	lanes    *[256]bool // the vector registers that hold spilled scalar ones; filled on first use
}

// Of counts the instructions of a function. visit may be nil.
func Of(f *flow.Func, visit Visitor) Tally {
	const prime = 16777619
	c := counter{Func: f, visit: visit}
	c.Regions = make([]mix.Mix, len(f.Loops)+1)
	const usualKinds = 8
	room := make([]mix.Count, usualKinds*len(c.Regions))
	for i := range c.Regions {
		c.Regions[i].Counts = room[usualKinds*i:][:0:usualKinds]
	}
	traits := traitsOf(f.Set())
	order, opcodes := uint32(0), uint32(0)
	for block := range f.Starts {
		from, to := f.Span(block)
		c.region = f.LoopOf(block) + 1
		c.Regions[c.region].Instructions += to - from
		for i := from; i < to; i++ {
			in := &f.Insts[i]
			if digest := traits.digest(in.Inst); digest != 0 {
				digest *= 2*uint32(in.Width) + 1
				order, opcodes = order*prime+digest, opcodes+digest
			}
			if counted>>in.Class&1 != 0 {
				c.instruction(i)
			}
		}
	}
	c.Order, c.Opcodes = order, opcodes
	return c.Tally
}

// counted has a bit for each class that is some kind of work.
const counted = ^uint32(1<<isa.Plain | 1<<isa.Move | 1<<isa.Control | 1<<isa.MatrixWait)

// works has the classes that need no closer look.
var works = [...]mix.Work{
	isa.Unknown: mix.Unknown, isa.Matrix: mix.Matrix, isa.Divide: mix.Division, isa.Barrier: mix.Barrier, isa.FullWait: mix.FullWait,
	isa.Read: mix.Load, isa.Write: mix.Store, isa.Atomic: mix.Atomic, isa.AsyncCopy: mix.AsyncCopy,
}

func (c *counter) instruction(i int) {
	switch in := &c.Insts[i]; in.Class {
	case isa.AsyncMatrix:
		c.note(i, mix.Kind{Work: c.wgmma(i)})
	case isa.FP64:
		c.double(i)
	case isa.Park:
		c.park(i)
	case isa.Read, isa.Write, isa.Atomic, isa.AsyncCopy:
		if in.Space != isa.Constant || c.region > 0 { // every kernel loads its arguments
			c.note(i, mix.Kind{Work: works[in.Class], Space: in.Space, Width: in.Width, Paired: in.Paired})
		}
	default:
		c.note(i, mix.Kind{Work: works[in.Class]})
	}
}

func (c *counter) note(i int, kind mix.Kind) {
	c.Regions[c.region].Note(kind, 1)
	if c.visit != nil {
		c.visit(c.region, i, kind)
	}
}

func (c *counter) operands(i int) []isa.Operand {
	listed, _ := c.Operands(c.room[:0], i)
	return listed
}

// wgmma tells whether a wait for all of them follows, before another starts.
func (c *counter) wgmma(i int) mix.Work {
	for i++; i < len(c.Insts); i++ {
		switch c.Insts[i].Class {
		case isa.AsyncMatrix, isa.Control:
			return mix.AsyncMatrix
		case isa.MatrixWait:
			if left := c.operands(i); len(left) > 0 && left[0].Value == 0 {
				return mix.SerialMatrix
			}
		}
	}
	return mix.AsyncMatrix
}

func (c *counter) double(i int) {
	name := c.Name(i)
	if name == "I2F" && c.startsSlowPath(i) {
		c.slowPath = 3
	}
	work := mix.Double
	switch {
	case c.slowPath > 0:
		work = mix.OtherDouble
		c.slowPath--
	case name == "F2F", name == "v_cvt_f64_f32", name == "v_cvt_f32_f64":
		work = mix.Conversion
	case name == "I2F", name == "F2I", strings.HasPrefix(name, "v_cvt"), strings.HasPrefix(name, "v_frexp"):
		work = mix.OtherDouble
	case name == "v_rcp_f64", name == "MUFU" && c.dividesDoubles(i):
		c.note(i, mix.Kind{Work: mix.Division})
	}
	c.note(i, mix.Kind{Work: work})
}

func (c *counter) dividesDoubles(i int) bool {
	set, ok := c.Set().(interface{ DividesDoubles(code []byte) bool })
	return ok && set.DividesDoubles(c.Code(i))
}

// startsSlowPath reports whether a conversion starts what NVIDIA's sinf, cosf and tanf do to a huge
// argument: they make a double of 64 bits, multiply that, and round it to a float.
func (c *counter) startsSlowPath(i int) bool {
	const reach = 32
	if listed := c.operands(i); len(listed) < 2 || listed[1].Count != 2 {
		return false
	}
	var next []string
	for j := i + 1; j < min(i+reach, len(c.Insts)) && len(next) < 2; j++ {
		if c.Insts[j].Class == isa.FP64 {
			next = append(next, c.Name(j))
		}
	}
	return len(next) == 2 && next[0] == "DMUL" && next[1] == "F2F"
}

const readLane, writeLane = "v_readlane_b32", "v_writelane_b32"

func (c *counter) park(i int) {
	switch name := c.Name(i); {
	case c.Insts[i].Space == isa.Shared:
		c.note(i, mix.Kind{Work: mix.SharedCopy})
	case name == writeLane, name == readLane && c.reloads(i):
		c.note(i, mix.Kind{Work: mix.LaneCopy})
	case name != readLane:
		c.note(i, mix.Kind{Work: mix.AGPRCopy})
	}
}

// reloads reports whether a read of a lane fetches a spill, and not another thread's value.
func (c *counter) reloads(i int) bool {
	if c.lanes == nil {
		c.lanes = new([256]bool)
		for j := range c.Insts {
			if c.Insts[j].Class == isa.Park && c.Name(j) == writeLane {
				c.lanes[c.register(j, 0)] = true
			}
		}
	}
	return c.lanes[c.register(i, 1)]
}

// register returns the number of an operand. In assembly, all count as one register.
func (c *counter) register(i, operand int) uint8 {
	if listed := c.operands(i); operand < len(listed) {
		return uint8(listed[operand].Number)
	}
	return 0
}

// Package code finds a kernel's scratch traffic in its instructions: how many accesses it has,
// which of them lie in loops and callees, and the source lines behind them.
//
// The packages amdgpu and sass decode machine code, and asm reads clang's assembly. All three
// give the instructions of package isa, in which flow finds the loops.
//
// Nothing is guessed. What lies behind an indirect jump or call makes a figure a lower bound,
// and a target with no decoder leaves it unknown.
package code

import (
	"errors"
	"fmt"

	"github.com/spillstat/spillstat/internal/code/flow"
	"github.com/spillstat/spillstat/internal/code/isa"
	"github.com/spillstat/spillstat/internal/code/lines"
)

// These errors leave figures unknown, and are no sign of damage.
var (
	errUnknownTarget = errors.New("spillstat decodes gfx900 to gfx1201 and sm_70 to sm_121 only")
	errNoSymbol      = errors.New("no symbol says where their code lies")
)

// ifDamage returns nil for an error that only leaves figures unknown.
func ifDamage(err error) error {
	if errors.Is(err, errUnknownTarget) || errors.Is(err, errNoSymbol) {
		return nil
	}
	return err
}

// An Object is a code object, a cubin or a module of assembly. It is not safe for concurrent use.
type Object struct {
	source   source             // nil if it was not needed, or has been shed
	kernels  map[string][]visit // those that may use scratch
	callees  map[callee]*function
	hasLines bool
}

func newObject(s source) *Object {
	return &Object{source: s, kernels: map[string][]visit{}, callees: map[callee]*function{}}
}

// HasLines reports whether the object has a line table.
func (o *Object) HasLines() bool { return o.hasLines }

// Shed forgets the file's symbols and sections, unless the lines of a kernel with scratch may be
// asked for. Those of a whole library would take more memory than its kernels.
func (o *Object) Shed() {
	if !o.hasLines || len(o.kernels) == 0 {
		o.source, o.callees = nil, map[callee]*function{}
	}
}

// A source is one of the forms that an Object can have.
type source interface {
	// kernel decodes a kernel, or returns an error if nothing of it can be read.
	kernel(name string) (*function, error)
	// function decodes a function that a kernel reaches.
	function(callee) *function
	lines(lines.Scope) (*lines.Table, error)
}

// A callee is a function as some kernel calls it.
type callee struct {
	address  uint64
	buffered bool // the kernel reaches scratch through a buffer, and so do its callees
}

// A function is a decoded kernel or callee.
type function struct {
	callee
	isa.Body
	name   string
	err    error  // why Body holds only a part of it
	digest uint64 // of its own code, if that was asked for
	graph  *flow.Graph
}

func (f *function) flow() *flow.Graph {
	if f.graph == nil {
		f.graph = flow.New(f.address, f.Instructions)
	}
	return f.graph
}

// A visit is a function that a kernel reaches.
type visit struct {
	*function
	calls []call
	depth int // the most loops around the calls that lead to it

	caller   *function // holds its deepest call; nil for the kernel
	calledAt uint64
}

type call struct {
	address uint64
	to      int // an index among the visits
}

// reach returns a kernel, and then each function that it reaches by direct calls.
func (o *Object) reach(name string) ([]visit, error) {
	if visits := o.kernels[name]; visits != nil {
		return visits, nil
	}
	kernel, err := o.source.kernel(name)
	if err != nil {
		return nil, err
	}
	visits, index := []visit{{function: kernel}}, map[uint64]int{kernel.address: 0}
	for i := 0; i < len(visits); i++ {
		for _, in := range visits[i].Instructions {
			if in.Op != isa.Call {
				continue
			}
			if _, seen := index[in.Target]; !seen {
				index[in.Target] = len(visits)
				visits = append(visits, visit{function: o.function(callee{in.Target, kernel.buffered}), caller: visits[i].function, calledAt: in.Address})
			}
			visits[i].calls = append(visits[i].calls, call{in.Address, index[in.Target]})
		}
	}
	if len(visits) > 1 {
		setDepths(visits)
	}
	return visits, nil
}

func (o *Object) function(c callee) *function {
	if o.callees[c] == nil {
		o.callees[c] = o.source.function(c)
	}
	return o.callees[c]
}

// setDepths passes the loops around each call on to its callee. Recursion is no loop itself, and
// the functions that take part in it share one depth.
func setDepths(visits []visit) {
	groups := flow.Components(len(visits), func(i int) (callees []int) {
		for _, c := range visits[i].calls {
			callees = append(callees, c.to)
		}
		return callees
	})
	groupOf := make([]int, len(visits))
	for g, group := range groups {
		for _, i := range group {
			groupOf[i] = g
		}
	}
	for g := len(groups) - 1; g >= 0; g-- { // callers first
		outside, inside := 0, 0
		for _, i := range groups[g] {
			outside = max(outside, visits[i].depth)
			for _, c := range visits[i].calls {
				if groupOf[c.to] == g {
					inside = max(inside, visits[i].flow().DepthAt(c.address))
				}
			}
		}
		for _, i := range groups[g] {
			v := &visits[i]
			v.depth = outside + inside
			for _, c := range v.calls {
				to, depth := &visits[c.to], v.depthAt(c.address)
				if groupOf[c.to] != g && depth > to.depth {
					to.depth, to.caller, to.calledAt = depth, v.function, c.address
				}
			}
		}
	}
}

func (v *visit) depthAt(address uint64) int { return v.depth + v.flow().DepthAt(address) }

func isAccess(in isa.Instruction) bool { return in.Op == isa.Load || in.Op == isa.Store }

// ops returns the function's own accesses, and how many of them lie in a loop.
func (v *visit) ops() (all, inLoops int) {
	for _, in := range v.Instructions {
		if !isAccess(in) {
			continue
		}
		all++
		if v.depthAt(in.Address) > 0 {
			inLoops++
		}
	}
	return all, inLoops
}

// doubt returns why the function may have more traffic than was found, as the rest of a
// sentence that begins with its name, or "".
func (f *function) doubt() string {
	switch {
	case f.err != nil:
		return "is damaged"
	case f.Unattributed:
		return "has buffer accesses that may go to scratch"
	}
	for _, in := range f.Instructions {
		switch in.Op {
		case isa.IndirectCall:
			return "calls through a pointer"
		case isa.IndirectJump:
			return "jumps through a pointer"
		case isa.ExternalCall:
			return "calls a function that is not in this file"
		}
	}
	return ""
}

// damage returns the first fault in the code that a kernel reaches.
func damage(visits []visit) error {
	for _, v := range visits {
		if v.err != nil {
			return fmt.Errorf("the code of %.200s is damaged: %w", v.name, v.err)
		}
	}
	return nil
}

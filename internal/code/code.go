// Package code reads a kernel's instructions, with those of its callees. It gives the figures that
// come from them, and the profile that explain shows.
//
// The packages amdgpu and sass decode machine code, and asm reads clang's assembly. All three
// give the instructions of package isa, in which flow finds the loops. The packages tally, turns
// and live each analyse that graph.
//
// Nothing is guessed. What lies behind an indirect jump or call makes a figure a lower bound,
// and a target with no decoder leaves it unknown.
package code

import (
	"debug/elf"
	"errors"
	"fmt"

	"github.com/spillstat/spillstat/internal/code/flow"
	"github.com/spillstat/spillstat/internal/code/isa"
	"github.com/spillstat/spillstat/internal/code/lines"
	"github.com/spillstat/spillstat/internal/code/tally"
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
	source   source
	callees  map[callee]*function
	hasLines bool
}

func newObject(s source, hasLines bool) *Object {
	return &Object{source: s, callees: map[callee]*function{}, hasLines: hasLines}
}

// A source is one of the forms that an Object can have.
type source interface {
	// kernel decodes a kernel, or returns an error if nothing of it can be read.
	kernel(name string) (*function, error)
	// function decodes a function that a kernel reaches.
	function(callee) *function
	// whole decodes every instruction of a function. It gives none of those that cannot be read again.
	whole(*function) *flow.Func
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
	name     string
	err      error  // why Body holds only a part of it
	digest   uint64 // of its own code, if that was asked for
	section  elf.SectionIndex
	isKernel bool
	bench    *bench // nil if it needs memory of its own

	// These are filled on first use.
	graph   *flow.Graph
	all     *flow.Func
	tally   *tally.Tally
	summed  *summary
	runs    map[int]float64 // how often each loop's body runs in one call
	bytes   *share[float64] // that its accesses move in one call
	generic *share[int]     // accesses through generic pointers
	lends   *bool           // it may make such a pointer to its scratch
}

// whole returns a function with all its instructions.
func (o *Object) whole(f *function) *flow.Func {
	if f.all == nil {
		f.all = o.source.whole(f)
	}
	return f.all
}

// newFunc joins a function with all its instructions, and marks those that only its body knows to reach scratch.
func (f *function) newFunc(insts []isa.Placed, set isa.Set, code []byte) *flow.Func {
	all := flow.NewFunc(f.flow(), insts, set, code)
	all.Body, all.Kernel = &f.Body, f.isKernel
	for _, in := range f.Instructions {
		if !isAccess(in) {
			continue
		}
		if i, ok := all.Index(in.Address); ok {
			insts[i].Space = isa.Scratch
		}
	}
	return all
}

func (f *function) flow() *flow.Graph {
	switch {
	case f.graph != nil:
		return f.graph
	case f.bench != nil:
		f.graph = f.bench.New(f.address, f.Instructions)
	default:
		f.graph = flow.New(f.address, f.Instructions)
	}
	if loop := f.graph.LoopAt(f.Dispatch); f.Dispatch != 0 && loop >= 0 && f.dispatchesOnce(loop) {
		f.graph.Dissolve(loop)
	}
	return f.graph
}

// dispatchesOnce reports whether the workers that wait in a loop do each part of it only once. That
// is so if the other warps hand them their work, which takes three barriers, in no loop.
func (f *function) dispatchesOnce(loop int) bool {
	outside := 0
	for _, address := range f.Handovers {
		switch f.graph.LoopAt(address) {
		case -1:
			outside++
		case loop:
		default:
			return false
		}
	}
	return outside >= 3
}

// A visit is a function that a kernel reaches.
type visit struct {
	*function
	calls []call
	depth int // the most loops around the calls that lead to it

	caller   int // the index of the visit that holds its deepest call
	calledAt uint64
}

type call struct {
	address uint64
	to      int // an index among the visits
}

// reach returns a kernel, and then each function that it reaches by direct calls.
func (o *Object) reach(name string) ([]visit, error) {
	kernel, err := o.source.kernel(name)
	if err != nil {
		return nil, err
	}
	visits, index := []visit{{function: kernel}}, map[uint64]int{kernel.address: 0}
	for i := 0; i < len(visits); i++ {
		for _, in := range visits[i].summary().calls {
			if _, seen := index[in.Target]; !seen {
				index[in.Target] = len(visits)
				visits = append(visits, visit{function: o.function(callee{in.Target, kernel.buffered}), caller: i, calledAt: in.Address})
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
	callees := make([][]int, len(visits))
	for i := range visits {
		for _, c := range visits[i].calls {
			callees[i] = append(callees[i], c.to)
		}
	}
	groups := flow.Components(len(visits), func(i int) []int { return callees[i] })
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
					to.depth, to.caller, to.calledAt = depth, i, c.address
				}
			}
		}
	}
}

func (v *visit) depthAt(address uint64) int { return v.depth + v.flow().DepthAt(address) }

func isAccess(in isa.Instruction) bool { return in.Op == isa.Load || in.Op == isa.Store }

// ops returns the function's own accesses, and how many of them lie in a loop.
func (v *visit) ops() (all, inLoops int) {
	accesses := v.summary().accesses
	return accesses.all, accesses.looped(v.depth)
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
	return f.summary().doubt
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

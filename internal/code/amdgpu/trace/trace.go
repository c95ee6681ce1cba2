// Package trace finds the targets of AMD's calls and far branches, in machine code and in
// assembly. Each takes its target from a pair of registers:
//
//	s_getpc_b64  s[4:5]
//	s_add_u32    s4, s4, 0xffff6300
//	s_addc_u32   s5, s5, -1
//	s_swappc_b64 s[30:31], s[4:5]
//
// The compiler may move the first three out of a loop, copy the pair, spill it to lanes of a
// vector register, or load through it from the global offset table. This package follows the lower
// register back along every path. The target is known only if all paths give the same one.
package trace

import (
	"slices"

	"github.com/spillstat/spillstat/internal/code/isa"
)

// Code is the instructions of one function.
type Code interface {
	// Previous returns the instruction that lies before another, unless that is the first.
	Previous(address uint64) (previous uint64, ok bool)
	// Jump returns the register from which a jump or a call takes its target.
	Jump(address uint64) Holder
	// Effect says what an instruction writes.
	Effect(address uint64) Effect
	// Link returns the relocation that patches an address, or the zero value.
	Link(address uint64) isa.Link
}

// A place is a holder just before the instruction at an address.
type place struct {
	address uint64
	holder  Holder
}

// stepsPerAddress bounds the search, so that its time is linear in the size of the function.
const stepsPerAddress = 32

type tracer struct {
	Code
	sources map[uint64][]uint64 // the branches that lead to an address
	barrier map[uint64]bool     // the instructions that do not fall through
	budget  int
}

// Resolve gives the indirect jumps and calls among the instructions their targets. The function
// has size addresses from start. Far branches come first, since they are edges along which the
// others are followed.
func Resolve(code Code, start uint64, size int, instructions []isa.Instruction) []isa.Instruction {
	t := tracer{code, map[uint64][]uint64{}, map[uint64]bool{}, stepsPerAddress * size}
	for _, in := range instructions {
		if !in.FallsThrough() {
			t.barrier[in.Address] = true
		}
		if in.Op == isa.Branch {
			t.connect(in)
		}
	}
	for i, in := range instructions {
		if in.Op != isa.IndirectJump {
			continue
		}
		if link, ok := t.target(in); ok && !link.External && link.Target-start < uint64(size) {
			instructions[i].Op, instructions[i].Target = isa.Branch, link.Target
			t.connect(instructions[i])
		}
	}

	resolved := make([]isa.Instruction, 0, len(instructions))
	for _, in := range instructions {
		if in.Op == isa.IndirectJump || in.Op == isa.IndirectCall {
			resolved = append(resolved, t.asCall(in)...)
		} else {
			resolved = append(resolved, in)
		}
	}
	return resolved
}

func (t *tracer) connect(branch isa.Instruction) {
	t.sources[branch.Target] = append(t.sources[branch.Target], branch.Address)
}

func (t *tracer) asCall(in isa.Instruction) []isa.Instruction {
	link, ok := t.target(in)
	if !ok {
		return []isa.Instruction{in}
	}
	call := isa.Instruction{Address: in.Address, Op: isa.Call, Target: link.Target}
	if link.External {
		call.Op = isa.ExternalCall
	}
	if in.Op == isa.IndirectJump {
		return []isa.Instruction{call, {Address: in.Address, Op: isa.Stop}}
	}
	return []isa.Instruction{call}
}

// before returns the instructions that can come just before one. It reports false for the first
// of the function, where values come from the caller.
func (t *tracer) before(address uint64) (_ []uint64, ok bool) {
	previous, ok := t.Previous(address)
	if t.barrier[previous] {
		return t.sources[address], ok
	}
	return append(slices.Clip(t.sources[address]), previous), ok
}

func (t *tracer) target(in isa.Instruction) (target isa.Link, found bool) {
	first := place{in.Address, t.Jump(in.Address)}
	if first.holder == Nowhere {
		return target, false
	}
	leads := map[place]lead{first: {holder: first.holder}}
	for todo := []place{first}; len(todo) > 0; t.budget-- {
		at := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		addresses, ok := t.before(at.address)
		if !ok || t.budget <= 0 {
			return target, false
		}
		for _, address := range addresses {
			l, effect := leads[at], t.Effect(address)
			switch l.undo(&effect) {
			case lost:
				return target, false
			case arrived:
				link, ok := t.arrive(effect.Link, l)
				if !ok || found && link != target {
					return target, false
				}
				target, found = link, true
			case followed:
				next := place{address, l.holder}
				known, seen := leads[next]
				if seen && known != l {
					return target, false
				}
				if !seen {
					leads[next] = l
					todo = append(todo, next)
				}
			}
		}
	}
	return target, found
}

// arrive returns the target of a lead that has reached its origin.
func (t *tracer) arrive(origin isa.Link, l lead) (isa.Link, bool) {
	address := origin.Target + l.offset
	switch {
	case origin.Name != "":
		return origin, origin.ViaTable == l.loaded
	case l.linked != 0: // the literal will be the distance from itself to the link's target
		link := t.Link(l.linked)
		link.Target += address - l.linked
		if link.External {
			link.Target = 0
		}
		return link, link.ViaTable == l.loaded
	case l.loaded:
		link := t.Link(address)
		return link, link.ViaTable
	}
	return isa.Link{Target: address}, true
}

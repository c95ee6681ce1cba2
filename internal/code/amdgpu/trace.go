package amdgpu

// A call or a far branch takes its target from a pair of registers:
//
//	s_getpc_b64  s[4:5]
//	s_add_u32    s4, s4, 0xffff6300
//	s_addc_u32   s5, s5, -1
//	s_swappc_b64 s[30:31], s[4:5]
//
// The compiler may move the first three out of a loop, copy the pair, spill it to lanes of a
// vector register, or load through it from the global offset table. This file follows the lower
// register back along every path. The target is known only if all paths give the same one.

import (
	"slices"

	"github.com/spillstat/spillstat/internal/code/isa"
)

// A holder is a scalar register, or one lane of a vector register.
type holder uint32

func laneOf(vector, lane uint32) holder { return holder((vector+1)<<8 | lane) }

// A lead says how the target follows from the value of a holder before an instruction.
type lead struct {
	holder holder
	offset uint64 // is added to the value
	loaded bool   // the sum is the address of the target, and not the target
	linked uint64 // the address of a literal that a relocation will fill in, or 0
}

// A step is a holder just before the instruction at an offset.
type step struct {
	offset int
	holder holder
}

// stepsPerWord bounds the search, so that its time is linear in the size of the function.
const stepsPerWord = 128

type tracer struct {
	*decoder
	sources map[int][]int // the offsets of the branches that lead to an offset
	barrier map[int]bool  // the offsets of the instructions that do not fall through
	budget  int
}

// resolve gives jumps and calls their targets. Far branches come first, since they are edges
// along which the others are followed.
func (d *decoder) resolve() {
	t := tracer{d, map[int][]int{}, map[int]bool{}, stepsPerWord * d.Size / 4}
	for _, in := range d.Instructions {
		t.barrier[t.offsetOf(in.Address)] = !in.FallsThrough()
		if in.Op == isa.Branch {
			t.connect(in)
		}
	}
	for i, in := range d.Instructions {
		if in.Op != isa.IndirectJump {
			continue
		}
		if link, ok := t.target(in); ok && !link.External && d.isInside(link.Target) {
			d.Instructions[i].Op, d.Instructions[i].Target = isa.Branch, link.Target
			t.connect(d.Instructions[i])
		}
	}

	resolved := make([]isa.Instruction, 0, len(d.Instructions))
	for _, in := range d.Instructions {
		if in.Op == isa.IndirectJump || in.Op == isa.IndirectCall {
			resolved = append(resolved, t.asCall(in)...)
		} else {
			resolved = append(resolved, in)
		}
	}
	d.Instructions = resolved
}

// isInside reports whether a jump to an address stays in the part that was decoded.
func (d *decoder) isInside(address uint64) bool { return address-d.Address < uint64(d.Size) }

func (t *tracer) offsetOf(address uint64) int { return int(address - t.Address) }

func (t *tracer) connect(branch isa.Instruction) {
	to := t.offsetOf(branch.Target)
	t.sources[to] = append(t.sources[to], t.offsetOf(branch.Address))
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

// before returns the offsets of the instructions that can come just before the one at offset.
func (t *tracer) before(offset int) []int {
	previous := offset - 4
	for !t.startsAt(t.Address + uint64(previous)) {
		previous -= 4
	}
	if t.barrier[previous] {
		return t.sources[offset]
	}
	return append(slices.Clip(t.sources[offset]), previous)
}

func (t *tracer) target(in isa.Instruction) (target isa.Link, found bool) {
	offset := t.offsetOf(in.Address)
	first := step{offset, holder(bits(word(t.Code, offset), 0, 8))}
	leads := map[step]lead{first: {holder: first.holder}}
	for todo := []step{first}; len(todo) > 0; t.budget-- {
		at := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		if at.offset == 0 || t.budget <= 0 { // at offset 0, the value comes from the caller
			return target, false
		}
		for _, offset := range t.before(at.offset) {
			l := leads[at]
			switch t.undo(offset, &l) {
			case lost:
				return target, false
			case origin:
				link, ok := t.arrive(offset, l)
				if !ok || found && link != target {
					return target, false
				}
				target, found = link, true
			case followed:
				next := step{offset, l.holder}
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

// arrive returns the target of a lead that has reached the s_getpc at offset.
func (t *tracer) arrive(offset int, l lead) (isa.Link, bool) {
	address := t.Address + uint64(offset) + 4 + l.offset
	if l.linked != 0 { // the literal will be the distance from itself to the link's target
		link := t.Links[l.linked]
		link.Target += address - l.linked
		if link.External {
			link.Target = 0
		}
		return link, link.ViaTable == l.loaded
	}
	if l.loaded {
		link := t.Links[address]
		return link, link.ViaTable
	}
	return isa.Link{Target: address}, true
}

package asm

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/internal/code/amdgpu/trace"
	"github.com/spillstat/spillstat/internal/code/isa"
	"github.com/spillstat/spillstat/internal/model/traffic"
)

// A body is a function whose end has not been read yet.
type body struct {
	*Function
	labels   map[string]uint64
	branches map[int]string // the labels to which they lead, by index among Instructions
	steps    []step
	stops    []uint64 // the addresses of the steps, the labels and the branches
	// moved is where the first copy of s[0:1] went. settled says that the wave's offset was added
	// to that or to s0, as a kernel does to its scratch descriptor.
	moved   string
	settled bool

	spillsAhead int // how many accesses are left of a clause of spills
}

// A bufferAccess goes to scratch if it uses the scratch descriptor.
type bufferAccess struct {
	isa.Instruction
	descriptor string // its first register
}

// Resolved returns the function's body, given whether its kernel has a buffer for scratch.
func (f *Function) Resolved(buffered bool) isa.Body {
	resolved := f.Body
	resolved.Unattributed = resolved.Unattributed && buffered
	if !buffered || len(f.buffers) == 0 {
		return resolved
	}
	resolved.Instructions = slices.Clone(f.Instructions)
	for _, access := range f.buffers {
		resolved.Instructions = append(resolved.Instructions, access.Instruction)
	}
	slices.SortStableFunc(resolved.Instructions, func(a, b isa.Instruction) int { return int(a.Address) - int(b.Address) })
	return resolved
}

// registers returns the first register of an operand such as s4 or s[4:5], and how many it has.
func registers(operand string) (first string, count int) {
	name, bounds, isRange := strings.Cut(strings.TrimSuffix(operand, "]"), "[")
	if !isRange {
		return strings.TrimSuffix(operand, "_lo"), 1
	}
	low, high, _ := strings.Cut(bounds, ":")
	from, _ := strconv.Atoi(low)
	to, _ := strconv.Atoi(high)
	return name + low, min(to-from+1, 32)
}

func (b *body) add(in isa.Instruction) { b.Instructions = append(b.Instructions, in) }

func (b *body) label(name string, address uint64) {
	b.labels[name] = address
	b.stops = append(b.stops, address)
}

func (b *body) instruction(address uint64, name, rest, comment string) {
	in := isa.Instruction{Address: address}
	has := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	if has("s_") || has("v_readlane") || has("v_readfirstlane") || has("v_writelane") {
		b.steps, b.stops = append(b.steps, step{address, name, rest}), append(b.stops, address)
	}
	switch {
	case has("scratch_"), has("buffer_load"), has("buffer_store"):
		b.access(in, name, rest, comment)
	case has("flat_"):
		b.HasGeneric = true
	case strings.Contains(rest, "src_private_base"), strings.Contains(rest, "SH_MEM_BASES, 0"), strings.Contains(rest, "src_flat_scratch_base"):
		b.SharesFrame = true
	case name == "s_clause" && isSpill(comment): // from clang 22, the comment stands for the accesses that follow
		count, _ := strconv.ParseInt(rest, 0, 8)
		b.spillsAhead = int(count) + 1
	case name == "s_branch", has("s_cbranch_"):
		in.Op, in.Conditional = isa.Branch, name != "s_branch"
		b.branches[len(b.Instructions)] = rest
	case has("s_endpgm"):
		in.Op = isa.Stop
	case has("s_setpc"), has("s_set_pc"):
		in.Op = isa.IndirectJump
	case has("s_swappc"), has("s_swap_pc"):
		in.Op = isa.IndirectCall
	case !b.settled && (name == "s_mov_b64" || name == "s_add_u32"):
		b.follow(name, strings.Split(rest, ", "))
	}
	if in.Op != 0 {
		b.add(in)
	}
}

var (
	vectorAddress = regexp.MustCompile(`^scratch_store\S* v|^scratch_load\S* \S+ v| offen`)
	scalarQuad    = regexp.MustCompile(`s\[\d+:\d+\]`)
)

func isSpill(comment string) bool {
	return strings.Contains(comment, "Folded Spill") || strings.Contains(comment, "Folded Reload")
}

func (b *body) access(in isa.Instruction, name, rest, comment string) {
	in.Op, in.Cause = isa.Load, traffic.Private
	if strings.Contains(name, "_store") {
		in.Op = isa.Store
	}
	in.Indexed = !isSpill(comment) && vectorAddress.MatchString(name+" "+rest)
	if isSpill(comment) || b.spillsAhead > 0 && !in.Indexed {
		in.Cause = traffic.Spill
	}
	b.spillsAhead = max(b.spillsAhead-1, 0)
	if strings.HasPrefix(name, "scratch_") || in.Cause == traffic.Spill {
		b.add(in)
		return
	}
	descriptor, _ := registers(scalarQuad.FindString(rest))
	b.buffers = append(b.buffers, bufferAccess{in, descriptor})
}

// follow keeps track of the scratch descriptor, in the order of the text.
func (b *body) follow(name string, operands []string) {
	if len(operands) < 2 {
		return
	}
	to, _ := registers(operands[0])
	from, _ := registers(operands[1])
	last := operands[len(operands)-1]
	if name == "s_mov_b64" && from == "s0" && b.moved == "" {
		b.moved = to
	}
	if name == "s_add_u32" && to == from && strings.HasPrefix(last, "s") && (to == b.moved || to == "s0" && b.moved == "") {
		b.settled = true
	}
}

// finish gives branches and calls their targets, and keeps the buffer accesses that go to scratch.
func (b *body) finish() {
	for i, label := range b.branches {
		in := &b.Instructions[i]
		in.Target = b.labels[label]
		if in.Target == 0 {
			in.Op = isa.IndirectJump
		}
	}
	computed := false
	for i, in := range b.Instructions {
		if in.Op == isa.IndirectJump && !b.Kernel && b.Jump(in.Address) == trace.ReturnAddress {
			b.Instructions[i].Op = isa.Stop
		} else if in.Op == isa.IndirectJump || in.Op == isa.IndirectCall {
			computed = true
		}
	}
	if computed {
		b.Instructions = trace.Resolve(b, b.Address, b.Size, b.Instructions)
	}

	descriptor := "s0"
	if b.Kernel && b.moved != "" {
		descriptor = b.moved
	}
	b.Unattributed = b.Kernel && !b.settled && len(b.buffers) > 0
	b.buffers = slices.DeleteFunc(b.buffers, func(a bufferAccess) bool { return b.Unattributed || a.descriptor != descriptor })
}

package asm

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/internal/code/isa"
	"github.com/spillstat/spillstat/internal/model/traffic"
)

// A body is a function whose end has not been read yet.
type body struct {
	*Function
	holds map[string]string // the symbol whose address is in a register, such as "s4", or in a lane, such as "v40.2"
	taken map[string]bool   // the symbols whose addresses it takes
	// moved is where the first copy of s[0:1] went. settled says that the wave's offset was added
	// to that or to s0, as a kernel does to its scratch descriptor.
	moved   string
	settled bool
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

func (b *body) add(in isa.Instruction, symbol string) {
	if symbol != "" {
		b.symbols[len(b.Instructions)] = symbol
	}
	b.Instructions = append(b.Instructions, in)
}

func (b *body) instruction(address uint64, name, rest, comment string) {
	in := isa.Instruction{Address: address}
	has := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	switch {
	case has("scratch_"), has("buffer_load"), has("buffer_store"):
		b.access(in, name, rest, comment)
	case strings.Contains(comment, "Reload Reuse") && has("v_"):
		in.Op = isa.AGPRMove
		b.add(in, "")
	case name == "s_branch", has("s_cbranch_"):
		in.Op, in.Conditional = isa.Branch, name != "s_branch"
		b.add(in, rest)
	case has("s_endpgm"):
		in.Op = isa.Stop
		b.add(in, "")
	case has("s_setpc"), has("s_set_pc"):
		b.jump(in, rest)
	case has("s_swappc"), has("s_swap_pc"):
		b.call(in, rest[strings.LastIndex(rest, " ")+1:])
	case has("s_"), has("v_readlane"), has("v_readfirstlane"), has("v_writelane"):
		b.follow(name, strings.Split(rest, ", "))
	}
}

var (
	vectorAddress = regexp.MustCompile(`^scratch_store\S* v|^scratch_load\S* \S+ v| offen`)
	scalarQuad    = regexp.MustCompile(`s\[\d+:\d+\]`)
	addressOf     = regexp.MustCompile(`^"?(.+?)"?@(?:gotpc)?rel32@lo|^\((\S+)-\.Lpost_getpc\d+\)&`)
)

func (b *body) access(in isa.Instruction, name, rest, comment string) {
	in.Op, in.Cause = isa.Load, traffic.Private
	if strings.Contains(name, "_store") {
		in.Op = isa.Store
	}
	if strings.Contains(comment, "Folded Spill") || strings.Contains(comment, "Folded Reload") {
		in.Cause = traffic.Spill
	} else {
		in.Indexed = vectorAddress.MatchString(name + " " + rest)
	}
	if strings.HasPrefix(name, "scratch_") || in.Cause == traffic.Spill {
		b.add(in, "")
		return
	}
	descriptor, _ := registers(scalarQuad.FindString(rest))
	b.buffers = append(b.buffers, bufferAccess{in, descriptor})
}

func (b *body) call(in isa.Instruction, operand string) {
	register, _ := registers(operand)
	in.Op = isa.Call
	if b.holds[register] == "" {
		in.Op = isa.IndirectCall
	}
	b.add(in, b.holds[register])
}

func (b *body) jump(in isa.Instruction, operand string) {
	register, _ := registers(operand)
	symbol := b.holds[register]
	switch {
	case strings.HasPrefix(symbol, ".LBB"):
		in.Op = isa.Branch
		b.add(in, symbol)
		delete(b.holds, register)
		return
	case register == "s30":
		in.Op = isa.Stop
	case symbol != "":
		b.call(in, operand)
		in.Op = isa.Stop
	default:
		in.Op = isa.IndirectJump
	}
	b.add(in, "")
}

// follow keeps track of the scratch descriptor, and of addresses, in the order of the text.
func (b *body) follow(name string, operands []string) {
	if len(operands) < 2 {
		return
	}
	to, count := registers(operands[0])
	from, _ := registers(operands[1])
	last := operands[len(operands)-1]
	if name == "s_mov_b64" && from == "s0" && b.moved == "" && !b.settled {
		b.moved = to
	}
	if name == "s_add_u32" && to == from && strings.HasPrefix(last, "s") && (to == b.moved || to == "s0" && b.moved == "") {
		b.settled = true
	}

	symbol := ""
	switch {
	case strings.HasPrefix(name, "s_cmp"), strings.HasPrefix(name, "s_bitcmp"):
		return
	case strings.HasPrefix(name, "s_mov_b"):
		symbol = b.holds[from]
	case strings.HasPrefix(name, "s_load_") && strings.HasPrefix(b.holds[from], "@"):
		symbol = b.holds[from][1:]
	case strings.HasPrefix(name, "v_readlane"):
		symbol = b.holds[from+"."+last]
	case strings.HasPrefix(name, "v_writelane"):
		to, symbol = to+"."+last, b.holds[from]
	case strings.HasPrefix(name, "s_add"):
		if match := addressOf.FindStringSubmatch(last); match != nil {
			symbol = match[1] + match[2]
		}
		if strings.Contains(last, "@gotpcrel32@lo") { // the address of its entry in the global offset table
			symbol = "@" + symbol
		}
	}
	if number, err := strconv.Atoi(strings.TrimPrefix(to, "s")); err == nil && len(b.holds) > 0 {
		for i := range count {
			delete(b.holds, "s"+strconv.Itoa(number+i))
		}
	}
	delete(b.holds, to)
	if symbol != "" {
		b.holds[to], b.taken[strings.TrimPrefix(symbol, "@")] = symbol, true
	}
}

// finish gives branches their targets, and keeps the buffer accesses that go to scratch.
func (b *body) finish(labels map[string]uint64) {
	for i, symbol := range b.symbols {
		in := &b.Instructions[i]
		delete(b.taken, symbol)
		if in.Op != isa.Branch {
			continue
		}
		in.Target = labels[symbol]
		delete(b.symbols, i)
		if in.Target == 0 {
			in.Op = isa.IndirectJump
		}
	}
	b.uncalled = b.taken

	descriptor := "s0"
	if b.Kernel && b.moved != "" {
		descriptor = b.moved
	}
	b.Unattributed = b.Kernel && !b.settled && len(b.buffers) > 0
	b.buffers = slices.DeleteFunc(b.buffers, func(a bufferAccess) bool { return b.Unattributed || a.descriptor != descriptor })
}

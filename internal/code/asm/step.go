package asm

// This file makes a body a trace.Code. It parses a line only when the tracer asks for it, which
// happens only in a function that calls or branches far.

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/internal/code/amdgpu"
	"github.com/spillstat/spillstat/internal/code/amdgpu/trace"
	"github.com/spillstat/spillstat/internal/code/isa"
)

// A step is an instruction that jumps to a register or may write a scalar one.
type step struct {
	address        uint64
	name, operands string
}

func (b *body) stepAt(address uint64) (name string, operands []string) {
	i, ok := slices.BinarySearchFunc(b.steps, address, func(s step, address uint64) int { return cmp.Compare(s.address, address) })
	if !ok {
		return "", nil
	}
	return b.steps[i].name, strings.Split(b.steps[i].operands, ", ")
}

// Previous passes over the lines that neither write a holder, nor branch, nor are labels.
func (b *body) Previous(address uint64) (previous uint64, ok bool) {
	i, _ := slices.BinarySearch(b.stops, address)
	if i == 0 {
		return 0, false
	}
	return b.stops[i-1], true
}

func (b *body) Link(uint64) isa.Link { return isa.Link{} }

func (b *body) Jump(address uint64) trace.Holder {
	_, operands := b.stepAt(address)
	if operands == nil {
		return trace.Nowhere
	}
	holder, _ := holderOf(operands[len(operands)-1])
	return holder
}

// holderOf returns the first scalar register of an operand, and how many it has.
func holderOf(operand string) (trace.Holder, int) {
	switch operand {
	case "vcc":
		return amdgpu.VCC, 2
	case "vcc_lo":
		return amdgpu.VCC, 1
	case "vcc_hi":
		return amdgpu.VCC + 1, 1
	}
	first, count := registers(operand)
	if number, ok := numberOf(first, "s"); ok {
		return trace.Holder(number), max(count, 0)
	}
	return trace.Nowhere, 0
}

func numberOf(register, file string) (int, bool) {
	digits, inFile := strings.CutPrefix(register, file)
	number, err := strconv.ParseUint(digits, 10, 10)
	return int(number), inFile && err == nil
}

func laneOf(register, lane string) trace.Holder {
	vector, isVector := numberOf(register, "v")
	number, isConstant := numberOf(lane, "")
	if !isVector || !isConstant {
		return trace.Nowhere
	}
	return trace.Lane(vector, number)
}

var (
	addressOf = regexp.MustCompile(`^"?(.+?)"?@(?:gotpc)?rel32@lo|^\((\S+)-\.Lpost_getpc\d+\)&`)
	onlyReads = []string{"s_cmp", "s_bitcmp", "s_setpc", "s_set_pc", "s_store", "s_buffer_store"}
)

func (b *body) Effect(address uint64) trace.Effect {
	name, operands := b.stepAt(address)
	has := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	if operands == nil || slices.ContainsFunc(onlyReads, has) {
		return trace.Effect{}
	}
	e := trace.Effect{From: trace.Nowhere}
	e.To, e.Count = holderOf(operands[0])
	if len(operands) < 2 {
		return e
	}
	from, _ := holderOf(operands[1])
	last := operands[len(operands)-1]
	switch {
	case has("s_mov_b"):
		e.From = from
	case has("s_load_") && e.Count == 2 && strings.HasPrefix(last+" ", "0x0 "):
		e.Step, e.From = trace.Load, from
	case has("v_readlane"):
		e.From = laneOf(operands[1], last)
	case has("v_writelane"):
		e.To, e.Count, e.From = laneOf(operands[0], last), 1, from
	case has("s_add"):
		if match := addressOf.FindStringSubmatch(last); match != nil {
			symbol := match[1] + match[2]
			e.Step, e.Link = trace.Origin, isa.Link{Name: symbol, Target: b.targetOf(symbol), ViaTable: strings.Contains(last, "@gotpcrel32@lo")}
		}
	}
	return e
}

// firstSymbol is the target that stands for Function.symbols[0], until the module has ended.
const firstSymbol = 1 << 62

// targetOf returns the address of one of the function's labels, or what stands for another symbol.
func (b *body) targetOf(symbol string) uint64 {
	if _, ok := b.labels[symbol]; !ok {
		b.labels[symbol] = firstSymbol + uint64(len(b.symbols))
		b.symbols = append(b.symbols, symbol)
	}
	return b.labels[symbol]
}

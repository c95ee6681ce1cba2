package nvidia

import (
	"debug/elf"
	"encoding/binary"
	"strings"

	"github.com/spillstat/spillstat/internal/code/object"

	"github.com/spillstat/spillstat/internal/code/sass"
	"github.com/spillstat/spillstat/metrics"
)

// builtIn starts the names of ptxas's own routines, such as division. Its log counts no spills for
// them, and they can be recorded with the frame of the kernel that holds them.
const builtIn = "$__internal_"

// An evidence is what a cubin shows of a function's spills. Of a function's and its callees', the
// highest holds.
type evidence uint8

const (
	clean evidence = iota
	inDoubt
	spills
)

// ownEvidence leaves out callees, but for those whose spills the function's list holds.
func (f *function) ownEvidence() evidence {
	switch {
	case f.frame.figure() == 0 && f.stack.value == 0:
		return clean
	case f.listsSpills:
		return spills
	case f.frame.figure() == metrics.Unknown || f.stack.given && f.stack.value > f.frame.value:
		return inDoubt
	case f.isKernel && f.release >= sass.FirstListing: // no list has the registers that a callee saves
		return clean
	}
	return inDoubt
}

func (e evidence) record(k *metrics.Kernel) {
	switch e {
	case clean:
		k.Set(metrics.SpillBytes, 0)
		k.Set(metrics.SpillLoadBytes, 0)
	case spills:
		k.SetRange(metrics.SpillBytes, 1, metrics.Unbounded)
	}
}

// weighSpills sets the evidence of each function that the cubin defines, with that of its callees.
func (c cubin) weighSpills(symbols []object.Symbol, functions map[uint32]*function) error {
	callers, err := c.callers(symbols)
	if err != nil {
		return err
	}
	type rise struct {
		symbol uint32
		to     evidence
	}
	var todo []rise
	for i := range symbols {
		if symbols[i].IsFunction() {
			todo = append(todo, rise{uint32(i), functions[uint32(i)].ownEvidence()})
		}
	}
	for len(todo) > 0 {
		next := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		if f := functions[next.symbol]; f != nil && f.evidence < next.to {
			f.evidence = next.to
			for _, caller := range callers[next.symbol] {
				todo = append(todo, rise{caller, next.to})
			}
		}
	}
	return nil
}

// callers returns the functions that may call each one, all by symbol index. In a cubin that was
// compiled whole, a callee lies in its kernel's section. In any other, .nv.callgraph names it.
func (c cubin) callers(symbols []object.Symbol) (map[uint32][]uint32, error) {
	callers := map[uint32][]uint32{}
	kernelOf := map[elf.SectionIndex]uint32{}
	for i := range symbols {
		if isKernel(&symbols[i]) {
			kernelOf[symbols[i].Section] = uint32(i)
		}
	}
	for i := range symbols {
		s := &symbols[i]
		if kernel, ok := kernelOf[s.Section]; ok && s.IsFunction() && !isKernel(s) && !strings.HasPrefix(s.Name, builtIn) {
			callers[uint32(i)] = []uint32{kernel}
		}
	}

	pairs, err := c.Table(c.Section(".nv.callgraph"))
	// The section is pairs of numbers. One that starts with 0 says what the next ones are.
	const directCalls, indirectCalls = -1, -4
	for kind := int32(directCalls); len(pairs) >= 8; pairs = pairs[8:] {
		caller, callee := binary.LittleEndian.Uint32(pairs), binary.LittleEndian.Uint32(pairs[4:])
		if caller == 0 {
			kind = int32(callee)
		} else if kind == directCalls || kind == indirectCalls {
			callers[callee] = append(callers[callee], caller)
		}
	}
	return callers, err
}

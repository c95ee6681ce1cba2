package nvidia

import (
	"debug/elf"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/code/isa"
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
	case f.listed != clean:
		return f.listed
	case f.frame.figure() == metrics.Unknown || f.stack.given && f.stack.value > f.frame.value:
		return inDoubt
	case f.isKernel && f.release >= sass.FirstListing: // no list has the registers that a callee saves
		return clean
	}
	return inDoubt
}

// withoutSharedSpills returns what a function's list shows of spills to the stack. Under
// enable_smem_spilling it also has those to shared memory, and only their instructions tell which is which.
func (c cubin) withoutSharedSpills(name string, set *sass.Generation) evidence {
	code := c.Section(".text." + name)
	if code == nil || c.Section(".nv.shared."+name) == nil {
		return spills
	}
	var offsets []uint64
	err := c.eachAttribute(".nv.info."+name, func(attribute byte, value []byte) {
		if attribute == sass.AttributeAnnotations {
			offsets = slices.AppendSeq(offsets, sass.ListedSpills(value))
		}
	})
	if err != nil || len(offsets) == 0 {
		return spills
	}
	for _, offset := range offsets {
		in, err := c.Read(code.Offset+offset, sass.Length, "a spill")
		if err != nil || offset >= code.FileSize || set.Decode(in).Space != isa.Shared {
			return spills
		}
	}
	if code.FileSize/sass.Length >= uint64(len(offsets))+sass.MostListed { // the list may be cut
		return inDoubt
	}
	return clean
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
func (c cubin) weighSpills(symbols []object.Symbol, functions map[uint32]*function, set *sass.Generation) error {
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
		f := functions[uint32(i)]
		if f == nil {
			continue
		}
		if f.ownEvidence() == spills && f.release >= sass.FirstSharedSpills && set != nil {
			f.listed = c.withoutSharedSpills(symbols[i].Name, set)
		}
		todo = append(todo, rise{uint32(i), f.ownEvidence()})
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

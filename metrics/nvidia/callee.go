package nvidia

import (
	"debug/elf"

	"github.com/spillstat/spillstat/internal/code/object"

	"github.com/spillstat/spillstat/internal/code/sass"
	"github.com/spillstat/spillstat/metrics"
)

// This file finds recursive callees. An optimized build leaves their frames out of the
// kernel's stack, and from sm_90 no attribute records them. Their code still shows it: a
// function with a frame of its own starts by lowering the stack pointer, R1.

// addRecursion makes a kernel's stack a lower bound if it has no room for the frame of some
// device function that lies in the kernel's section.
func (c cubin) addRecursion(kernels []metrics.Kernel, symbols []object.Symbol) {
	callees := map[elf.SectionIndex][]*object.Symbol{}
	homes := map[string]elf.SectionIndex{}
	for i := range symbols {
		switch s := &symbols[i]; {
		case isKernel(s):
			homes[s.Name] = s.Section
		case s.IsFunction() && s.Value > 0:
			callees[s.Section] = append(callees[s.Section], s)
		}
	}
	for i := range kernels {
		k := &kernels[i]
		home := homes[k.Name]
		if callees[home] == nil {
			continue
		}
		if code := c.Section(".text." + k.Name); code != nil {
			c.addFrames(k, code, callees[home])
			delete(callees, home) // so that a damaged table cannot make this slow
		}
	}
}

func (c cubin) addFrames(k *metrics.Kernel, code *elf.Section, callees []*object.Symbol) {
	stack, known := k.Get(metrics.Scratch)
	largest, ownSize := 0, code.FileSize
	for _, s := range callees {
		largest = max(largest, c.frameAt(code, s.Value, s.Size))
		ownSize = min(ownSize, s.Value)
	}
	if !known || largest == 0 || c.frameAt(code, 0, ownSize)+largest <= stack {
		return
	}
	k.SetRange(metrics.Scratch, min(stack+largest, metrics.Unbounded), metrics.Unbounded)
	k.Set(metrics.DynamicStack, 1)
	if _, most := k.Bounds(metrics.SpillBytes); most == 0 {
		k.Set(metrics.SpillBytes, metrics.Unknown) // no list has the spills of such a callee
		k.Set(metrics.SpillLoadBytes, metrics.Unknown)
	}
}

// frameAt returns the bytes by which the function at an offset lowers the stack pointer in
// its first instructions. It knows the encoding of sm_70 and later.
func (c cubin) frameAt(code *elf.Section, offset, size uint64) int {
	if offset >= code.FileSize {
		return 0
	}
	start, err := c.Read(code.Offset+offset, min(size, sass.PrologueSize, code.FileSize-offset), "the code of a function")
	if err != nil {
		return 0 // the cubin's figures do not depend on its code being there
	}
	return sass.FrameSize(start)
}

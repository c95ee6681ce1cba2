package code

import (
	"cmp"
	"debug/elf"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/metrics"
)

// Measure decodes the kernels of a code object or a cubin as far as demand asks, and records the
// results in them. The error is the first damage that it met, or else why some figures stay unknown: see [IsDamage].
func Measure(file *io.SectionReader, kernels []metrics.Kernel, demand metrics.Decoding) error {
	if len(kernels) == 0 {
		return nil
	}
	if demand == metrics.DecodeScratch && !kernels[0].IsNVIDIA() && !slices.ContainsFunc(kernels, func(k metrics.Kernel) bool { return k.MayUseScratch() }) {
		for i := range kernels {
			kernels[i].Set(metrics.ScratchOps, 0)
			kernels[i].Set(metrics.LoopScratchOps, 0)
		}
		return nil
	}
	m, err := openMachineCode(file, kernels[0].Target)
	if err != nil {
		return err
	}
	m.digests = demand == metrics.DecodeDigests
	o := newObject(m)
	var first error
	for i := range kernels {
		k := &kernels[i]
		s, err := m.symbol(k.Name)
		mayCall := err != nil || m.mayCall(s)
		if err == nil && demand >= metrics.DecodeFigures && s.Size > 0 {
			k.Set(metrics.CodeSize, int(min(m.sizeOf(s), metrics.Unbounded)))
		}
		// A cubin's stack can leave out callees, if they are recursive or not linked yet.
		err = o.measure(k, demand, mayUseScratch(k) || m.nvidia != nil && mayCall)
		if !IsDamage(first) {
			first = cmp.Or(err, first)
		}
	}
	return first
}

func mayUseScratch(k *metrics.Kernel) bool {
	_, most := k.Bounds(metrics.Scratch)
	return most > 0
}

// mayCall reports cheaply whether a kernel can call a function of the user's. In a cubin, one lies
// inside the kernel's symbol, or else is named by a relocation.
func (m *machineCode) mayCall(s *symbol) bool {
	if m.nvidia == nil {
		return true
	}
	const mostRoutines = 64 // bounds the search in a damaged table
	_, next := m.around(m.functions, s.Value)
	for i := 0; next != nil && next.Value-s.Value < s.Size; i++ {
		if i == mostRoutines || !strings.HasPrefix(nameOf(next), builtIn) {
			return true
		}
		_, next = m.around(m.functions, next.Value)
	}
	isFilled := func(section *elf.Section) bool { return section != nil && section.Size > 0 }
	return isFilled(m.section(".rel.text."+s.Name)) || isFilled(m.section(".rela.text."+s.Name))
}

func (o *Object) measure(k *metrics.Kernel, demand metrics.Decoding, usesScratch bool) error {
	if !usesScratch {
		k.Set(metrics.ScratchOps, 0)
		k.Set(metrics.LoopScratchOps, 0)
	}
	if !usesScratch && demand < metrics.DecodeDigests {
		return nil
	}
	visits, err := o.reach(k.Name)
	if err != nil {
		if usesScratch {
			k.SetRange(metrics.ScratchOps, 0, metrics.Unbounded)
			k.SetRange(metrics.LoopScratchOps, 0, metrics.Unbounded)
		}
		return err
	}
	err = damage(visits)
	var found metrics.Code
	if demand == metrics.DecodeDigests && err == nil {
		found.Digest = fmt.Sprintf("%016x", wholeDigest(visits))
	}
	all, inLoops := 0, 0
	for i := range visits {
		own, ownInLoops := visits[i].ops()
		all, inLoops = all+own, inLoops+ownInLoops
		if i > 0 && ownInLoops > found.CalleeLoopOps {
			found.Callee, found.CalleeLoopOps = strings.Clone(visits[i].name), ownInLoops
		}
	}
	if found != (metrics.Code{}) {
		k.Code = &found
	}
	if usesScratch {
		setFigures(k, visits, all, inLoops)
	}
	return err
}

func setFigures(k *metrics.Kernel, visits []visit, all, inLoops int) {
	exact := !slices.ContainsFunc(visits, func(v visit) bool { return v.doubt() != "" })
	set := func(m metrics.Metric, figure int) {
		if exact {
			k.Set(m, figure)
		} else {
			k.SetRange(m, figure, metrics.Unbounded)
		}
	}
	set(metrics.ScratchOps, all)
	set(metrics.LoopScratchOps, inLoops)

	if k.IsNVIDIA() {
		setSpillBytes(k, visits)
	}
}

package code

import (
	"cmp"
	"debug/elf"
	"io"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/code/object"
	"github.com/spillstat/spillstat/internal/code/sass"
	"github.com/spillstat/spillstat/metrics"
)

// Measure decodes the kernels of a code object or a cubin as far as demand asks, and records the
// results in them. The error is the first damage in what [metrics.DecodeScratch] reads, so that it
// is the same for every demand. Other damage leaves a figure unknown.
func Measure(f *object.File, kernels []metrics.Kernel, demand metrics.Decoding) (first error) {
	calls := hasUncountedCallees(f)
	for i := range kernels {
		setClean(&kernels[i])
	}
	locates := HasLines(f) && f.Machine == elf.EM_CUDA
	needed := calls || slices.ContainsFunc(kernels, func(k metrics.Kernel) bool { return k.MayUseScratch() })
	if len(kernels) == 0 || !needed && !locates && demand == metrics.DecodeScratch {
		return nil
	}
	o, m, err := open(f, kernels[0].Target)
	if err != nil && needed {
		return err
	} else if err != nil {
		return nil
	}
	if demand >= metrics.DecodeBytes {
		defer m.hold()()
	}
	m.digests = demand == metrics.DecodeDigests
	for i := range kernels {
		k := &kernels[i]
		s, _ := m.symbol(k.Name)
		if k.MayUseScratch() || calls && (s == nil || m.mayCall(s)) {
			release := m.inTurn()
			first = cmp.Or(first, o.measure(k))
			release()
		}
		if s != nil && s.Size > 0 && demand >= metrics.DecodeFigures {
			k.Set(metrics.CodeSize, int(min(m.sizeOf(s), metrics.Unbounded)))
		}
		if m.digests {
			o.Describe(k)
		}
	}
	if demand >= metrics.DecodeBytes {
		m.fingerprint(kernels)
	}
	if locates {
		m.locate(kernels)
	}
	return first
}

// HasLines reports whether an object has a line table.
func HasLines(f *object.File) bool { return f.File.Section(".debug_line") != nil }

// Open returns the code of an object for a target.
func Open(data *io.SectionReader, target string) (*Object, error) {
	f, err := object.Open(data)
	if err != nil {
		return nil, err
	}
	o, _, err := open(f, target)
	return o, err
}

func open(f *object.File, target string) (*Object, *machineCode, error) {
	m, err := newMachineCode(f, target)
	if err != nil {
		return nil, nil, err
	}
	return newObject(m, HasLines(f)), m, nil
}

// hasUncountedCallees reports whether a cubin has functions that the user wrote. Its figures for
// the stack can leave those out, if they are recursive or not linked yet.
func hasUncountedCallees(f *object.File) bool {
	if f.Machine != elf.EM_CUDA {
		return false
	}
	symbols, _ := f.Symbols() // the reader of its figures has met any error
	return slices.ContainsFunc(symbols, func(s object.Symbol) bool {
		return s.Type == elf.STT_FUNC && !sass.IsKernel(s.Other) && !strings.HasPrefix(nameOf(&s), builtIn) && !sass.IsDrivers(s.Name)
	})
}

// mayCall reports cheaply whether a cubin's kernel can call a function of the user's. One lies
// inside the kernel's symbol, or else is named by a relocation.
func (m *machineCode) mayCall(s *object.Symbol) bool {
	const mostRoutines = 64 // bounds the search in a damaged table
	_, next := m.around(m.functions, s.Address)
	for i := 0; next != nil && next.Address-s.Address < s.Size; i++ {
		if i == mostRoutines || !strings.HasPrefix(nameOf(next), builtIn) {
			return true
		}
		_, next = m.around(m.functions, next.Address)
	}
	isFilled := func(section *elf.Section) bool { return section != nil && section.Size > 0 }
	return isFilled(m.Section(".rel.text."+s.Name)) || isFilled(m.Section(".rela.text."+s.Name))
}

// measure counts the accesses of a kernel that may use scratch.
func (o *Object) measure(k *metrics.Kernel) error {
	visits, err := o.reach(k.Name)
	exact := err == nil && !slices.ContainsFunc(visits, func(v visit) bool { return v.doubt() != "" })
	all, inLoops := 0, 0
	for i := range visits {
		own, ownInLoops := visits[i].ops()
		all, inLoops = all+own, inLoops+ownInLoops
		if i > 0 && ownInLoops > 0 && (k.Code == nil || ownInLoops > k.Code.CalleeLoopOps) {
			k.Code = &metrics.Code{Callee: visits[i].name, CalleeLoopOps: ownInLoops}
		}
	}
	setCount(k, metrics.ScratchOps, all, exact)
	setCount(k, metrics.LoopScratchOps, inLoops, exact)
	k.Set(metrics.LoopScratchBytes, metrics.Unknown)
	if !k.IsNVIDIA() {
		setCalleeSpills(k, visits, exact)
	}
	if err != nil {
		return ifDamage(err)
	}
	if exact {
		o.weigh(k, visits, all, inLoops)
	}
	if k.IsNVIDIA() {
		setSpillBytes(k, visits)
	}
	return damage(visits)
}

// setClean gives a kernel the figures of one that has no scratch.
func setClean(k *metrics.Kernel) {
	k.Set(metrics.ScratchOps, 0)
	k.Set(metrics.LoopScratchOps, 0)
	k.Set(metrics.LoopScratchBytes, 0)
	if !k.IsNVIDIA() {
		k.Set(metrics.CalleeSpills, 0)
	}
}

// setCalleeSpills counts the stores of callees to fixed places of their frames.
func setCalleeSpills(k *metrics.Kernel, visits []visit, exact bool) {
	least, most := 0, 0
	for i := 1; i < len(visits); i++ {
		s := visits[i].summary()
		least, most = least+s.leastSpills, most+s.mostSpills
	}
	setCount(k, metrics.CalleeSpills, least, exact)
	if exact && most > least {
		k.SetRange(metrics.CalleeSpills, least, most)
	}
}

// setCount records a figure, or else a lower bound.
func setCount(k *metrics.Kernel, m metrics.Metric, figure int, exact bool) {
	if exact {
		k.Set(m, figure)
	} else {
		k.SetRange(m, figure, metrics.Unbounded)
	}
}

// locate gives each kernel of a cubin its first line, from the line table of -lineinfo. A profile
// reports any damage to that.
func (m *machineCode) locate(kernels []metrics.Kernel) {
	table, err := m.lines(nil)
	for i := 0; err == nil && i < len(kernels); i++ {
		if s, _ := m.symbol(kernels[i].Name); s != nil {
			kernels[i].Source = table.First(s.Address, s.Address+m.sizeOf(s)).String()
		}
	}
}

package metrics

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/model/target"
)

const (
	// Unknown stands for a figure that the input does not give.
	Unknown = -1
	// Unbounded is the upper bound of a figure that has none. Every real
	// figure is below it.
	Unbounded = math.MaxInt32
)

// A Kernel is one kernel as a compiler emitted it. Name and Target do not
// identify it: several translation units can each emit their own.
//
// In the zero value every figure is unknown. Copies are independent.
type Kernel struct {
	Name   string // the symbol, usually mangled
	Target string // such as gfx90a or sm_90; empty if unknown
	Source string // file:line; empty if unknown
	// Variant tells apart the builds of one kernel that a manifest or Triton makes, as "tile=8" does.
	// It is mostly empty.
	Variant string

	Launch Launch
	// ReservedLDS is how many of the bytes in [LDS] are the driver's. From sm_90, a cubin counts 1024.
	ReservedLDS uint16
	// OccupancyEstimated says that the occupancy was computed from the other figures, and not
	// printed by the compiler. On NVIDIA, it says that the size of a block is not known.
	OccupancyEstimated bool
	// SharedAtLaunch says that the kernel is seen to take shared memory of a size that its launch gives.
	// False does not rule that out.
	SharedAtLaunch bool
	// Stated is what the user says of its launches. See [Kernel.State].
	Stated Stated
	// Dropped marks a JIT variant that cannot launch while another can. An autotuner never runs it.
	Dropped bool
	// OccupancyModel is 23 if the kernel is known to come from LLVM 23 or later, which corrected
	// how SGPRs and LDS limit occupancy. Otherwise it is 0.
	OccupancyModel uint8
	// RegisterCap is the most registers that ptxas could give a thread, under both arguments of
	// __launch_bounds__, __maxnreg__ and -maxrregcount. It is 0 if unknown. Only a cubin gives it,
	// and reports do not store it.
	RegisterCap uint8
	// SetsRegisters says that the kernel uses setmaxnreg, so that a warp can have more or fewer
	// registers than [VGPRCount]. It too is known only from a cubin.
	SetsRegisters bool
	// Code is nil unless the instructions were decoded, and showed something.
	Code *Code
	// Origin is nil unless the reader was asked for it.
	Origin *Origin

	figures [numMetrics]int32 // each figure plus one, so that zero is unknown
	// These are mostly nil. Copies share them, so they never change in place.
	candidates *[numMetrics][]int
	ranges     *[numMetrics]figureRange
}

// A Launch is how a kernel was compiled to run. A field is 0 if unknown.
type Launch struct {
	WaveSize                   uint16 // lanes
	MinWorkgroup, MaxWorkgroup uint16 // threads
	TensorColumns              uint16 // of NVIDIA's tensor memory, for each block
	// Allocated is the vector registers that an AMD kernel's descriptor asks for, if those that
	// it does not use cost it waves, as amdgpu_waves_per_eu makes them do.
	Allocated uint16
	// CUMode says that a workgroup runs on two SIMDs and not on four, as with -mcumode.
	CUMode bool
}

// A figureRange holds most plus one, so that the zero value is no range.
type figureRange struct{ least, limit uint32 }

// Get returns the figure for m. If it is unknown or ambiguous, Get returns
// [Unknown] and false.
func (k *Kernel) Get(m Metric) (int, bool) {
	return int(k.figures[m]) - 1, k.figures[m] != 0
}

// Set records the figure for m. A figure that is negative, or not below
// [Unbounded], is recorded as unknown.
func (k *Kernel) Set(m Metric, figure int) {
	if figure < 0 || figure >= Unbounded {
		figure = Unknown
	}
	k.figures[m] = int32(figure + 1)
	if k.candidatesOf(m) != nil {
		k.replaceCandidates(m, nil)
	}
	if k.ranges != nil {
		k.replaceRange(m, figureRange{})
	}
}

// SetRange records that the input does not give the figure for m, and implies
// that it lies from least to most. Most may be [Unbounded].
func (k *Kernel) SetRange(m Metric, least, most int) {
	k.Set(m, Unknown)
	if 0 <= least && least <= most && most <= Unbounded {
		k.replaceRange(m, figureRange{uint32(least), uint32(most) + 1})
	}
}

func (k *Kernel) replaceRange(m Metric, r figureRange) {
	if k.rangeOf(m) == r {
		return
	}
	var all [numMetrics]figureRange
	if k.ranges != nil {
		all = *k.ranges
	}
	all[m] = r
	k.ranges = &all
}

func (k *Kernel) rangeOf(m Metric) figureRange {
	if k.ranges == nil {
		return figureRange{}
	}
	return k.ranges[m]
}

// HasRange reports whether the bounds of m come from [Kernel.SetRange].
func (k *Kernel) HasRange(m Metric) bool { return k.rangeOf(m).limit != 0 }

// Lacks reports whether the kernel has no figure, candidates or range for m.
func (k *Kernel) Lacks(m Metric) bool {
	return k.figures[m] == 0 && k.candidatesOf(m) == nil && !k.HasRange(m)
}

// SetCandidates records that the figure for m is one of the given ones, and
// that the input does not say which. [Unknown] may be among them. If they are
// all equal, the figure is simply known.
func (k *Kernel) SetCandidates(m Metric, figures []int) {
	figures = slices.Compact(slices.Sorted(slices.Values(figures)))
	if len(figures) == 1 {
		k.Set(m, figures[0])
		return
	}
	k.Set(m, Unknown)
	k.replaceCandidates(m, figures)
}

func (k *Kernel) replaceCandidates(m Metric, figures []int) {
	var all [numMetrics][]int
	if k.candidates != nil {
		all = *k.candidates
	}
	all[m] = figures
	k.candidates = nil
	if slices.ContainsFunc(all[:], func(c []int) bool { return c != nil }) {
		k.candidates = &all
	}
}

// Candidates returns the possible figures for m in ascending order, or nil if
// m is not ambiguous.
func (k *Kernel) Candidates(m Metric) []int { return slices.Clone(k.candidatesOf(m)) }

func (k *Kernel) candidatesOf(m Metric) []int {
	if k.candidates == nil {
		return nil
	}
	return k.candidates[m]
}

// Ambiguous reports whether any metric has several candidates.
func (k *Kernel) Ambiguous() bool { return k.candidates != nil }

// Bounds returns the least and the most that the kernel can use of m: 0 and
// [Unbounded] if nothing is known. With a dynamic stack, the compiler's figure
// for [Scratch] is only the least.
func (k *Kernel) Bounds(m Metric) (least, most int) {
	least, most = 0, Unbounded
	if figure, ok := k.Get(m); ok {
		least, most = figure, figure
	} else if c := k.candidatesOf(m); c != nil && c[0] != Unknown {
		least, most = c[0], c[len(c)-1]
	} else if r := k.rangeOf(m); r.limit != 0 {
		least, most = int(r.least), int(r.limit-1)
	}
	if m == Scratch && k.MayHaveDynamicStack() {
		most = Unbounded
	}
	return least, most
}

// Implied is like [Kernel.Bounds], and also draws on the other figures: a kernel with no scratch
// makes no access to it, and has spilled nothing to memory.
func (k *Kernel) Implied(m Metric) (least, most int) {
	if k.Lacks(m) && k.impliesNone(m) {
		return 0, 0
	}
	return k.Bounds(m)
}

// impliesNone is for a metric that the kernel lacks.
func (k *Kernel) impliesNone(m Metric) bool {
	switch m {
	case ScratchOps, LoopScratchOps, LoopScratchBytes, CalleeSpills:
		return !k.MayUseScratch()
	case VGPRSpill: // NVIDIA's readers give the count, since an unlinked stack leaves out callees
		return !k.MayUseScratch() && !k.IsNVIDIA()
	case SpillLoadBytes:
		_, stores := k.Bounds(SpillBytes)
		return stores == 0
	}
	return m == CannotLaunch // which is set wherever the figures show it
}

// MayUseScratch reports whether the input leaves it possible that the kernel has scratch.
func (k *Kernel) MayUseScratch() bool {
	_, most := k.Bounds(Scratch)
	return most > 0
}

// MayHaveDynamicStack reports whether true is the figure for [DynamicStack] or
// one of its candidates.
func (k *Kernel) MayHaveDynamicStack() bool {
	figure, _ := k.Get(DynamicStack)
	return figure == 1 || slices.Contains(k.candidatesOf(DynamicStack), 1)
}

// IsNVIDIA reports whether the kernel is known to target an NVIDIA GPU. Some of
// NVIDIA's tools name no target. Their kernels are told by having a figure, candidates or a
// range for [SpillBytes], which only NVIDIA has.
func (k *Kernel) IsNVIDIA() bool {
	if k.Target != "" {
		return target.IsNVIDIA(k.Target)
	}
	return !k.Lacks(SpillBytes)
}

// Compare orders kernels by name, target, variant, source and figures. It returns 0
// only for kernels that are equal in all that a report stores.
func Compare(a, b *Kernel) int {
	if c := strings.Compare(a.Name, b.Name); c != 0 {
		return c
	}
	if c := strings.Compare(a.Target, b.Target); c != 0 {
		return c
	}
	c := cmp.Or(
		strings.Compare(a.Variant, b.Variant),
		strings.Compare(a.Source, b.Source),
		cmp.Compare(a.ReservedLDS, b.ReservedLDS),
		slices.Compare(a.figures[:], b.figures[:]),
		cmp.Compare(a.launchKey(), b.launchKey()),
		cmp.Compare(a.Launch.TensorColumns, b.Launch.TensorColumns),
		cmp.Compare(a.Launch.Allocated, b.Launch.Allocated),
		cmp.Compare(a.Stated.key(), b.Stated.key()),
		compareCode(a.Code, b.Code),
	)
	for m := Metric(0); c == 0 && m < numMetrics; m++ {
		ra, rb := a.rangeOf(m), b.rangeOf(m)
		c = cmp.Or(slices.Compare(a.candidatesOf(m), b.candidatesOf(m)), cmp.Compare(ra.least, rb.least), cmp.Compare(ra.limit, rb.limit))
	}
	return c
}

func (k *Kernel) launchKey() uint64 {
	key := uint64(k.Launch.WaveSize)<<48 | uint64(k.Launch.MinWorkgroup)<<32 | uint64(k.Launch.MaxWorkgroup)<<16 | uint64(k.OccupancyModel)<<8
	if k.OccupancyEstimated {
		key++
	}
	if k.Launch.CUMode {
		key += 2
	}
	if k.SharedAtLaunch {
		key += 4
	}
	return key
}

// Spills reports whether k certainly spills vector registers.
func (k *Kernel) Spills() bool {
	registers, _ := k.Bounds(VGPRSpill)
	bytes, _ := k.Bounds(SpillBytes)
	return registers > 0 || bytes > 0
}

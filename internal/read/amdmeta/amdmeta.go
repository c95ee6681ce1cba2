// Package amdmeta gives meaning to the keys of AMD's kernel metadata, which is MessagePack
// in a code object and YAML in assembly, and holds them to the kernel's descriptor.
package amdmeta

import (
	"bytes"
	"math"
	"strings"

	"github.com/spillstat/spillstat/internal/model/compiler"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/metrics"
)

func metricOf(key string) (metrics.Metric, bool) {
	switch key {
	case ".vgpr_count":
		return metrics.VGPRCount, true
	case ".agpr_count":
		return metrics.AGPR, true
	case ".sgpr_count":
		return metrics.SGPR, true
	case ".vgpr_spill_count":
		return metrics.VGPRSpill, true
	case ".sgpr_spill_count":
		return metrics.SGPRSpill, true
	case ".private_segment_fixed_size":
		return metrics.Scratch, true
	case ".group_segment_fixed_size":
		return metrics.LDS, true
	case ".uses_dynamic_stack":
		return metrics.DynamicStack, true
	}
	return 0, false
}

// FixedSizeKey is present if the kernel runs with one size of workgroup only.
const FixedSizeKey = ".reqd_workgroup_size"

// NoteArguments looks in the description of some arguments, in either format, for one that shows shared
// memory to be given at launch: a pointer to it in OpenCL, and in HIP its size.
func NoteArguments(k *metrics.Kernel, described []byte) {
	if bytes.Contains(described, []byte("ynamic_")) { // which is quicker to rule out
		k.SharedAtLaunch = k.SharedAtLaunch || bytes.Contains(described, []byte("dynamic_shared_pointer")) || bytes.Contains(described, []byte("hidden_dynamic_lds_size"))
	}
}

// SetNumber records the value of a key, if it is one that matters.
func SetNumber(k *metrics.Kernel, key string, value int) {
	if m, ok := metricOf(key); ok {
		k.Set(m, value)
		return
	}
	if value < 0 || value > math.MaxUint16 {
		return
	}
	switch key {
	case ".wavefront_size":
		k.Launch.WaveSize = uint16(value)
	case ".max_flat_workgroup_size":
		k.Launch.MaxWorkgroup = uint16(value)
	}
}

// FixedSize marks, until Origin.Complete, a kernel that has FixedSizeKey.
const FixedSize = math.MaxUint16

// An Origin is what holds for all kernels of a module.
type Origin struct {
	Compilers []string
	Target    string
	Release   int // of clang; 0 if unknown
}

// Complete gives kernels their target and the figures that follow from it. describe returns the
// descriptor of one of them, or nil.
func (o Origin) Complete(kernels []metrics.Kernel, describe func(i int) *Descriptor) {
	for i := range kernels {
		k := &kernels[i]
		k.Target = o.Target
		// The metadata has only the largest workgroup. The least is 1 unless an
		// attribute raises it, and counts for occupancy from LLVM 20.
		if k.Launch.MinWorkgroup == FixedSize {
			k.Launch.MinWorkgroup = k.Launch.MaxWorkgroup
		} else if o.Release >= 20 {
			k.Launch.MinWorkgroup = 1
		}
		if o.Release >= target.Corrected {
			k.OccupancyModel = target.Corrected
		}
		if k.Target == "" {
			k.Target = "gfx-unknown"
		}
		if d := describe(i); d != nil {
			d.Correct(k, !k.Lacks(metrics.VGPRSpill)) // which a compiler always gives
		}
		k.Derive()
	}
}

// TargetOf takes the triple off "amdgcn-amd-amdhsa--gfx90a:xnack-". Version 3
// spells features as "gfx906+xnack", and only as a hint, so those are dropped.
func TargetOf(id string) string {
	if i := strings.Index(id, "-gfx"); i >= 0 {
		id = id[i+1:]
	}
	if !strings.Contains(id, ":") {
		id, _, _ = strings.Cut(id, "+")
	}
	return id
}

// Identify reads text such as "AMD clang version 19.0.0".
func (o *Origin) Identify(idents []byte) {
	o.Compilers = compiler.Clang(idents)
	if len(o.Compilers) > 0 {
		o.Release = compiler.Major(o.Compilers[0])
	}
}

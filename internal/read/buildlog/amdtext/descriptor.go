package amdtext

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/read/amdmeta"
	"github.com/spillstat/spillstat/internal/read/buildlog/dialect"
	"github.com/spillstat/spillstat/metrics"
)

// This file reads the directives from which the assembler makes a kernel's descriptor. They outrank
// the metadata and the comments, and a kernel that is written by hand may have nothing else.
//
//	.amdhsa_kernel smooth
//	  .amdhsa_next_free_vgpr 24
//	  .amdhsa_next_free_sgpr 16
//	.end_amdhsa_kernel

const directivePrefix = ".amdhsa_"

// A directive is one of those that matter.
type directive int

const (
	nextVGPR directive = iota
	nextSGPR
	firstAGPR
	lds
	scratch
	dynamicStack
	wave32
	wgpMode
	reserveVCC
	reserveFlatScratch
	reserveXNACK
	numDirectives
)

var directives = map[string]directive{
	"next_free_vgpr": nextVGPR, "next_free_sgpr": nextSGPR, "accum_offset": firstAGPR,
	"group_segment_fixed_size": lds, "private_segment_fixed_size": scratch, "uses_dynamic_stack": dynamicStack,
	"wavefront_size32": wave32, "workgroup_processor_mode": wgpMode,
	"reserve_vcc": reserveVCC, "reserve_flat_scratch": reserveFlatScratch, "reserve_xnack_mask": reserveXNACK,
}

// A descriptor is one block of directives.
type descriptor struct {
	name   string
	values [numDirectives]int
}

// descriptors holds those of a module.
type descriptors struct {
	described []descriptor
	open      *descriptor // while one is being read
}

func (ds *descriptors) byKernel() map[string]*descriptor {
	byName := map[string]*descriptor{}
	for i := range ds.described {
		byName[ds.described[i].name] = &ds.described[i]
	}
	return byName
}

// assumed has what the assembler takes for a directive that is left out.
var assumed = [numDirectives]int{
	nextVGPR: metrics.Unknown, nextSGPR: metrics.Unknown, wave32: metrics.Unknown,
	wgpMode: 1, reserveVCC: 1, reserveFlatScratch: 1, reserveXNACK: 1,
}

func (a *assembly) beginDescriptor(line dialect.Line, rest string) {
	name := unquote(withoutComment(rest))
	if before, _, _ := bytes.Cut(line.Text, []byte(directivePrefix)); isCommentedOut(before) {
		return
	}
	if a.open != nil {
		a.Gaps.Add(dialect.CutShort, line.Number, "the .amdhsa_kernel block before this line has no end")
	}
	a.name(name)
	a.open = &descriptor{name: name, values: assumed}
}

// takeDirective reports whether a line belongs to the open descriptor.
func (a *assembly) takeDirective(line dialect.Line) bool {
	d := a.open
	if bytes.Contains(line.Text, []byte(".end_amdhsa_kernel")) {
		a.described, a.open, a.Seen = append(a.described, *d), nil, true
		return true
	}
	before, rest, found := bytes.Cut(line.Text, []byte(directivePrefix))
	end := bytes.IndexAny(rest, " \t")
	if !found || end < 0 || isCommentedOut(before) {
		return false
	}
	if which, matters := directives[string(rest[:end])]; matters {
		d.values[which] = number(withoutComment(string(rest[end:])))
	}
	return string(rest[:end]) != "kernel" && string(rest[:end]) != "uses_dynamic_stack" // which have other readers
}

// isCommentedOut is given what stands before a directive.
func isCommentedOut(before []byte) bool {
	before = bytes.TrimRight(before, " \t")
	return bytes.HasSuffix(before, []byte("//")) || bytes.HasSuffix(before, []byte(";")) || bytes.HasSuffix(before, []byte("/*")) || bytes.HasSuffix(before, []byte("#"))
}

func withoutComment(text string) string {
	for _, mark := range []string{"//", "/*", ";"} {
		text, _, _ = strings.Cut(text, mark)
	}
	return strings.TrimSpace(text)
}

// number returns [metrics.Unknown] for an expression.
func number(text string) int {
	n, err := strconv.ParseUint(text, 0, 31)
	if err != nil {
		return metrics.Unknown
	}
	return int(n)
}

// on returns what the directives give a kernel on a target, which may be unknown.
func (d *descriptor) on(name string) *amdmeta.Descriptor {
	v, family := &d.values, target.FamilyOf(name)
	out := &amdmeta.Descriptor{
		Registers: v[nextVGPR], RegisterStep: 1, SGPRs: metrics.Unknown, SGPRStep: 1,
		FirstAGPR: max(v[firstAGPR], 0), LDS: v[lds], Scratch: v[scratch],
		CUMode: v[wgpMode] == 0 && (family == nil || family.HasCUMode()),
	}
	switch {
	case v[wave32] == 0:
		out.WaveSize = 64
	case v[wave32] == 1:
		out.WaveSize = 32
	case family != nil && len(family.WaveSizes) == 1:
		out.WaveSize = family.WaveSizes[0]
	}
	if family != nil && v[nextSGPR] != metrics.Unknown {
		out.SGPRs = v[nextSGPR] + d.reservedSGPRs(family)
	}
	return out
}

// reservedSGPRs counts those that follow the numbered ones. Each pair lies behind the one before.
func (d *descriptor) reservedSGPRs(family *target.Family) int {
	switch v := &d.values; {
	case !family.RDNA && v[reserveFlatScratch] != 0:
		return 6
	case !family.RDNA && v[reserveXNACK] != 0:
		return 4
	case v[reserveVCC] != 0:
		return 2
	}
	return 0
}

// bare returns the kernel of a descriptor that has neither metadata nor comments. Nothing bounds
// its workgroup, so its occupancy is that of the best size.
func (d *descriptor) bare(name string) metrics.Kernel {
	k := metrics.Kernel{Name: d.name, Target: name, Launch: metrics.Launch{MinWorkgroup: 1, MaxWorkgroup: target.MostThreads}}
	if family := target.FamilyOf(name); family != nil {
		k.Launch.WaveSize = uint16(family.WaveSizes[0])
	}
	k.Set(metrics.DynamicStack, min(d.values[dynamicStack], 1))
	d.on(name).Correct(&k, false)
	k.Derive()
	return k
}

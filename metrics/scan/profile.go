package scan

import (
	"cmp"
	"slices"

	"github.com/spillstat/spillstat/internal/code"
	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/internal/read/buildlog"
	"github.com/spillstat/spillstat/internal/read/walk"
	"github.com/spillstat/spillstat/metrics"
)

// This file makes the functions by which a kernel's origin leads back to its code or its log.

type (
	profiles = map[*metrics.Kernel]*traffic.Profile
	finder   = func([]*metrics.Kernel, profiles) error
)

// findInBinary goes back to an object only for what was not kept of it.
func (p place) findInBinary(item walk.Item, o *code.Object) finder {
	o.Shed()
	find := p.findInCode(o)
	// Without lines, only a kernel that has no scratch needs the file, to list its loops.
	var revisit func(use func() error) error
	if o.HasLines() || p.Decode >= metrics.DecodeFigures {
		revisit = item.Keep()
	}
	data := item.Code
	return func(kernels []*metrics.Kernel, found profiles) error {
		if revisit == nil {
			kernels = slices.DeleteFunc(slices.Clone(kernels), func(k *metrics.Kernel) bool { return o.NeedsFile([]*metrics.Kernel{k}) })
		}
		if !o.NeedsFile(kernels) {
			return find(kernels, found)
		}
		defer o.Shed()
		err := revisit(func() error {
			if err := o.Reopen(data, kernels[0].Target); err != nil {
				return err
			}
			return find(kernels, found)
		})
		if err != nil {
			return p.Gap(err)
		}
		return nil
	}
}

// findInCode replaces a profile from another file only if that has no source lines, and this one has.
func (p place) findInCode(o *code.Object) finder {
	return func(kernels []*metrics.Kernel, found profiles) error {
		all, err := o.Profiles(kernels)
		for i, profile := range all {
			if known := found[kernels[i]]; profile != nil && (known == nil || known.Start.Line == 0 && profile.Start.Line != 0) {
				found[kernels[i]] = profile
			}
		}
		if err != nil {
			return p.Gap(err)
		}
		return nil
	}
}

// findAllocations adds the allocator's remarks to the profile of each kernel that spills.
func findAllocations(of func(*traffic.Profile) []traffic.Allocation) finder {
	return func(kernels []*metrics.Kernel, found profiles) error {
		for _, k := range kernels {
			p := cmp.Or(found[k], &traffic.Profile{})
			spilled, _ := k.Get(metrics.VGPRSpill)
			if allocations := of(p); spilled > 0 && p.Allocations == nil && allocations != nil {
				p.Allocations = allocations
				attribute(p, k.Name, spilled)
				found[k] = p
			}
		}
		return nil
	}
}

// attribute marks the kernel's own unexplained accesses as spills, if the allocator reports
// enough spills to account for them all.
func attribute(p *traffic.Profile, kernel string, spilled int) {
	isOpen := func(s traffic.Site) bool { return s.Function == kernel && s.Cause == traffic.Unexplained }
	whole := p.Allocations[len(p.Allocations)-1]
	// The allocator counts a wide register once, and vgpr_spill counts each of its words.
	room := (whole.Spills + whole.Reloads) * max(spilled, whole.Spills) / max(whole.Spills, 1)
	for _, s := range p.Sites {
		if isOpen(s) {
			room -= s.Ops()
		}
	}
	for i, s := range p.Sites {
		if isOpen(s) && room >= 0 {
			p.Sites[i].Cause = traffic.Spill
		}
	}
}

// leadToAssembly gives each kernel the origin of its module.
func (p place) leadToAssembly(kernels []metrics.Kernel, modules []*code.Object) {
	for i := 0; p.Origins && i < len(kernels); i++ {
		if i > 0 && modules[i] == modules[i-1] {
			kernels[i].Origin = kernels[i-1].Origin
		} else {
			kernels[i].Origin = &metrics.Origin{HasCode: true, Find: p.findInCode(modules[i])}
		}
	}
}

// leadToAllocations gives an origin to each kernel of which the allocator has spoken.
func (p place) leadToAllocations(log *buildlog.Log) {
	if !p.Origins {
		return
	}
	for i, pass := range log.Allocated {
		log.Forms[0][i].Origin = &metrics.Origin{Find: findAllocations(func(*traffic.Profile) []traffic.Allocation { return pass.Allocations })}
	}
}

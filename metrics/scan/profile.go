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
	finder   = func([]*metrics.Kernel, profiles, traffic.Detail) error
)

// leadToBinary returns the origin of an object's kernels. A binary from a package or a pipe is kept
// only if something may be asked of it.
func (p place) leadToBinary(item walk.Item, kernels []metrics.Kernel, hasLines bool) *metrics.Origin {
	isSuspect := func(k metrics.Kernel) bool {
		return k.MayUseScratch() || k.Spills() || k.HasRange(metrics.ScratchOps)
	}
	if !hasLines && p.Decode == metrics.DecodeScratch && !slices.ContainsFunc(kernels, isSuspect) {
		return &metrics.Origin{HasCode: true}
	}
	revisit, data, target := item.Keep(), item.Code, kernels[0].Target
	origin := p.leadToCode(func(use func(*code.Object) error) error {
		return revisit(func() error {
			o, err := code.Open(data, target)
			if err != nil {
				return err
			}
			return use(o)
		})
	})
	find := origin.Find
	origin.Find = func(kernels []*metrics.Kernel, found profiles, detail traffic.Detail) error {
		if !hasLines && detail == traffic.FirstLine {
			return nil
		}
		return find(kernels, found, detail)
	}
	return origin
}

// leadToCode returns the origin of some code, which is there while visit runs.
func (p place) leadToCode(visit func(use func(*code.Object) error) error) *metrics.Origin {
	asGap := func(use func(*code.Object) error) error {
		if err := visit(use); err != nil {
			return p.Gap(err)
		}
		return nil
	}
	origin := &metrics.Origin{HasCode: true}
	origin.Find = func(kernels []*metrics.Kernel, found profiles, detail traffic.Detail) error {
		return asGap(func(o *code.Object) error { return findInCode(o, kernels, found, detail) })
	}
	if p.Decode == metrics.DecodeBytes {
		origin.Decode = func(kernels []*metrics.Kernel) error {
			return asGap(func(o *code.Object) error {
				for _, k := range kernels {
					o.Describe(k)
				}
				return nil
			})
		}
	}
	return origin
}

// findInCode replaces a profile from another file only if that has no source lines, and this one has.
func findInCode(o *code.Object, kernels []*metrics.Kernel, found profiles, detail traffic.Detail) error {
	all, err := o.Profiles(kernels, detail)
	for i, profile := range all {
		if known := found[kernels[i]]; profile != nil && (known == nil || known.Start.Line == 0 && profile.Start.Line != 0) {
			found[kernels[i]] = profile
			if known != nil && profile.Pressures == nil {
				profile.Pressures, profile.Scalars = known.Pressures, known.Scalars
			}
		}
	}
	return err
}

// findAllocations adds the allocator's remarks to the profile of each kernel that spills.
func findAllocations(of func(*traffic.Profile) []traffic.Allocation) finder {
	return func(kernels []*metrics.Kernel, found profiles, _ traffic.Detail) error {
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
			kernels[i].Origin = p.leadToCode(func(use func(*code.Object) error) error { return use(modules[i]) })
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

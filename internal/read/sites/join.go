package sites

import (
	"cmp"
	"slices"

	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/metrics"
)

// worth ranks the matches of one kernel. Source lines tell most, and then assembly's comments.
func (m *Match) worth() int {
	switch {
	case m.Profile == nil || !m.Decoded:
		return 0
	case m.Start.Line != 0 && m.fromAssembly:
		return 4
	case m.Start.Line != 0:
		return 3
	case m.fromAssembly:
		return 2
	}
	return 1
}

// Profiles returns the best that the matches say of each kernel, and a gap for each damaged file.
func Profiles(matches []Match) (profiles map[*metrics.Kernel]*traffic.Profile, gaps []metrics.Gap) {
	profiles = map[*metrics.Kernel]*traffic.Profile{}
	damaged, byPlace := map[string]bool{}, map[traffic.Place][]traffic.Allocation{}
	slices.SortStableFunc(matches, func(a, b Match) int { return b.worth() - a.worth() })
	for _, m := range matches {
		if m.gap != nil && !damaged[m.gap.Input] {
			damaged[m.gap.Input] = true
			gaps = append(gaps, *m.gap)
		}
		switch {
		case m.Profile == nil:
		case m.kernel != nil:
			profiles[m.kernel] = completed(m.kernel, *cmp.Or(profiles[m.kernel], m.Profile), m.Allocations)
		default:
			byPlace[m.Start.Base()] = m.Allocations
		}
	}
	for k, p := range profiles {
		profiles[k] = completed(k, *p, byPlace[p.Start.Base()])
	}
	return profiles, gaps
}

// completed adds the allocator's remarks to the profile of a kernel that spills.
func completed(k *metrics.Kernel, p traffic.Profile, allocations []traffic.Allocation) *traffic.Profile {
	if spilled, _ := k.Get(metrics.VGPRSpill); spilled > 0 && p.Allocations == nil && allocations != nil {
		p.Allocations, p.Sites = allocations, attributed(k, p.Sites, allocations)
	}
	return &p
}

// attributed marks the kernel's own unexplained accesses as spills, if the allocator reports
// enough spills to account for them all.
func attributed(k *metrics.Kernel, sites []traffic.Site, allocations []traffic.Allocation) []traffic.Site {
	isOpen := func(s traffic.Site) bool { return s.Function == k.Name && s.Cause == traffic.Unexplained }
	whole := allocations[len(allocations)-1]
	spilled, _ := k.Get(metrics.VGPRSpill)
	// The allocator counts a wide register once, and vgpr_spill counts each of its words.
	room := (whole.Spills + whole.Reloads) * max(spilled, whole.Spills) / max(whole.Spills, 1)
	for _, s := range sites {
		if isOpen(s) {
			room -= s.Ops()
		}
	}
	sites = slices.Clone(sites)
	for i, s := range sites {
		if isOpen(s) && room >= 0 {
			sites[i].Cause = traffic.Spill
		}
	}
	return sites
}

package advice

import (
	"cmp"
	"slices"

	"github.com/spillstat/spillstat/internal/judge/listing"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/metrics"
)

// A ProfileFunc decodes some kernels, and says why it could not decode others.
type ProfileFunc func([]*metrics.Kernel, traffic.Detail) (map[*metrics.Kernel]*traffic.Profile, []metrics.Gap)

// An Explanation is the answer of explain.
type Explanation struct {
	*listing.Listing
	Explained []Explained // one for each kernel that the listing shows
	InDetail  bool        // kernels were named, and are not only ranked

	Suspects, InLoops int // of all that match: the kernels that may have traffic, and those that have some in loops
}

// An Explained is a kernel with where its traffic lies and what to do.
type Explained struct {
	Kernel *metrics.Kernel
	*traffic.Profile
	Advice     []Advice
	Peaks      []Pressure // of vector registers, the furthest over its limit first
	ScalarPeak *Pressure
	Suspect    bool // it spills, or may have scratch traffic
}

// IsSuspect reports whether a kernel spills, or may have scratch traffic.
func IsSuspect(k *metrics.Kernel) bool {
	if ops, known := k.Get(metrics.ScratchOps); known {
		return ops > 0 || rule.Spills(k)
	}
	_, scratch := k.Bounds(metrics.Scratch)
	return scratch > 0 || rule.Spills(k) || k.HasRange(metrics.ScratchOps)
}

// Explain explains the kernels of a listing. find returns the profiles of those that need one, which are
// at most the worst so many.
func Explain(l *listing.Listing, most int, find ProfileFunc) *Explanation {
	const mostClean = 20 // those that do not spill are told only in full
	e := &Explanation{Listing: l, InDetail: len(l.Query.Filters) > 0}
	var wanted []*metrics.Kernel
	for i := range l.Shown {
		k := &l.Shown[i]
		if len(wanted) < most && (IsSuspect(k) || e.InDetail && i < mostClean) {
			wanted = append(wanted, k)
		}
	}
	profiles, gaps := find(wanted, traffic.Values)
	for _, gap := range gaps {
		if !slices.ContainsFunc(l.Gaps, func(known metrics.Gap) bool { return known.Input == gap.Input }) {
			l.Gaps = append(l.Gaps, gap)
		}
	}
	for i := range l.Shown {
		k := &l.Shown[i]
		p := cmp.Or(profiles[k], &traffic.Profile{})
		k.Source = cmp.Or(k.Source, p.Start.String())
		if p.Mix != nil {
			k.SetMix(p.Mix)
		}
		e.Explained = append(e.Explained, Explained{k, p, For(k, p), PressuresOf(k, p), ScalarsOf(k, p), IsSuspect(k)})
	}
	for i := range l.Kernels {
		if IsSuspect(&l.Kernels[i]) {
			e.Suspects++
		}
		if n, _ := l.Kernels[i].Bounds(metrics.LoopScratchOps); n > 0 {
			e.InLoops++
		}
	}
	return e
}

package gate

import (
	"slices"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/symbol"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// A Ratchet is a baseline made as tight as a build allows.
type Ratchet struct {
	Report                      *report.Report
	Tightened, Renamed, Dropped int // kernels
}

// Changed reports whether the baseline needs to be written.
func (r *Ratchet) Changed() bool { return r.Tightened+r.Renamed+r.Dropped > 0 }

// Ratchet returns the baseline of the check with the figures of each kernel that got
// better under a rule and worse under none. It follows renames, drops kernels that are
// gone, and adds none. The result has the provenance of the build. A build with a gap
// changes nothing.
func (res *Result) Ratchet() *Ratchet {
	a, out := res.ancestry, &Ratchet{}
	if res.partial {
		return out
	}
	after := map[*metrics.Kernel]*metrics.Kernel{}
	for _, p := range a.pairs {
		after[p.Base] = p.Head
	}
	tight := *a.Report
	tight.Kernels, tight.Provenance = nil, res.Build.Provenance
	for i := range a.Kernels {
		base := &a.Kernels[i]
		head, built := after[base]
		k, rules := *base, rule.For(base, res.Given)
		switch {
		case !built: // it stays, and is not from the build's source
			tight.Provenance.Unsourced = tight.Provenance.Source != nil
		case head == nil:
			out.Dropped++
			continue
		case slices.ContainsFunc(rules, func(r rule.Rule) bool { return r.IsBetter(base, head) }) &&
			!slices.ContainsFunc(rules, func(r rule.Rule) bool { return r.MayBeWorse(base, head) }):
			out.Tightened++
			k = *head
			if k.Target == "" {
				k.Target = base.Target
				k.Derive()
			}
			keepTighter(&k, base, rules)
		case symbol.Stable(head.Name) != symbol.Stable(base.Name):
			out.Renamed++
			k.Name = head.Name
		}
		tight.Kernels = append(tight.Kernels, k)
	}
	out.Report = tight.Sorted()
	return out
}

// keepTighter undoes in k each harm that no rule looked at. Another step may hold the
// same baseline to other rules.
func keepTighter(k, base *metrics.Kernel, rules []rule.Rule) {
	for _, m := range metrics.All() {
		before, known := base.Get(m)
		after, stillKnown := k.Get(m)
		if !known || !stillKnown || !diff.CanHarm(m) || slices.ContainsFunc(rules, func(r rule.Rule) bool { return slices.Contains(r.Sum, m) }) {
			continue
		}
		if after != before && after > before != m.Info().LowerIsWorse {
			k.Set(m, before)
			if m == metrics.Occupancy {
				k.OccupancyEstimated = base.OccupancyEstimated
			}
		}
	}
}

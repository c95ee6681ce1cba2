package finding

// This file chooses the kernels that explain tells of, and gathers all that is known of each.

import (
	"cmp"
	"slices"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/internal/base/parallel"
	"github.com/spillstat/spillstat/internal/judge/advice"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/judge/listing"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// A Question says what is to be explained.
type Question struct {
	Filters []string // with none, the kernels that spill or may have scratch traffic
	Top     int      // how many are shown; 0 leaves that to each output
	Expand  bool     // no template is folded, and no list is cut short

	// These say how much the outputs will tell, so that no other kernel is decoded in detail.
	Leads int  // the worst of so many families, unless Top or Expand says otherwise
	Each  bool // all of [Explanation.Listed]

	Profiles ProfileFunc
}

// An Explanation is the answer of explain.
type Explanation struct {
	Question
	Enums    *demangle.Enums
	Gaps     []metrics.Gap
	Warnings []string

	Listed    []*Finding              // worst first, as far as Top goes
	Families  []Family                // of all that were asked for
	Explained map[*Finding]*Explained // those that the question wants decoded

	Total, Matched    int // the kernels of the input, and those that match the filters
	Suspects, InLoops int // of the latter: those that may have traffic, and those that have some in loops
}

// An Explained is a kernel with where its traffic lies, what holds its registers, and what to do.
type Explained struct {
	Kernel *metrics.Kernel
	*traffic.Profile
	Advice     []advice.Advice
	Peaks      []advice.Pressure // of vector registers, the furthest over its limit first
	ScalarPeak *advice.Pressure
	Suspect    bool // it spills, or may have scratch traffic
}

func isSuspect(k *metrics.Kernel) bool {
	if ops, known := k.Get(metrics.ScratchOps); known {
		return ops > 0 || rule.Spills(k)
	}
	_, scratch := k.Bounds(metrics.Scratch)
	return scratch > 0 || rule.Spills(k) || k.HasRange(metrics.ScratchOps)
}

// Explain answers q. It takes over build.
func Explain(build *report.Report, q Question) *Explanation {
	e := &Explanation{Question: q, Enums: build.Enums, Total: len(build.Kernels), Matched: len(build.Kernels)}
	if !e.IsNamed() {
		build.Kernels = slices.DeleteFunc(build.Kernels, func(k metrics.Kernel) bool { return !isSuspect(&k) })
	}
	l := listing.New(build, listing.Query{Filters: q.Filters})
	e.Gaps, e.Warnings = l.Gaps, l.Warnings
	if e.IsNamed() {
		e.Matched = len(l.Shown)
	}
	for i := range l.Shown {
		k := &l.Shown[i]
		e.Listed = append(e.Listed, &Finding{Kernel: k, Target: k.Target, Count: 1, Rank: gate.Harmless})
		if isSuspect(k) {
			e.Suspects++
		}
		if n, _ := k.Bounds(metrics.LoopScratchOps); n > 0 {
			e.InLoops++
		}
	}
	if e.Listed != nil {
		e.Families = sectionsOf(e.Listed, e.Enums)[0].Families(q.Expand)
	}
	if q.Top > 0 {
		e.Listed = e.Listed[:min(q.Top, len(e.Listed))]
	}
	e.decode()
	return e
}

// IsNamed reports whether kernels were named, and are not only ranked.
func (e *Explanation) IsNamed() bool { return len(e.Filters) > 0 }

// Shown returns the families of an output that usually has room for so many.
func (e *Explanation) Shown(usual int) []Family {
	if e.Expand {
		usual = len(e.Families)
	}
	return e.Families[:min(cmp.Or(e.Top, usual), len(e.Families))]
}

func (e *Explanation) decode() {
	var wanted []*Finding
	var kernels []*metrics.Kernel
	e.Explained = map[*Finding]*Explained{}
	want := func(f *Finding) {
		if e.Explained[f] == nil {
			e.Explained[f] = &Explained{Kernel: f.Kernel}
			wanted, kernels = append(wanted, f), append(kernels, f.Kernel)
		}
	}
	for _, family := range e.Shown(e.Leads) {
		want(family.Lead())
	}
	for i := 0; e.Each && i < len(e.Listed); i++ {
		want(e.Listed[i])
	}
	profiles, gaps := e.Profiles(kernels, traffic.Values)
	for _, gap := range gaps {
		if !slices.ContainsFunc(e.Gaps, func(known metrics.Gap) bool { return known.Input == gap.Input }) {
			e.Gaps = append(e.Gaps, gap)
		}
	}
	for i, x := range parallel.Map(len(kernels), func(i int) Explained { return explain(kernels[i], profiles[kernels[i]]) }) {
		*e.Explained[wanted[i]] = x
	}
}

// explain also gives k what only its profile knows. That may be nil.
func explain(k *metrics.Kernel, p *traffic.Profile) Explained {
	p = cmp.Or(p, &traffic.Profile{})
	k.Source = cmp.Or(k.Source, p.Start.String())
	if p.Mix != nil {
		k.SetMix(p.Mix)
	}
	return Explained{k, p, advice.For(k, p), advice.PressuresOf(k, p), advice.ScalarsOf(k, p), isSuspect(k)}
}

package gate

import (
	"fmt"
	"slices"

	"github.com/spillstat/spillstat/internal/pairing"
	"github.com/spillstat/spillstat/internal/target"
	"github.com/spillstat/spillstat/internal/words"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// A Baseline is an earlier build. It excuses a kernel for a rule that it broke there,
// unless it has got worse.
type Baseline struct {
	*report.Report
	Name    string
	Missing float64 // the share of its kernels that a whole build may lack
}

// An ancestry is a baseline matched to a build.
type ancestry struct {
	*Baseline
	pairs   []pairing.Pair // without the kernels of targets that were not built
	before  map[*metrics.Kernel]*metrics.Kernel
	lacking int // kernels
	gaps    []metrics.Gap
}

func (b *Baseline) match(r *report.Report) *ancestry {
	matched, built := pairing.Match(b.Kernels, r.Kernels), r.Targets()
	a := &ancestry{Baseline: b, before: map[*metrics.Kernel]*metrics.Kernel{}}
	builtUnder := map[string]bool{} // by the baseline's name for the target
	for _, p := range matched.Pairs {
		if p.Base != nil && p.Head != nil {
			builtUnder[p.Base.Target], a.before[p.Head] = true, p.Base
		}
	}
	total, added := 0, 0
	for _, p := range matched.Pairs {
		switch {
		case p.Base == nil:
			added++
		case p.Head != nil || builtUnder[p.Base.Target] || slices.ContainsFunc(built, func(t string) bool { return target.Covers(t, p.Base.Target) }):
			if a.pairs = append(a.pairs, p); !p.Repeat {
				total++
			}
			if p.Head == nil {
				a.lacking++
			}
		}
	}
	switch n := len(matched.Undecided); {
	case len(r.Kernels) == 0:
	case n > 0:
		a.gaps = append(a.gaps, metrics.Gap{
			Input: b.Name, Cause: fmt.Sprintf("cannot pair %s: one side does not name its target, and several of the other's fit", words.Count(n, "kernel")),
			Cure: "give that target with --target",
		})
	case len(a.before) == 0:
		a.gaps = append(a.gaps, metrics.Gap{Input: b.Name, Cause: "the baseline has no kernel in common with the build", Cure: "store one for this project and target with spillstat scan INPUT -o FILE.json"})
	case pairing.IsPartial(a.lacking-added, total, b.Missing):
		a.gaps = append(a.gaps, metrics.Gap{
			Input: b.Name, Cause: fmt.Sprintf("the build is partial: it lacks %d of the baseline's %s", a.lacking, words.Count(total, "kernel")),
			Cure: "cached or up-to-date files print nothing, so rebuild from clean; if they are gone on purpose, raise --max-missing",
		})
	}
	return a
}

// excuse marks a finding that the baseline covers. What was unknown
// there excuses nothing, and what is unknown here is not known to be no worse.
func (a *ancestry) excuse(f *Finding) {
	if a == nil || a.before[f.Kernel] == nil {
		return
	}
	f.Before = a.before[f.Kernel]
	if f.Status == Fail && f.Rule.judge(f.Before) == Fail && !f.Rule.mayBeWorse(f.Before, f.Kernel) {
		f.Status, f.InBaseline = Ignored, true
	}
}

// mayBeWorse reports whether the rule's sum can be worse in head than base allowed.
func (r Rule) mayBeWorse(base, head *metrics.Kernel) bool {
	baseLeast, baseMost := r.Sum.Bounds(base)
	headLeast, headMost := r.Sum.Bounds(head)
	switch {
	case r.Min:
		return headLeast < baseLeast
	case baseMost == metrics.Unbounded:
		return headLeast > baseLeast
	case r.usesUpperBound(head) && !r.usesUpperBound(base) && headMost != metrics.Unbounded:
		return headLeast > baseMost // a binary gives the VGPRs of a log only to within their granule
	}
	return headMost > baseMost
}

// isBetter reports whether the rule's sum is certainly better in head.
func (r Rule) isBetter(base, head *metrics.Kernel) bool {
	baseLeast, baseMost := r.Sum.Bounds(base)
	headLeast, headMost := r.Sum.Bounds(head)
	if r.Min {
		return headLeast > baseMost
	}
	return headMost < baseLeast || headMost == metrics.Unbounded && baseMost == headMost && !head.Ambiguous() && headLeast < baseLeast && r.judge(head) == Fail
}

// A Ratchet is a baseline made as tight as a build allows.
type Ratchet struct {
	Report                      *report.Report
	Tightened, Renamed, Dropped int // kernels
}

// Changed reports whether the baseline needs to be written.
func (r *Ratchet) Changed() bool { return r.Tightened+r.Renamed+r.Dropped > 0 }

// Ratchet returns the baseline of the check with the figures of each kernel that got
// better under a rule and worse under none. It follows renames, drops kernels that are
// gone, and adds none. A build with a gap changes nothing.
func (res *Result) Ratchet(given []Rule) *Ratchet {
	a, out := res.ancestry, &Ratchet{}
	if res.partial {
		return out
	}
	after := map[*metrics.Kernel]*metrics.Kernel{}
	for _, p := range a.pairs {
		after[p.Base] = p.Head
	}
	tight := *a.Report
	tight.Kernels = nil
	for i := range a.Kernels {
		base := &a.Kernels[i]
		head, built := after[base]
		k, rules := *base, RulesFor(base, given)
		switch {
		case !built:
		case head == nil:
			out.Dropped++
			continue
		case slices.ContainsFunc(rules, func(r Rule) bool { return r.isBetter(base, head) }) &&
			!slices.ContainsFunc(rules, func(r Rule) bool { return r.mayBeWorse(base, head) }):
			out.Tightened++
			if k = *head; k.Target == "" {
				k.Target = base.Target
				k.Derive()
			}
		case head.Name != base.Name:
			out.Renamed++
			k.Name = head.Name
		}
		tight.Kernels = append(tight.Kernels, k)
	}
	out.Report = tight.Sorted()
	return out
}

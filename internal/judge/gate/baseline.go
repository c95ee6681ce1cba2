package gate

import (
	"fmt"
	"slices"

	"github.com/spillstat/spillstat/ignorelist"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/pairing"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// A Baseline is an earlier build. It excuses a kernel for a rule that it broke there,
// unless it has got worse.
type Baseline struct {
	*report.Report
	Name    string
	Missing float64 // the share of its kernels that a whole build may lack
	// Entries has the [Terms] of each list's entries as they were at the baseline's commit, if it has one.
	// Only another entry accepts a kernel that is worse than the baseline.
	Entries map[*ignorelist.List]map[string]bool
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
	a := &ancestry{Baseline: b, before: make(map[*metrics.Kernel]*metrics.Kernel, len(r.Kernels))}
	builtUnder, twins := targetsBuilt(matched.Pairs)
	a.pairs = matched.Pairs[:0] // filtered in place
	total := 0
	for _, p := range matched.Pairs {
		if p.Base == nil {
			continue
		} else if p.Head != nil {
			a.before[p.Head] = p.Base
		}
		if p.Head == nil && !builtUnder[p.Base.Target] && !slices.ContainsFunc(built, func(t string) bool { return target.Covers(t, p.Base.Target) }) {
			continue
		}
		if p.Head == nil {
			p.Head = twins[p.Base]
		}
		if p.Head == nil {
			a.lacking++
		}
		a.pairs = append(a.pairs, p)
		if !p.Repeat {
			total++
		}
	}
	switch {
	case len(r.Kernels) == 0:
	case len(matched.Undecided)+len(matched.Unsure) > 0:
		a.gaps = matched.Gaps(b.Name)
	case len(a.before) == 0:
		a.gaps = append(a.gaps, metrics.Gap{Input: b.Name, Cause: "the baseline has no kernel in common with the build", Cure: "store one for this project and target with spillstat scan INPUT -o FILE.json"})
	case matched.MostlyUnlike(total - a.lacking):
		a.gaps = append(a.gaps, metrics.Gap{
			Input: b.Name, Cause: "the baseline is for another target: only one of it and the build has AGPRs",
			Cure: "store one for this target with spillstat scan INPUT --target TARGET -o FILE.json",
		})
	case pairing.HeadIsPartial(a.pairs, b.Missing):
		a.gaps = append(a.gaps, metrics.Gap{
			Input: b.Name, Cause: fmt.Sprintf("the build is partial: it lacks %d of the baseline's %s", a.lacking, phrase.Count(total, "kernel")),
			Cure: "up-to-date files print nothing, so rebuild from clean; if they are gone on purpose, raise --max-missing",
		})
	}
	return a
}

// targetsBuilt returns the baseline's names for the targets of a build. A log's kernel can
// have the same figures on several, and then its pair says nothing about which was built:
// twins gives that kernel for each of the baseline's that it fits as well.
func targetsBuilt(pairs []pairing.Pair) (built map[string]bool, twins map[*metrics.Kernel]*metrics.Kernel) {
	built, twins = map[string]bool{}, map[*metrics.Kernel]*metrics.Kernel{}
	unpaired := map[string][]*metrics.Kernel{}
	for _, p := range pairs {
		if p.Head == nil && p.Base.Target != "" {
			unpaired[p.Base.Name] = append(unpaired[p.Base.Name], p.Base)
		}
	}
	var ties [][]string
	for _, p := range pairs {
		if p.Base == nil || p.Head == nil {
			continue
		}
		targets := []string{p.Base.Target}
		for _, k := range unpaired[p.Base.Name] {
			if p.Head.Target == "" && k.Target != p.Base.Target && pairing.Fits(p.Head, k) {
				targets, twins[k] = append(targets, k.Target), p.Head
			}
		}
		if len(targets) == 1 {
			built[targets[0]] = true
		} else {
			ties = append(ties, targets)
		}
	}
	for _, targets := range ties {
		if !slices.ContainsFunc(targets, func(t string) bool { return built[t] }) {
			built[targets[0]] = true
		}
	}
	return built, twins
}

// of returns a kernel as the baseline has it, or nil. A variant that was never run there excuses nothing.
func (a *ancestry) of(k *metrics.Kernel) *metrics.Kernel {
	if a == nil || a.before[k] == nil || a.before[k].Dropped {
		return nil
	}
	return a.before[k]
}

// isLater reports whether an entry is known to have been written or changed since the baseline.
func (a *ancestry) isLater(u *Use) bool {
	if a.Entries == nil {
		return false
	}
	entries, known := a.Entries[u.List]
	return known && !entries[Terms(u.Entry)]
}

// Terms is equal for entries that accept the same.
func Terms(e *ignorelist.Entry) string { return e.Key() + fmt.Sprint(e.Ceilings) }

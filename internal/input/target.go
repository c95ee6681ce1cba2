package input

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/target"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// A selection applies --target: it selects among kernels that have a target, and
// labels those that have none.
type selection struct {
	wanted     []string
	seen       map[string]bool // the targets of all kernels, selected or not
	unlabelled bool            // some kernels may be of any wanted target
}

func newSelection(wanted []string) *selection {
	return &selection{wanted: slices.Compact(slices.Sorted(slices.Values(wanted))), seen: map[string]bool{}}
}

func (s *selection) apply(r *report.Report, name string) {
	if len(s.wanted) == 0 {
		return
	}
	s.label(r, name)
	r.Kernels = slices.DeleteFunc(r.Kernels, func(k metrics.Kernel) bool {
		s.seen[k.Target] = true
		return k.Target != "" && !slices.ContainsFunc(s.wanted, func(wanted string) bool { return target.Covers(wanted, k.Target) })
	})
}

// label gives a target to the kernels of a clang log, if that takes no guess.
func (s *selection) label(r *report.Report, name string) {
	var unknown, withAGPRs, withoutAGPRs bool
	for i := range r.Kernels {
		if k := &r.Kernels[i]; k.Target == "" {
			_, hasAGPRs := k.Get(metrics.AGPR)
			_, hasVGPRs := k.Get(metrics.VGPR)
			unknown = true
			withAGPRs = withAGPRs || hasAGPRs
			withoutAGPRs = withoutAGPRs || hasVGPRs && !hasAGPRs && k.Candidates(metrics.AGPR) == nil
		}
	}
	amd := slices.DeleteFunc(slices.Clone(s.wanted), func(t string) bool { return !strings.HasPrefix(t, "gfx") })
	switch {
	case !unknown:
	case len(amd) == 0 && slices.ContainsFunc(r.Kernels, func(k metrics.Kernel) bool { return k.IsNVIDIA() }):
		r.Kernels = slices.DeleteFunc(r.Kernels, func(k metrics.Kernel) bool { return k.Target == "" })
	case len(amd) == 0:
		r.Gaps = append(r.Gaps, metrics.Gap{Input: name, Cause: "these are AMD kernels, and --target names no AMD target"})
	case len(amd) > 1 || withAGPRs && withoutAGPRs:
		s.unlabelled = true
		r.Warnings = append(r.Warnings, name+": a log of several targets does not say which kernel is whose, so all are kept and their target stays unknown")
	default:
		for i := range r.Kernels {
			if k := &r.Kernels[i]; k.Target == "" {
				k.Target = amd[0]
				k.Derive()
			}
		}
	}
}

// absent returns a gap for each wanted target that no kernel has.
func (s *selection) absent() []metrics.Gap {
	delete(s.seen, "")
	seen := slices.Sorted(maps.Keys(s.seen))
	var gaps []metrics.Gap
	for _, wanted := range s.wanted {
		if len(seen) == 0 || s.unlabelled && strings.HasPrefix(wanted, "gfx") {
			continue
		}
		if !slices.ContainsFunc(seen, func(name string) bool { return target.Covers(wanted, name) }) {
			gaps = append(gaps, metrics.Gap{
				Cause: fmt.Sprintf("no kernels found for %s: the input holds %s", wanted, strings.Join(seen, ", ")),
				Cure:  "build for that target, or leave it out of --target",
			})
		}
	}
	return gaps
}

package input

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/read/buildlog/dialect"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// A selection applies --target: it selects among kernels that have a target, and
// labels those that have none.
type selection struct {
	wanted     []string
	seen       map[string]bool // the targets of all kernels, selected or not
	unlabelled map[string]int  // how often each name occurs among kernels left without a target
}

func newSelection(wanted []string) *selection {
	return &selection{wanted: slices.Compact(slices.Sorted(slices.Values(wanted))), seen: map[string]bool{}, unlabelled: map[string]int{}}
}

func (s *selection) apply(r *report.Report, name string) {
	if len(s.wanted) == 0 {
		return
	}
	s.labelNVIDIA(r, name)
	s.label(r, name)
	had := len(r.Kernels)
	r.Kernels = slices.DeleteFunc(r.Kernels, func(k metrics.Kernel) bool {
		s.seen[k.Target] = true
		return k.Target != "" && !slices.ContainsFunc(s.wanted, func(wanted string) bool { return target.Covers(wanted, k.Target) })
	})
	if had > 0 && len(r.Kernels) == 0 {
		r.Warnings = append(r.Warnings, name+": --target leaves out all its kernels")
	}
}

// labelNVIDIA gives a target to the kernels of NVIDIA's tools that name none, if that takes no guess.
func (s *selection) labelNVIDIA(r *report.Report, name string) {
	lacksTarget := func(k metrics.Kernel) bool { return k.Target == "" && k.IsNVIDIA() }
	if !slices.ContainsFunc(r.Kernels, lacksTarget) {
		return
	}
	nvidia := slices.DeleteFunc(slices.Clone(s.wanted), func(t string) bool { return !target.IsNVIDIA(t) })
	switch {
	case len(nvidia) > 1:
		r.Gaps = append(r.Gaps, metrics.Gap{
			Input: name, Cause: "some NVIDIA kernels name no target, so this cannot show that each target was built",
			Cure: "give the ptxas -v log or the binary, or name one NVIDIA target",
		})
	case len(nvidia) == 1:
		for i := range r.Kernels {
			if k := &r.Kernels[i]; lacksTarget(*k) {
				k.Target = strings.TrimSuffix(nvidia[0], "f")
				dialect.NoteReserve(k)
				k.Derive()
			}
		}
	case slices.ContainsFunc(r.Kernels, func(k metrics.Kernel) bool { return !k.IsNVIDIA() }):
		r.Kernels = slices.DeleteFunc(r.Kernels, lacksTarget)
	default:
		r.Gaps = append(r.Gaps, metrics.Gap{Input: name, Cause: "these are NVIDIA kernels, and --target names no NVIDIA target"})
	}
}

// isFromClang reports whether k is an AMD kernel with no target.
func isFromClang(k *metrics.Kernel) bool { return k.Target == "" && !k.IsNVIDIA() }

// label gives a target to the kernels of a clang log, if that takes no guess.
func (s *selection) label(r *report.Report, name string) {
	var unknown, withAGPRs, withoutAGPRs bool
	for i := range r.Kernels {
		if k := &r.Kernels[i]; isFromClang(k) {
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
		r.Kernels = slices.DeleteFunc(r.Kernels, func(k metrics.Kernel) bool { return isFromClang(&k) })
	case len(amd) == 0:
		r.Gaps = append(r.Gaps, metrics.Gap{Input: name, Cause: "these are AMD kernels, and --target names no AMD target"})
	case len(amd) > 1 || withAGPRs && withoutAGPRs:
		for i := range r.Kernels {
			if k := &r.Kernels[i]; isFromClang(k) {
				s.unlabelled[k.Name]++
			}
		}
		r.Warnings = append(r.Warnings, name+": with several targets, a log does not say which kernel is whose, so all are kept and their target stays unknown")
	default:
		fits := !slices.ContainsFunc(r.Kernels, func(k metrics.Kernel) bool { return isFromClang(&k) && contradicts(&k, amd[0]) })
		for i := range r.Kernels {
			if k := &r.Kernels[i]; isFromClang(k) {
				k.Target = amd[0]
				if fits {
					k.Derive()
				}
			}
		}
		if !fits {
			r.Gaps = append(r.Gaps, metrics.Gap{
				Input: name, Cause: "its AGPRs or occupancy cannot be those of " + amd[0], Cure: "give --target the target that the log was built for",
			})
		}
	}
}

// contradicts reports whether k has a figure that the target cannot give.
func contradicts(k *metrics.Kernel, name string) bool {
	family := target.FamilyOf(name)
	_, hasAGPRs := k.Get(metrics.AGPR)
	waves, _ := k.Get(metrics.Occupancy)
	return family != nil && (hasAGPRs && family.AGPRs == target.NoAGPRs || waves > family.MaxWaves)
}

// absent returns a gap for each wanted target that no kernel has.
func (s *selection) absent() []metrics.Gap {
	delete(s.seen, "")
	seen := slices.Sorted(maps.Keys(s.seen))
	copies := 0 // a build prints each kernel once for every target
	for _, n := range s.unlabelled {
		copies = max(copies, n)
	}
	var missing, maybeInLog []string
	for _, wanted := range s.wanted {
		switch {
		case slices.ContainsFunc(seen, func(name string) bool { return target.Covers(wanted, name) }):
		case copies > 0 && strings.HasPrefix(wanted, "gfx"):
			maybeInLog = append(maybeInLog, wanted)
		case len(seen) > 0 || copies > 0:
			missing = append(missing, wanted)
		}
	}

	const cure = "build for that target, or leave it out of --target"
	var gaps []metrics.Gap
	for _, wanted := range missing {
		holds := cmp.Or(strings.Join(seen, ", "), "only AMD kernels")
		gaps = append(gaps, metrics.Gap{Cause: fmt.Sprintf("no kernels found for %s: the input holds %s", wanted, holds), Cure: cure})
	}
	if copies < len(maybeInLog) {
		cause := fmt.Sprintf("one of %s is missing: no kernel occurs %d times in the logs", strings.Join(maybeInLog, ", "), len(maybeInLog))
		gaps = append(gaps, metrics.Gap{Cause: cause, Cure: cure})
	}
	return gaps
}

package finding

// This file goes back to the code of the findings that are told.

import (
	"maps"
	"slices"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/metrics"
)

// A ProfileFunc decodes some kernels, and says why it could not decode others.
type ProfileFunc func([]*metrics.Kernel, traffic.Detail) (map[*metrics.Kernel]*traffic.Profile, []metrics.Gap)

// mostFollowed is how many findings have their live values followed, besides the worst of each family
// that is shown. That takes a few milliseconds for each.
const mostFollowed = 100

// base returns the kernel before a change, or nil.
func (f *Finding) base() *metrics.Kernel {
	if f.Change == nil || f.Change.Head == nil {
		return nil
	}
	return f.Change.Base
}

// decodeAll returns the profiles of the findings, each in the least detail that serves, and takes from
// them the source lines that are missing.
func (r *Result) decodeAll(advised []*Finding, o Options) map[*metrics.Kernel]*traffic.Profile {
	details := map[*Finding]traffic.Detail{}
	if o.Sourced {
		for _, f := range r.worst(len(r.Findings)) {
			details[f] = traffic.FirstLine
		}
	}
	for _, f := range advised {
		details[f] = traffic.FirstLine
		if slices.ContainsFunc(f.faults(), func(m metrics.Metric) bool { return rule.IsOfScratch(m) || m.Info().Mixed }) {
			details[f] = traffic.Traffic
		}
	}
	for _, f := range r.worst(min(o.Advised, mostFollowed)) {
		if f.wantsValues() {
			details[f] = traffic.Values
		}
	}
	harmless := r.shownHarmless(o.Advised)
	for _, f := range harmless {
		details[f] = traffic.Traffic
	}

	var wanted [traffic.Values + 1][]*metrics.Kernel
	for _, f := range r.Findings {
		detail, ok := details[f]
		if ok && hasCode(f.Kernel) {
			wanted[detail] = append(wanted[detail], f.Kernel)
		}
		if detail == traffic.Values && hasCode(f.base()) {
			wanted[detail] = append(wanted[detail], f.base())
		}
	}
	profiles := map[*metrics.Kernel]*traffic.Profile{}
	for detail, kernels := range wanted {
		if kernels != nil && o.Profiles != nil {
			found, gaps := o.Profiles(kernels, traffic.Detail(detail))
			maps.Copy(profiles, found)
			r.warnOf(gaps)
		}
	}
	for f := range details {
		if p := profiles[f.Kernel]; p != nil && f.Kernel.Source == "" && p.Start.Line != 0 {
			f.Source = p.Start.String()
		}
	}
	for _, f := range harmless {
		f.Profile = profiles[f.Kernel]
	}
	return profiles
}

func hasCode(k *metrics.Kernel) bool { return k != nil && k.Origin != nil && k.Origin.HasCode }

// shownHarmless returns the first harmless changes whose loops are told.
func (r *Result) shownHarmless(most int) (shown []*Finding) {
	for _, s := range r.Sections {
		for _, f := range s.Findings[:min(len(s.Findings), most, mostFollowed)] {
			if s.Rank == gate.Harmless && f.Change != nil && f.Change.How == diff.OtherMix {
				shown = append(shown, f)
			}
		}
	}
	return shown
}

// warnOf takes what went wrong in decoding. That cannot change the verdict, so it is only a warning.
func (r *Result) warnOf(gaps []metrics.Gap) {
	for _, gap := range gaps {
		if warning := "advice or source lines may be missing: " + gap.Error(); !slices.Contains(r.Warnings, warning) {
			r.Warnings = append(slices.Clip(r.Warnings), warning)
		}
	}
}

package scan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spillstat/spillstat/internal/model/compiler"
	"github.com/spillstat/spillstat/internal/model/variant"
	"github.com/spillstat/spillstat/internal/read/buildlog"
	"github.com/spillstat/spillstat/internal/read/filekind"
	"github.com/spillstat/spillstat/internal/read/jitcache"
	"github.com/spillstat/spillstat/internal/read/walk"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// A result is what was found at a place.
type result struct {
	// groups holds the kernels of each artifact, log or report. There are several
	// only in a folder or an archive, where they can repeat each other.
	groups   []group
	tests    []junit.Test
	timings  []report.Timing
	gaps     []metrics.Gap
	warnings []string

	provenance report.Provenance

	stored     []storedReport // kept apart, since they count only if there is no other evidence
	compiled   bool           // there is machine code, though perhaps with no kernel
	unfinished []unfinished
	unlinked   []unlinked
	empty      metrics.Gap // why there are no kernels, if that is so and no gap says

	suspects   []suspect
	spoilt     []metrics.Gap // of what may have been test reports; they count only beside tests
	unreadRuns []filekind.UnreadRun
	logEndings []string // of the names of the logs that gave kernels, each once

	unnamed buildlog.Unnamed
	sidecar *jitcache.Sidecar // of one file; its folder gives it to the binary beside it
}

// A source is a kind of evidence. Earlier ones are better.
type source uint8

const (
	fromAssembly source = iota // as a binary, with exact VGPRs and occupancy
	fromBinary
	fromLog
	fromSummary // what nvlink, cuobjdump or a warning of ptxas says, which is less than ptxas -v does
	fromReport
)

type group struct {
	source source
	runs   [][]metrics.Kernel // joined only once, at the end
}

func found(from source, kernels []metrics.Kernel) result {
	if len(kernels) == 0 {
		return result{}
	}
	// No log of NVIDIA's gives occupancy, and a stored report may lack it.
	for i := range kernels {
		if kernels[i].IsNVIDIA() {
			kernels[i].Derive()
		}
	}
	return result{groups: []group{{from, [][]metrics.Kernel{kernels}}}}
}

// failed returns a result with a gap for err, which may be one already.
func (p place) failed(err error) result { return result{gaps: []metrics.Gap{p.Gap(err)}} }

// nothing returns a result without kernels, which is a gap only if all of the
// input is like that.
func (p place) nothing(why, cure string) result {
	return result{empty: metrics.Gap{Input: p.Name, Cause: "no kernels found: " + why, Cure: cure}}
}

func (r result) warned(warnings []string) result {
	r.warnings = append(r.warnings, warnings...)
	return r
}

func joined(parts []*walk.Part[result]) (all result) {
	for _, part := range parts {
		all.add(part.Result)
	}
	return all
}

// add appends other to r.
func (r *result) add(other result) {
	r.provenance.Unsourced = r.provenance.Unsourced || r.lacksSource() || other.lacksSource()
	r.groups = append(r.groups, other.groups...)
	r.tests = append(r.tests, other.tests...)
	r.timings = append(r.timings, other.timings...)
	r.gaps = append(r.gaps, other.gaps...)
	r.stored = append(r.stored, other.stored...)
	r.unfinished = append(r.unfinished, other.unfinished...)
	r.unlinked = append(r.unlinked, other.unlinked...)
	r.unreadRuns = append(r.unreadRuns, other.unreadRuns...)
	r.unnamed = append(r.unnamed, other.unnamed...)
	r.spoilt = append(r.spoilt, other.spoilt...)
	r.suspects = append(r.suspects, other.suspects...)
	for _, ending := range other.logEndings {
		if !slices.Contains(r.logEndings, ending) {
			r.logEndings = append(r.logEndings, ending)
		}
	}
	r.compiled = r.compiled || other.compiled
	for _, warning := range slices.Concat(other.warnings, r.provenance.Add(other.provenance)) {
		if len(r.warnings) >= mostListed {
			warning = moreWarnings
		}
		if !slices.Contains(r.warnings, warning) {
			r.warnings = append(r.warnings, warning)
		}
	}
}

// isEmpty reports whether r has neither evidence nor a sign that some is missing.
func (r *result) isEmpty() bool {
	return len(r.groups)+len(r.tests)+len(r.gaps)+len(r.stored)+len(r.unfinished) == 0
}

func (r *result) lacksSource() bool { return len(r.groups) > 0 && r.provenance.Source == nil }

// builtBy names the compilers of r's kernels. One that made none does not count.
func (r *result) builtBy(compilers []string) {
	if len(r.groups) > 0 {
		r.provenance.Compilers = compilers
	}
}

// asOneArtifact joins the groups of machine code, in which every kernel counts.
func (r *result) asOneArtifact() {
	whole := group{source: fromBinary}
	r.groups = slices.DeleteFunc(r.groups, func(g group) bool {
		if g.source == fromBinary {
			whole.runs = append(whole.runs, g.runs...)
		}
		return g.source == fromBinary
	})
	if whole.runs != nil {
		r.groups = append(r.groups, whole)
	}
}

// report finishes the result for a whole input.
func (r result) report(name string) *report.Report {
	r.provenance.Compilers = compiler.Precise(r.provenance.Compilers)
	r.settleStored(name)
	r.settleSuspects()
	r.settleUnreadTests()
	r.settleUnlinked()
	out := &report.Report{
		Provenance: r.provenance, Kernels: variant.Distinguish(merge(r.groups)), Tests: r.tests, Timings: r.timings,
		Gaps: append(abridge(r.gaps), abridge(gapsOf(r.unfinished))...), Warnings: r.warnings,
	}
	if len(out.Kernels)+len(out.Tests)+len(out.Timings)+len(out.Gaps) == 0 {
		r.empty.Input, r.empty.Empty = name, true
		r.empty.Cause = cmp.Or(r.empty.Cause, "no kernels found")
		out.Gaps = []metrics.Gap{r.empty}
	}
	return out
}

// mostListed bounds the gaps and the warnings of one input.
const mostListed = 20

const moreWarnings = "more warnings were left out; give the files in smaller groups to see them all"

func abridge(gaps []metrics.Gap) []metrics.Gap {
	if more := len(gaps) - mostListed; more > 0 {
		gaps = gaps[:mostListed]
		gaps[mostListed-1].Cause += fmt.Sprintf(" (and %d more)", more)
	}
	return gaps
}

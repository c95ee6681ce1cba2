// Package report reads and writes the document that spillstat stores.
//
// A report is JSON with "schema": "spillstat/v1". It holds the kernels, tests and
// timings of a build, with null for each unknown figure, and the gaps in that
// evidence, so checking a report gives the same verdict as checking its inputs.
// Package scan makes a report from any input, and package diff compares two.
package report

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/internal/jsondoc"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics"
)

// A Report is what is known about a build.
type Report struct {
	Provenance Provenance
	Kernels    []metrics.Kernel // one for each that the compiler emitted, so names can repeat
	Tests      []junit.Test
	Timings    []Timing
	Gaps       []metrics.Gap // with any, kernels or figures may be missing
	Warnings   []string

	Enums *demangle.Enums // if not nil, Write uses them in each kernel's "demangled"
}

// Write writes r as JSON, with one kernel a line in the order of r.Kernels.
func (r *Report) Write(w io.Writer) error {
	doc := jsondoc.New(w)
	doc.Field("provenance", r.provenanceJSON())
	doc.Array("kernels", len(r.Kernels), func(i int) any { return kernelJSON{&r.Kernels[i], r.Enums} })
	doc.Array("tests", len(r.Tests), func(i int) any { return &r.Tests[i] })
	doc.Array("timings", len(r.Timings), func(i int) any { return &r.Timings[i] })
	return doc.Close(r.Gaps, r.Warnings)
}

// Targets returns the targets of the kernels, sorted.
func (r *Report) Targets() []string {
	targets := map[string]bool{}
	for i := range r.Kernels {
		if i == 0 || r.Kernels[i].Target != r.Kernels[i-1].Target {
			targets[r.Kernels[i].Target] = true
		}
	}
	delete(targets, "")
	return slices.Sorted(maps.Keys(targets))
}

// Add takes in another part of the same build, such as a job of a CI matrix. It
// may share the kernels of other.
func (r *Report) Add(other *Report) {
	r.Provenance.Unsourced = r.Provenance.Unsourced || r.lacksSource() || other.lacksSource()
	if r.Kernels == nil {
		r.Kernels = slices.Clip(other.Kernels) // one large input is not copied
	} else {
		r.Kernels = append(r.Kernels, other.Kernels...)
	}
	r.Tests = append(r.Tests, other.Tests...)
	r.Timings = append(r.Timings, other.Timings...)
	r.Gaps = append(r.Gaps, other.Gaps...)
	for _, warning := range slices.Concat(other.Warnings, r.Provenance.Add(other.Provenance)) {
		if !slices.Contains(r.Warnings, warning) {
			r.Warnings = append(r.Warnings, warning)
		}
	}
}

// Sorted returns a copy in the order for storing. That depends on no order of the
// inputs, so a stored report changes only where the build did.
func (r *Report) Sorted() *Report {
	s := *r
	s.Kernels = sorted(r.Kernels, func(a, b metrics.Kernel) int { return metrics.Compare(&a, &b) })
	s.Tests = sorted(r.Tests, func(a, b junit.Test) int {
		return cmp.Or(
			strings.Compare(a.Suite, b.Suite), strings.Compare(a.Class, b.Class), strings.Compare(a.Name, b.Name), strings.Compare(a.Device, b.Device),
			cmp.Compare(a.Outcome, b.Outcome), strings.Compare(a.Message, b.Message), cmp.Compare(a.Seconds, b.Seconds),
			cmp.Compare(a.Count, b.Count), cmp.Compare(a.Tier, b.Tier), slices.Compare(a.Evidence, b.Evidence), slices.Compare(a.Kernels, b.Kernels), compareBools(a.Flaky, b.Flaky),
		)
	})
	s.Timings = sorted(r.Timings, func(a, b Timing) int {
		return cmp.Or(
			strings.Compare(a.Name, b.Name), strings.Compare(a.Device, b.Device), cmp.Compare(a.Median, b.Median),
			strings.Compare(a.Kernel, b.Kernel), strings.Compare(a.Target, b.Target), cmp.Compare(a.Spread, b.Spread), cmp.Compare(a.Deviation, b.Deviation), cmp.Compare(a.Samples, b.Samples),
			compareBools(a.OnCPU, b.OnCPU), compareBools(a.Converged, b.Converged), compareBools(a.ColdCache, b.ColdCache),
		)
	})
	s.Gaps = sorted(r.Gaps, func(a, b metrics.Gap) int {
		return cmp.Or(strings.Compare(a.Input, b.Input), cmp.Compare(a.Line, b.Line), strings.Compare(a.Cause, b.Cause), strings.Compare(a.Cure, b.Cure))
	})
	s.Warnings = sorted(r.Warnings, strings.Compare)
	return &s
}

func compareBools(a, b bool) int {
	if a == b {
		return 0
	} else if a {
		return 1
	}
	return -1
}

func sorted[T any](values []T, order func(a, b T) int) []T {
	values = slices.Clone(values)
	slices.SortStableFunc(values, order)
	return values
}

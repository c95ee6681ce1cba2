// Package report reads and writes the document that spillstat stores.
//
// A report is JSON with "schema": "spillstat/v1". It holds the kernels, tests and
// timings of a build, with null for each unknown figure, and the gaps in that
// evidence, so checking a report gives the same verdict as checking its inputs.
// Package scan makes a report from any input, and package diff compares two.
package report

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/internal/model/jsondoc"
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
	doc.LongArray("kernels", len(r.Kernels), func(out []byte, i int) []byte { return AppendKernel(out, &r.Kernels[i], r.Enums) })
	doc.Array("tests", len(r.Tests), func(i int) any { return &r.Tests[i] })
	doc.Array("timings", len(r.Timings), func(i int) any { return &r.Timings[i] })
	return doc.Close(r.Gaps, r.Warnings)
}

// Line returns r as JSON on one line, without the fields of kernels that are null or derived. A tab,
// which JSON allows between values and never inside one, goes before each kernel and after the last.
func (r *Report) Line() ([]byte, error) {
	provenance, provenanceErr := jsondoc.Marshal(r.provenanceJSON())
	const usualKernel = 900 // bytes
	line := fmt.Appendf(make([]byte, 0, usualKernel*len(r.Kernels)), `{"schema":%q,"provenance":%s,"kernels":[`, jsondoc.Schema, provenance)
	for i := range r.Kernels {
		if i > 0 {
			line = append(line, ',')
		}
		line = terse.appendKernel(append(line, '\t'), &r.Kernels[i], nil)
	}
	rest, restErr := jsondoc.Marshal(map[string]any{
		"tests": append([]junit.Test{}, r.Tests...), "timings": append([]Timing{}, r.Timings...),
		"gaps": jsondoc.Gaps(r.Gaps), "warnings": append([]string{}, r.Warnings...),
	})
	return append(append(line, "\t],"...), bytes.TrimPrefix(rest, []byte("{"))...), cmp.Or(provenanceErr, restErr)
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

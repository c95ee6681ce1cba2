// Package report reads and writes the document that spillstat stores.
//
// A report is JSON with "schema": "spillstat/v1". It holds the kernels and tests
// of a build, with null for each unknown figure, and the gaps in that evidence, so
// checking a report gives the same verdict as checking its inputs. Package scan
// makes a report from any input.
package report

import (
	"io"
	"maps"
	"slices"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/internal/jsondoc"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics"
)

// A Report is what is known about a build.
type Report struct {
	Kernels  []metrics.Kernel // one for each that the compiler emitted, so names can repeat
	Tests    []junit.Test
	Gaps     []metrics.Gap // with any, kernels or figures may be missing
	Warnings []string

	Enums *demangle.Enums // if not nil, Write uses them in each kernel's "demangled"
}

// Write writes r as JSON, with one kernel a line in the order of r.Kernels.
func (r *Report) Write(w io.Writer) error {
	targets := map[string]bool{}
	for i := range r.Kernels {
		targets[r.Kernels[i].Target] = true
	}
	delete(targets, "")

	doc := jsondoc.New(w)
	doc.Field("provenance", map[string]any{"targets": append([]string{}, slices.Sorted(maps.Keys(targets))...)})
	doc.Array("kernels", len(r.Kernels), func(i int) any { return kernelJSON{&r.Kernels[i], r.Enums} })
	doc.Array("tests", len(r.Tests), func(i int) any { return &r.Tests[i] })
	doc.Array("timings", 0, nil)
	return doc.Close(r.Gaps, r.Warnings)
}

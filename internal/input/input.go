// Package input joins the inputs of a command into one report.
package input

import (
	"io"
	"slices"

	"github.com/spillstat/spillstat/metrics/scan"
	"github.com/spillstat/spillstat/report"
)

// Stdin is the argument that stands for standard input.
const Stdin = "-"

const stdinName = "standard input"

// Load reads each of paths, keeping the kernels of the given targets if there
// are any. An input that cannot be read is a gap, and the others still count.
func Load(scanner *scan.Scanner, paths []string, stdin io.Reader, targets []string) *report.Report {
	all := &report.Report{}
	selection := newSelection(targets)
	for _, path := range paths {
		var r *report.Report
		if path == Stdin {
			path = stdinName
			r = scan.Read(stdin, path)
		} else {
			r = scanner.File(path)
		}
		selection.apply(r, path)

		if all.Kernels == nil {
			all.Kernels = r.Kernels // one large input is not copied
		} else {
			all.Kernels = append(all.Kernels, r.Kernels...)
		}
		all.Tests = append(all.Tests, r.Tests...)
		all.Gaps = append(all.Gaps, r.Gaps...)
		for _, warning := range r.Warnings {
			if !slices.Contains(all.Warnings, warning) {
				all.Warnings = append(all.Warnings, warning)
			}
		}
	}
	all.Gaps = append(all.Gaps, selection.absent()...)
	return all
}

// Package input joins the inputs of a command into one report.
package input

import (
	"io"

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
		all.Add(r)
	}
	all.Gaps = append(all.Gaps, selection.absent()...)
	return all
}

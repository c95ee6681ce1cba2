// Package input joins the inputs of a command into one report.
package input

import (
	"bytes"
	"errors"
	"io"

	"github.com/spillstat/spillstat/internal/model/variant"
	"github.com/spillstat/spillstat/internal/repo/git"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/scan"
	"github.com/spillstat/spillstat/report"
)

// Stdin is the argument that stands for standard input.
const Stdin = "-"

const stdinName = "standard input"

// Load reads each of paths, which may be a REF:PATH in git, keeping the kernels of the given targets if there
// are any. An input that cannot be read is a gap, and the others still count. Links to one file count once.
func Load(scanner *scan.Scanner, paths []string, stdin io.Reader, targets []string) *report.Report {
	all := &report.Report{}
	selection := newSelection(targets)
	for _, path := range distinct(paths) {
		var r *report.Report
		if path == Stdin {
			path = stdinName
			r = scanner.Read(stdin, path)
			forgetFiles(r.Kernels)
		} else if ref, file, ok := git.InGit(path); ok {
			r = fromGit(scanner, ref, file, path)
		} else {
			r = scanner.File(path)
		}
		selection.apply(r, path)
		all.Add(r)
	}
	all.Kernels = variant.Distinguish(all.Kernels)
	all.Gaps = append(all.Gaps, selection.absent()...)
	return all
}

func fromGit(scanner *scan.Scanner, ref, file, name string) *report.Report {
	data, err := git.Repo{Dir: "."}.File(ref, file)
	if errors.Is(err, git.ErrTooLarge) {
		return &report.Report{Gaps: []metrics.Gap{{Input: name, Cause: err.Error()}}}
	} else if err != nil {
		return &report.Report{Gaps: []metrics.Gap{{
			Input: name, Cause: "neither a file nor in this repository: " + err.Error(), Cure: git.HowToFetch,
		}}}
	}
	return scanner.Read(bytes.NewReader(data), name)
}

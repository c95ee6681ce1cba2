// Package remark reads build logs: the remarks of clang's
// -Rpass-analysis=kernel-resource-usage, and what other tools print of kernels:
// ptxas, nvlink, cuobjdump, llvm-readelf, IREE, OpenMP's kernel trace, and clang's
// own assembly and optimization records. One log can hold any mix of them.
//
// In a parallel build the lines of several compilers mix. A kernel gets a figure only
// when location and order leave no choice, and otherwise keeps every candidate.
//
// Memory follows the number of kernels, and not the size of the log. Package scan adds
// decompression and UTF-16.
package remark

import (
	"io"

	"github.com/spillstat/spillstat/internal/read/buildlog"
	"github.com/spillstat/spillstat/metrics"
)

// A Log is what a build log says.
type Log struct {
	// Kernels has one entry for each block, in the log's order, with clang's
	// before those of other tools. Device functions are left out. Clang never names the
	// target, so its kernels have none.
	Kernels []metrics.Kernel
	// Gaps lists signs that kernels or figures are missing. Having no kernels at
	// all is not one of them.
	Gaps     []metrics.Gap
	Warnings []string
}

// Read reads a UTF-8 log to its end, skipping the lines of other programs. The
// name is used in messages only.
//
// If r fails, or the log has a line over 16 MiB or over ten million kernels,
// Read stops, and returns the kernels so far and a gap that says why.
func Read(r io.Reader, name string) *Log {
	log := buildlog.Read(r, name, 0)
	return &Log{Kernels: log.Kernels(), Gaps: log.Gaps, Warnings: log.Warnings}
}

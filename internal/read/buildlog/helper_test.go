package buildlog

import (
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/metrics"
)

// A result is a log with its kernels in one list.
type result struct {
	*Log
	Kernels []metrics.Kernel
}

func resultOf(log *Log) result { return result{log, log.Kernels()} }

func readString(log string) result {
	return resultOf(Read(strings.NewReader(log), "log", int64(len(log))))
}

// readInChunks reads a log in chunks of the given size.
func readInChunks(log string, size, workers int) result {
	return resultOf(newAssembler("log", maxKernels).read(&chunker{r: strings.NewReader(log), size: size}, workers))
}

func describeAll(log result, withSource bool) []string {
	var rows []string
	for i := range log.Kernels {
		row := testenv.Describe(&log.Kernels[i])
		if withSource {
			row += " @" + log.Kernels[i].Source
		}
		rows = append(rows, row)
	}
	return rows
}

// readWhole reads a log that must have no gap.
func readWhole(t *testing.T, text string) result {
	t.Helper()
	log := readString(text)
	for _, gap := range log.Gaps {
		t.Errorf("unexpected gap: %v", gap)
	}
	return log
}

func eachLine(log string, change func(line string) string) string {
	var out strings.Builder
	for line := range strings.Lines(log) {
		out.WriteString(change(strings.TrimSuffix(line, "\n")) + "\n")
	}
	return out.String()
}

// admits reports whether the true figure is among those that k allows for m.
func admits(k *metrics.Kernel, m metrics.Metric, truth int) bool {
	if figure, ok := k.Get(m); ok {
		return figure == truth
	}
	least, most := k.Bounds(m)
	if truth == metrics.Unknown {
		return most == metrics.Unbounded
	}
	return least <= truth && truth <= most
}

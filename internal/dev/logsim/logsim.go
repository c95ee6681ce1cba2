// Package logsim imitates clang's remark output for tests and benchmarks, at
// sizes and interleavings that real builds cannot be made to repeat.
package logsim

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/metrics"
)

// A Layout is one of the ways in which clang prints a remark.
type Layout int

// The layouts.
const (
	Ordinary  Layout = iota // file:line:col: remark: ...
	SaveTemps               // remark: file:line:0: ...
	Link                    // <unknown>:0:0: ...
)

// Kernel returns a kernel with random figures, which breaks the default rule if
// spills is set.
func Kernel(rng *rand.Rand, name, source string, spills bool) metrics.Kernel {
	k := metrics.Kernel{Name: name, Source: source}
	vgpr, spill := 1+rng.IntN(256), 0
	if spills {
		spill = 257 - vgpr + rng.IntN(3)*rng.IntN(200)
	}
	k.Set(metrics.SGPR, 6+rng.IntN(100))
	k.Set(metrics.VGPR, vgpr)
	k.Set(metrics.AGPR, 16*rng.IntN(3))
	k.Set(metrics.Scratch, 4*spill)
	k.Set(metrics.DynamicStack, 0)
	k.Set(metrics.Occupancy, min(256/vgpr, 10))
	k.Set(metrics.SGPRSpill, rng.IntN(8)/7*rng.IntN(40))
	k.Set(metrics.VGPRSpill, spill)
	k.Set(metrics.LDS, 1024*rng.IntN(16))
	return k
}

var figures = []struct {
	label  string
	metric metrics.Metric
}{
	{"TotalSGPRs", metrics.SGPR},
	{"VGPRs", metrics.VGPR},
	{"AGPRs", metrics.AGPR},
	{"ScratchSize [bytes/lane]", metrics.Scratch},
	{"Dynamic Stack", metrics.DynamicStack},
	{"Occupancy [waves/SIMD]", metrics.Occupancy},
	{"SGPRs Spill", metrics.SGPRSpill},
	{"VGPRs Spill", metrics.VGPRSpill},
	{"LDS Size [bytes/block]", metrics.LDS},
}

// Writes returns the block of k, cut where clang starts another write(2): the
// places where a line can tear. Unknown figures get no line.
func Writes(k *metrics.Kernel, layout Layout) []string {
	writes := line(k.Source, "Function Name: "+k.Name, layout)
	if layout == Ordinary {
		writes = append(writes, strings.Split("   7 | __global__ void k() {\n     | ^\n", "")...)
	}
	for _, f := range figures {
		figure, ok := k.Get(f.metric)
		if !ok {
			continue
		}
		value := strconv.Itoa(figure)
		if f.metric == metrics.DynamicStack {
			value = []string{"False", "True"}[figure]
		}
		writes = append(writes, line(k.Source, "    "+f.label+": "+value, layout)...)
	}
	return writes
}

func line(source, message string, layout Layout) []string {
	const marker = " [-Rpass-analysis=kernel-resource-usage]"
	switch layout {
	case SaveTemps:
		return []string{"remark: ", fmt.Sprintf("%s:0: %s%s", source, message, marker), "\n"}
	case Link:
		return []string{"<unknown>:0:0: " + message + "\n"}
	}
	file, number, _ := strings.Cut(source, ":")
	return []string{file, ":", number, ":", "1", ":", " ", "remark: ", message + marker, "\n"}
}

// Lines joins writes into whole lines, as a line-buffering build tool does.
func Lines(writes []string) []string {
	lines := strings.SplitAfter(strings.Join(writes, ""), "\n")
	return lines[:len(lines)-1]
}

// Interleave merges the writes of several compilers into one log, keeping the
// order of each. A compiler makes stint writes in a row, on average.
func Interleave(rng *rand.Rand, compilers [][]string, stint int) string {
	var log strings.Builder
	running := append([][]string(nil), compilers...)
	for len(running) > 0 {
		i := rng.IntN(len(running))
		n := min(1+rng.IntN(2*stint-1), len(running[i]))
		log.WriteString(strings.Join(running[i][:n], ""))
		running[i] = running[i][n:]
		if len(running[i]) == 0 {
			running = append(running[:i], running[i+1:]...)
		}
	}
	return log.String()
}

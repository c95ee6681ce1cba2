package buildlog

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/dev/logsim"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/metrics"
)

// A build is the output of several compilers, and the kernels behind it.
type build struct {
	truth     map[string]metrics.Kernel
	compilers [][]string
}

// randomBuild gives compiler c's kernels the sources that source returns.
func randomBuild(rng *rand.Rand, layout logsim.Layout, source func(c int) string) build {
	b := build{truth: map[string]metrics.Kernel{}, compilers: make([][]string, 2+rng.IntN(5))}
	for c := range b.compilers {
		hasAGPRs := rng.IntN(4) > 0
		for i := range 1 + rng.IntN(5) {
			k := logsim.Kernel(rng, fmt.Sprintf("_Z1kILi%dELi%dEEvv", c, i), source(c), rng.IntN(4) == 0)
			if !hasAGPRs {
				k.Set(metrics.AGPR, metrics.Unknown)
			}
			b.truth[k.Name] = k
			b.compilers[c] = append(b.compilers[c], logsim.Writes(&k, layout)...)
		}
	}
	return b
}

func (b build) rows() []string {
	var log result
	for _, k := range b.truth {
		log.Kernels = append(log.Kernels, k)
	}
	return sorted(describeAll(log, true))
}

var stints = []int{1, 2, 5, 20, 100, 400}

// However lines tear, every kernel is found and every true figure is allowed.
func TestTornLogsNeverGiveAWrongFigure(t *testing.T) {
	sources := []string{"a.hip:7", "src/a.hip:7", "b.hip:7", "b.hip:17", "common.h:71", "common.h:1"}
	for seed := range uint64(6000) {
		rng := rand.New(rand.NewPCG(seed, 1))
		choice := 1 + rng.IntN(len(sources))
		b := randomBuild(rng, logsim.Layout(seed%3), func(int) string { return sources[rng.IntN(choice)] })
		text := logsim.Interleave(rng, b.compilers, stints[rng.IntN(len(stints))])

		log := readString(text)
		if len(log.Gaps) > 0 || len(log.Kernels) != len(b.truth) {
			t.Fatalf("seed %d: %d of %d kernels, gaps %v in:\n%s", seed, len(log.Kernels), len(b.truth), log.Gaps, text)
		}
		for _, got := range log.Kernels {
			want := b.truth[got.Name]
			for _, m := range metrics.All() {
				if figure, _ := want.Get(m); !admits(&got, m, figure) {
					t.Fatalf("seed %d: %s is wrong:\n got %s\nwant %s\nin:\n%s", seed, m, testenv.Describe(&got), testenv.Describe(&want), text)
				}
			}
		}
	}
}

// Where each compiler has a location of its own and locations stay with their
// messages, nothing is ambiguous.
func TestDistinctLocationsUntangleFully(t *testing.T) {
	for seed := range uint64(2000) {
		rng := rand.New(rand.NewPCG(seed, 2))
		layout := logsim.Layout(seed % 2)
		b := randomBuild(rng, layout, func(c int) string { return fmt.Sprintf("src/unit%d.hip:%d", c, 1+rng.IntN(3)) })
		if layout == logsim.Ordinary {
			for c := range b.compilers {
				b.compilers[c] = logsim.Lines(b.compilers[c])
			}
		}
		text := logsim.Interleave(rng, b.compilers, stints[rng.IntN(len(stints))])
		if diff := cmp.Diff(b.rows(), sorted(describeAll(readWhole(t, text), true))); diff != "" {
			t.Fatalf("seed %d (-want +got):\n%s\nin:\n%s", seed, diff, text)
		}
	}
}

// Projects that compile one header share its locations, and MSBuild's prefixes tell them apart.
func TestPrefixesOfProjectsUntangleFully(t *testing.T) {
	for seed := range uint64(200) {
		rng := rand.New(rand.NewPCG(seed, 7))
		b := randomBuild(rng, logsim.Layout(seed%2), func(int) string { return "common.h:9" })
		prefixes := []string{"09:47:NN  %d>", "agent7 %d>", "[1,0]<stdout>:%d>", "win/x64|  %d>"}
		prefix := prefixes[rng.IntN(len(prefixes))]
		for c := range b.compilers {
			b.compilers[c] = logsim.Lines([]string{prefixed(fmt.Sprintf(prefix, c+1))(strings.Join(b.compilers[c], ""))})
		}
		text := logsim.Interleave(rng, b.compilers, stints[rng.IntN(len(stints))])
		if diff := cmp.Diff(b.rows(), sorted(describeAll(readWhole(t, text), true))); diff != "" {
			t.Fatalf("seed %d (-want +got):\n%s\nin:\n%s", seed, diff, text)
		}
	}
}

// Losing a line that every block has is always noticed.
func TestLostLineIsAGap(t *testing.T) {
	for seed := range uint64(2000) {
		rng := rand.New(rand.NewPCG(seed, 3))
		b := randomBuild(rng, logsim.Layout(seed%3), func(int) string { return fmt.Sprintf("a.hip:%d", 1+rng.IntN(3)) })
		for c := range b.compilers {
			b.compilers[c] = logsim.Lines(b.compilers[c])
		}
		lines := logsim.Lines([]string{logsim.Interleave(rng, b.compilers, stints[rng.IntN(len(stints))])})
		i := rng.IntN(len(lines))
		if strings.Contains(lines[i], " | ") || strings.Contains(lines[i], "AGPRs") || strings.Contains(lines[i], "Dynamic") {
			continue
		}
		lost := lines[i]
		if text := strings.Join(slices.Delete(lines, i, i+1), ""); len(readString(text).Gaps) == 0 {
			t.Fatalf("seed %d: no gap without line %d, %q, in:\n%s", seed, i+1, lost, text)
		}
	}
}

func TestSharedLocationKeepsCandidates(t *testing.T) {
	block := func(name string, vgpr, spill int) []string {
		k := metrics.Kernel{Name: name, Source: "common.h:9"}
		for m, figure := range map[metrics.Metric]int{
			metrics.SGPR: 10, metrics.VGPR: vgpr, metrics.Scratch: 0, metrics.Occupancy: 4,
			metrics.SGPRSpill: 0, metrics.VGPRSpill: spill, metrics.LDS: 0,
		} {
			k.Set(m, figure)
		}
		return logsim.Lines(logsim.Writes(&k, logsim.SaveTemps))
	}
	a, b := block("a", 64, 300), block("b", 32, 0)
	const vgprLine = 2
	for name, test := range map[string]struct {
		lines []string
		want  []string
	}{
		"both open throughout": {
			slices.Concat(a[:1], b[:1], a[1:2], b[1:2], a[2:3], b[2:3], a[3:4], b[3:4], a[4:5], b[4:5], a[5:6], b[5:6], a[6:7], b[6:7], a[7:], b[7:]),
			[]string{
				"a vgpr=[32 64] sgpr=10 vgpr_spill=[0 300] sgpr_spill=0 scratch=0 lds=0 occupancy=4 @common.h:9",
				"b vgpr=[32 64] sgpr=10 vgpr_spill=[0 300] sgpr_spill=0 scratch=0 lds=0 occupancy=4 @common.h:9",
			},
		},
		"one is always ahead": {
			slices.Concat(a[:vgprLine+1], b[:1], a[vgprLine+1:], b[1:]),
			[]string{
				"a vgpr=64 sgpr=10 vgpr_spill=300 sgpr_spill=0 scratch=0 lds=0 occupancy=4 @common.h:9",
				"b vgpr=32 sgpr=10 vgpr_spill=0 sgpr_spill=0 scratch=0 lds=0 occupancy=4 @common.h:9",
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(test.want, describeAll(readWhole(t, strings.Join(test.lines, "")), true)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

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

func TestBothVendorsInOneLog(t *testing.T) {
	amd, nvidia := testenv.Sample(t, "metrics.log"), testenv.Sample(t, "nvidia/model.log")
	mixed := logsim.Interleave(rand.New(rand.NewPCG(1, 1)), [][]string{logsim.Lines([]string{amd}), logsim.Lines([]string{nvidia})}, 2)
	got := describeAll(readWhole(t, mixed), true)
	if diff := cmp.Diff(slices.Concat(describeAll(readString(amd), true), describeAll(readString(nvidia), true)), got); diff != "" {
		t.Errorf("(-apart +mixed):\n%s", diff)
	}
	if want := "_Z10recurrenceILi320EEvPfi sm_90a vgpr_count=255 spill_bytes=764 scratch=408 lds=0 spill_load_bytes=764 serialized=0 @"; !slices.Contains(got, want) {
		t.Errorf("%q is not in %q", want, got)
	}
}

func TestLinkerHasTheLastWordOnRegisters(t *testing.T) {
	text := testenv.Sample(t, "nvidia/linked.log")
	compile, _, _ := strings.Cut(text, "nvlink")
	for log, want := range map[string]string{compile: "vgpr_count=24", text: "vgpr_count=108"} {
		if got := testenv.DescribeAll(readWhole(t, log).Kernels, metrics.VGPRCount); !slices.Contains(got, "_Z12calls_smoothPfi sm_80 "+want) {
			t.Errorf("got %q, want %s", got, want)
		}
	}
}

func TestLostPtxasLineIsAGap(t *testing.T) {
	lines := logsim.Lines([]string{testenv.Sample(t, "nvidia/model.log")})
	for i, line := range lines {
		if strings.Contains(line, "Compile time") || strings.Contains(line, "gmem") {
			continue
		}
		if log := readString(strings.Join(slices.Delete(slices.Clone(lines), i, i+1), "")); len(log.Gaps) == 0 {
			t.Errorf("no gap without %q", line)
		}
	}
}

// Names repeat across targets, and device functions come between kernels.
func TestParallelPtxasNeverGivesAWrongFigure(t *testing.T) {
	exact := 0
	for seed := range uint64(2000) {
		rng := rand.New(rand.NewPCG(seed, 4))
		truth := map[string]metrics.Kernel{}
		compilers := make([][]string, 2+rng.IntN(4))
		for c := range compilers {
			for i := range 1 + rng.IntN(4) {
				k := metrics.Kernel{Name: fmt.Sprint("k", i, c%2), Target: fmt.Sprint("sm_8", c)}
				registers, frame, spills, shared := 8+rng.IntN(248), 8*rng.IntN(3), 4*rng.IntN(3), 64*rng.IntN(2)
				used := fmt.Sprintf("ptxas info    : Used %d registers, used 0 barriers", registers)
				k.Set(metrics.Scratch, frame)
				if rng.IntN(3) == 0 {
					used += fmt.Sprintf(", %d bytes cumulative stack size", frame+16)
					k.Set(metrics.Scratch, frame+16)
				}
				if shared > 0 {
					used += fmt.Sprintf(", %d bytes smem", shared)
				}
				k.Set(metrics.VGPRCount, registers)
				k.Set(metrics.SpillBytes, spills)
				k.Set(metrics.SpillLoadBytes, 3*spills)
				k.Set(metrics.LDS, shared)
				truth[k.Name+k.Target] = k
				const properties = "ptxas info    : Function properties for %s\n    %d bytes stack frame, %d bytes spill stores, %d bytes spill loads\n"
				compilers[c] = append(compilers[c], fmt.Sprintf("ptxas info    : Compiling entry function '%s' for '%s'\n", k.Name, k.Target),
					fmt.Sprintf(properties, k.Name, frame, spills, 3*spills), used+"\n", strings.Repeat(fmt.Sprintf(properties, "helper", 0, 0, 0), rng.IntN(2)))
			}
			if seed%2 == 0 {
				compilers[c] = logsim.Lines(compilers[c])
			}
		}
		text := logsim.Interleave(rng, compilers, stints[rng.IntN(len(stints))])
		log := readWhole(t, text)
		for _, got := range log.Kernels {
			want := truth[got.Name+got.Target]
			wrong := slices.ContainsFunc(metrics.All(), func(m metrics.Metric) bool {
				figure, _ := want.Get(m)
				return !admits(&got, m, figure)
			})
			if wrong || len(log.Kernels) != len(truth) {
				t.Fatalf("seed %d:\n got %s\nwant %s\nin:\n%s", seed, testenv.Describe(&got), testenv.Describe(&want), text)
			}
			if !got.Ambiguous() {
				exact++
			}
		}
	}
	if exact < 5000 {
		t.Errorf("only %d kernels were exact", exact)
	}
}

// Cut in mid-line, a ptxas log has a gap, or at least no wrong figure.
func TestCutPtxasLine(t *testing.T) {
	text := testenv.Sample(t, "nvidia/model.log")
	whole := readString(text).Kernels
	for size := range len(text) {
		log := readString(text[:size])
		if len(log.Gaps) > 0 {
			continue
		}
		if strings.HasSuffix(text[:size], ": Compiling ") {
			t.Errorf("no gap in the first %d bytes", size)
		}
		for i, k := range log.Kernels {
			want, _ := whole[i].Get(metrics.LDS)
			if !admits(&k, metrics.LDS, want) {
				t.Fatalf("the first %d bytes give %s", size, testenv.Describe(&k))
			}
		}
	}
}

func TestUndeterminedStackIsDynamic(t *testing.T) {
	const warning = "nvlink warning : Stack size for entry function 'axpy' cannot be statically determined (target: sm_100f)\n"
	log := readWhole(t, strings.ReplaceAll(testenv.Sample(t, "nvidia/model.log"), "sm_90a", "sm_100f")+warning)
	if got := testenv.DescribeAll(log.Kernels, metrics.DynamicStack); !slices.Contains(got, "axpy sm_100 dynamic_stack=1") {
		t.Errorf("got %q", got)
	}
}

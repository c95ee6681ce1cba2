package buildlog

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/dev/logsim"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/metrics"
)

// stacks describes the spills and the stack of each kernel.
func stacks(log result) []string {
	return testenv.DescribeAll(log.Kernels, metrics.SpillBytes, metrics.Scratch, metrics.DynamicStack)
}

func TestCalleesCountForTheirKernels(t *testing.T) {
	file := func(name string) string { return testenv.Sample(t, "dialects/"+name+".log") }
	untimed := func(log string) string { return regexp.MustCompile(`.*Compile time.*\n`).ReplaceAllString(log, "") }
	private := []string{
		"spills_itself sm_80 spill_bytes=252 scratch=128",
		"calls_recursive sm_80 spill_bytes=32 scratch=32 dynamic_stack=1",
		"calls_light sm_80 spill_bytes=0 scratch=0",
		"calls_heavy sm_80 spill_bytes=252 scratch=128",
		"plain sm_80 spill_bytes=0 scratch=0",
	}
	linked := []string{
		"spills_itself sm_80 spill_bytes=252 scratch=128",
		"calls_recursive sm_80 spill_bytes=0.. scratch=0 dynamic_stack=1",
		"calls_light sm_80 spill_bytes=0 scratch=0",
		"calls_heavy sm_80 spill_bytes=0.. scratch=488",
		"plain sm_80 spill_bytes=0 scratch=0",
	}
	unlinked := []string{
		"spills_itself sm_80 spill_bytes=252.. scratch=128..",
		"calls_recursive sm_80 spill_bytes=0.. scratch=0..",
		"calls_light sm_80 spill_bytes=0.. scratch=0..",
		"calls_heavy sm_80 spill_bytes=0.. scratch=0..",
		"plain sm_80 spill_bytes=0.. scratch=0..",
	}
	const repeated = "ptxas warning : Registers are spilled to local memory in function 'heavy', 252 bytes spill stores, 252 bytes spill loads\n"
	for name, test := range map[string]struct {
		text string
		want []string
	}{
		"private copies":               {file("callees"), private},
		"with -warn-spills":            {repeated + file("callees"), private},
		"not linked":                   {file("unlinked"), unlinked},
		"copies, before CUDA 12.8":     {untimed(file("callees")), private},
		"beside relocatable code":      {file("callees") + file("unlinked"), slices.Concat(private, unlinked)},
		"not linked, before CUDA 12.8": {untimed(file("unlinked")), unlinked},
		"linked":                       {file("unlinked") + file("nvlink"), linked},
		"linked twice":                 {file("unlinked") + file("nvlink") + file("nvlink"), linked},
		"the link put first":           {file("nvlink") + file("unlinked"), linked},
	} {
		log := readWhole(t, test.text)
		if diff := cmp.Diff(test.want, stacks(log)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
		if isExact := slices.Equal(test.want, private); isExact != (log.Warnings == nil) || !isExact && !strings.HasSuffix(log.Warnings[0], ": descend, heavy") {
			t.Errorf("%s: got the warnings %q", name, log.Warnings)
		}
	}
}

func TestSpillingFunctionWithNoKernelIsAGap(t *testing.T) {
	log := readString("ptxas info    : Function properties for helper\n    8 bytes stack frame, 4 bytes spill stores, 4 bytes spill loads\n")
	wantGap(t, log, 1, "which kernels call them: helper")
}

// However compilers mix, the true spills and stack of each kernel stay possible. With
// MSBuild's prefixes they stay exact.
func TestParallelCallees(t *testing.T) {
	first := testenv.Sample(t, "dialects/callees.log")
	second := strings.ReplaceAll(testenv.Sample(t, "nvidia/model.log"), "sm_90a", "sm_89")
	logs := []string{first, second, strings.ReplaceAll(first, "sm_80", "sm_86")}
	truth := readString(strings.Join(logs, ""))
	for seed := range uint64(200) {
		rng := rand.New(rand.NewPCG(seed, 6))
		var plain, numbered [][]string
		for i, log := range logs {
			plain = append(plain, logsim.Lines([]string{log}))
			numbered = append(numbered, logsim.Lines([]string{prefixed(string(rune('1'+i)) + ">")(log)}))
		}
		got := readWhole(t, logsim.Interleave(rng, numbered, 1+rng.IntN(5)))
		if diff := cmp.Diff(sorted(describeAll(truth, false)), sorted(describeAll(got, false))); diff != "" {
			t.Fatalf("seed %d, with prefixes (-want +got):\n%s", seed, diff)
		}
		for _, k := range readString(logsim.Interleave(rng, plain, 1+rng.IntN(5))).Kernels {
			want := truth.Kernels[slices.IndexFunc(truth.Kernels, func(w metrics.Kernel) bool { return w.Name == k.Name && w.Target == k.Target })]
			spills, _ := want.Get(metrics.SpillBytes)
			stack, _ := want.Get(metrics.Scratch)
			if !admits(&k, metrics.SpillBytes, spills) || !admits(&k, metrics.Scratch, stack) {
				t.Fatalf("seed %d:\n got %s\nwant %s", seed, testenv.Describe(&k), testenv.Describe(&want))
			}
		}
	}
}

func TestOddFiguresOfPtxas(t *testing.T) {
	const entry = "ptxas info    : Compiling entry function 'k' for 'sm_80'\nptxas info    : Function properties for k\n"
	const used = "ptxas info    : Used 9 registers\n"
	for text, want := range map[string]string{
		entry + "    0 bytes stack frame, -8 bytes spill stores, -8 bytes spill loads\n" + used:                                      "k sm_80 vgpr_count=9 spill_bytes=0 scratch=0 lds=0",
		entry + "    16 bytes stack frame, -8 bytes spill stores, -8 bytes spill loads\n" + used:                                     "k sm_80 vgpr_count=9 scratch=16 lds=0",
		"ptxas info : Compiling entry function 'k' for 'sm_12'\nptxas info : Used 9 registers, 272+16 bytes smem, 4 bytes cmem[1]\n": "k sm_12 vgpr_count=9 lds=272",
		entry + "    0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads\n" + used +
			"ptxas info    : Function properties for f\n    16 bytes stack frame, -8 bytes spill stores, -8 bytes spill loads\n": "k sm_80 vgpr_count=9 spill_bytes=0.. scratch=0.. lds=0",
		"ptxas warning : Registers are spilled to local memory in function 'k'\n": "k spill_bytes=1..",
		"ptxas warning : Local memory used for function 'k', size of stack frame: 64 bytes\n" +
			"ptxas warning : Registers are spilled to local memory in function 'k', 8 bytes spill stores, 8 bytes spill loads\n": "k spill_bytes=8 scratch=64..",
	} {
		got := testenv.DescribeAll(readWhole(t, text).Kernels, metrics.VGPRCount, metrics.SpillBytes, metrics.Scratch, metrics.LDS)
		if !slices.Equal(got, []string{want}) {
			t.Errorf("got %q, want %q, for:\n%s", got, want, text)
		}
	}
}

func TestPerformanceLossIsAWarning(t *testing.T) {
	const note = "(C7510) Potential Performance Loss: wgmma.mma_async instructions are serialized in the function 'k'"
	log := readWhole(t, strings.Repeat("ptxas info    : "+note+"\n", 2)+testenv.Sample(t, "nvidia/model.log"))
	if !slices.Equal(log.Warnings, []string{"log: ptxas says: " + note}) {
		t.Errorf("got %q", log.Warnings)
	}
}

func TestSpillsOfClangsDeviceFunctions(t *testing.T) {
	text := testenv.Sample(t, "logs/clang17.log")
	if log := readWhole(t, text); log.Warnings != nil {
		t.Errorf("got the warnings %q", log.Warnings)
	}
	callers := 0
	for _, k := range readWhole(t, strings.Replace(text, "calls.hip:4:1: remark:     SGPRs Spill: 0", "calls.hip:4:1: remark:     SGPRs Spill: 9", 1)).Kernels {
		if _, exact := k.Get(metrics.SGPRSpill); !exact {
			callers++
			if !k.MayUseScratch() {
				t.Errorf("%s has no stack, and so calls no function that spills", k.Name)
			}
		}
	}
	if callers == 0 {
		t.Error("no kernel is charged with the SGPRs that a function spills")
	}
	log := readString(strings.Replace(text, "calls.hip:4:1: remark:     VGPRs Spill: 0", "calls.hip:4:1: remark:     VGPRs Spill: 9", 1))
	wantGap(t, log, 0, "call it: _Z6smoothPfi")
}

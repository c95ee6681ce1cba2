package advice_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/internal/judge/advice"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/internal/read/input"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/scan"
)

// compile builds testdata/cases.hip with macros and flags that semicolons separate, and advises on its kernel.
func compile(t *testing.T, target, macros string) (*metrics.Kernel, []advice.Advice) {
	t.Helper()
	return compileFile(t, "testdata/cases.hip", target, macros)
}

func compileFile(t *testing.T, source, target, macros string) (*metrics.Kernel, []advice.Advice) {
	t.Helper()
	run := func(program string, args ...string) {
		if out, err := exec.Command(program, args...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", args, err, out)
		}
	}
	clang, binary := testenv.Program(t, "clang-22"), filepath.Join(t.TempDir(), "binary")
	flags := []string{"--cuda-device-only", "-nogpulib", "-nogpuinc", "-O2"}
	for macro := range strings.SplitSeq(macros, ";") {
		if !strings.HasPrefix(macro, "-") {
			macro = "-D" + macro
		}
		flags = append(flags, macro)
	}
	if strings.HasPrefix(target, "sm_") {
		run(clang, append(flags, "--cuda-gpu-arch="+target, "--cuda-feature=+ptx80", "-Wno-unknown-cuda-version", "-S", "-xcuda", source, "-o", binary+".ptx")...)
		run(testenv.CUDA(t, "bin/ptxas"), "-arch="+target, binary+".ptx", "-o", binary)
	} else {
		run(clang, append(flags, "--offload-arch="+target, "--no-gpu-bundle-output", "-c", "-xhip", source, "-o", binary)...)
	}
	build := input.Load(&scan.Scanner{Decode: metrics.DecodeFigures, Origins: true}, []string{binary}, nil, nil)
	if len(build.Kernels) != 1 || len(build.Gaps) > 0 {
		t.Fatalf("%d kernels, gaps %v", len(build.Kernels), build.Gaps)
	}
	k := &build.Kernels[0]
	profiles, gaps := input.ProfilesAtOrigins([]*metrics.Kernel{k}, traffic.Values)
	if gaps != nil {
		t.Fatal(gaps)
	}
	return k, advice.For(k, profiles[k])
}

func meets(t *testing.T, k *metrics.Kernel, limit string) bool {
	t.Helper()
	r, err := rule.Parse(limit, false)
	if err != nil {
		t.Fatal(err)
	}
	return r.Judge(k) == rule.Pass
}

func TestAdviceCuresWhatItIsGivenFor(t *testing.T) {
	const waves = "__attribute__((amdgpu_waves_per_eu(8)))"
	for _, c := range []struct {
		target, before string
		kind           advice.Kind
		says           string
		after          []string // each applies the advice in one way
	}{
		{"gfx942", "STATE=140;ATTRIBUTES=", advice.LaunchBounds, "1024 threads holds it to 128 VGPRs.*__launch_bounds__.512. allows 256.*only 2 waves per SIMD instead of 4",
			[]string{"STATE=140;ATTRIBUTES=BOUNDS(512)"}},
		{"gfx1100", "STATE=200;ATTRIBUTES=", advice.LaunchBounds, "holds it to 192 VGPRs.*.512. allows 256", []string{"STATE=200;ATTRIBUTES=BOUNDS(512)"}},
		{"gfx906", "STATE=100;ATTRIBUTES=", advice.LaunchBounds, "holds it to 64 VGPRs.*.512. allows 128", []string{"STATE=100;ATTRIBUTES=BOUNDS(512)"}},
		{"sm_90", "STATE=100;ATTRIBUTES=BOUNDS(1024)", advice.LaunchBounds, "1024 threads.*.512, 1. allows 128", []string{"STATE=100;ATTRIBUTES=BOUNDS(512,1)"}},
		{"gfx942", "STATE=80;ATTRIBUTES=BOUNDS(256) " + waves, advice.RegisterLimit, "with 64 VGPRs.*amdgpu_waves_per_eu", []string{"STATE=80;ATTRIBUTES=BOUNDS(256)"}},
		{"sm_80", "STATE=80;ATTRIBUTES=BOUNDS(256,4)", advice.RegisterLimit, "second argument .* 64 registers.*.256, 2.", []string{"STATE=80;ATTRIBUTES=BOUNDS(256,2)"}},
		{"sm_90", "STATE=100;ATTRIBUTES=BOUNDS(512,2)", advice.RegisterLimit, "second argument .* 64 registers.*.512, 1.", []string{"STATE=100;ATTRIBUTES=BOUNDS(512,1)"}},
		{"sm_90a", "ROLE=24", advice.RegisterLimit, "setmaxnreg gives 24 .*Raise that to 64, .* role with 240", []string{"ROLE=64"}},
		{"gfx1100", "STATE=120;ATTRIBUTES=;-mcumode", advice.LaunchBounds, "-mcumode, a bound of 1024 threads holds it to 96.*.512. allows 192", []string{"STATE=120;ATTRIBUTES=BOUNDS(512);-mcumode"}},
		{"gfx1250", "STATE=560;ATTRIBUTES=BOUNDS(256)", advice.LaunchBounds, "holds it to 512.*.128. allows 1024", []string{"STATE=560;ATTRIBUTES=BOUNDS(128)"}},
		{"gfx942", "KEPT=290;ATTRIBUTES=", advice.LaunchBounds, ".256. allows 512.*waits in AGPRs", []string{"KEPT=290;ATTRIBUTES=BOUNDS(256)"}},
		{"gfx90a", "CHOSEN=0", advice.LocalVariable, "A condition chooses", []string{"CHOSEN=1"}},
		{"gfx1030", "STATE=270;ATTRIBUTES=BOUNDS(256)", advice.LiveValues, "27. are values that the loop carries.*less state", []string{"STATE=135;ATTRIBUTES=BOUNDS(256)"}},
		{"gfx1100", "ARRAY=0", advice.Array, "indexed at run time", []string{"ARRAY=1", "ARRAY=2"}},
		{"sm_80", "ARRAY=0", advice.Array, "indexed at run time", []string{"ARRAY=1", "ARRAY=2"}},
		{"gfx90a", "NESTED=noinline", advice.Callee, "callee twice .* called from one.*__forceinline__", []string{"NESTED=always_inline"}},
		{"gfx942", "INLINING=noinline", advice.Callee, "callee turn .*__forceinline__", []string{"INLINING=always_inline"}},
		{"sm_90", "INLINING=noinline", advice.Callee, "callee turn .*__forceinline__", []string{"INLINING=always_inline"}},
		{"sm_80", "DIVIDED=28;ATTRIBUTES=BOUNDS(1024)", advice.LaunchBounds, "1024 threads.*.512, 1.", []string{"DIVIDED=28;ATTRIBUTES=BOUNDS(512,1)"}},
		{"gfx1100", "CALLED=f", advice.Indirect, "calls through a pointer", []string{"CALLED=square"}},
	} {
		t.Run(c.target+" "+c.before, func(t *testing.T) {
			t.Parallel()
			k, given := compile(t, c.target, c.before)
			if len(given) == 0 || given[0].Kind != c.kind || !regexp.MustCompile(c.says).MatchString(given[0].String()) {
				t.Fatalf("got the advice %v, want %s: %s", given, c.kind, c.says)
			}
			if meets(t, k, "scratch_ops=0") {
				t.Errorf("there is nothing to cure: %s", testenv.Describe(k))
			}
			for _, macros := range c.after {
				k, given := compile(t, c.target, macros)
				if !meets(t, k, "scratch=0") && !meets(t, k, "scratch_ops=0") || len(given) > 0 {
					t.Errorf("with %s: %s, and the advice %v", macros, testenv.Describe(k), given)
				}
			}
		})
	}
}

func TestNoBoundIsAdvisedThatWouldNotDo(t *testing.T) {
	for _, target := range []string{"gfx908", "gfx1201"} {
		t.Run(target, func(t *testing.T) {
			t.Parallel()
			_, given := compile(t, target, "KEPT=270;ATTRIBUTES=")
			if given[0].Kind != advice.LiveValues || slices.ContainsFunc(given, func(a advice.Advice) bool { return a.Kind == advice.LaunchBounds }) {
				t.Errorf("got the advice %v", given)
			}
		})
	}
}

func TestEachKindOfHolderHasACureThatWorks(t *testing.T) {
	for _, c := range []struct{ target, kernel, says, cure string }{
		{"gfx1030", "IDLE", "the loop never touches.*compute them after", "CURE=1"},
		{"gfx1030", "LOADED", "loaded before the loop.*where they are used", "CURE=1"},
		{"gfx1030", "ADDRESS", "are addresses.*unroll 1", "CURE=1"},
		{"gfx1030", "INVARIANT", "computed before the loop.*unroll 1", "CURE=1"},
		{"gfx1030", "TEMPORARY", "intermediate results.*store one result before", "CURE=1"},
		{"gfx942", "ACCUMULATOR", "accumulators.*tile of the result smaller", "CURE=1"},
		{"gfx942", "CONSTANT", "are constants.*-mllvm -disable-machine-licm", "CURE=0;-mllvm=-disable-machine-licm"},
	} {
		t.Run(c.kernel, func(t *testing.T) {
			t.Parallel()
			_, given := compileFile(t, "testdata/holders.hip", c.target, c.kernel+";CURE=0")
			if len(given) == 0 || !regexp.MustCompile(c.says).MatchString(given[0].String()) {
				t.Errorf("got the advice %v, want %s", given, c.says)
			}
			if k, given := compileFile(t, "testdata/holders.hip", c.target, c.kernel+";"+c.cure); rule.Spills(k) || len(given) > 0 {
				t.Errorf("after the cure: %s, and the advice %v", testenv.Describe(k), given)
			}
		})
	}
}

func TestNoBoundIsAdvisedBelowTheStatedBlock(t *testing.T) {
	k := &testenv.Kernels("k gfx942 vgpr_count=128 vgpr_spill=9 scratch=40")[0]
	k.Launch = metrics.Launch{WaveSize: 64, MaxWorkgroup: 1024}
	for threads, want := range map[uint16]int{256: 512, 512: 512, 1024: 0} {
		k.State(metrics.Stated{Threads: threads})
		if given := advice.For(k, nil); given[0].Threads != want || strings.Contains(given[0].String(), "default") {
			t.Errorf("%d threads: got %v", threads, given)
		}
	}
}

// checkRule wants a piece of advice whose ceiling accepts the kernel, and not one that is worse.
func checkRule(t *testing.T, given []advice.Advice, kind advice.Kind, harmless, harmful *metrics.Kernel) {
	t.Helper()
	i := slices.IndexFunc(given, func(a advice.Advice) bool { return a.Kind == kind })
	if i < 0 {
		t.Fatalf("got the advice %v for %s", given, testenv.Describe(harmless))
	}
	limit := strings.Replace(regexp.MustCompile(`ceiling (\S+)\.`).FindStringSubmatch(given[i].Action)[1], "<", "", 1)
	if !meets(t, harmless, limit) || meets(t, harmful, limit) {
		t.Errorf("%s does not tell %s from %s", limit, testenv.Describe(harmless), testenv.Describe(harmful))
	}
}

func TestSpillsOutsideLoopsGetARuleThatAcceptsOnlyThose(t *testing.T) {
	t.Parallel()
	harmless, given := compile(t, "gfx906", "KEPT=80;ATTRIBUTES=")
	harmful, _ := compile(t, "gfx906", "STATE=80;ATTRIBUTES=")
	checkRule(t, given, advice.OutsideLoops, harmless, harmful)
}

// Small kernels do not spill in this way, so these are only figures.
func TestSpillsToAGPRsGetARuleThatAcceptsOnlyThose(t *testing.T) {
	kernels := testenv.Kernels("k gfx908 vgpr_count=64 vgpr_spill=8 scratch=0", "k gfx908 vgpr_count=64 vgpr_spill=8 scratch=12")
	checkRule(t, advice.For(&kernels[0], nil), advice.OnlyAGPRs, &kernels[0], &kernels[1])
}

func TestTritonIsAdvisedInItsOwnWords(t *testing.T) {
	for registers, want := range map[int]string{128: "num_warps=8 would allow 256", 96: "waves_per_eu", 512: "raise num_warps"} {
		k := &testenv.Kernels("k gfx942 vgpr_spill=9 scratch=40")[0]
		k.Set(metrics.VGPRCount, registers)
		k.Variant, k.Launch = "warps=16 stages=2", metrics.Launch{WaveSize: 64, MaxWorkgroup: 1024}
		if given := advice.For(k, nil); len(given) != 1 || !strings.Contains(given[0].Action, want) {
			t.Errorf("%d registers: got %v, want %q", registers, given, want)
		}
	}
}

func TestNoAdviceIsGivenThatCannotHelp(t *testing.T) {
	calling := func(function string) *traffic.Profile {
		return &traffic.Profile{
			Decoded: true, Callees: []traffic.Callee{{Function: function, Ops: 4}},
			Sites: []traffic.Site{{Function: function, Cause: traffic.Spill, Count: traffic.Count{Stores: 4}}},
		}
	}
	for _, c := range []struct {
		name, figures, variant string
		threads                uint16
		profile                *traffic.Profile
		want, never            string
	}{
		{"a division", "vgpr_count=255", "", 0, calling("__cuda_sm20_div_rn_f64_full"), "No launch bound", "Inline"},
		{"a call in Triton", "vgpr_count=255", "warps=4 stages=1", 128, calling("f"), "noinline=True", "__forceinline__"},
		{"maxnreg", "vgpr_count=64", "warps=16 stages=1 maxnreg=64", 512, nil, "maxnreg", "num_warps="},
		{"saved registers", "vgpr_count=24", "", 1024, calling("f"), "Inline", "__launch_bounds__"},
		{"recursion", "vgpr_count=24 dynamic_stack=1", "", 0, calling("f"), "recursion", "outside every loop"},
		{"a log", "vgpr_count=32", "", 0, nil, "first argument of __launch_bounds__", "Lower"},
	} {
		k := &testenv.Kernels("k sm_80 spill_bytes=16 scratch=16 " + c.figures)[0]
		k.Variant, k.Launch = c.variant, metrics.Launch{WaveSize: 32, MaxWorkgroup: c.threads}
		if text := fmt.Sprint(advice.For(k, c.profile)); !strings.Contains(text, c.want) || strings.Contains(text, c.never) {
			t.Errorf("%s: got %s", c.name, text)
		}
	}
}

func TestAdviceFromALogSaysWhatItAssumes(t *testing.T) {
	for description, want := range map[string]string{
		"k gfx90a vgpr_count=128 vgpr_spill=9 scratch=40": "It has 128 VGPRs, which is what a bound of 1024 threads allows",
		"k vgpr=128 vgpr_spill=9 scratch=40":              "name the log's target with --target",
		"k spill_bytes=40":                                "or the log of ptxas -v",
		"k vgpr=8 vgpr_spill=0 scratch=400":               "a local variable lives there, or it calls a function",
	} {
		given := advice.For(&testenv.Kernels(description)[0], nil)
		if len(given) != 1 || !strings.Contains(given[0].Fact, want) {
			t.Errorf("%s: got %v, want %q", description, given, want)
		}
	}
}

func TestEveryKindOfLineTableGivesTheLine(t *testing.T) {
	for _, flags := range []string{"-gline-tables-only", "-gline-directives-only", "-gline-directives-only;-gdwarf64", "-g;-gdwarf64", "-gdwarf-4;-gdwarf64"} {
		if _, given := compile(t, "gfx942", "ARRAY=0;"+flags); !strings.Contains(given[0].Fact, " at cases.hip:") {
			t.Errorf("%s: got %v", flags, given)
		}
	}
}

func TestSharedMemoryThatALaunchGivesIsSeen(t *testing.T) {
	for target, want := range map[string]int{"gfx942": 1, "gfx1100": 3, "sm_80": 16, "sm_90": 20} {
		static, _ := compile(t, target, "STAGED=0")
		k, _ := compile(t, target, "STAGED=1")
		if static.OccupancyIsMost() || !k.OccupancyIsMost() {
			t.Errorf("%s: marked with static memory: %t, with dynamic: %t", target, static.OccupancyIsMost(), k.OccupancyIsMost())
		}
		k.State(metrics.Stated{Threads: 128, Shared: 40000, HasShared: true})
		if got, _ := k.Get(metrics.Occupancy); got != want || k.OccupancyIsMost() {
			t.Errorf("%s: the occupancy is %d, want %d", target, got, want)
		}
	}
}

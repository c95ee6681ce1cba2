package advice_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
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

// compile builds testdata/cases.hip with macros that semicolons separate, and advises on its kernel.
func compile(t *testing.T, target, macros string) (*metrics.Kernel, []advice.Advice) {
	t.Helper()
	run := func(program string, args ...string) {
		if out, err := exec.Command(program, args...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", args, err, out)
		}
	}
	clang, binary := testenv.Program(t, "clang-22"), filepath.Join(t.TempDir(), "binary")
	flags := []string{"--cuda-device-only", "-nogpulib", "-nogpuinc", "-O2"}
	for macro := range strings.SplitSeq(macros, ";") {
		flags = append(flags, "-D"+macro)
	}
	if strings.HasPrefix(target, "sm_") {
		run(clang, append(flags, "--cuda-gpu-arch=sm_75", "--cuda-feature=+ptx78", "-Wno-unknown-cuda-version", "-S", "-xcuda", "testdata/cases.hip", "-o", binary+".ptx")...)
		run(testenv.CUDA(t, "bin/ptxas"), "-arch="+target, binary+".ptx", "-o", binary)
	} else {
		run(clang, append(flags, "--offload-arch="+target, "--no-gpu-bundle-output", "-c", "-xhip", "testdata/cases.hip", "-o", binary)...)
	}
	build := input.Load(&scan.Scanner{Decode: metrics.DecodeFigures, Origins: true}, []string{binary}, nil, nil)
	if len(build.Kernels) != 1 || len(build.Gaps) > 0 {
		t.Fatalf("%d kernels, gaps %v", len(build.Kernels), build.Gaps)
	}
	k := &build.Kernels[0]
	profiles, _ := input.ProfilesAtOrigins([]*metrics.Kernel{k})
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
		{"gfx942", "STATE=140;ATTRIBUTES=", advice.LaunchBounds, "1024 threads holds it to 128 VGPRs.*__launch_bounds__.256. would allow 512, and a bound of 512 would allow 256.*1 wave per SIMD instead of 4",
			[]string{"STATE=140;ATTRIBUTES=BOUNDS(256)", "STATE=140;ATTRIBUTES=BOUNDS(512)"}},
		{"gfx1100", "STATE=200;ATTRIBUTES=", advice.LaunchBounds, "holds it to 192 VGPRs.*would allow 256", []string{"STATE=200;ATTRIBUTES=BOUNDS(256)"}},
		{"gfx906", "STATE=100;ATTRIBUTES=", advice.LaunchBounds, "holds it to 64 VGPRs.*would allow 256", []string{"STATE=100;ATTRIBUTES=BOUNDS(256)"}},
		{"sm_90", "STATE=100;ATTRIBUTES=BOUNDS(1024)", advice.LaunchBounds, "1024 threads.*would allow up to 255", []string{"STATE=100;ATTRIBUTES=BOUNDS(256)", "STATE=100;ATTRIBUTES=BOUNDS(256,1)"}},
		{"gfx942", "STATE=80;ATTRIBUTES=BOUNDS(256) " + waves, advice.RegisterLimit, "with 64 VGPRs.*amdgpu_waves_per_eu", []string{"STATE=80;ATTRIBUTES=BOUNDS(256)"}},
		{"sm_80", "STATE=80;ATTRIBUTES=BOUNDS(256,4)", advice.RegisterLimit, "with 64 registers.*second argument", []string{"STATE=80;ATTRIBUTES=BOUNDS(256)"}},
		{"gfx1030", "STATE=270;ATTRIBUTES=BOUNDS(256)", advice.LiveValues, "has 256 VGPRs", []string{"STATE=135;ATTRIBUTES=BOUNDS(256)"}},
		{"gfx1100", "ARRAY=0", advice.Array, "indexed at run time", []string{"ARRAY=1", "ARRAY=2"}},
		{"sm_80", "ARRAY=0", advice.Array, "indexed at run time", []string{"ARRAY=1", "ARRAY=2"}},
		{"gfx90a", "NESTED=noinline", advice.Callee, "callee twice .* called from one.*__forceinline__", []string{"NESTED=always_inline"}},
		{"gfx942", "INLINING=noinline", advice.Callee, "callee turn .*__forceinline__", []string{"INLINING=always_inline"}},
		{"sm_90", "INLINING=noinline", advice.Callee, "callee turn .*__forceinline__", []string{"INLINING=always_inline"}},
		{"sm_80", "DIVIDED=28;ATTRIBUTES=BOUNDS(1024)", advice.LaunchBounds, "1024 threads", []string{"DIVIDED=28;ATTRIBUTES=BOUNDS(256,1)"}},
		{"gfx1100", "CALLED=f", advice.Indirect, "calls through a pointer", []string{"CALLED=square"}},
	} {
		t.Run(c.target+" "+c.before, func(t *testing.T) {
			t.Parallel()
			k, given := compile(t, c.target, c.before)
			if len(given) == 0 || given[0].Kind != c.kind || !regexp.MustCompile(c.says).MatchString(given[0].String()) {
				t.Fatalf("got the advice %q, want %s: %s", given, c.kind, c.says)
			}
			if meets(t, k, "scratch_ops=0") {
				t.Errorf("there is nothing to cure: %s", testenv.Describe(k))
			}
			for _, macros := range c.after {
				k, given := compile(t, c.target, macros)
				if !meets(t, k, "scratch_ops=0") || len(given) > 0 {
					t.Errorf("with %s: %s, and the advice %q", macros, testenv.Describe(k), given)
				}
			}
		})
	}
}

// A kernel that wants more registers than any bound allows gets what the advice promised.
func TestLaunchBoundsAllowAndCostWhatIsSaid(t *testing.T) {
	for _, target := range []string{"gfx908", "gfx1201"} {
		t.Run(target, func(t *testing.T) {
			t.Parallel()
			_, given := compile(t, target, "KEPT=270;ATTRIBUTES=")
			i := slices.IndexFunc(given, func(a advice.Advice) bool { return a.Kind == advice.LaunchBounds })
			if i < 0 {
				t.Fatalf("got the advice %q", given)
			}
			said := regexp.MustCompile(`\(256\) would allow (\d+).* allow (\d+) waves? per SIMD`).FindStringSubmatch(given[i].Action)
			k, _ := compile(t, target, "KEPT=270;ATTRIBUTES=BOUNDS(256)")
			registers, _ := k.Get(metrics.VGPRCount)
			waves, _ := k.Get(metrics.Occupancy)
			if allowed, _ := strconv.Atoi(said[1]); registers > allowed || registers < allowed-1 || // gfx908 keeps one VGPR for copies of AGPRs
				said[2] != strconv.Itoa(waves) {
				t.Errorf("it got %d registers and %d waves after %q", registers, waves, given[i].Action)
			}
		})
	}
}

// checkRule wants a first piece of advice whose rule accepts the kernel, and not one that is worse.
func checkRule(t *testing.T, given []advice.Advice, kind advice.Kind, harmless, harmful *metrics.Kernel) {
	t.Helper()
	if len(given) == 0 || given[0].Kind != kind {
		t.Fatalf("got the advice %q for %s", given, testenv.Describe(harmless))
	}
	limit := regexp.MustCompile(`--max (\S+)\.`).FindStringSubmatch(given[0].Action)[1]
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
	for registers, want := range map[int]string{128: "num_warps=4 would allow 512", 96: "waves_per_eu", 512: "raise num_warps"} {
		k := &testenv.Kernels("k gfx942 vgpr_spill=9 scratch=40")[0]
		k.Set(metrics.VGPRCount, registers)
		k.Variant, k.Launch = "warps=16 stages=2", metrics.Launch{WaveSize: 64, MaxWorkgroup: 1024}
		if given := advice.For(k, nil); len(given) != 1 || !strings.Contains(given[0].Action, want) {
			t.Errorf("%d registers: got %q, want %q", registers, given, want)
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
		{"a division", "vgpr_count=255", "", 0, calling("__cuda_sm20_div_rn_f64_full"), "fewer values live", "Inline"},
		{"a call in Triton", "vgpr_count=255", "warps=4 stages=1", 128, calling("f"), "noinline=True", "__forceinline__"},
		{"maxnreg", "vgpr_count=64", "warps=16 stages=1 maxnreg=64", 512, nil, "maxnreg", "num_warps"},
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
		"k vgpr=8 vgpr_spill=0 scratch=400":               "an array is indexed at run time, or it calls a function",
	} {
		given := advice.For(&testenv.Kernels(description)[0], nil)
		if len(given) != 1 || !strings.Contains(given[0].Fact, want) {
			t.Errorf("%s: got %q, want %q", description, given, want)
		}
	}
}

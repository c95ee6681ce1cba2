package buildlog

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/dev/logsim"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/amdgpu"
)

const (
	openMPTrace = "DEVID: 0 SGN:2 ConstWGSize:256  args: 4 teamsXthrds:( 120X 256) reqd:(   0X   0) lds_usage:512B sgpr_count:30 vgpr_count:96 " +
		"sgpr_spill_count:2 vgpr_spill_count:11 tripcount:4096 n:__omp_offloading_fd00_77_sweep_l9\n" +
		"DEVID:  1 SGN:5 ConstWGSize:64   args: 2 teamsXthrds:(   1X  64) reqd:(   0X   0) lds_usage:0B scratch:48B sgpr_count:18 vgpr_count:12 agpr_count:0 " +
		"sgpr_spill_count:0 vgpr_spill_count:0 tripcount:0 rpc:0 md:0 md_LB:-1 md_UB:-1 Max Occupancy: 8 Achieved Occupancy: 3% n:__omp_offloading_fd00_77_main_l20\n"
	ireeWarning = "net.mlir:12:9: warning: Register spill: VGPRSpillCount: 7 / SGPRSpillCount: 3 / Dispatch: gemm_dispatch_2\n  %3 = linalg.matmul\n       ^\n"
)

// excerptOf returns the comments after the last kernel of some assembly, with the line that names it.
func excerptOf(assembly string) string {
	start := strings.LastIndex(assembly[:strings.LastIndex(assembly, "; Kernel info:")], "\t.size")
	excerpt, _, _ := strings.Cut(assembly[start:], "; WaveLimiterHint")
	return excerpt
}

// A sample is some output in one dialect, and the kernels that it describes.
type sample struct {
	text string
	want []string
}

func samples(tb testing.TB) map[string]sample {
	tb.Helper()
	file := func(name string) string { return testenv.Sample(tb, name) }
	binary := file("amd/model.co")
	object, err := amdgpu.ReadCodeObject(strings.NewReader(binary), int64(len(binary)))
	if err != nil {
		tb.Fatal(err)
	}
	// Notes do not name the compiler, on whose release the estimate of occupancy depends.
	for i, k := range readString(file("dialects/notes.txt")).Kernels {
		estimate, _ := k.Get(metrics.Occupancy)
		object.Kernels[i].Set(metrics.Occupancy, estimate)
	}
	linked := []string{
		"plain vgpr_count=8 spill_bytes=0..0 scratch=0 lds=0",
		"calls_heavy vgpr_count=32 spill_bytes=0.. scratch=488 lds=0",
		"calls_light vgpr_count=24 spill_bytes=0..0 scratch=0 lds=0",
		"calls_recursive vgpr_count=24 spill_bytes=0.. scratch=0 lds=0 dynamic_stack=1",
		"spills_itself vgpr_count=32 spill_bytes=0.. scratch=128 lds=0",
	}
	return map[string]sample{
		"assembly": {file("amd/small.s"), []string{
			"scale gfx908 vgpr=2 agpr=0 vgpr_count=2 sgpr=10 vgpr_spill=0 sgpr_spill=0 scratch=0 lds=0 occupancy=10 dynamic_stack=0",
			"_Z6lookupPii gfx908 vgpr=5 agpr=0 vgpr_count=5 sgpr=16 vgpr_spill=0 sgpr_spill=0 scratch=144 lds=0 occupancy=10 dynamic_stack=0",
		}},
		"comments": {excerptOf(file("amd/small.s")), []string{"_Z6lookupPii vgpr=5 agpr=0 vgpr_count=5 sgpr=16 scratch=144 lds=0 occupancy=10"}},
		"records": {file("amd/small.opt.yaml"), []string{
			"scale vgpr=2 agpr=0 sgpr=10 vgpr_spill=0 sgpr_spill=0 scratch=0 lds=0 occupancy=10 dynamic_stack=0",
			"_Z6lookupPii vgpr=5 agpr=0 sgpr=16 vgpr_spill=0 sgpr_spill=0 scratch=144 lds=0 occupancy=10 dynamic_stack=0",
		}},
		"notes": {file("dialects/notes.txt"), testenv.DescribeAll(object.Kernels)},
		"OpenMP": {openMPTrace + openMPTrace, []string{
			"__omp_offloading_fd00_77_sweep_l9 vgpr=0..96 vgpr_count=96 sgpr=30 vgpr_spill=11 sgpr_spill=2 lds=512",
			"__omp_offloading_fd00_77_main_l20 vgpr=12 agpr=0 vgpr_count=12 sgpr=18 vgpr_spill=0 sgpr_spill=0 scratch=48 lds=0",
		}},
		"IREE": {ireeWarning, []string{"gemm_dispatch_2 vgpr_spill=7 sgpr_spill=3"}},
		"warn-spills": {file("dialects/warn-spills.log"), []string{
			"spills_itself spill_bytes=268 spill_load_bytes=268", "descend spill_bytes=40 spill_load_bytes=40", "heavy spill_bytes=252 spill_load_bytes=252",
		}},
		"nvlink":     {file("dialects/nvlink.log"), linked},
		"JIT linker": {strings.ReplaceAll(file("dialects/nvlink.log"), "nvlink ", ""), linked},
		"cuobjdump": {file("dialects/res-usage.txt"), []string{
			"spills_itself sm_80 vgpr_count=32 spill_bytes=0.. scratch=128 lds=0",
			"calls_recursive sm_80 vgpr_count=24 spill_bytes=0.. scratch=0 lds=0 dynamic_stack=1",
			"calls_light sm_80 vgpr_count=24 spill_bytes=0.. scratch=0 lds=0",
			"calls_heavy sm_80 vgpr_count=32 spill_bytes=0.. scratch=488 lds=0",
			"plain sm_80 vgpr_count=8 spill_bytes=0.. scratch=0 lds=0",
			"spills_itself sm_90 vgpr_count=32 spill_bytes=0.. scratch=128 lds=0",
			"calls_recursive sm_90 vgpr_count=27 spill_bytes=0.. scratch=0 lds=0",
			"calls_light sm_90 vgpr_count=8 spill_bytes=0.. scratch=0 lds=0",
			"calls_heavy sm_90 vgpr_count=32 spill_bytes=0.. scratch=128 lds=0",
			"plain sm_90 vgpr_count=8 spill_bytes=0.. scratch=0 lds=0",
		}},
	}
}

func TestDialects(t *testing.T) {
	for name, s := range samples(t) {
		if diff := cmp.Diff(s.want, describeAll(readWhole(t, s.text), false)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestDialectsUnderEveryPrefix(t *testing.T) {
	for name, s := range samples(t) {
		want := describeAll(readString(s.text), true)
		for _, set := range []map[string]func(string) string{decorations, moreDecorations} {
			for decoration, decorate := range set {
				got := readInChunks(decorate(s.text), 1500, 1)
				if diff := cmp.Diff(want, describeAll(got, true)); diff != "" || len(got.Gaps) > 0 {
					t.Errorf("%s under %s: gaps %v; (-plain +decorated):\n%s", name, decoration, got.Gaps, diff)
				}
			}
		}
	}
}

// moreDecorations would change the source locations of clang's remarks, or their labels.
var moreDecorations = map[string]func(string) string{
	"no-break spaces": func(log string) string { return strings.ReplaceAll(log, " ", "\u00a0") },
	"torchrun":        prefixed("[rank0]: "),
	"Ray":             prefixed("(Worker pid=41NN) "),
	"label":           prefixed("gpu build: "),
	"indented":        prefixed("      "),
}

// Forms follow each other in any order, or mix line by line as those of parallel jobs do.
func TestAnyMixOfDialects(t *testing.T) {
	all := samples(t)
	all["remarks"] = sample{testenv.Sample(t, "metrics.log"), describeAll(readString(testenv.Sample(t, "metrics.log")), false)}
	for seed := range uint64(40) {
		rng := rand.New(rand.NewPCG(seed, 5))
		names := []string{"remarks", "OpenMP", "IREE", "nvlink", "cuobjdump", []string{"assembly", "notes", "comments", "records"}[seed%4]}
		if seed%2 == 0 {
			names = append(names, "assembly", "notes", "records")
		}
		rng.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
		var (
			want []string
			jobs [][]string
		)
		for _, name := range names {
			want, jobs = append(want, all[name].want...), append(jobs, logsim.Lines([]string{all[name].text}))
		}
		text := strings.Join(slices.Concat(jobs...), "")
		if seed%2 == 1 {
			text = logsim.Interleave(rng, jobs, 3)
		}
		log := readWhole(t, text)
		if diff := cmp.Diff(sorted(want), sorted(describeAll(log, false))); diff != "" {
			t.Fatalf("seed %d, %q (-want +got):\n%s", seed, names, diff)
		}
		if len(log.Forms) < 6 {
			t.Errorf("seed %d: got only %d forms", seed, len(log.Forms))
		}
	}
}

func TestDamagedDialectIsAGap(t *testing.T) {
	all := samples(t)
	upTo := func(name, end string) string { return all[name].text[:strings.LastIndex(all[name].text, end)] }
	from := func(name, start string) string {
		_, rest, _ := strings.Cut(all[name].text, start)
		return start + rest
	}
	for text, want := range map[string]string{
		upTo("assembly", ".amdgpu_metadata"):                       "the assembly is cut short",
		upTo("assembly", ".vgpr_count") + all["assembly"].text:     "the module before this line is cut short",
		upTo("notes", ".vgpr_spill_count"):                         "the notes are cut short",
		upTo("notes", "    .vgpr_spill_count") + all["notes"].text: "the notes are cut short",
		from("notes", "    .name"):                                 "belongs to no kernel",
		from("comments", "; Kernel info"):                          "belongs to no kernel",
		upTo("records", "Args"):                                    "the last record is cut short",
		upTo("OpenMP", " n:"):                                      "kernel trace is cut",
		upTo("IREE", " / Dispatch"):                                "IREE is cut",
		upTo("warn-spills", "avy'"):                                "ptxas is cut",
		upTo("nvlink", "nvlink info    : used"):                    "is cut short",
		from("nvlink", "nvlink info    : used"):                    "belong to no function",
		upTo("cuobjdump", "  REG:"):                                "block of plain is cut short",
		upTo("cuobjdump", " SHARED"):                               "cuobjdump is cut",
		from("cuobjdump", "  REG:"):                                "belong to no function",
	} {
		if gaps := readString(text).Gaps; len(gaps) == 0 || !strings.Contains(gaps[0].Cause, want) {
			t.Errorf("want a gap with %q, got %v", want, gaps)
		}
	}
}

func TestQuotedDialectsAreSkipped(t *testing.T) {
	for name, s := range samples(t) {
		for _, quote := range []string{"   12 | ", `    puts("`} {
			if log := readString(prefixed(quote)(s.text)); len(log.Kernels)+len(log.Gaps) > 0 {
				t.Errorf("%s behind %q gives %q, %v", name, quote, describeAll(log, false), log.Gaps)
			}
		}
	}
}

func TestDialectsCountBehindAnyPrefix(t *testing.T) {
	for name, s := range samples(t) {
		want := describeAll(readString(s.text), false)
		for _, prefix := range []string{"-- ", " * ", "==> ", "// ", `[job "gpu"] `, "(worker pid=7) ", "INFO:root:", "  info : ", "cargo:warning=", "warning: k-sys@0.1.0: "} {
			log := readString(prefixed(prefix)(s.text))
			if diff := cmp.Diff(want, describeAll(log, false)); diff != "" || log.Gaps != nil {
				t.Errorf("%s behind %q: gaps %v; (-plain +prefixed):\n%s", name, prefix, log.Gaps, diff)
			}
		}
	}
}

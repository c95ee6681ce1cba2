//go:build linux && (amd64 || arm64)

package faults

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/internal/model/config"
	"github.com/spillstat/spillstat/internal/repo/patch"
	"github.com/spillstat/spillstat/internal/run/manifest"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// The values here are promises to those who keep such files. A release adds samples, and
// changes none.

func stored(t *testing.T, name string) string {
	t.Helper()
	return filepath.Join(testenv.Root(t), "testdata", "stored", name)
}

func equal[T any](t *testing.T, want, got T, options ...cmp.Option) {
	t.Helper()
	if d := cmp.Diff(want, got, options...); d != "" {
		t.Error(d)
	}
}

// printed runs a command in a copy of the samples.
func printed(t *testing.T, want int, line string) string {
	t.Helper()
	f, out := newFolder(t, nil), new(strings.Builder)
	f.must(os.CopyFS(f.dir, os.DirFS(filepath.Join(testenv.Root(t), "testdata"))))
	f.stdout = out
	if status, stderr := f.run(none, line); status != want {
		t.Fatalf("%s: exit status %d, want %d\n%s%s", line, status, want, out, stderr)
	}
	return out.String()
}

func TestStoredReport(t *testing.T) {
	r, err := report.Read(strings.NewReader(testenv.Sample(t, "stored/provenance-v1.json")), "provenance-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	equal(t, report.Provenance{
		Compilers: []string{"clang 22.1.8"}, Labels: map[string]string{"branch": "main"},
		Source: &report.Source{
			Commit: "31d0b3fc8e6fe49043e641fbbc7a692b22eab379", Dirty: true, Changed: []string{"g"},
			Submodules: []report.Submodule{{Path: "third/lib", Commit: "01296724301e4f84e5a6a0fa38a900066324fc7d"}},
			Patches: []report.Patch{{
				Name: "0001-Unroll-less.patch", Subject: "Unroll less", Files: []string{"f"},
				ID: "e897e68f3d28ff9d46e3eee9734b8298f517d9fe", Edits: "f39bc4568d2ad37b315d22a7ce7887c23951cefe",
			}},
		},
	}, r.Provenance)
	equal(t, []report.Timing{{
		Name: "twice", Kernel: "twice", Target: "cpu", Device: "pthread-skylake-avx512-AMD EPYC", OnCPU: true,
		Median: 7.211e-6, Spread: 7.74475e-6, Deviation: 10.07932094, Samples: 2000,
	}}, r.Timings, cmpopts.EquateApprox(1e-9, 0))
	equal(t, []string{
		"_Z6lookupPii gfx90a vgpr=5 agpr=0 scratch=144", "twice cpu",
	}, testenv.DescribeAll([]metrics.Kernel{r.Kernels[1], r.Kernels[4]}, metrics.VGPR, metrics.AGPR, metrics.Scratch))

	// The same change must get the stored ids, or contains would no longer find it.
	same, err := patch.Parse("diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+b\n", "same")
	if err != nil {
		t.Fatal(err)
	}
	carried := r.Provenance.Source.Patches[0]
	equal(t, []string{carried.ID, carried.Edits}, []string{same[0].ID(), same[0].Edits()})
}

func TestStoredGates(t *testing.T) {
	for line, want := range map[string]string{
		"diff/head.log --target gfx908 --baseline stored/baseline-v1.json": "_Z9attentionPfi vgpr_spill<=0 264 fail; _Z9attentionPfi scratch<=64 536 fail; " +
			"_Z10recurrenceILi320EEvPfi vgpr_spill<=0 638 ignored; _Z10recurrenceILi320EEvPfi scratch<=64 1280 ignored",
		"stored/report-v1.json --config stored/spillstat-v1.toml": "_Z10recurrenceILi128EEvPfi scratch<=64 284 fail; _Z10recurrenceILi128EEvPfi vgpr_spill<=0 138 fail; " +
			"_Z10recurrenceILi320EEvPfi scratch<=64 1280 ignored; _Z10recurrenceILi320EEvPfi vgpr_spill<=0 638 ignored",
	} {
		var result struct {
			Findings []struct {
				Name, Rule, Status string
				Value              int
			}
		}
		if err := json.Unmarshal([]byte(printed(t, 1, "spillstat check --format json "+line)), &result); err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, f := range result.Findings {
			got = append(got, fmt.Sprint(f.Name, " ", f.Rule, " ", f.Value, " ", f.Status))
		}
		equal(t, strings.Split(want, "; "), got, cmpopts.SortSlices(strings.Compare))
	}
}

// The samples hold each kernel's mix of instructions, and entries that accept harms.
func TestStoredMixAndAcceptedHarms(t *testing.T) {
	if got := printed(t, 0, "spillstat diff --fail-on any stored/mix-v1.json mix/base.co"); !strings.Contains(got, "3 kernels unchanged") {
		t.Error(got)
	}
	got := printed(t, 1, "spillstat diff stored/mix-v1.json mix/head.co --ignore stored/accept-v1.txt")
	for _, want := range []string{"loaded 16 bytes of global memory at a time and now loads 4", "accept-v1.txt:1: the curve needs it", "harms of 1 kernel"} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is missing from\n%s", want, got)
		}
	}
}

// The samples hold rules for one vendor, an entry for one variant, and figures from instructions.
func TestStoredScopesAndVariants(t *testing.T) {
	var result struct {
		Findings []struct {
			Name, Target, Status string
			Value                int
		}
	}
	line := "spillstat check --format json stored/decoded-v1.json --config stored/scoped-v1.toml"
	if err := json.Unmarshal([]byte(printed(t, 0, line)), &result); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, f := range result.Findings {
		got = append(got, fmt.Sprint(f.Name, " ", f.Target, " ", f.Value, " ", f.Status))
	}
	equal(t, []string{
		"filter gfx942 38 ignored", "filter gfx942 45 ignored", "histogram gfx942 2 ignored",
		"normalize gfx942 97 ignored", "normalize sm_90a 648 ignored", "pipeline gfx942 26 ignored",
	}, got, cmpopts.SortSlices(strings.Compare))

	// The same instructions must get the stored digests, or diff --code would call every kernel changed.
	changes := printed(t, 0, "spillstat diff --code --fail-on any --base stored/decoded-v1.json code/loops.co triton/after.tar.zst")
	if !strings.Contains(changes, "15 kernels") {
		t.Errorf("not every kernel was compared:\n%s", changes)
	}
}

// The sample names its rules, and has an open ceiling and an entry for a log's copy with AGPRs.
func TestStoredListWithItsRules(t *testing.T) {
	const want = "2 kernels ignored\nPASS: no kernel fails vgpr_spill<=200@amd or scratch<=300 (7 checked, 2 excused)\n"
	if got := printed(t, 0, "spillstat check metrics.log logs/symbolic.log --ignore stored/rule-v1.txt"); !strings.HasSuffix(got, want) {
		t.Errorf("got:\n%s", got)
	}
}

func TestStoredTests(t *testing.T) {
	rest := []string{"test_compiles passed compiler", "test_needs_a_device skipped compiler-capable", "test_needs_the_compiler skipped compiler-capable", "test_padding failed logic", "test_tiles passed logic", "test_axpy passed compiler"}
	for line, want := range map[string]string{
		"stored/merged-v1.xml":                                 "test_recurrence passed compiler flaky",
		"stored/tests-v1.json":                                 "test_recurrence failed compiler",
		"junit/first.xml --relevance stored/relevance-v1.json": "test_recurrence failed compiler",
	} {
		var result struct {
			Tests []struct {
				Name, Outcome, Tier string
				Flaky               bool
			}
		}
		if err := json.Unmarshal([]byte(printed(t, 1, "spillstat junit summary --format json "+line)), &result); err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, test := range result.Tests {
			got = append(got, test.Name+" "+test.Outcome+" "+test.Tier+map[bool]string{true: " flaky"}[test.Flaky])
		}
		equal(t, append([]string{want}, rest...), got, cmpopts.SortSlices(strings.Compare))
	}
}

func TestStoredSkipRules(t *testing.T) {
	rows := printed(t, 0, "spillstat junit rows --junit junit/first.xml --rules stored/skips-v1.json")
	for _, want := range []string{"|test_needs_a_device|Check|", "|test_needs_the_compiler|1|"} {
		if !strings.Contains(rows, want) {
			t.Errorf("no %s in\n%s", want, rows)
		}
	}
}

func TestStoredLanes(t *testing.T) {
	f, err := config.Load(stored(t, "spillstat-v1.toml"))
	if err != nil {
		t.Fatal(err)
	}
	lanes, err := f.Lanes()
	if err != nil {
		t.Fatal(err)
	}
	check, err := cli.CheckSettings(f) // which the lanes take when they run
	if err != nil {
		t.Fatal(err)
	}
	equal(t, 6, check.MinKernels[""])
	equal(t, []string{"list-v1.txt"}, check.Ignore)
	equal(t, "scratch=10%", f.Table("diff")["threshold"])
	equal(t, []config.Lane{{
		Name: "unit", Kind: "pytest", Origin: "nightly", Run: "python3 -m pytest tests", Env: map[string]string{"MODE": "quick"},
		Setup: []config.Step{{Name: "extension", Run: "pip install .", Tier: "compiler"}},
		Limit: 5 * time.Minute, GPU: config.OptionalGPU, MinRows: 400, FailureStatus: []int{1}, Tier: "unmeasured",
	}, {
		Name: "spills", Kind: "spills", Run: "make", Setup: []config.Step{{Name: "setup-1", Run: "make clean", Tier: "harness"}},
		Targets: []string{"gfx908"}, Max: []string{"vgpr_spill=5"}, Baseline: "baseline-v1.json",
		Limit: 30 * time.Minute, GPU: config.NoGPU, MinRows: 1, FailureStatus: []int{1, 8}, Tier: "compiler",
	}, {
		Name: "kernels", Kind: "kernels", Manifest: "kernels-v1.toml",
		Limit: 30 * time.Minute, GPU: config.OptionalGPU, MinRows: 1, FailureStatus: []int{1, 8}, Tier: "compiler",
	}}, lanes, cmpopts.IgnoreFields(config.Lane{}, "Timeout", "Rules"), cmpopts.EquateEmpty())
}

func elements[T any](t *testing.T, a *manifest.Arg) []T {
	t.Helper()
	values := make([]T, a.Count)
	data, err := a.Bytes(a.Start)
	if err := errors.Join(err, binary.Read(bytes.NewReader(data), binary.LittleEndian, values)); err != nil {
		t.Fatal(err)
	}
	return values
}

func TestStoredKernelManifest(t *testing.T) {
	cases, err := manifest.Load(stored(t, "kernels-v1.toml"))
	if err != nil || len(cases) != 2 {
		t.Fatal(len(cases), err)
	}
	c := cases[0]
	equal(t, []string{"mix[tile=2]", "mix[tile=4]", "mix_tiled", "mix", "-DTILE=2"}, append([]string{c.Name, cases[1].Name, c.Kernel, c.Reference.Kernel}, c.Options...))
	equal(t, "[2 1 1] [2 1 1] 30s [4 0 0 0] 8", fmt.Sprintf("%v %v %v %d %d", c.Shape.Grid, c.Shape.Block, c.Timeout, c.Args[3].Value, c.Args[4].Local))
	equal(t, manifest.Requires{GPU: true, WaveSize: 64}, c.Requires)
	equal(t, []float32{0.196521893, -0.82177645, 0.430712879, -0.95264703}, elements[float32](t, &c.Args[1])) // seeded by its position
	equal(t, []int32{-29, -45, -43, 19, 45, 34, -43, 46}, elements[int32](t, &c.Args[2]))
}

func TestStoredRun(t *testing.T) {
	r, err := report.Read(strings.NewReader(testenv.Sample(t, "stored/run-v1.json")), "run-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for i, k := range r.Kernels {
		got = append(got, fmt.Sprint(k.Variant, " ", testenv.Describe(&k, metrics.LDS), " ", r.Timings[i].Variant, " ", r.Timings[i].OnCPU, " ", r.Tests[i].Tier))
	}
	equal(t, []string{
		"transpose,tile=16 transpose_tiled cpu lds=1088 transpose,tile=16 true logic",
		"transpose,tile=8 transpose_tiled cpu lds=288 transpose,tile=8 true logic",
	}, got)
}

func TestStoredSpellingsOfRules(t *testing.T) {
	f, err := config.Load(stored(t, "spellings-v1.toml"))
	if err != nil {
		t.Fatal(err)
	}
	lanes, lanesErr := f.Lanes()
	check, checkErr := cli.CheckSettings(f)
	if err := errors.Join(lanesErr, checkErr); err != nil {
		t.Fatal(err)
	}
	equal(t, "[vgpr_spill<=200 dynamic_stack<=0 occupancy>=4@gfx908]", fmt.Sprint(check.Rules))
	equal(t, "[dynamic_stack<=0 occupancy>=2]", fmt.Sprint(lanes[0].Rules))
}

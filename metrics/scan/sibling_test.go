package scan

import (
	"crypto/sha1"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/variant"
	"github.com/spillstat/spillstat/metrics"
)

// entryWith is like entryFiles, with some texts of the metadata and the IR replaced.
func entryWith(t *testing.T, folder string, oldAndNew ...string) []string {
	t.Helper()
	files := entryFiles(t, folder, 3, 9)
	for _, at := range []int{3, 9} {
		files[at] = strings.NewReplacer(oldAndNew...).Replace(files[at])
	}
	return files
}

func TestAnEditKeepsWhatAListSaysOfAVariant(t *testing.T) {
	// Each variant is known by its shared memory.
	listed := func(shared string, more ...string) map[int]string {
		var files []string
		for i, own := range []string{"%b = arith.constant 0 : i32", "%b = arith.constant 1 : i32", "%b = arith.constant 2 : i32\n%c = math.exp %b"} {
			body := strings.Join(append(slices.Clone(more), shared, own, "tt.return"), "\n")
			files = append(files, entryWith(t, string(rune('A'+i)), "tt.return", body, "81920", fmt.Sprint(i+1))...)
		}
		names := map[int]string{}
		for _, k := range readWhole(t, tarred(t, files...)).Kernels {
			lds, _ := k.Get(metrics.LDS)
			names[lds] = variant.Listed(k.Variant)
		}
		return names
	}
	before := listed("%a = arith.constant 1 : i32")
	if len(before) != 3 || before[1] == before[2] || before[3] != "warps=4 stages=2 maxnreg=96 types=i32 nth=3" {
		t.Fatalf("got %v", before)
	}
	for n := range 8 {
		if diff := cmp.Diff(before, listed(fmt.Sprintf("%%a_%d = arith.constant %d : i32", n, n), "%z = math.sqrt %n")); diff != "" {
			t.Errorf("edit %d (-before +after):\n%s", n, diff)
		}
	}
}

func TestWarpsAreThoseThatTheUserAskedFor(t *testing.T) {
	const module = `module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 2 : i32} {`
	for name, files := range map[string][]string{
		"Gluon":  entryWith(t, "A", "module {", module),
		"Triton": append(entryWith(t, "A"), strings.Repeat("A", 52)+"/k.ttgir", "#blocked = #ttg.blocked<{}>\n"+module+"\n}\n"),
	} {
		if k := readWhole(t, tarred(t, files...)).Kernels[0]; !strings.HasPrefix(k.Variant, "warps=2 ") || k.Launch.MinWorkgroup != 128 {
			t.Errorf("%s: got %s with %+v", name, k.Variant, k.Launch)
		}
	}
}

func TestGluonsKernelsHaveALine(t *testing.T) {
	gluon := func(folder string, line int) []string {
		return entryWith(t, folder, `#loc = loc("k.py":3:0)`, fmt.Sprintf("#loc = loc(unknown)\n#loc2 = loc(\"k.py\":%d:0)", line), "  }\n", "  } loc(#loc2)\n")
	}
	r := readWhole(t, tarred(t, slices.Concat(gluon("A", 3), gluon("B", 4))...))
	if r.Kernels[0].Source != "k.py:3" || !strings.Contains(fmt.Sprint(r.Warnings), "before an edit") {
		t.Errorf("got %q and the warnings %q", r.Kernels[0].Source, r.Warnings)
	}
}

func TestTensorMemoryLimitsOccupancy(t *testing.T) {
	k := readWhole(t, tarred(t, entryWith(t, "A", `"shared": 81920`, `"shared": 0, "tmem_size": 256`)...)).Kernels[0]
	k.Launch.MaxWorkgroup = 128 // which the sample does not state
	k.Set(metrics.Occupancy, metrics.Unknown)
	k.Derive()
	warps, _ := k.Get(metrics.Occupancy)
	limiters, _ := k.Limiters()
	if diff := cmp.Diff([]metrics.Limiter{{By: metrics.ByTensorMemory}}, limiters); diff != "" || warps != 8 {
		t.Errorf("got %d warps; (-want +got):\n%s", warps, diff)
	}
}

func TestOnlyInductorsLosersMaySpill(t *testing.T) {
	candidates := slices.Concat(entryWith(t, "A"), entryWith(t, "B", `"num_stages": 2`, `"num_stages": 3`))
	candidates[11] = testenv.Sample(t, "cuda/after.o")
	for winner, want := range map[string]bool{`"` + strings.Repeat("A", 52) + `"`: false, `"` + strings.Repeat("B", 52) + `"`: true, `"OTHER"`: true, "null": true, "": true} {
		r := readWhole(t, tarred(t, append(slices.Clone(candidates), "xy/cxy.best_config", `{"num_warps": 4, "triton_cache_hash": `+winner+"}")...))
		if got := slices.ContainsFunc(r.Kernels, func(k metrics.Kernel) bool { return rule.Spills(&k) }); got != want {
			t.Errorf("with the winner %s, a kernel spills: %v", winner, got)
		}
	}
}

func TestCuPysNames(t *testing.T) {
	const table = "\x93CUPYNE\x00\x02\x00\x00\x00\x01\x00\x00\x00k\x04\x00\x00\x00f<2>"
	summed := func(payload string) string { return fmt.Sprintf("%x", sha1.Sum([]byte(payload))) + payload }
	code := testenv.Sample(t, "nvidia/small.cubin")
	if diff := cmp.Diff(rows(readString(code)), rows(readWhole(t, summed(table+code)))); diff != "" {
		t.Error(diff)
	}
	if r := readString(summed(table[:len(table)-1])); !strings.Contains(fmt.Sprint(r.Gaps), "table of names is cut short") {
		t.Errorf("got the gaps %v", r.Gaps)
	}
}

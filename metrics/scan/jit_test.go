package scan

import (
	"crypto/md5"
	"crypto/sha1"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/internal/model/variant"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

func TestTritonTruth(t *testing.T) {
	caches := map[string]*report.Report{}
	for _, name := range []string{"base", "head"} {
		r := whole(t, (&Scanner{Decode: metrics.DecodeFigures}).File(testenv.Shared(t, "triton/"+name)[0]))
		if len(r.Kernels) != 28 || r.Warnings != nil {
			t.Errorf("%s: got %d kernels and the warnings %q", name, len(r.Kernels), r.Warnings)
		}
		caches[name] = r
	}
	for _, row := range testenv.Table(t, testenv.Shared(t, "triton/truth.tsv")[0]) {
		var blocks []string
		for constexpr := range strings.SplitSeq(row["constexprs"], ",") {
			blocks = append(blocks, constexpr[strings.Index(constexpr, "=")+1:])
		}
		fields := fmt.Sprintf("warps=%s stages=%s blocks=%s", row["num_warps"], row["num_stages"], strings.Join(blocks, "x"))
		got := slices.DeleteFunc(slices.Clone(caches[row["cache"]].Kernels), func(k metrics.Kernel) bool {
			return k.Name != row["name"] || k.Target != row["target"] || !variant.Covers(fields, k.Variant) || !strings.HasPrefix(k.Source, "/tmp/src/kernels.py:")
		})
		static, _ := strconv.Atoi(row["static_shared"])
		given, _ := strconv.Atoi(row["shared"])
		row["vgpr_count"], row["lds"] = row["registers"], strconv.Itoa(static+given)
		want := testenv.KernelOf(row)
		want.Target = row["target"]
		only := []metrics.Metric{metrics.VGPRCount, metrics.VGPRSpill, metrics.SpillBytes, metrics.Scratch, metrics.LDS}
		if diff := cmp.Diff([]string{testenv.Describe(&want, only...)}, testenv.DescribeAll(got, only...)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", row["folder"], diff)
		}
	}
}

func TestRealTriton(t *testing.T) {
	source := testenv.ReadFile(t, filepath.Join(testenv.Root(t), "examples", "triton", "kernels.py"))
	source = strings.ReplaceAll(source, "16384", "2048") // which compiles sooner
	dir := folderOf(t, "kernels.py", source)
	file, cache := filepath.Join(dir, "kernels.py"), filepath.Join(dir, "torchinductor_me", "triton", "0")
	testenv.Triton(t, file, cache)

	r := whole(t, File(filepath.Join(dir, "torchinductor_me")))
	var got []string
	for _, k := range r.Kernels {
		shared, _ := k.Get(metrics.LDS)
		got = append(got, fmt.Sprint(k.Target, " ", variant.Configuration(k.Variant), " ", strings.Contains(k.Variant, "code="), " ", shared-int(k.ReservedLDS)))
		if k.Source != file+":10" {
			t.Errorf("got the source %s", k.Source)
		}
	}
	var want []string
	for _, target := range []string{"gfx942", "sm_90a"} {
		for _, rest := range []string{
			"1024 types=*bf16:16(2),i32:16 false", "1024 types=*f32(2),i32 false", "1024 types=*f32:16(2),i32:16 false",
			"2048 types=*f32:16(2),i32:16 true", "2048 types=*f32:16(2),i32:16 true",
		} {
			want = append(want, target+" warps=4 stages=1 blocks="+rest+" 16")
		}
	}
	slices.Sort(got)
	if diff := cmp.Diff(want, got); diff != "" || r.Warnings != nil {
		t.Errorf("warnings %q; (-want +got):\n%s", r.Warnings, diff)
	}

	// This edit moves no line, and only one configuration is built again.
	source, _, _ = strings.Cut(strings.Replace(source, "1e-6", "1e-5", 1), `    build("*fp32", 1024, aligned`)
	if err := os.WriteFile(file, []byte(source), 0o644); err != nil {
		t.Fatal(err)
	}
	backdate(t, cache, 2*time.Hour)
	backdate(t, file, time.Hour)
	testenv.Triton(t, file, cache)
	r = whole(t, File(cache))
	if len(r.Kernels) != 12 || len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], "fresh cache folder") {
		t.Errorf("got %d kernels and the warnings %q", len(r.Kernels), r.Warnings)
	}
}

// backdate gives every file at or under a path an age, so that no test depends on the clock of files.
func backdate(t *testing.T, root string, age time.Duration) {
	t.Helper()
	then := time.Now().Add(-age)
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return os.Chtimes(path, then, then)
	})
	if err != nil {
		t.Fatal(err)
	}
}

// entryFiles returns an entry around a real cubin, whose kernel has its def and its end on the given lines.
func entryFiles(t *testing.T, folder string, first, last int) []string {
	t.Helper()
	folder = strings.Repeat(folder, 52) + "/"
	return []string{
		folder + "k.cubin", testenv.Sample(t, "nvidia/small.cubin"),
		folder + "k.json", `{"hash": "1", "num_warps": 4, "num_stages": 2, "maxnreg": 96, "shared": 81920, "name": "k"}`,
		folder + "__grp__k.json", `{"child_paths": {}}`,
		folder + "k.ptx", ".version 8.0\n.target sm_80\n",
		folder + "k.source", fmt.Sprintf("#loc = loc(\"k.py\":%d:0)\nmodule {\n  tt.func public @k(%%n: i32) {\n    tt.return loc(#loc1)\n  }\n}\n#loc1 = loc(\"k.py\":%d:4)\n", first, last),
	}
}

func TestEntriesInEveryCollection(t *testing.T) {
	eachCollection(t, entryFiles(t, "A", 3, 9), func(t *testing.T, r *report.Report) {
		t.Helper()
		for _, k := range whole(t, r).Kernels {
			shared, _ := k.Get(metrics.LDS)
			if shared != 81920 || k.Variant != "warps=4 stages=2 maxnreg=96 types=i32" || k.Source != "k.py:3" {
				t.Errorf("got %+v", k)
			}
		}
		if len(r.Kernels) != 2 || r.Warnings != nil {
			t.Errorf("got %d kernels and the warnings %q", len(r.Kernels), r.Warnings)
		}
	})
}

func TestReusedCache(t *testing.T) {
	for _, lines := range [][2]int{{4, 10}, {3, 10}} {
		r := readWhole(t, tarred(t, slices.Concat(entryFiles(t, "A", 3, 9), entryFiles(t, "B", lines[0], lines[1]))...))
		if len(r.Kernels) != 2 || len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], "before an edit") {
			t.Errorf("%v: got %d kernels and the warnings %q", lines, len(r.Kernels), r.Warnings)
		}
	}
}

func TestDamagedEntriesNeverPassForSharedMemory(t *testing.T) {
	files := entryFiles(t, "A", 3, 9)
	without := func(from, to int) []string { return slices.Delete(slices.Clone(files), from, to) }
	withMetadata := func(text string) []string { return append(without(2, 4), files[2], text) }
	for name, test := range map[string]struct {
		files []string
		gap   string
	}{
		"no binary":        {without(0, 2), "has no cubin or hsaco"},
		"no metadata":      {without(2, 4), "has no metadata"},
		"empty metadata":   {withMetadata(""), "has no metadata"},
		"cut metadata":     {withMetadata(files[3][:len(files[3])-4]), "damaged metadata"},
		"negative shared":  {withMetadata(strings.Replace(files[3], "81920", "-1", 1)), "damaged metadata"},
		"the binary alone": {files[:2], ""},
	} {
		r := readString(tarred(t, test.files...))
		if (r.Gaps == nil) != (test.gap == "") || !strings.Contains(fmt.Sprint(r.Gaps), test.gap) {
			t.Errorf("%s: got the gaps %v", name, r.Gaps)
		}
		for _, k := range r.Kernels {
			_, most := k.Bounds(metrics.LDS)
			if _, known := k.Get(metrics.Occupancy); known || most != metrics.Unbounded {
				t.Errorf("%s: got %s", name, testenv.Describe(&k))
			}
		}
	}
	r := File(filepath.Join(folderOf(t, files...), files[0]))
	if len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], "name the folder instead") {
		t.Errorf("a binary that was named got the warnings %q", r.Warnings)
	}
	if _, most := r.Kernels[0].Bounds(metrics.LDS); most != metrics.Unbounded {
		t.Errorf("a binary that was named has at most %d bytes of LDS", most)
	}
}

func TestCuPy(t *testing.T) {
	for _, sample := range []string{"nvidia/small.cubin", "amd/model.co"} {
		code := testenv.Sample(t, sample)
		for _, sum := range []string{fmt.Sprintf("%x", sha1.Sum([]byte(code))), fmt.Sprintf("%x", md5.Sum([]byte(code)))} {
			r := whole(t, File(folderOf(t, "kernel_cache/0a1b.cubin", sum+code)))
			if diff := cmp.Diff(rows(readString(code)), rows(r)); diff != "" {
				t.Errorf("%s: %s", sample, diff)
			}
			r = readString(sum + code[:len(code)-1])
			if !strings.Contains(fmt.Sprint(r.Gaps), "checksum does not match") {
				t.Errorf("%s cut short: got the gaps %v", sample, r.Gaps)
			}
		}
	}
}

func TestUnreadCachesAreNamed(t *testing.T) {
	for whose, file := range map[string][]string{
		"MIOpen": {"3.2.0/gfx90a68.ukdb", "SQLite format 3\x00\x10\x00\x01\x01"},
		"Numba":  {"__pycache__/m.kernel-5.py311.1.nbc", "\x80\x05\x95"},
		"JAX":    {"jit_step-" + strings.Repeat("0f", 32) + "-cache", zstded("\x00\x00\x00\x02\x0a")},
	} {
		dir := folderOf(t, file[0], file[1], "k.cubin", testenv.Sample(t, "nvidia/small.cubin"))
		among, alone := File(dir), File(filepath.Join(dir, file[0]))
		if !strings.Contains(fmt.Sprint(among.Gaps), whose) || !strings.Contains(fmt.Sprint(alone.Gaps), whose) {
			t.Errorf("%s: got the gaps %v, and alone %v", whose, among.Gaps, alone.Gaps)
		}
	}
}

const specialized = `
import triton
from triton.backends.compiler import GPUTarget
from triton.experimental import gluon
from triton.experimental.gluon import language as gl
from triton.experimental.gluon._runtime import GluonASTSource

@gluon.jit
def centre(row, n, WIDTH: gl.constexpr, REPEATS: gl.constexpr):
    at = row + gl.arange(0, WIDTH, layout=gl.BlockedLayout([1], [32], [4], [0]))
    for _ in range(n if REPEATS else 1):
        values = gl.load(at)
        gl.store(at, values - gl.max(values, 0))

@gluon.jit
def once(row, n):
    gl.warp_specialize([(centre, (row, n, 128, False)), (centre, (row + 128, n, 4096, False))], [4], [24])

@gluon.jit
def worker_loops(row, n):
    gl.warp_specialize([(centre, (row, n, 128, False)), (centre, (row + 128, n, 4096, True))], [4], [24])

@gluon.jit
def all_loop(row, n):
    for _ in range(n):
        gl.warp_specialize([(centre, (row, n, 128, False)), (centre, (row + 128, n, 4096, False))], [4], [24])

for kernel in once, worker_loops, all_loop:
    triton.compile(GluonASTSource(kernel, {"row": "*fp32", "n": "i32"}), GPUTarget("cuda", 90, 32), {"num_warps": 4})
`

func TestWorkersThatWaitAreInNoLoop(t *testing.T) {
	dir := folderOf(t, "kernels.py", specialized)
	testenv.Triton(t, filepath.Join(dir, "kernels.py"), filepath.Join(dir, "cache"))
	got := map[string]string{}
	for _, k := range whole(t, File(filepath.Join(dir, "cache"))).Kernels {
		all, _ := k.Get(metrics.ScratchOps)
		inLoops, _ := k.Get(metrics.LoopScratchOps)
		got[k.Name] = fmt.Sprint(all > 0, inLoops > 0)
	}
	if d := cmp.Diff(map[string]string{"once": "true false", "worker_loops": "true true", "all_loop": "true true"}, got); d != "" {
		t.Error(d)
	}
}

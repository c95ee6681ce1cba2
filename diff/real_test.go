package diff

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/metrics/scan"
)

// The expected kinds are worked out from the two truth tables alone.
func TestCompilerPair(t *testing.T) {
	rows := func(name string) map[string]map[string]string {
		byName := map[string]map[string]string{}
		for _, row := range testenv.Table(t, testenv.Shared(t, "logs/ggml-gfx908-"+name+".truth.tsv")[0]) {
			byName[row["name"]] = row
		}
		return byName
	}
	before, after := rows("clang19"), rows("clang22")
	want := map[string]Kind{}
	for name, b := range before {
		move := func(column string) int {
			x, _ := strconv.Atoi(b[column])
			y, _ := strconv.Atoi(after[name][column])
			return y - x
		}
		// At 1,024 threads, clang 19 stops at 8 waves where the registers allow more.
		if vgprs, _ := strconv.Atoi(b["vgpr"]); b["occupancy"] == "8" && vgprs <= 28 && move("occupancy") > 0 {
			b["occupancy"] = after[name]["occupancy"]
		}
		if !cmp.Equal(b, after[name]) {
			want[name] = Changed
		}
		for _, harm := range []int{move("scratch"), move("sgpr_spill"), -move("occupancy"), move("vgpr_spill")} {
			if harm != 0 {
				want[name] = map[bool]Kind{true: Regressed, false: Improved}[harm > 0]
			}
		}
		if move("scratch") > 0 { // a log cannot show that the loops are no worse for it
			want[name] = Regressed
		}
	}
	r := Compare(scan.File(testenv.Shared(t, "logs/ggml-gfx908-clang19.log")[0]), scan.File(testenv.Shared(t, "logs/ggml-gfx908-clang22.log")[0]))
	got := map[string]Kind{}
	for _, c := range r.Changes {
		got[c.Head.Name] = c.Kind
	}
	if d := cmp.Diff(want, got); d != "" || r.Unchanged != len(before)-len(want) || len(r.Gaps) > 0 {
		t.Errorf("%d unchanged, gaps %v\n%s", r.Unchanged, r.Gaps, d)
	}
	if vgpr := r.Totals[0]; vgpr.Hurt != 49 || vgpr.Helped != 116 {
		t.Errorf("%+v", vgpr)
	}
}

func wantNoChange(t *testing.T, base, head string) {
	t.Helper()
	b, h := scan.File(base), scan.File(head)
	if r := Compare(b, h); len(r.Changes) > 0 || r.Unchanged == 0 && len(b.Kernels) > 0 || len(r.Gaps) > len(b.Gaps)+len(h.Gaps) {
		t.Errorf("%s, %s: %s", filepath.Base(base), filepath.Base(head), describe(r))
	}
}

func TestOneCompileInTwoForms(t *testing.T) {
	t.Run("own", func(t *testing.T) {
		t.Chdir(filepath.Join(testenv.Root(t), "testdata"))
		for _, pair := range []string{"metrics.log amd/model.co", "amd/small.opt.yaml amd/small.s", "nvidia/model.log nvidia/model.fatbin"} {
			base, head, _ := strings.Cut(pair, " ")
			wantNoChange(t, base, head)
		}
	})
	t.Run("shared", func(t *testing.T) {
		for _, pair := range []string{
			"clang15-calls-gfx90a.log amd/clang15-v4-calls-gfx90a.co", "clang15-gfx1030.log amd/clang15-v3-gfx1030.co",
			"clang19-gfx1030.log amd/clang19-v5-gfx1030.co", "clang19-gfx90a.log amd/clang19-v5-gfx90a.co", "clang19-gfx90a.log asm/clang19-gfx90a.s",
			"clang22-gfx1201.log amd/clang22-v6-gfx1201.co", "clang22-gfx908.log amd/clang22-v6-gfx908.co", "clang22-gfx90a.log amd/clang22-v6-gfx90a.co",
			"clang22-calls-gfx90a.log amd/clang22-v6-calls-gfx90a.co",
			"ptxas12-sm_75.log nvidia/cuda12-sm_75.cubin", "ptxas12-sm_90.log nvidia/cuda12-sm_90.cubin", "ptxas12-sm_120.log nvidia/cuda12-sm_120.cubin",
			"ptxas13-sm_100.log nvidia/cuda13-sm_100.cubin", "ptxas13-sm_90.log nvidia/cuda13-sm_90.cubin", "ptxas12-calls-sm_80.log nvidia/cuda12-calls-sm_80.cubin",
		} {
			log, binary, _ := strings.Cut(pair, " ")
			wantNoChange(t, testenv.Shared(t, "artifacts/logs/"+log)[0], testenv.Shared(t, "artifacts/"+binary)[0])
		}
		wantNoChange(t, testenv.Shared(t, "logs/*-serial.log")[0], testenv.Shared(t, "logs/*-parallel.log")[0])
	})
}

func TestNothingDiffersFromItself(t *testing.T) {
	for _, pattern := range []string{"logs/*.log", "artifacts/amd/*", "artifacts/asm/*", "artifacts/logs/*", "artifacts/nvidia/*"} {
		for _, path := range testenv.Shared(t, pattern) {
			wantNoChange(t, path, path)
		}
	}
}

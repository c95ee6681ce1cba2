package scan

import (
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// checkTruth compares every file of a truth table with its rows. adapt renames a
// row's columns to metrics, and says whether the row counts.
func checkTruth(t *testing.T, table string, files int, adapt func(row map[string]string) bool, only ...metrics.Metric) {
	t.Helper()
	want := map[string]*report.Report{}
	for _, row := range testenv.Table(t, testenv.Shared(t, "artifacts/truth/"+table)[0]) {
		if !adapt(row) {
			continue
		}
		if want[row["file"]] == nil {
			want[row["file"]] = &report.Report{}
		}
		k := testenv.KernelOf(row)
		k.Target = row["target"]
		if least, err := strconv.Atoi(row["least_scratch"]); err == nil {
			k.SetRange(metrics.Scratch, least, metrics.Unbounded)
		}
		want[row["file"]].Kernels = append(want[row["file"]].Kernels, k)
	}
	for _, file := range slices.Sorted(maps.Keys(want)) {
		got := File(testenv.Shared(t, "artifacts/"+file)[0])
		if isUnlinked := strings.HasSuffix(file, "-rdc-sm_80.cubin"); isUnlinked != (got.Gaps != nil) {
			t.Errorf("%s: got the gaps %v", file, got.Gaps)
		}
		if diff := cmp.Diff(rows(want[file], only...), rows(got, only...)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", file, diff)
		}
	}
	if len(want) < files {
		t.Errorf("checked %d files, want at least %d", len(want), files)
	}
}

func TestAMDTruth(t *testing.T) {
	checkTruth(t, "amd.tsv", 50, func(map[string]string) bool { return true },
		metrics.VGPRCount, metrics.AGPR, metrics.SGPR, metrics.VGPRSpill, metrics.SGPRSpill, metrics.Scratch, metrics.LDS, metrics.DynamicStack)
}

func TestRecordsTruth(t *testing.T) {
	checkTruth(t, "remarks.tsv", 4, func(row map[string]string) bool {
		row["target"] = ""
		return strings.HasSuffix(row["file"], ".opt.yaml") && row["kernel"] == "true"
	})
}

func TestCubinTruth(t *testing.T) {
	checkTruth(t, "nvidia.tsv", 14, func(row map[string]string) bool {
		row["vgpr_count"], row["scratch"], row["lds"] = row["registers"], row["stack"], row["shared"]
		if row["name"] == "_Z9recursivePi" && !strings.Contains(row["file"], "rdc") {
			row["least_scratch"] = "40" // cuobjdump leaves out the frame of its recursive callee
		}
		return row["constant0"] != "" // only kernels have parameters there
	}, metrics.VGPRCount, metrics.Scratch, metrics.LDS)
}

func TestPtxasTruth(t *testing.T) {
	checkTruth(t, "ptxas.tsv", 7, func(row map[string]string) bool {
		row["vgpr_count"], row["scratch"], row["lds"], row["spill_bytes"] = row["registers"], row["stack_frame"], row["shared"], row["spill_stores"]
		row["spill_load_bytes"] = row["spill_loads"]
		// The table has each function's own figures, and a kernel's include its callees'.
		if row["name"] == "_Z9recursivePi" {
			row["spill_bytes"], row["spill_load_bytes"], row["scratch"], row["dynamic_stack"] = "36", "36", "40", "1"
		}
		return row["kernel"] == "true" && !strings.Contains(row["file"], "rdc")
	}, metrics.VGPRCount, metrics.Scratch, metrics.LDS, metrics.SpillBytes, metrics.SpillLoadBytes, metrics.DynamicStack)
}

func TestSamplesWithoutFiguresSaySo(t *testing.T) {
	for pattern, want := range map[string]string{"amd/*bitcode-only.o": "only LLVM bitcode", "nvidia/*ptx-only*": "only PTX"} {
		for _, path := range testenv.Shared(t, "artifacts/"+pattern) {
			if r := File(path); len(r.Kernels) > 0 || len(r.Gaps) == 0 || !strings.Contains(r.Gaps[0].Cause, want) {
				t.Errorf("%s: got %d kernels and gaps %v", filepath.Base(path), len(r.Kernels), r.Gaps)
			}
		}
	}
}

func TestOccupancyTruth(t *testing.T) {
	checked := 0
	for _, row := range testenv.Table(t, testenv.Shared(t, "artifacts/truth/occupancy.tsv")[0]) {
		if row["llvm"] == "15" {
			continue
		}
		number := func(column string) uint16 {
			n, _ := strconv.ParseUint(row[column], 10, 16)
			return uint16(n)
		}
		k := testenv.KernelOf(row)
		k.Set(metrics.Occupancy, metrics.Unknown)
		k.Target, k.Launch = row["target"], metrics.Launch{WaveSize: number("wave"), MaxWorkgroup: number("wg_max")}
		if row["llvm"] == "22" {
			k.Launch.MinWorkgroup = number("wg_min")
		}
		k.Derive()
		if got, _ := k.Get(metrics.Occupancy); got != int(number("occupancy")) || !k.OccupancyEstimated {
			t.Errorf("got %d for %v", got, row)
		}
		checked++
	}
	if checked != 456+48 {
		t.Errorf("checked %d rows", checked)
	}
}

func TestDebianLibraries(t *testing.T) {
	type totals struct{ Kernels, Registers, Spilling, Spilled int }
	for _, test := range []struct {
		file, debianPackage string
		inCI                bool
		want                totals
	}{
		{"librocrand.so.1.1", "librocrand1", true, totals{560, 20_077, 0, 0}},
		{"librocsparse.so.0.1", "librocsparse0", false, totals{88_137, 3_036_719, 6, 52}},
	} {
		t.Run(test.debianPackage, func(t *testing.T) {
			var got totals
			for _, k := range whole(t, File(testenv.Library(t, test.file, test.debianPackage, test.inCI))).Kernels {
				registers, _ := k.Get(metrics.VGPRCount)
				spilled, _ := k.Get(metrics.VGPRSpill)
				got = totals{got.Kernels + 1, got.Registers + registers, got.Spilling + min(spilled, 1), got.Spilled + spilled}
			}
			if got != test.want {
				t.Errorf("got %+v, want %+v", got, test.want)
			}
		})
	}
}

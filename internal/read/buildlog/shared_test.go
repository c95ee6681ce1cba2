package buildlog

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/metrics"
)

func sorted(rows []string) []string { return slices.Sorted(slices.Values(rows)) }

func TestGGMLLogsMatchTruth(t *testing.T) {
	for _, path := range testenv.Shared(t, "logs/*.log") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			var want result
			for _, row := range testenv.Table(t, strings.TrimSuffix(path, ".log")+".truth.tsv") {
				// The tables hold figures that the log does not print.
				if row["target"] == "gfx1100" {
					delete(row, "agpr")
				}
				if strings.Contains(path, "symbolic") {
					row["vgpr"], row["agpr"], row["sgpr"] = "", "", ""
				}
				want.Kernels = append(want.Kernels, testenv.KernelOf(row))
			}
			got := readString(testenv.ReadFile(t, path))
			for i := range got.Kernels {
				got.Kernels[i].Set(metrics.DynamicStack, metrics.Unknown) // not in the tables
			}
			set := func(log result) []string { return slices.Compact(sorted(describeAll(log, false))) }
			if diff := cmp.Diff(set(want), set(got)); diff != "" {
				t.Errorf("kernels (-want +got):\n%s", diff)
			}
			if failed := strings.Contains(path, "symbolic"); failed != (len(got.Gaps) > 0) {
				t.Errorf("gaps: %v; the build failed: %v", got.Gaps, failed)
			}
		})
	}
}

func TestParallelBuildReadsAsSerial(t *testing.T) {
	rows := func(name string) []string {
		return sorted(describeAll(readWhole(t, testenv.ReadFile(t, testenv.Shared(t, name)[0])), true))
	}
	serial, parallel := rows("logs/ggml-gfx908-serial.log"), rows("logs/ggml-gfx908-parallel.log")
	if len(serial) != 664 {
		t.Errorf("the serial log has %d kernels, want 664", len(serial))
	}
	if diff := cmp.Diff(serial, parallel); diff != "" {
		t.Errorf("(-serial +parallel):\n%s", diff)
	}
}

func TestClangLogsMatchTruth(t *testing.T) {
	truth := testenv.Table(t, testenv.Shared(t, "artifacts/truth/remarks.tsv")[0])
	for _, path := range testenv.Shared(t, "artifacts/logs/clang*.log") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			var want result
			for _, row := range truth {
				if row["file"] == "logs/"+filepath.Base(path) && row["kernel"] == "true" {
					want.Kernels = append(want.Kernels, testenv.KernelOf(row))
				}
			}
			got := readWhole(t, testenv.ReadFile(t, path))
			if diff := cmp.Diff(sorted(describeAll(want, false)), sorted(describeAll(got, false))); diff != "" || len(want.Kernels) == 0 {
				t.Errorf("%d kernels wanted (-want +got):\n%s", len(want.Kernels), diff)
			}
		})
	}
}

func TestRacyLinkLogHasNoWrongFigure(t *testing.T) {
	got := readWhole(t, testenv.ReadFile(t, testenv.Shared(t, "artifacts/logs/racy-*.log")[0]))
	truths := 0
	for _, row := range testenv.Table(t, testenv.Shared(t, "artifacts/truth/amd.tsv")[0]) {
		if row["file"] != "amd/librdc-partitions.so" || row["target"] != "gfx90a" {
			continue
		}
		truths++
		want := testenv.KernelOf(row)
		fits := func(k metrics.Kernel) bool {
			return k.Name == want.Name && !slices.ContainsFunc(metrics.All(), func(m metrics.Metric) bool {
				figure, ok := want.Get(m)
				return ok && !admits(&k, m, figure)
			})
		}
		if !slices.ContainsFunc(got.Kernels, fits) {
			t.Errorf("no kernel allows %s", testenv.Describe(&want))
		}
	}
	if truths != len(got.Kernels) || !slices.ContainsFunc(got.Kernels, func(k metrics.Kernel) bool { return k.Ambiguous() }) {
		t.Errorf("want %d kernels, some ambiguous; got:\n%s", truths, strings.Join(describeAll(got, false), "\n"))
	}
}

package scan_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/scan"
)

func TestScratchTrafficEqualsTheVendorsListings(t *testing.T) {
	truth := testenv.Shared(t, "sites/truth.tsv")[0]
	want := map[string][]string{}
	for _, row := range testenv.Table(t, truth) {
		want[row["file"]] = append(want[row["file"]], fmt.Sprint(row["name"], " ", row["scratch_ops"], " ", row["loop_scratch_ops"]))
	}
	for file, rows := range want {
		scanner := scan.Scanner{Decode: metrics.DecodeFigures}
		r := scanner.File(filepath.Join(filepath.Dir(truth), file))
		var got []string
		for _, k := range r.Kernels {
			all, _ := k.Get(metrics.ScratchOps)
			inLoops, _ := k.Get(metrics.LoopScratchOps)
			got = append(got, fmt.Sprint(k.Name, " ", all, " ", inLoops))
		}
		if d := cmp.Diff(slices.Sorted(slices.Values(rows)), slices.Sorted(slices.Values(got))); d != "" || len(r.Gaps) > 0 {
			t.Errorf("%s: gaps %v (-want +got):\n%s", file, r.Gaps, d)
		}
	}
}

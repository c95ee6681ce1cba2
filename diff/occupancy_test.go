package diff

import (
	"testing"

	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

func TestOccupancyOfLogs(t *testing.T) {
	const rest = " agpr=0 lds=0"
	for _, c := range []struct{ name, base, head, want string }{
		{"clang 22, then 19", "vgpr=3 sgpr=10 occupancy=10", "vgpr=3 sgpr=10 occupancy=8", ""},
		{"and registers that do not matter", "vgpr=3 sgpr=10 occupancy=10", "vgpr=5 sgpr=14 occupancy=8", "changed k"},
		{"and registers that do", "vgpr=3 sgpr=10 occupancy=10", "vgpr=40 sgpr=14 occupancy=6", "regressed k occupancy"},
		{"clang 22, then 23", "vgpr=3 sgpr=90 occupancy=8", "vgpr=3 sgpr=91 occupancy=7", "changed k"},
		{"SGPRs under clang 23", "vgpr=3 sgpr=64 occupancy=10", "vgpr=3 sgpr=65 occupancy=8", "regressed k occupancy"},
		{"a limit on waves", "vgpr=3 sgpr=10 occupancy=8", "vgpr=3 sgpr=10 occupancy=1", "regressed k occupancy"},
		{"a figure that no model gives", "vgpr=3 sgpr=10 occupancy=10", "vgpr=4 sgpr=10 occupancy=2", "regressed k occupancy"},
	} {
		r := Compare(build("k "+c.base+rest), build("k "+c.head+rest))
		if got := describe(r); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
		if warns := len(r.Warnings) > 0; warns != (r.Count(Regressed) == 0) {
			t.Errorf("%s: warnings %q", c.name, r.Warnings)
		}
	}
}

// binary returns a kernel as the code object of a release of LLVM gives it.
func binary(release int, threads uint16, figures string) *report.Report {
	r := build("k gfx908 agpr=0 " + figures)
	k := &r.Kernels[0]
	k.Launch = metrics.Launch{WaveSize: 64, MaxWorkgroup: threads}
	if release >= 20 {
		k.Launch.MinWorkgroup = 1
	}
	if release >= 23 {
		k.OccupancyModel = 23
	}
	k.Derive()
	return r
}

func TestOccupancyOfBinaries(t *testing.T) {
	const small, larger = "vgpr_count=3 sgpr=10 lds=0", "vgpr_count=28 sgpr=10 lds=0"
	for _, c := range []struct {
		name       string
		base, head *report.Report
		want       string
	}{
		{"clang 22, then 19", binary(22, 1024, small), binary(19, 1024, small), ""},
		{"and registers that do not matter", binary(22, 1024, small), binary(19, 1024, larger), "changed k gfx908"},
		{"and registers that do", binary(22, 256, small), binary(19, 256, larger), "regressed k gfx908 occupancy"},
		{"a new launch bound", binary(19, 256, small), binary(19, 1024, small), "regressed k gfx908 occupancy"},
		{"clang 22, then 23", binary(22, 256, "vgpr_count=3 sgpr=70 lds=0"), binary(23, 256, "vgpr_count=3 sgpr=80 lds=0"), "changed k gfx908"},
		{"a loss that the older model hides", binary(23, 256, small), binary(22, 256, "vgpr_count=3 sgpr=80 lds=0"), "regressed k gfx908 occupancy"},
		{"a log of clang 19", binary(22, 1024, small), build("k vgpr=4 agpr=0 sgpr=10 lds=0 occupancy=8"), "changed k gfx908"},
	} {
		if got := describe(Compare(c.base, c.head)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

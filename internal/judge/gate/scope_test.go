package gate

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/ignorelist"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

func TestWhichRulesAKernelGets(t *testing.T) {
	for _, c := range []struct {
		rules, kernels string
		want           rule.Status
	}{
		{"vgpr_spill=0@amd,spill_bytes=0@nvidia", "a gfx908 vgpr_spill=0,a sm_90 spill_bytes=0", rule.Pass},
		{"vgpr_spill=0@amd,spill_bytes=0@nvidia", "a vgpr_spill=1,a sm_90 spill_bytes=0", rule.Fail},
		{"vgpr_spill=0@amd,spill_bytes=8@nvidia", "a spill_bytes=8", rule.Pass},
		{"vgpr_spill=0@amd", "a gfx908 vgpr_spill=0,a sm_90 spill_bytes=4", rule.Fail}, // by the default
		{"vgpr=64@gfx90a@gfx942", "a gfx90a:xnack- vgpr=65", rule.Fail},
		{"vgpr=64@gfx90a@gfx942", "a gfx908 vgpr=65 vgpr_spill=0", rule.Pass},
		{"vgpr_spill=400@gfx908", "a gfx908 vgpr=64 vgpr_spill=300", rule.Pass},
		{"vgpr_spill=400@gfx908", "a vgpr=64 vgpr_spill=300", rule.Unknown},
		{"vgpr=64@gfx90a", "a vgpr=65 vgpr_spill=0", rule.Unknown},
		{"vgpr=64@gfx90a", "a vgpr=64 vgpr_spill=0", rule.Pass},
		{"vgpr_count=64@sm_90", "a vgpr=65 vgpr_spill=0", rule.Pass},
		{"", "a gfx1250 vgpr=301 vgpr_spill=0", rule.Pass},
		{"", "a vgpr=301 vgpr_spill=0 occupancy=3", rule.Pass},
		{"", "a gfx1100 vgpr=301 vgpr_spill=0", rule.Fail},
		{"", "a gfx1250 vgpr=301 vgpr_spill=1", rule.Fail},
		{"", "a gfx1250 vgpr=128 vgpr_spill=173", rule.Fail},
	} {
		var p Policy
		if c.rules != "" {
			var err error
			if p.Rules, err = rule.Append(nil, c.rules, false); err != nil {
				t.Fatal(err)
			}
		}
		res := Check(buildOf(c.kernels), p)
		if res.Verdict != c.want || c.want == rule.Unknown && !strings.Contains(res.Gaps[0].Cure, "--target") {
			t.Errorf("%+v: got %s, %v", c, res.Verdict, res.Gaps)
		}
	}
}

func TestSpillsThatPassAreNamed(t *testing.T) {
	base := buildOf("a vgpr=8 vgpr_spill=0,b vgpr=8 vgpr_spill=9")
	res := Check(buildOf("a vgpr=8 vgpr_spill=131,b vgpr=8 vgpr_spill=9"), Policy{Baseline: &Baseline{Report: base}})
	want := "2 kernels spill yet pass the default rule; --max vgpr_spill=0 fails every spill: a (131), b (9)\n" +
		"1 kernel newly spills since the baseline: a (131)"
	if got := strings.Join(res.Warnings, "\n"); got != want {
		t.Errorf("got %s", got)
	}
}

func TestRatchetTakesTheBuildsProvenance(t *testing.T) {
	for base, unsourced := range map[string]bool{"k gfx908 vgpr=8 vgpr_spill=9": false, "k gfx908 vgpr=8 vgpr_spill=9,k gfx90a vgpr=8 vgpr_spill=9": true} {
		old, head := buildOf(base), buildOf("k gfx908 vgpr=8 vgpr_spill=0")
		old.Provenance = report.Provenance{Compilers: []string{"clang 19"}, Source: &report.Source{Commit: "old"}}
		head.Provenance = report.Provenance{Compilers: []string{"clang 22"}, Source: &report.Source{Commit: "new"}}
		p := Check(head, Policy{Baseline: &Baseline{Report: old}}).Ratchet(nil).Report.Provenance
		if fmt.Sprint(p.Compilers) != "[clang 22]" || p.Source.Commit != "new" || p.Unsourced != unsourced {
			t.Errorf("%s: %+v", base, p)
		}
	}
}

func TestAThresholdHidesNoBrokenRule(t *testing.T) {
	o := diff.Options{Thresholds: map[metrics.Metric]diff.Threshold{metrics.VGPR: {Amount: 4}}}
	res := o.Compare(buildOf("a vgpr=64,b vgpr=8"), buildOf("a vgpr=65,b vgpr=9"))
	d := JudgeDiff(res, Policy{Rules: []rule.Rule{{Sum: rule.Sum{metrics.VGPR}, Limit: 64}}}, nil)
	if d.Verdict != rule.Fail || len(d.Changes) != 1 || d.Unchanged != 1 {
		t.Errorf("%s, with %d changes and %d unchanged", d.Verdict, len(d.Changes), d.Unchanged)
	}
}

func TestEntriesOfOpenMPKernels(t *testing.T) {
	const bad, good = " vgpr=64 vgpr_spill=300", " vgpr=8 vgpr_spill=0"
	list, err := ignorelist.Parse(strings.NewReader("__omp_offloading_fe00_9c4cef_saxpy_l2\n"), "list")
	if err != nil {
		t.Fatal(err)
	}
	for kernels, want := range map[string]rule.Status{
		"@saxpy_l2" + bad:                       rule.Pass,
		"@saxpy_l5" + bad:                       rule.Pass,
		"@daxpy_l2" + bad:                       rule.Fail,
		"@saxpy_l2" + good + ",@saxpy_l5" + bad: rule.Fail,
		"@saxpy_l5" + bad + ",@saxpy_l9" + good: rule.Fail,
	} {
		res := Check(buildOf(strings.ReplaceAll(kernels, "@", "__omp_offloading_802_1b40c7_")), Policy{Lists: []*ignorelist.List{list}})
		if res.Verdict != want || want == rule.Pass && len(res.Stale) > 0 {
			t.Errorf("%s: %s, with %d stale", kernels, res.Verdict, len(res.Stale))
		}
	}
}

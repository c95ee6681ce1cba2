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
		{"vgpr=64@gfx90a@gfx942", "a gfx908 vgpr=65 vgpr_spill=0 scratch=0", rule.Pass},
		{"vgpr_spill=400@gfx908", "a gfx908 vgpr=64 vgpr_spill=300", rule.Pass},
		{"vgpr_spill=400@gfx908", "a vgpr=64 vgpr_spill=300", rule.Unknown},
		{"vgpr=64@gfx90a", "a vgpr=65 vgpr_spill=0 scratch=0", rule.Unknown},
		{"vgpr=64@gfx90a", "a vgpr=64 vgpr_spill=0 scratch=0", rule.Pass},
		{"vgpr_count=64@sm_90", "a vgpr=65 vgpr_spill=0 scratch=0", rule.Pass},
		{"lds=8", "a lds=8 vgpr_spill=1 scratch=0", rule.Pass},
		{"lds=8,default", "a lds=8 vgpr_spill=1 scratch=0", rule.Fail},
		{"vgpr_spill=9@amd,default@gfx942", "a gfx908 vgpr_spill=1 scratch=0", rule.Pass},
		{"vgpr_spill=9@amd,default@gfx942", "a gfx942 vgpr_spill=1 scratch=0", rule.Fail},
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

func listOf(t *testing.T, name, text string) []*ignorelist.List {
	t.Helper()
	list, err := ignorelist.Parse(strings.NewReader(text), name)
	if err != nil {
		t.Fatal(err)
	}
	return []*ignorelist.List{list}
}

func TestAListBringsItsRule(t *testing.T) {
	script, plain := listOf(t, "gate.py", "ignored = {'other'}"), listOf(t, "list", "# spillstat: max vgpr_spill=9@amd\n")
	for _, c := range []struct {
		policy  Policy
		kernels string
		want    rule.Status
	}{
		{Policy{Lists: script}, "a vgpr=64 vgpr_spill=192", rule.Pass},
		{Policy{Lists: script}, "a vgpr=64 vgpr_spill=193", rule.Fail},
		{Policy{Lists: script}, "a sm_90 spill_bytes=4", rule.Fail},
		{Policy{Lists: script, Rules: []rule.Rule{{}}}, "a vgpr=64 vgpr_spill=1", rule.Fail},
		{Policy{Lists: plain}, "a vgpr_spill=9", rule.Pass},
		{Policy{Lists: plain}, "a vgpr_spill=10", rule.Fail},
	} {
		if got := Check(buildOf(c.kernels), c.policy).Verdict; got != c.want {
			t.Errorf("%s with %s: got %s, want %s", c.kernels, c.policy.Lists[0].Name(), got, c.want)
		}
	}
}

func TestRatchetTakesTheBuildsProvenance(t *testing.T) {
	for base, unsourced := range map[string]bool{"k gfx908 vgpr=8 vgpr_spill=9": false, "k gfx908 vgpr=8 vgpr_spill=9,k gfx90a vgpr=8 vgpr_spill=9": true} {
		old, head := buildOf(base), buildOf("k gfx908 vgpr=8 vgpr_spill=0")
		old.Provenance = report.Provenance{Compilers: []string{"clang 19"}, Source: &report.Source{Commit: "old"}}
		head.Provenance = report.Provenance{Compilers: []string{"clang 22"}, Source: &report.Source{Commit: "new"}}
		p := Check(head, Policy{Baseline: &Baseline{Report: old}}).Ratchet().Report.Provenance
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
	const bad, good = " vgpr=64 vgpr_spill=300", " vgpr=8 vgpr_spill=0 scratch=0"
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

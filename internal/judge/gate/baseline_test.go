package gate

import (
	"strings"
	"testing"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

func buildOf(kernels string) *report.Report {
	return &report.Report{Kernels: testenv.Kernels(strings.Split(kernels, ",")...)}
}

// scriptRule is a sum, of which a binary only bounds one term.
var scriptRule = []rule.Rule{rule.Script}

func TestBaseline(t *testing.T) {
	const bad, good = " vgpr=64 vgpr_spill=300", " vgpr=8 vgpr_spill=0"
	const same = " agpr=0" + good
	for _, c := range []struct {
		name, base, head string
		want             rule.Status
		updated          string // the names, targets and spills; empty if unchanged
	}{
		{"as bad", "k" + bad, "k" + bad, rule.Pass, ""},
		{"worse", "k" + bad, "k vgpr=64 vgpr_spill=301", rule.Fail, ""},
		{"better", "k gfx1030" + bad, "k vgpr=64 vgpr_spill=250", rule.Pass, "k gfx1030 vgpr_spill=250"},
		{"one better, one worse", "a" + bad + ",b" + good, "a" + good + ",b" + bad, rule.Fail, "a vgpr_spill=0,b vgpr_spill=0"},
		{"new", "a" + bad, "a" + bad + ",b" + bad, rule.Fail, ""},
		{"renamed", "_Z1kPf" + bad, "_Z1kPfi" + bad, rule.Pass, "_Z1kPfi vgpr_spill=300"},
		{"gone", "a" + good + ",b" + bad, "a" + good, rule.Pass, "a vgpr_spill=0"},
		{"cached", "a" + bad + ",b" + bad + ",c" + bad, "a" + good, rule.Unknown, ""},
		{"cached, with as many new", "a" + good + ",b" + good + ",c" + good, "a" + good + ",d" + good + ",e" + good, rule.Unknown, ""},
		{"another checkout", "__omp_offloading_1_2_f_l3" + bad, "__omp_offloading_4_5_f_l3" + bad, rule.Pass, ""},
		{"nothing in common", "a" + bad, "b" + good, rule.Unknown, ""},
		{"on another target", "k gfx908" + bad + ",k gfx90a" + good, "k gfx90a" + bad, rule.Fail, ""},
		{"one job of a matrix", "k gfx908" + bad + ",k gfx90a" + bad, "k gfx90a" + good, rule.Pass, "k gfx908 vgpr_spill=300,k gfx90a vgpr_spill=0"},
		{"a new target makes up for no other", "a gfx908" + bad + ",b gfx908" + bad + ",c gfx908" + bad, "a gfx908" + bad + ",a gfx90a" + good + ",b gfx90a" + good, rule.Unknown, ""},
		{"a log whose small kernels fit two targets", "a gfx908" + same + ",b gfx908" + same + ",k gfx908 agpr=0" + good + ",a gfx90a" + same + ",b gfx90a" + same + ",k gfx90a agpr=0" + bad, "a" + same + ",b" + same + ",k agpr=0" + bad, rule.Pass, ""},
		{"a cached log that fits two targets", "a gfx908" + same + ",b gfx908" + same + ",c gfx908" + same + ",a gfx90a" + same + ",b gfx90a" + same + ",c gfx90a" + same, "a" + same, rule.Unknown, ""},
		{"a log of another target", "k gfx908 agpr=0" + bad, "k" + good, rule.Unknown, ""},
		{"the binary of the same compile", "k vgpr=62 agpr=0 vgpr_spill=300", "k gfx90a vgpr=61..64 vgpr_spill=300", rule.Pass, ""},
		{"no longer known", "k" + bad, "k vgpr_spill=280", rule.Fail, ""},
		{"unknown then and now", "k vgpr_spill=0", "k vgpr_spill=0", rule.Unknown, ""},
		{"perhaps worse", "k" + bad, "k vgpr=64 vgpr_spill=250|400", rule.Fail, ""},
	} {
		res := Check(buildOf(c.head), Policy{Rules: scriptRule, Baseline: &Baseline{Report: buildOf(c.base), Name: "b.json", Missing: 0.1}})
		updated := ""
		if r := res.Ratchet(); r.Changed() {
			updated = strings.Join(testenv.DescribeAll(r.Report.Kernels, metrics.VGPRSpill), ",")
		}
		if res.Verdict != c.want || updated != c.updated {
			t.Errorf("%s: %s and %q, want %s and %q", c.name, res.Verdict, updated, c.want, c.updated)
		}
	}
}

func TestRatchetLoosensNoOtherRule(t *testing.T) {
	base, head := buildOf("k vgpr=64 vgpr_spill=300 scratch=100 sgpr_spill=9 occupancy=4"), buildOf("k vgpr=64 vgpr_spill=200 scratch=900 sgpr_spill=1 occupancy=2")
	tight := Check(head, Policy{Rules: scriptRule, Baseline: &Baseline{Report: base}}).Ratchet().Report
	want := buildOf("k vgpr=64 vgpr_spill=200 scratch=100 sgpr_spill=1 occupancy=4")
	if got, want := testenv.Describe(&tight.Kernels[0]), testenv.Describe(&want.Kernels[0]); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if scratch, _ := head.Kernels[0].Get(metrics.Scratch); scratch != 900 {
		t.Errorf("the build's scratch became %d", scratch)
	}
}

func TestDiffVerdict(t *testing.T) {
	const same = "same vgpr=1 vgpr_spill=0"
	for _, c := range []struct {
		base, head, triggers string
		want                 rule.Status
	}{
		{"k scratch=0", "k scratch=4", "", rule.Fail},
		{"k scratch=0", "k scratch=4", "new-spill rule", rule.Pass},
		{"k vgpr_spill=0", "k vgpr_spill=4", "spills", rule.Fail},
		{"k vgpr_spill=0", "k vgpr_spill=4", "none", rule.Pass},
		{"k vgpr_spill=1 occupancy=2", "k vgpr_spill=9 occupancy=4", "", rule.Fail},
		{"k vgpr=8 vgpr_spill=0", "k vgpr_spill=0", "", rule.Unknown},
		{"k vgpr=8 vgpr_spill=0", "k vgpr_spill=0", "regression", rule.Pass},
		{"k vgpr_spill=0", "k vgpr=8 vgpr_spill=0", "", rule.Pass},
		{"k vgpr_spill=1 occupancy=2", "k vgpr_spill=9 occupancy=4", "spills", rule.Fail},
		{"k vgpr=128 vgpr_spill=1 occupancy=2", "k vgpr=64 vgpr_spill=900 occupancy=4", "", rule.Fail},
		{"k vgpr=64 vgpr_spill=900", "k vgpr=64 vgpr_spill=800", "", rule.Pass},
		{"k sgpr=1", "k sgpr=2", "", rule.Pass},
		{"k sgpr=1", "k sgpr=2", "any", rule.Fail},
		{same, same + ",k vgpr=64 vgpr_spill=192", "", rule.Pass},
		{same, same + ",k vgpr=64 vgpr_spill=193", "", rule.Fail},
		{same, same + ",k vgpr_spill=0", "", rule.Unknown},
		{same, same + ",k vgpr=1 vgpr_spill=0", "added", rule.Fail},
		{same, "k vgpr=64 vgpr_spill=900", "", rule.Unknown},
		{"a scratch=0,b,c", "a scratch=4", "", rule.Fail},
		{"a scratch=4,b,c", "a scratch=0", "none", rule.Unknown},
	} {
		if got := JudgeDiff(diff.Compare(buildOf(c.base), buildOf(c.head)), Policy{Rules: scriptRule}, strings.Fields(c.triggers)).Verdict; got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

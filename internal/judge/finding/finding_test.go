package finding

import (
	"fmt"
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// templates returns 40 instances of each of 50 templates, which all spill so many registers.
func templates(spills int, origin metrics.Origin) *report.Report {
	r := &report.Report{}
	for template := range 50 {
		for instance := range 40 {
			k := testenv.Kernels(fmt.Sprint("k gfx908 vgpr=64 scratch=8 vgpr_spill=", spills))[0]
			k.Name, k.Origin = fmt.Sprintf("_Z3k%02dILi%dEEvPf", template, instance), &origin
			r.Kernels = append(r.Kernels, k)
		}
	}
	return r
}

func TestOnlyWhatTheOutputsTellIsDecodedAndAdvised(t *testing.T) {
	binary := metrics.Origin{HasCode: true}
	const shown = MostShown + MostShown - 1 // the first findings are of one family
	for name, c := range map[string]struct {
		build   *report.Report
		options Options
		want    [2]int // kernels decoded, and advised
	}{
		"a terminal":       {templates(300, binary), Options{Advised: MostShown}, [2]int{shown, shown}},
		"JSON":             {templates(300, binary), Options{Advised: math.MaxInt}, [2]int{2000, 2000}},
		"CSV":              {templates(300, binary), Options{Sourced: true}, [2]int{2000, 0}},
		"a passing binary": {templates(0, binary), Options{Advised: math.MaxInt}, [2]int{0, 0}},
		"a log":            {templates(300, metrics.Origin{}), Options{Advised: math.MaxInt}, [2]int{0, 2000}},
	} {
		var got [2]int
		c.options.Profiles = func(kernels []*metrics.Kernel, _ traffic.Detail) (map[*metrics.Kernel]*traffic.Profile, []metrics.Gap) {
			got[0] += len(kernels)
			return nil, nil
		}
		for _, f := range OfCheck(gate.Check(c.build, gate.Policy{}), c.options).Findings {
			if f.Advice != nil && f.Accept.Line != "" {
				got[1]++
			}
		}
		if got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestAKernelThatCannotBeDecodedIsOnlyAWarning(t *testing.T) {
	res := gate.Check(templates(300, metrics.Origin{HasCode: true}), gate.Policy{})
	r := OfCheck(res, Options{Advised: 1, Profiles: func([]*metrics.Kernel, traffic.Detail) (map[*metrics.Kernel]*traffic.Profile, []metrics.Gap) {
		return nil, []metrics.Gap{{Input: "k.so", Cause: "it is gone"}}
	}})
	if difference := cmp.Diff([]string{"advice or source lines may be missing: k.so: it is gone"}, r.Warnings); difference != "" {
		t.Error(difference)
	}
	if r.Verdict != rule.Fail || len(r.Gaps) > 0 || r.Findings[0].Advice == nil {
		t.Errorf("verdict %v, gaps %v, advice %v", r.Verdict, r.Gaps, r.Findings[0].Advice)
	}
}

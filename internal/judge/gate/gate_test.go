package gate

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/logsim"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/scan"
	"github.com/spillstat/spillstat/report"
)

func TestTheScriptsRule(t *testing.T) {
	const unknown = metrics.Unknown
	for _, test := range []struct {
		vgpr, spill []int
		want        rule.Status
	}{
		{[]int{256}, []int{0}, rule.Pass},
		{[]int{64}, []int{192}, rule.Pass},
		{[]int{64}, []int{193}, rule.Fail},
		{[]int{unknown}, []int{0}, rule.Unknown},
		{[]int{3}, []int{unknown}, rule.Unknown},
		{[]int{unknown}, []int{257}, rule.Fail},
		{[]int{32, 64}, []int{0, 192}, rule.Pass},
		{[]int{32, 64}, []int{0, 193}, rule.Unknown},
		{[]int{32, 64}, []int{225, 300}, rule.Fail},
		{[]int{unknown, 64}, []int{0}, rule.Unknown},
		{[]int{metrics.Unbounded - 1}, []int{metrics.Unbounded - 1}, rule.Fail},
	} {
		k := metrics.Kernel{Name: "k"}
		k.SetCandidates(metrics.VGPR, test.vgpr)
		k.SetCandidates(metrics.VGPRSpill, test.spill)
		res := Check(&report.Report{Kernels: []metrics.Kernel{k}}, Policy{Rules: scriptRule})
		if res.Verdict != test.want || (res.Verdict == rule.Unknown) != (len(res.Gaps) > 0) {
			t.Errorf("%v + %v: got %s with gaps %v, want %s", test.vgpr, test.spill, res.Verdict, res.Gaps, test.want)
		}
	}
}

func TestTheDefaultRule(t *testing.T) {
	const decoded = "k gfx942 scratch_ops=4 "
	for kernel, want := range map[string]string{
		"k vgpr=301 vgpr_spill=0 scratch=64": "",
		"k scratch=0":                        "",
		"k vgpr=64 vgpr_spill=1 scratch=0":   "fail vgpr_spill<=0",
		"k vgpr_spill=0 scratch=68":          "fail scratch<=64",
		"k vgpr_spill=0":                     "unknown scratch<=64",
		"k scratch=8":                        "unknown vgpr_spill<=0",
		"k sm_90 spill_bytes=4 scratch=8":    "fail spill_bytes<=0",
		"k sm_90 spill_bytes=0 scratch=68":   "fail scratch<=64",
		"k sm_90 spill_bytes=0 scratch=900 scratch_ops=4 loop_scratch_ops=0":      "",
		"k sm_90 spill_bytes=0 scratch=8 scratch_ops=4 loop_scratch_ops=1":        "fail loop_scratch_ops<=0",
		decoded + "vgpr_spill=0 scratch=900 callee_spills=0 loop_scratch_ops=0":   "",
		decoded + "vgpr_spill=0 scratch=8 callee_spills=0 loop_scratch_ops=1":     "fail loop_scratch_ops<=0",
		decoded + "vgpr_spill=0 scratch=8 callee_spills=2 loop_scratch_ops=0":     "fail callee_spills<=0",
		decoded + "vgpr_spill=0 scratch=8 callee_spills=0 loop_scratch_ops=0..":   "",
		decoded + "vgpr_spill=0 scratch=8 callee_spills=0 loop_scratch_ops=1..":   "fail loop_scratch_ops<=0",
		decoded + "vgpr_spill=0 scratch=68 callee_spills=0..2 loop_scratch_ops=0": "fail scratch<=64",
	} {
		var got []string
		for _, f := range Check(buildOf(kernel), Policy{}).Findings {
			got = append(got, fmt.Sprint(f.Status, " ", f.Rule))
		}
		if got := strings.Join(got, ", "); got != want {
			t.Errorf("%s: got %q, want %q", kernel, got, want)
		}
	}
}

func TestNoKernelsIsNoPass(t *testing.T) {
	if res := Check(&report.Report{}, Policy{}); res.Verdict != rule.Unknown {
		t.Errorf("got %s", res.Verdict)
	}
}

// Several compilers print at once, mostly at shared locations, and their lines
// tear at every write. Some logs are cut off as well.
func TestSpillingKernelNeverPassesInATornLog(t *testing.T) {
	verdicts := map[rule.Status]int{}
	for seed := range uint64(3000) {
		rng := rand.New(rand.NewPCG(seed, 0))
		spills := map[string]bool{}
		compilers := make([][]string, 2+rng.IntN(7))
		for c := range compilers {
			for i := range 1 + rng.IntN(4) {
				name := fmt.Sprintf("_Z1kILi%dELi%dEEvv", c, i)
				spills[name] = rng.IntN(8) == 0
				k := logsim.Kernel(rng, name, fmt.Sprintf("tile.h:%d", 1+rng.IntN(3)), spills[name])
				compilers[c] = append(compilers[c], logsim.Writes(&k, logsim.Layout(seed%3))...)
			}
		}
		log := logsim.Interleave(rng, compilers, 1<<rng.IntN(9))
		if rng.IntN(4) == 0 {
			log = log[:rng.IntN(len(log))]
		}

		build := scan.Read(strings.NewReader(log), "log")
		res := Check(build, Policy{})
		verdicts[res.Verdict]++
		found := map[string]rule.Status{}
		for _, f := range res.Findings {
			found[f.Kernel.Name] = f.Status
		}
		for name, spills := range spills {
			named := strings.Contains(log, name)
			read := slices.ContainsFunc(build.Kernels, func(k metrics.Kernel) bool { return k.Name == name })
			if spills && (read && found[name] == rule.Pass || named && res.Verdict == rule.Pass) {
				t.Fatalf("seed %d: %s spills and passes in:\n%s", seed, name, log)
			} else if !spills && found[name] == rule.Fail {
				t.Fatalf("seed %d: %s is clean and fails in:\n%s", seed, name, log)
			}
		}
	}
	if verdicts[rule.Pass] < 100 || verdicts[rule.Fail] < 100 || verdicts[rule.Unknown] < 100 {
		t.Errorf("the logs do not exercise every verdict: %v", verdicts)
	}
}

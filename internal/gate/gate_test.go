package gate

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/logsim"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/scan"
	"github.com/spillstat/spillstat/report"
)

func TestDefaultRule(t *testing.T) {
	const unknown = metrics.Unknown
	for _, test := range []struct {
		vgpr, spill []int
		want        Status
	}{
		{[]int{256}, []int{0}, Pass},
		{[]int{64}, []int{192}, Pass},
		{[]int{64}, []int{193}, Fail},
		{[]int{unknown}, []int{0}, Unknown},
		{[]int{3}, []int{unknown}, Unknown},
		{[]int{unknown}, []int{257}, Fail},
		{[]int{32, 64}, []int{0, 192}, Pass},
		{[]int{32, 64}, []int{0, 193}, Unknown},
		{[]int{32, 64}, []int{225, 300}, Fail},
		{[]int{unknown, 64}, []int{0}, Unknown},
		{[]int{metrics.Unbounded - 1}, []int{metrics.Unbounded - 1}, Fail},
	} {
		k := metrics.Kernel{Name: "k"}
		k.SetCandidates(metrics.VGPR, test.vgpr)
		k.SetCandidates(metrics.VGPRSpill, test.spill)
		res := Check(&report.Report{Kernels: []metrics.Kernel{k}}, Policy{})
		if res.Verdict != test.want || (res.Verdict == Unknown) != (len(res.Gaps) > 0) {
			t.Errorf("%v + %v: got %s with gaps %v, want %s", test.vgpr, test.spill, res.Verdict, res.Gaps, test.want)
		}
	}
}

func TestNoKernelsIsNoPass(t *testing.T) {
	if res := Check(&report.Report{}, Policy{}); res.Verdict != Unknown {
		t.Errorf("got %s", res.Verdict)
	}
}

// Several compilers print at once, mostly at shared locations, and their lines
// tear at every write. Some logs are cut off as well.
func TestSpillingKernelNeverPassesInATornLog(t *testing.T) {
	verdicts := map[Status]int{}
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
		found := map[string]Status{}
		for _, f := range res.Findings {
			found[f.Kernel.Name] = f.Status
		}
		for name, spills := range spills {
			named := strings.Contains(log, name)
			read := slices.ContainsFunc(build.Kernels, func(k metrics.Kernel) bool { return k.Name == name })
			if spills && (read && found[name] == Pass || named && res.Verdict == Pass) {
				t.Fatalf("seed %d: %s spills and passes in:\n%s", seed, name, log)
			} else if !spills && found[name] == Fail {
				t.Fatalf("seed %d: %s is clean and fails in:\n%s", seed, name, log)
			}
		}
	}
	if verdicts[Pass] < 100 || verdicts[Fail] < 100 || verdicts[Unknown] < 100 {
		t.Errorf("the logs do not exercise every verdict: %v", verdicts)
	}
}

func FuzzParseRule(f *testing.F) {
	f.Add("vgpr + vgpr_spill = 256")
	f.Add("dynamic_stack=false")
	f.Fuzz(func(t *testing.T, text string) {
		rule, err := ParseRule(text, false)
		if err != nil {
			return
		}
		again, err := ParseRule(strings.Replace(rule.String(), "<=", "=", 1), false)
		if err != nil || again.String() != rule.String() {
			t.Errorf("%q is %s, which reads back as %s, %v", text, rule, again, err)
		}
	})
}

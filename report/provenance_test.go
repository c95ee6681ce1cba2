package report

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics"
)

func TestTheOrderOfJobsLeavesNoTrace(t *testing.T) {
	job := func(name string) *Report {
		return &Report{
			Tests:   []junit.Test{{Name: "t", Count: 1, Kernels: []string{name}}},
			Timings: []Timing{{Name: "case", Median: 1, Target: name}},
			Gaps:    []metrics.Gap{{Input: "build.log", Cause: name}},
		}
	}
	ab, ba := job("a"), job("b")
	ab.Add(job("b"))
	ba.Add(job("a"))
	if d := cmp.Diff(encode(t, ab.Sorted()), encode(t, ba.Sorted())); d != "" {
		t.Error(d)
	}
}

// However the jobs are ordered, and wherever the merge is stored on the way.
func TestMatrixKeepsEverything(t *testing.T) {
	a, b := Source{Commit: strings.Repeat("a", 40)}, Source{Commit: strings.Repeat("b", 40)}
	jobs := []Provenance{
		{Compilers: []string{"clang 22.1.8"}, Labels: map[string]string{"os": "x, y", "run": "7"}, Source: &b},
		{Compilers: []string{"clang 19.1.7"}, Labels: map[string]string{"os": "x", "run": "7"}, Source: &a},
		{Labels: map[string]string{"os": "x"}, Source: &b},
		{},
	}
	want := Provenance{
		Compilers: []string{"clang 19.1.7", "clang 22.1.8"},
		Labels:    map[string]string{"os": "x, x, y", "run": "7"}, MixedLabels: map[string][]string{"os": {"x", "x, y"}},
		Source: &a, OtherSources: []Source{b}, Unsourced: true,
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		all := &Report{}
		for _, i := range random.Perm(len(jobs)) {
			all.Add(&Report{Provenance: jobs[i], Kernels: []metrics.Kernel{{Name: "k"}}})
			if random.IntN(2) == 0 {
				continue
			}
			var stored bytes.Buffer
			if err := all.Write(&stored); err != nil {
				t.Fatal(err)
			}
			err := testenv.SchemaError(t, "scan", stored.String())
			if err == nil {
				all, err = Read(&stored, "in")
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		if diff := cmp.Diff(want, all.Provenance, cmpopts.EquateEmpty()); diff != "" || len(all.Warnings) != 1 {
			t.Fatalf("warnings %q, -want +got:\n%s", all.Warnings, diff)
		}
	}
}

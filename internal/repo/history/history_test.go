package history

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/internal/repo/git"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

func written(t *testing.T, r *report.Report) string {
	t.Helper()
	var text strings.Builder
	if err := r.Sorted().Write(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestANoteLosesNothingOfAReport(t *testing.T) {
	builds := []*report.Report{{Kernels: testenv.Kernels("a vgpr=1|2 vgpr_spill=3..", "a\x01\"b gfx908 dynamic_stack=0")}}
	for _, name := range []string{"report-v1.json", "provenance-v1.json", "run-v1.json", "tests-v1.json"} {
		r, err := report.Read(strings.NewReader(testenv.Sample(t, "stored/"+name)), name)
		if err != nil {
			t.Fatal(err)
		}
		r.Warnings = nil
		builds = append(builds, r)
	}
	for _, build := range builds {
		note, _, err := merge(nil, "", split(Build{Report: build}), true, time.Now())
		if err != nil {
			t.Fatal(err)
		}
		whole, err := Parse(note, "")
		quick, quickErr := parse(note, "", kernelCache{}.decode)
		if err != nil || quickErr != nil {
			t.Fatal(err, quickErr)
		}
		if d := cmp.Diff(written(t, build), written(t, whole.Report(nil))); d != "" {
			t.Error(d)
		}
		build.Tests, build.Timings = nil, nil
		if d := cmp.Diff(written(t, build), written(t, quick.Report(nil))); d != "" {
			t.Error(d)
		}
	}
}

func TestOneJobsTimingsNeverReplaceAnothers(t *testing.T) {
	part := func(name string, median float64) Record {
		return split(Build{Report: &report.Report{Timings: []report.Timing{{Name: name, Median: median, Samples: 9}}}})
	}
	first, _, _ := merge(nil, "", part("gemm", 1), false, time.Now())
	if _, _, err := merge(first, "", part("gemm", 2), false, time.Now()); err != nil {
		t.Errorf("the same job cannot record again: %v", err)
	}
	if _, _, err := merge(first, "", part("fft", 1), false, time.Now()); err == nil {
		t.Error("the timing of fft took the place of that of gemm")
	}
}

func TestTheLastRecordingHoldsWhateverTheClocks(t *testing.T) {
	part := func(kernel string) Record {
		return split(Build{Report: &report.Report{Kernels: testenv.Kernels(kernel)}})
	}
	first, _, _ := merge(nil, "", part("first gfx908"), true, time.Now().Add(time.Hour))
	second, _, _ := merge(first, "", part("second gfx908"), true, time.Now())
	for _, note := range []string{string(first) + string(second), string(second) + "\n" + string(first)} {
		rec, err := Parse([]byte(note), "")
		if err != nil || len(rec) != 1 || rec[0].Kernels[0].Name != "second" {
			t.Errorf("got %v and %v from\n%s", rec, err, note)
		}
	}
}

func TestWritersAtOnceLoseNothing(t *testing.T) {
	testenv.Program(t, "git")
	repo := git.Repo{Dir: t.TempDir(), Isolated: true}
	if _, err := repo.Run(nil, "init", "-q"); err != nil {
		t.Fatal(err)
	}
	const writers = 6
	commit := strings.Repeat("a", 40)
	var all sync.WaitGroup
	for i := range writers {
		all.Go(func() {
			if _, _, err := Add(repo, commit, Build{Report: &report.Report{Kernels: testenv.Kernels(fmt.Sprint("k gfx90", i/2))}, Job: fmt.Sprint(i % 2)}); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	for _, job := range []string{"0", "1"} {
		store, err := Open(repo, job)
		if err != nil {
			t.Fatal(err)
		}
		if rec, err := store.Read(commit); len(rec) != writers/2 {
			t.Errorf("job %s has %d parts and %v", job, len(rec), err)
		}
	}
}

// The values here are a promise to those who keep notes. A release adds samples, and changes none.
func TestStoredNote(t *testing.T) {
	rec, err := Parse([]byte(testenv.Sample(t, "stored/history-v1.note")), "")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, p := range rec {
		got = append(got, fmt.Sprintf("%s dirty=%t %d kernels, %d tests, %s", p.Name, p.Dirty, len(p.Kernels), len(p.Tests), testenv.Describe(&p.Kernels[0], metrics.VGPR, metrics.VGPRSpill)))
	}
	want := []string{
		"gfx908 dirty=false 6 kernels, 7 tests, _Z10recurrenceILi128EEvPfi gfx908 vgpr=64 vgpr_spill=138",
		"gfx90a dirty=true 2 kernels, 0 tests, _Z6lookupPii gfx90a vgpr=5 vgpr_spill=0",
	}
	if d := cmp.Diff(want, got); d != "" {
		t.Error(d)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(`{"history":1,"part":"a","schema":"spillstat/v1","kernels":[` + "\t" + `{"name":"k"},` + "\t" + `{"name":"l"}` + "\t]}\n"))
	f.Fuzz(func(t *testing.T, note []byte) {
		_, _ = Parse(note, "")
		rec, _ := parse(note, "", kernelCache{}.decode)
		for _, p := range rec {
			if slices.ContainsFunc(p.Kernels, func(k metrics.Kernel) bool { return k.Name == "" }) {
				t.Errorf("a kernel of %s has no name", p.Name)
			}
		}
	})
}

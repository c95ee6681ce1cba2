package html_test

import (
	"io"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/internal/judge/trend"
	"github.com/spillstat/spillstat/internal/render/html"
	"github.com/spillstat/spillstat/internal/repo/git"
	"github.com/spillstat/spillstat/internal/repo/history"
	"github.com/spillstat/spillstat/report"
)

func TestHistoryPlotsEachKernelThatMoved(t *testing.T) {
	testenv.Program(t, "git")
	must := func(_ any, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	repo := git.Repo{Dir: t.TempDir(), Isolated: true}
	must(repo.Run(nil, "init", "-q"))
	for _, kernels := range [][]string{{"a gfx908 vgpr_spill=0", "b gfx908 vgpr_spill=1"}, {"a gfx908 vgpr_spill=7", "b gfx908 vgpr_spill=1"}, {"a gfx908 vgpr_spill=7"}} {
		must(repo.Run(nil, "-c", "user.name=<i>Ann", "-c", "user.email=a@example.org", "commit", "--allow-empty", "-m", "</svg><script>alert(1)</script>"))
		commit, _ := repo.Resolve("HEAD")
		_, _, err := history.Add(repo, commit, history.Build{Report: &report.Report{Kernels: testenv.Kernels(kernels...)}})
		must(nil, err)
	}
	store, err := history.Open(repo, "")
	must(nil, err)
	moves, err := trend.Read(store, "HEAD", nil, nil)
	must(nil, err)

	p := open(t, func(w io.Writer) error { return html.Trend(w, moves) })
	p.want(".timelines h3", "Kernels known to spill", "a")
	p.wantIn(".timelines figure:first-child circle:nth-of-type(2)", "2 kernels from ")
	p.wantIn(".timelines figure:last-child circle:last-of-type", "</svg><script>alert(1)</script>")
	p.want("#steps tbody span.badge", "removed", "regressed")
	p.search("7 new spills")
	p.want("output", "1 of 2 changes")
}

package html_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/internal/judge/trend"
	"github.com/spillstat/spillstat/internal/render/html"
	"github.com/spillstat/spillstat/internal/repo/git"
	"github.com/spillstat/spillstat/internal/repo/history"
	"github.com/spillstat/spillstat/report"
)

// recorded returns the page of a history. Each commit has the kernels of some jobs, or is nil.
func recorded(t *testing.T, commits ...jobs) func(io.Writer) error {
	t.Helper()
	testenv.Program(t, "git")
	must := func(_ any, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	repo := git.Repo{Dir: t.TempDir(), Isolated: true}
	must(repo.Run(nil, "init", "-q"))
	for i, builds := range commits {
		must(repo.Run(nil, "-c", "user.name=<i>Ann", "-c", "user.email=a@example.org", "commit", "--allow-empty", "-m", fmt.Sprint(hostile, i+1)))
		commit, _ := repo.Resolve("HEAD")
		for job, kernels := range builds {
			_, _, err := history.Add(repo, commit, history.Build{Report: &report.Report{Kernels: testenv.Kernels(kernels...)}, Job: job})
			must(nil, err)
		}
	}
	store, err := history.Open(repo, "")
	must(nil, err)
	moves, err := trend.Read(store, "HEAD", nil, nil)
	must(nil, err)
	return func(w io.Writer) error { return html.Trend(w, moves) }
}

type jobs map[string][]string

const (
	hostile   = "</svg><script>alert(1)</script> "
	firstPlot = "#moving figure:first-child "
)

func spilling(n int) jobs {
	return jobs{"": {fmt.Sprint("a gfx908 vgpr_spill=", n), "steady gfx908 vgpr_spill=1"}}
}

func (p *tab) wantPath(selector, want string) {
	p.Helper()
	p.wantValue(fmt.Sprintf(`document.querySelector(%q).getAttribute("d")`, selector), want)
}

func TestAStepNamesItsCommitAndLeadsToItsRow(t *testing.T) {
	p := open(t, recorded(t, spilling(0), spilling(0), spilling(0), spilling(7), spilling(7), spilling(5)))
	p.want(".timelines h3", "worse a", "gfx908")
	p.want("#spilling .moves b", "1 → 2")
	p.wantPath(firstPlot+".course", "M44 140h0H181.6H250.4V40H319.2H388V68.6")
	commits := p.texts("#steps td[data-key=commit]")
	p.want(firstPlot+".move text", commits[0][:7], "7 → 5", commits[1][:7], "0 → 7")
	p.want(firstPlot+".moves a", commits[0][:7]+" 7 → 5 "+hostile+"6", commits[1][:7]+" 0 → 7 "+hostile+"4")

	p.do(chromedp.Focus(p.need(firstPlot + ".moves li:last-child a")))
	p.press(kb.Enter)
	p.want("#steps td[data-key=commit]", commits[1])
	p.wantInView("#steps tbody :focus")

	p.do(chromedp.EmulateViewport(360, 700))
	p.settle()
	p.click(firstPlot + ".move.good .reach")
	p.want("#steps td[data-key=commit]", commits[0])
	p.wantValue("document.documentElement.scrollWidth", "360")
}

func TestUnrecordedCommitsAreNotDrawnAsKnown(t *testing.T) {
	p := open(t, recorded(t, nil, nil, nil, spilling(0), nil, nil, nil, spilling(7), nil))
	p.wantPath(firstPlot+".course", "M44 140h0M388 40h0")
	p.wantPath(firstPlot+".unrecorded", "M44 140L388 40")
	p.wantPath(firstPlot+".band", "M44 40H388V140H44z")
	p.want(firstPlot + ".riser")
	p.want(firstPlot+".move text", "4 commits", "0 → 7")
	p.wantIn(firstPlot+".moves a", " 0 → 7 any of 4 commits")
}

func TestHistoryPlotsTheWorstFirst(t *testing.T) {
	of := func(gaining int, others ...string) jobs {
		for i := range 13 {
			others = append(others, fmt.Sprintf("gain%02d gfx908 vgpr_spill=%d", i, gaining))
		}
		return jobs{"": others}
	}
	p := open(t, recorded(t,
		of(10, "worse gfx908 vgpr_spill=0", "cured gfx908 vgpr_spill=0"),
		of(10, "worse gfx908 vgpr_spill=0", "cured gfx908 vgpr_spill=900"),
		of(9, "worse gfx908 vgpr_spill=300", "cured gfx908 vgpr_spill=0", "new gfx908 vgpr_spill=400", "clean gfx908 vgpr_spill=0")))
	p.want("#moving figure:nth-child(-n+4) h3", "worse new", "worse worse", "was worse cured", "better gain00")
	p.want("#moving .moves .bad", "absent → 400", "0 → 300", "0 → 900")
	p.wantIn("#moving .legend", "12 of the 16 kernels")
	p.want("#steps tbody tr:nth-child(-n+2) .name > button", "new", "worse")
	p.want("#steps tbody .badge.bad", "added", "regressed", "regressed")
}

func TestOneTemplateDoesNotFillThePlots(t *testing.T) {
	of := func(n int) jobs {
		kernels := []string{fmt.Sprint("other gfx908 vgpr_spill=", n)}
		for i := range 12 {
			kernels = append(kernels, fmt.Sprintf("_Z1kILi%dEEvv gfx908 vgpr_spill=%d", i, n*(20-i)))
		}
		return jobs{"": kernels}
	}
	p := open(t, recorded(t, of(0), of(1)))
	p.want("#moving figure:nth-child(-n+4) h3", "worse k<0>", "worse k<1>", "worse other", "worse k<2>")
}

func TestHistoryTellsJobsAndLongNamesApart(t *testing.T) {
	long := strings.Repeat("long_", 60)
	of := func(debug, release int) jobs {
		kernels := func(n int) []string {
			return []string{fmt.Sprint(long, "A", long, " gfx908 vgpr_spill=", n), fmt.Sprint(long, "B", long, " gfx908 vgpr_spill=", n)}
		}
		return jobs{"debug": kernels(debug), "": kernels(release)}
	}
	p := open(t, recorded(t, of(5, 5), of(9, 2)))
	const plain, debug = "spilled VGPRs on gfx908", "spilled VGPRs on gfx908 in the job debug"
	p.want("#moving figcaption", debug, debug, plain, plain)
	p.wantIn(firstPlot+"h3", "_Along")
	p.wantIn("#moving figure:nth-child(2) h3", "_Blong")
	p.wantValue(`[...document.querySelectorAll("#moving h3")].every((node) => node.scrollWidth <= node.clientWidth)`, "true")
	p.want("#spilling h3", "gfx908", "gfx908 in the job debug")
	p.click("#moving figure:last-child .moves a")
	p.want("#steps tbody :is(span.badge, [data-key=job])", "improved", "no job")
}

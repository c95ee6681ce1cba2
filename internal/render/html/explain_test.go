package html_test

import (
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/internal/judge/finding"
	"github.com/spillstat/spillstat/internal/read/input"
	"github.com/spillstat/spillstat/internal/read/source"
	pages "github.com/spillstat/spillstat/internal/render/html"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// explainOf shows source from under a folder.
func explainOf(r *report.Report, folder string, filters ...string) func(io.Writer) error {
	e := finding.Explain(r, finding.Question{Filters: filters, Leads: pages.MostRanked, Profiles: input.ProfilesAtOrigins})
	finder := source.NewFinder([]string{folder}, nil)
	for _, x := range e.Explained {
		finder.Attach(x.Profile)
	}
	return func(w io.Writer) error { return pages.Explain(w, e, "build") }
}

func explainLoops(t *testing.T, filters ...string) func(io.Writer) error {
	t.Helper()
	t.Chdir(filepath.Join(testenv.Root(t), "testdata"))
	return explainOf(load("code/loops.co"), ".", filters...)
}

// templates has 30 instances of tile, a kernel that spills less, and a clean one.
func templates() *report.Report {
	r := build(kernel("lone", "gfx908", 64, 2), kernel("clean", "gfx908", 9, 0))
	r.Kernels[1].Set(metrics.Scratch, 0)
	for i := range 30 {
		r.Kernels = append(r.Kernels, kernel(fmt.Sprintf("_Z4tileILi%dEEvPf", i), "gfx908", 64, 300+i))
	}
	return r
}

const ranked = "#ranking tr:not([hidden]) a"

func TestExplainFoldsTemplatesAndFindsEachInstance(t *testing.T) {
	p := open(t, explainOf(templates(), t.TempDir()))
	p.want("h1", "spills or scratch in 31 of 32 kernels")
	p.want(ranked, "tile<…>", "lone")
	p.want("#ranking [data-heading=SPILL], #ranking [data-heading=WORST-OF]", "329 VGPRs", "30", "2 VGPRs", "1")
	p.want("h2 code", "tile<29>", "lone")
	p.wantInView(".advice")

	p.search("void tile<7>(float*)")
	p.want(ranked, "tile<…>")
	p.want("details[open] tr:not([hidden]) b", "tile<7>")
	p.want("output", "1 kernel")
	p.click("h1")
	p.search("clean")
	p.want(ranked)
	p.wantIn("output", "None on this page")
	p.click("h1")
	p.search("lone" + kb.Enter)
	p.want(":target h2 code", "lone")
	p.wantInView(":target .advice")
}

func TestExplainDrawsTheNeedAndLinksEachHolder(t *testing.T) {
	p := open(t, explainLoops(t, "filter"))
	p.click(".figures a")
	p.wantInView(":target .need")
	p.want(":target td.plain", "6")
	p.want(":target .holder", "140 registers: values that the loop carries")
	p.wantValue(`[document.querySelector(":target .need")].map((cell) => {
		const [all, limit] = ["rect", "line"].map((name) => cell.querySelector(name).getBoundingClientRect());
		return Math.round(Number(cell.textContent) * (limit.x + limit.width / 2 - all.x) / all.width);
	})`, "128")
	p.wantValue(`Array.from(document.querySelectorAll("a")).every((link) => document.getElementById(link.hash.slice(1)))`, "true")

	// Line 15 calls the hot line, and line 20 only makes a call.
	p.want(".heat5 td.plain", "6")
	p.want("#k1-1-20:not([class]) td.plain", "20")
}

func TestExplainDrawsTheNeedInACallee(t *testing.T) {
	p := open(t, explainLoops(t, "pipeline"))
	peak := strings.Fields(p.texts(".peak")[0])[1]
	p.wantIn(".figures h3", "It needs "+peak+" registers")
	p.wantValue(`Math.max(...Array.from(document.querySelectorAll("#k1-1-6 .bad, #k1-1-15 .bad"), (need) => need.textContent)) >= `+peak, "true")
}

func TestExplainHidesNoFigureOnAPhone(t *testing.T) {
	t.Chdir(filepath.Join(testenv.Root(t), "testdata"))
	r := load("code/loops.co")
	const long = 7500
	r.Kernels = append(r.Kernels, kernel("_Z"+strconv.Itoa(long)+strings.Repeat("k", long)+"v", "gfx908", 64, 312))
	p := open(t, explainOf(r, "."))
	p.do(chromedp.EmulateViewport(360, 800))
	p.settle()
	p.wantValue("document.documentElement.scrollWidth <= innerWidth", "true")
	for row := 1; row <= len(p.texts(ranked)); row++ {
		cell := fmt.Sprintf("#ranking tr:nth-child(%d) [data-heading=SCRATCH]", row)
		p.eval(fmt.Sprintf(`document.querySelector(%q).scrollIntoView({block: "center"})`, cell))
		p.wantInView(cell)
	}
}

func TestExplainKeepsNamesAsText(t *testing.T) {
	const name = `"><script>alert(1)</script>`
	p := open(t, explainOf(build(kernel(name, "gfx908", 64, 2)), t.TempDir()))
	p.want(ranked+", h2 code", name, name)
}

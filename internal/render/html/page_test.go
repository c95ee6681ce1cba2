package html_test

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/ignorelist"
	"github.com/spillstat/spillstat/internal/judge/finding"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/judge/listing"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/internal/render/html"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

const (
	names   = "#kernels tbody .name > button"
	spilled = "#kernels td[data-key=vgpr_spill]"
)

func kernel(name, target string, vgpr, spill int) metrics.Kernel {
	k := metrics.Kernel{Name: name, Target: target, Launch: metrics.Launch{WaveSize: 64, MaxWorkgroup: 256}}
	for m, figure := range map[metrics.Metric]int{metrics.VGPR: vgpr, metrics.VGPRSpill: spill, metrics.AGPR: 0, metrics.SGPR: 16, metrics.SGPRSpill: 0, metrics.LDS: 0} {
		k.Set(m, figure)
	}
	k.Derive()
	return k
}

func build(kernels ...metrics.Kernel) *report.Report { return &report.Report{Kernels: kernels} }

func sample() *report.Report {
	return build(kernel("axpy", "gfx908", 9, 0), kernel("gemm", "gfx908", 256, 100), kernel("gemm", "gfx90a", 200, 9), kernel("opaque", "gfx908", 30, metrics.Unknown))
}

func scanOf(r *report.Report) func(io.Writer) error { return queryOf(r, listing.Query{}) }

func queryOf(r *report.Report, q listing.Query) func(io.Writer) error {
	return func(w io.Writer) error { return html.Scan(w, listing.New(r, q), []string{"-"}) }
}

// scriptRule lets some spills pass, so that a page has spilling kernels of every status.
var scriptRule = []rule.Rule{rule.Script}

func checkOf(r *report.Report, p gate.Policy) func(io.Writer) error {
	return func(w io.Writer) error {
		p.Rules = scriptRule
		j := &render.Judged{Result: finding.OfCheck(gate.Check(r, p), finding.Options{Advised: html.MostAdvised})}
		return html.Judged(w, j, []string{"./build/../head.log"})
	}
}

func judged(base, head *report.Report, rules []rule.Rule) *render.Judged {
	d := gate.JudgeDiff(diff.Compare(base, head), gate.Policy{Rules: rules}, nil)
	d.BaseName, d.HeadName = "base.log", "head.log"
	return &render.Judged{Result: finding.OfDiff(d, finding.Options{Advised: html.MostAdvised})}
}

func diffOf(base, head *report.Report) func(io.Writer) error {
	return func(w io.Writer) error { return html.Judged(w, judged(base, head, scriptRule), nil) }
}

func TestFiltersNarrowRowsAndPlots(t *testing.T) {
	p := open(t, scanOf(sample()))
	p.want("#tiles b", "2", "1", "1")
	p.wantIn("#occupancy figcaption", "3 kernels for gfx908")
	p.wantIn("#occupancy figcaption", "1 kernel with other steps")
	p.wantIn("#spillers figcaption", "2 kernels, with up to 100 spilled VGPRs. Not drawn: 1 kernel with no exact figure.")
	p.search("G*MM")
	p.want(spilled, "100", "9")
	p.choose("[name=target]", "gfx90a")
	p.want(spilled, "9")
	p.want("output", "1 of 4 kernels")
	p.want("#spillers li", "gemm9")
	p.want("#occupancy circle", "gemm: 200 registers, occupancy ~2")
	p.choose("[name=status]", "none")
	p.want("#kernels tbody tr", "Nothing matches.")
}

func TestUnknownSortsLast(t *testing.T) {
	p := open(t, scanOf(sample()))
	p.click("thead [data-key=vgpr_spill] button")
	p.want(spilled, "100", "9", "0", "?")
	p.press(kb.Enter)
	p.want(spilled, "0", "9", "100", "?")
	p.want("[aria-sort=ascending]", "V-SPILL")
	p.click("thead [data-key=name] button")
	p.want(names, "axpy", "gemm", "gemm", "opaque")
	p.press(kb.Enter, kb.Enter)
	p.want(names, "gemm", "gemm", "axpy", "opaque")
}

func TestVariantsAreToldApart(t *testing.T) {
	r := build(kernel("gemm", "gfx908", 256, 100), kernel("gemm", "gfx908", 32, 0))
	r.Kernels[0].Variant, r.Kernels[1].Variant = "tile=32", "tile=8"
	p := open(t, scanOf(r))
	p.want(names, "gemm [tile=32]", "gemm [tile=8]")
	p.search("tile=8")
	p.want(spilled, "0")
}

func TestStepsOrWhyNot(t *testing.T) {
	nvidia := metrics.Kernel{Name: "k", Target: "sm_61"}
	nvidia.Set(metrics.VGPRCount, 40)
	for want, k := range map[string]metrics.Kernel{
		"names no target": kernel("k", "", 8, 0), "register file is not known": kernel("k", "gfx9999", 8, 0), "No steps: this target": nvidia,
	} {
		p := open(t, scanOf(build(k)))
		p.wantIn("#occupancy figcaption", want)
		p.want("#occupancy .guide")
		p.need("#occupancy svg[aria-label*='No steps'] .mark")
	}
	nvidia.Target = "sm_80" // 65,536 registers for at most 64 warps
	if want := `[{"registers":32,"waves":64},{"registers":40,"waves":48}`; !strings.Contains(written(t, scanOf(build(nvidia))), want) {
		t.Errorf("the page for sm_80 lacks the steps %s", want)
	}
	// 512 registers in granules of 8, and at most 8 waves.
	var steps []string
	for i, registers := range []int{64, 72, 80, 96, 128, 168, 256, 512} {
		steps = append(steps, fmt.Sprintf(`{"registers":%d,"waves":%d}`, registers, 8-i))
	}
	if want := "[" + strings.Join(steps, ",") + "]"; !strings.Contains(written(t, scanOf(build(kernel("k", "gfx90a", 8, 0)))), want) {
		t.Errorf("the page for gfx90a lacks the steps %s", want)
	}
}

func TestCheckGivesEachKernelItsReason(t *testing.T) {
	r := sample()
	r.Kernels = append(r.Kernels, r.Kernels[1], kernel("old", "gfx908", 256, 7))
	baseline := &gate.Baseline{Name: "base.json", Report: build(kernel("old", "gfx908", 256, 7), kernel("gemm", "gfx908", 256, 50))}
	p := open(t, checkOf(r, gate.Policy{Baseline: baseline}))
	p.want("h1", "FAIL 2 of 6 kernels break vgpr+vgpr_spill<=256")
	p.wantIn("#gaps", "cannot tell whether 1 kernel meets")
	p.want("td[data-key=status]", "fail", "unknown", "ignored", "pass", "pass")
	p.wantIn("tr:nth-child(1) .note", "356 VGPRs (256 + 100 spilled), limit 256")
	p.wantIn("tr:nth-child(1) .note", "the baseline has 306")
	p.wantIn("tr:nth-child(3) .note", "no worse than in the baseline")
	p.want("tr:first-child > td[data-key=vgpr_spill]", "50 → 100")
}

func TestStaleEntriesAreNamed(t *testing.T) {
	list, err := ignorelist.Parse(strings.NewReader("gemm\naxpy\ngone\n"), "spills.txt")
	if err != nil {
		t.Fatal(err)
	}
	p := open(t, checkOf(sample(), gate.Policy{Lists: []*ignorelist.List{list}}))
	p.want(".panel:first-of-type tbody tr > *", "spills.txt:2", "axpy is within the limit", "spills.txt:3", "gone matches nothing")
}

func TestDiffByKeyboard(t *testing.T) {
	base, head := build(kernel("axpy", "gfx908", 9, 30), kernel("same", "gfx908", 9, 0)), build(kernel("axpy", "gfx908", 9, 20), kernel("same", "gfx908", 9, 0))
	for i := 1; i <= 3; i++ {
		name := fmt.Sprintf("_Z4tileILi%dEEvPf", i)
		base.Kernels, head.Kernels = append(base.Kernels, kernel(name, "gfx908", 64, 0)), append(head.Kernels, kernel(name, "gfx908", 64, i))
	}
	p := open(t, diffOf(base, head))
	p.want("#tiles b", "3", "0", "1", "0", "0", "1")
	p.want(names, "tile<…>", "axpy")
	p.wantIn("#before-after figcaption", "3 rose (above the line), 1 fell and 0 stayed.")
	for tabs := 0; len(p.texts(names+":focus")) == 0; tabs++ {
		if p.press(kb.Tab); tabs > 40 {
			t.Fatal("Tab does not reach the rows")
		}
	}
	p.press(kb.Enter)
	p.want(names, "tile<…>", "tile<3>", "tile<2>", "tile<1>", "axpy")
	p.press(kb.ArrowDown, kb.Enter)
	p.want("#kernels dd:not(.advice)", "_Z4tileILi3EEvPf  accept=new-spill  vgpr_spill<=3  target=gfx908  # tile<3>: REASONCopy", "_Z4tileILi3EEvPf", "(float*)")
	p.press(kb.Home, " ")
	p.want(spilled, "0 → 3", "30 → 20")
	p.click("[name=fold]")
	p.click("thead [data-key=vgpr_spill] button")
	p.want(spilled, "30 → 20", "0 → 3", "0 → 2", "0 → 1")
	p.click("[name=by-change]")
	p.want(spilled, "0 → 3", "0 → 2", "0 → 1", "30 → 20")
}

// named returns a report with the name in every field that holds text.
func named(name string, worse int) *report.Report {
	r := build(kernel(name, "gfx908", 256, worse))
	r.Kernels[0].Source = name
	r.Tests = []junit.Test{{Name: name, Message: name, Count: 1, Outcome: junit.Failed * junit.Outcome(worse), Tier: junit.Compiler, Seconds: -1}}
	r.Timings = []report.Timing{{Name: name, Median: 0.001 * float64(1+worse), Samples: 9}}
	r.Gaps, r.Warnings = []metrics.Gap{{Cause: name, Cure: name}}, []string{name}
	r.Provenance.Labels = map[string]string{name: fmt.Sprint(name, worse)}
	return r
}

func TestTestsAndTimings(t *testing.T) {
	head := named("case", 1)
	head.Tests[0].Message = "case\r\nline\a"
	head.Kernels[0].Set(metrics.VGPRSpill, 0)
	head.Kernels[0].Set(metrics.SGPR, 18)
	p := open(t, diffOf(named("case", 0), head))
	p.want("main > section > h2", "Changed tests", "Changed timings", "Changed kernels")
	p.click("#tests tbody button")
	p.want("#tests dd", "case\nline\\u0007")
	p.want("#tests td", "failing", "fails", "compiler")
	p.want("#tests .note", "passed → failed: case")
	p.wantIn("#timings .note", "2.0 times slower")
}

func TestNamesStayText(t *testing.T) {
	const name = "</script><!--<script><u id=x>\"'|`${a}`&amp;{{.}}%s\\"
	for _, write := range []func(io.Writer) error{scanOf(named(name, 1)), checkOf(named(name, 1), gate.Policy{}), diffOf(named(name, 0), named(name, 1))} {
		p := open(t, write)
		p.click(names)
		p.want("tbody .name > button", name, name, name)
		p.want("#kernels dd:not([class]), #kernels [data-key=source]", "at "+name, name)
		p.want("#spillers button", name)
		p.wantIn("#gaps", "error "+name+" hint: "+name)
		p.wantIn("#warnings", name)
		p.wantIn(".panel", "label "+name)
		p.want("u")
	}
}

func TestNothingToShowIsNoPass(t *testing.T) {
	p := open(t, checkOf(build(), gate.Policy{}))
	p.want("h1", "CANNOT TELL no kernels were read")
	p.wantIn("#gaps", "no kernels found")
}

func TestNarrowAndDark(t *testing.T) {
	p := open(t, diffOf(named(strings.Repeat("long", 60), 0), named(strings.Repeat("long", 60), 1)))
	p.do(chromedp.EmulateViewport(360, 700))
	p.settle()
	if extra := run(p, chromedp.Evaluate[int]("document.documentElement.scrollWidth - document.documentElement.clientWidth")); extra > 0 {
		t.Errorf("the page is %d pixels wider than a narrow window", extra)
	}
	background := chromedp.Evaluate[string]("getComputedStyle(document.body).backgroundColor")
	p.scheme("light")
	light := run(p, background)
	if p.scheme("dark"); run(p, background) == light {
		t.Errorf("the background stays %s in the dark", light)
	}
}

// This also shows that the other tests would notice a request or an error.
func TestPolicyBlocksOtherFiles(t *testing.T) {
	p := open(t, scanOf(sample()))
	p.do(chromedp.Evaluate[chromedp.Void](`document.body.append(html("img", {src: "other.png", error: () => { document.title = "blocked"; }}))`))
	run(p, chromedp.Poll[bool](`document.title === "blocked"`))
	p.settle()
	faults := strings.Join(p.takeFaults(), "\n")
	if !strings.Contains(faults, "Content Security Policy") || !strings.Contains(faults, "request file:") {
		t.Errorf("an image gave only these faults: %q", faults)
	}
}

func TestOrderOfInputDoesNotMatter(t *testing.T) {
	reversed, base := sample(), build(kernel("gemm", "gfx908", 64, 0))
	slices.Reverse(reversed.Kernels)
	pages := func(r *report.Report) string {
		return written(t, scanOf(r)) + written(t, checkOf(r, gate.Policy{})) + written(t, diffOf(base, r))
	}
	if pages(sample()) != pages(reversed) {
		t.Error("the pages differ")
	}
}

package html_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/spillstat/spillstat/ignorelist"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/metrics"
)

func TestAFailingCheckOpensWithWhatToDo(t *testing.T) {
	r := sample()
	for i := range 6 {
		r.Kernels = append(r.Kernels, kernel(fmt.Sprint("lesser", i), "gfx908", 256, 10-i))
	}
	r.Kernels[1].Source, r.Kernels[1].Origin = "src/../gemm.hip:12", &metrics.Origin{File: "./build/libk.so.0.9.1"}
	for i := range 40 {
		r.Gaps, r.Warnings = append(r.Gaps, metrics.Gap{Cause: fmt.Sprint("gap ", i)}), append(r.Warnings, fmt.Sprint("warning ", i))
	}
	const first = "#findings li:first-child "
	p := open(t, checkOf(r, gate.Policy{}))
	p.want(".subject", "spillstat check head.log")
	p.want("#findings h3 a", "gemm", "lesser0", "lesser1", "lesser2", "lesser3")
	p.wantIn("#findings > p", "The table has 3 more kernels")
	p.want(first+".where", "at gemm.hip:12, for gfx908, in build/libk.so.0.9.1")
	p.wantIn(first+"dl", "356 VGPRs (256 + 100 spilled), limit 256")
	p.wantIn(first+"dl", "Cure")
	p.want("#kernels tbody tr:first-child :is([data-key=source], [data-key=file])", "at gemm.hip:12", "in build/libk.so.0.9.1")
	p.wantInView(first + ".line")

	// The button copies the line, and a list that holds it accepts the kernel.
	p.eval(`addEventListener("copy", () => { window.copied = String(getSelection()); })`)
	p.click(first + ".copy")
	list, err := ignorelist.Parse(strings.NewReader(p.eval("window.copied")), "spills.txt")
	if err != nil {
		t.Fatal(err)
	}
	before, after := gate.Check(r, gate.Policy{Rules: scriptRule}), gate.Check(r, gate.Policy{Rules: scriptRule, Lists: []*ignorelist.List{list}})
	if before.Statuses[1] == after.Statuses[1] {
		t.Errorf("the line %q does not accept the kernel", p.eval("window.copied"))
	}

	p.click(first + "h3 a")
	p.want(spilled, "100", "9")
	p.wantInView("[type=search]")
	p.search("lesser5")
	p.click(names)
	p.wantIn("#kernels .line code", "lesser5")

	p.do(chromedp.EmulateViewport(360, 700))
	p.settle()
	p.eval("scrollTo(0, 0)")
	p.wantInView(first + ".where")
	p.wantValue("document.documentElement.scrollWidth", "360")
}

func TestADiffPutsTheWorstFirst(t *testing.T) {
	base := build(kernel("slower", "gfx908", 24, 0), kernel("breaker", "gfx908", 256, 0), kernel("better", "gfx908", 64, 9))
	head := build(kernel("slower", "gfx908", 128, 0), kernel("breaker", "gfx908", 256, 1), kernel("better", "gfx908", 64, 0),
		kernel("a_clean", "gfx908", 200, 0), kernel("z_spills", "gfx908", 32, 4))
	p := open(t, diffOf(base, head))
	p.want("#findings h3 a", "breaker", "slower")
	p.want("#findings .badge", "fails a rule", "fails")
	p.wantIn("#findings .line code", "breaker")
	p.want(names, "breaker", "slower", "z_spills", "a_clean", "better")
	p.want("tr.grave .name > button", "breaker")
	p.want(spilled+" .bad", "1", "4")
}

func TestADiffOpensWithGrownSpillsAndTellsACureOnce(t *testing.T) {
	base, head := build(), build()
	for i := range 6 {
		name := fmt.Sprint("slower", i)
		base.Kernels, head.Kernels = append(base.Kernels, kernel(name, "gfx908", 24, 0)), append(head.Kernels, kernel(name, "gfx908", 128, 0))
	}
	for i := range 3 {
		name := fmt.Sprint("grown", i)
		base.Kernels, head.Kernels = append(base.Kernels, kernel(name, "gfx908", 256, 2)), append(head.Kernels, kernel(name, "gfx908", 256, 9-i))
	}
	p := open(t, diffOf(base, head))
	p.want("#findings h3 a", "grown0", "grown1", "grown2", "slower0", "slower1")
	p.wantIn("#findings > p", "4 more kernels")
	p.wantIn("#findings li:nth-child(2)", "As for grown0.")
	p.wantIn("#findings li:nth-child(3)", "As for grown0.")
	p.wantInView("#findings li:last-child h3")

	d := judged(base, head, nil).Document(false)
	terminal := func(w io.Writer) error { return d.Text(w, render.Style{}) }
	for _, text := range []string{written(t, terminal), written(t, d.Markdown)} {
		if before, _, _ := strings.Cut(text, "slower"); !strings.Contains(before, "grown2") {
			t.Errorf("lost waves come before grown spills:\n%s", text)
		}
	}
}

package html_test

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/report"
)

const controls = `Array.from(document.querySelectorAll(".tools :is(input, select)"), (node) => node.type === "checkbox" ? node.checked : node.value)`

func TestAViewIsInTheAddress(t *testing.T) {
	p := open(t, scanOf(sample()))
	p.search("gemm")
	p.want("[name=target] option", "all", "gfx90a (1)", "gfx908 (1)")
	p.click("thead [data-key=vgpr_spill] button")
	p.press(kb.Enter)
	p.want(spilled, "9", "100")
	p.choose("[name=target]", "gfx90a")
	p.want("[name=status] option", "all", "spills (1)", "unknown (0)", "none (0)")
	p.want("[name=target] option", "all", "gfx90a (1)", "gfx908 (1)")
	p.click("[name=fold]")
	const view = "#search=gemm&sort=vgpr_spill&target=gfx90a&fold=yes"
	p.wantValue("location.hash", view)

	// Back from another page.
	p.do(chromedp.Navigate("about:blank"))
	p.eval("setTimeout(() => history.back())")
	p.do(chromedp.WaitVisible(chromedp.CSS(spilled)))
	p.wantValue(controls, "gemm,,gfx90a,true")
	p.want(spilled, "9")

	p.travel(-2)
	p.wantValue(controls, "gemm,,,false")
	p.want(spilled, "9", "100")
	p.travel(-3) // two sorts, and the four letters as one step
	p.wantValue(controls, ",,,false")
	p.want(spilled, "100", "9", "0", "?")
	p.want("[aria-sort]")
	p.travel(1)
	p.wantValue(controls, "gemm,,,false")

	// The link is sent, and the page of another build lacks what a second link names.
	for link, want := range map[string][]string{view: {"gemm,,gfx90a,true", "9"}, "#search=axpy&target=gfx1&sort=constructor&page=9&plot=x": {"axpy,,,false", "0"}} {
		p.do(chromedp.Navigate("about:blank"), chromedp.Navigate(p.address+link))
		p.wantValue(controls, want[0])
		p.want(spilled, want[1])
	}
}

func TestAnExactNameIsFirst(t *testing.T) {
	r := build(
		kernel("_Z9big_gemm2ILi16ELi2EEvv", "gfx908", 64, 9), kernel("_Z4gemmILi116ELi2EEvv", "gfx908", 64, 8),
		kernel("_Z4gemmILi16ELi12EEvv", "gfx908", 64, 7), kernel("_Z4gemmILi16ELi22EEvv", "gfx908", 64, 6), kernel("_Z4gemmILi16ELi32EEvv", "gfx908", 64, 5),
		kernel("_Z4gemmILi16ELi2EEvv", "gfx908", 64, 4), kernel("gemm", "gfx908", 8, 0))
	p := open(t, scanOf(r))
	p.search("gemm")
	p.want(spilled, "0", "8", "7", "6", "5", "4", "9")
	p.press("<16, 2>")
	p.want(spilled, "4", "7", "6", "5")
	p.click("[name=fold]")
	p.want(names, "gemm<16, 2>", "gemm<…>")
	p.search("gemm<16,2>")
	p.want(names, "gemm<16, 2>")
}

func TestPagesHeadingsAndAPhone(t *testing.T) {
	r := build()
	for i := range 402 {
		r.Kernels = append(r.Kernels, kernel(fmt.Sprint("k", i), "gfx908", 64, i))
	}
	const first, last = "tbody tr:first-child .name > button", "#kernels tbody tr:last-child "
	p := open(t, scanOf(r))
	p.eval(`document.querySelector("#kernels tbody tr:nth-child(50)").scrollIntoView()`)
	p.wantInView("thead [data-key=vgpr_spill]")
	p.wantInView(".pager")
	p.click(".next")
	p.want(first, "k301")
	p.wantInView(first)
	p.click(".last")
	p.want(names, "k1", "k0")
	p.eval(`document.querySelector(".pager input").select()`)
	p.choose(".pager input", "3"+kb.Enter)
	p.want(first, "k201")
	p.wantValue("location.hash", "#page=3")
	p.click(".first")
	p.want(first, "k401")
	p.travel(-1)
	p.want(first, "k201")

	p.do(chromedp.EmulateViewport(360, 700))
	p.settle()
	p.eval(fmt.Sprintf(`document.querySelector(%q).scrollIntoView({block: "center"})`, last+"[data-key=next_wave]"))
	for _, key := range []string{"name", "vgpr", "occupancy", "next_wave"} {
		p.wantInView(last + "[data-key=" + key + "]")
	}
	p.do(chromedp.EmulateViewport(1280, 900))
	p.settle()
	p.want(".stacked")
	p.search("k101")
	p.want(names, "k101")
}

func TestANameIsFoundAsTheCSVGivesIt(t *testing.T) {
	r := build(kernel("_Z4gemmILi16EEvPKfi", "gfx908", 64, 9), kernel("_Z4gemmILi32EEvPKfi", "gfx908", 64, 8),
		kernel("_Z4axpyIfENSt9enable_ifILb1EvE4typeEPT_", "gfx908", 64, 7))
	r.Kernels[1].Variant = "tile=8"
	p := open(t, scanOf(r))
	for i, want := range []string{"9", "8", "7"} {
		name := demangle.Full(r.Kernels[i].Name)
		for _, pasted := range []string{name, `"` + name + `"`} {
			p.eval("document.activeElement.blur()")
			p.search(pasted)
			p.want(spilled, want)
		}
	}
}

// manySpills has more than a page of rows.
func manySpills() *report.Report {
	r := build()
	for i := range 120 {
		r.Kernels = append(r.Kernels, kernel(fmt.Sprint("k", i), "gfx908", 256, i+1))
	}
	return r
}

// focusAboveThePager leaves the next stop of Tab, the first heading, in the window but under the pager.
const focusAboveThePager = `[document.querySelector(".bars li:last-child button").focus(),
	scrollBy(0, document.querySelector(".grid").getBoundingClientRect().top + 40 - innerHeight)]`

func TestTheFocusStaysInView(t *testing.T) {
	p := open(t, checkOf(manySpills(), gate.Policy{}))
	p.eval(focusAboveThePager)
	p.press(kb.Tab)
	p.wantInView("thead :focus")
	p.eval(`document.querySelector(".grid thead th:last-child button").focus({preventScroll: true})`)
	p.press(kb.Tab)
	for range 30 {
		p.wantInView("tbody :focus")
		p.press(kb.ArrowDown)
	}

	p.do(chromedp.Focus(p.need("#findings li:nth-child(2) a")))
	p.press(kb.Enter)
	p.want(":focus", "k118")
	p.wantInView("tbody :focus")
}

func TestAScanHasRowsOnItsFirstScreen(t *testing.T) {
	p := open(t, scanOf(manySpills()))
	p.need("#occupancy svg")
	for _, size := range [][2]int64{{1280, 900}, {1366, 650}, {360, 700}} {
		p.do(chromedp.Navigate("about:blank"), chromedp.EmulateViewport(size[0], size[1]), chromedp.Navigate(p.address))
		p.wantInView("#kernels tbody tr:nth-child(2) .name")
	}
}

package html_test

import (
	"fmt"
	"io"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/metrics"
)

// BenchmarkLibrary times the pages of a real library in the browser, each step until it
// is drawn. In the diff, every kernel has changed.
func BenchmarkLibrary(b *testing.B) {
	path := testenv.Library(b, "librocsparse.so.0.1", "librocsparse0", false)
	base, head := load(path), load(path)
	for i := range head.Kernels {
		spills, _ := head.Kernels[i].Get(metrics.VGPRSpill)
		head.Kernels[i].Set(metrics.VGPRSpill, spills+1+i%7)
	}
	for _, c := range []struct {
		name  string
		write func(io.Writer) error
	}{{"scan", scanOf(base)}, {"diff", diffOf(base, head)}} {
		b.Run(c.name+"/write", func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(float64(len(written(b, c.write)))/1e6, "MB")
			}
		})
		p := open(b, c.write)
		step := func(name string, action func(i int) chromedp.Action[chromedp.Void]) {
			b.Run(c.name+"/"+name, func(b *testing.B) {
				p.TB = b
				for i := 0; b.Loop(); i++ {
					p.do(action(i))
					p.settle()
				}
			})
		}
		script := func(format string, a ...any) chromedp.Action[chromedp.Void] {
			return chromedp.Evaluate[chromedp.Void](fmt.Sprintf(format, a...))
		}
		step("load", func(int) chromedp.Action[chromedp.Void] { return chromedp.Navigate(p.address) })
		step("sort", func(i int) chromedp.Action[chromedp.Void] {
			return script(`document.querySelector("thead [data-key=%s] button").click()`, []string{"name", "vgpr"}[i%2])
		})
		step("filter", func(i int) chromedp.Action[chromedp.Void] {
			return script(`Object.assign(document.querySelector("[type=search]"), {value: %q}).dispatchEvent(new Event("input"))`, []string{"csr", "kernel"}[i%2])
		})
	}
}

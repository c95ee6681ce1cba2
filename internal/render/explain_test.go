package render_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mattn/go-runewidth"
	"github.com/spillstat/spillstat/internal/judge/finding"
	"github.com/spillstat/spillstat/internal/read/input"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

func TestExplainShortensALongName(t *testing.T) {
	for _, c := range []struct {
		filters     []string
		width, most int
	}{{nil, 100, 100}, {nil, 0, 260}, {[]string{"gemm"}, 100, 100}, {[]string{"gemm"}, 0, 260}} {
		build := &report.Report{}
		for i := range 2 {
			k := metrics.Kernel{Name: fmt.Sprintf("_Z4gemmI%sLi%dEEvv", strings.Repeat("5Shape", 1000), 77+i), Target: "sm_90"}
			k.Set(metrics.SpillBytes, 8)
			build.Kernels = append(build.Kernels, k)
		}
		e := finding.Explain(build, finding.Question{Filters: c.filters, Leads: render.MostRanked, Profiles: input.ProfilesAtOrigins})
		var out strings.Builder
		if err := render.Explain(&out, e, render.Style{Width: c.width}); err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(out.String()) {
			if width := runewidth.StringWidth(line); width > c.most {
				t.Errorf("%v: a line has %d columns: %.300s", c, width, line)
			}
		}
		if !strings.Contains(out.String(), "77>") || !strings.Contains(out.String(), "78>") {
			t.Errorf("%v: the names are not told apart:\n%s", c, out.String())
		}
	}
}

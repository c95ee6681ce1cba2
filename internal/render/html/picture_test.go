package html_test

import (
	"flag"
	"fmt"
	"html"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/internal/read/input"
	"github.com/spillstat/spillstat/internal/render"
	pages "github.com/spillstat/spillstat/internal/render/html"
	"github.com/spillstat/spillstat/metrics/scan"
	"github.com/spillstat/spillstat/report"
)

var update = flag.Bool("update", false, "rewrite the pictures in docs/images")

func load(path string, targets ...string) *report.Report {
	return input.Load(&scan.Scanner{Origins: true}, []string{path}, nil, targets)
}

func TestPictures(t *testing.T) {
	root := testenv.Root(t)
	t.Chdir(filepath.Join(root, "testdata/diff"))
	base, head := load("base.log", "gfx908"), load("head.log", "gfx908")
	save := func(name string, picture []byte) {
		if *update {
			if err := os.WriteFile(filepath.Join(root, "docs/images", name), picture, 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
	d := judged(base, head, nil) // by the default rules, as the pictured command is
	p := open(t, func(w io.Writer) error { return pages.Judged(w, d, nil) })
	p.scheme("light")
	p.want(".word", "FAIL")
	p.need("#occupancy .guide")
	p.settle()
	save("diff-page.png", run(p, chromedp.FullScreenshot(100)))

	ansi := written(t, func(w io.Writer) error {
		style := render.Style{Colour: true, Width: 110}
		return d.Document(false).Text(w, style)
	})
	p = open(t, terminal("$ spillstat diff base.log head.log --target gfx908\n"+ansi))
	p.wantIn(".c31", "FAIL")
	save("diff-terminal.png", run(p, chromedp.Screenshot(p.need("pre"))))
}

var painted = regexp.MustCompile("\x1b\\[([0-9;]+)m([^\x1b]*)\x1b\\[0m")

// terminal draws text with ANSI colours as a terminal would.
func terminal(ansi string) func(io.Writer) error {
	const style = `pre { display: inline-block; margin: 0; padding: 16px 20px; max-width: 110ch; white-space: pre-wrap;
		background: #14171c; color: #dde2e9; font: 14px/1.4 "DejaVu Sans Mono", monospace }
		.c1 { font-weight: bold } .c2 { opacity: .6 } .c31 { color: #ff8585 } .c32 { color: #5fd08d } .c33 { color: #e8b64e } .c36 { color: #6fd0dd }`
	text := painted.ReplaceAllStringFunc(html.EscapeString(ansi), func(run string) string {
		parts := painted.FindStringSubmatch(run)
		return fmt.Sprintf(`<span class="c%s">%s</span>`, strings.ReplaceAll(parts[1], ";", " c"), parts[2])
	})
	return func(w io.Writer) error {
		_, err := fmt.Fprintf(w, `<!DOCTYPE html><meta charset="utf-8"><style>%s</style><pre>%s</pre>`, style, text)
		return err
	}
}

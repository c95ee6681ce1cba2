package spillstat

import (
	"cmp"
	"io"
	"math"
	"path/filepath"
	"strings"

	"github.com/spillstat/spillstat/internal/model/config"
	"github.com/spillstat/spillstat/internal/read/source"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/judge/advice"
	"github.com/spillstat/spillstat/internal/judge/listing"
	"github.com/spillstat/spillstat/internal/read/input"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/internal/render/html"
	"github.com/spillstat/spillstat/metrics"
)

var explainCommand = cli.Command{
	Name: "explain", Arguments: "INPUT [KERNEL]", Summary: "show where a kernel spills, whether it matters, and what to do",
	About: `Read a kernel's instructions. Show its loads from scratch and stores to it by
loop, source line and callee, with advice. With no KERNEL, rank the kernels of
the build by their traffic in loops.

INPUT is a binary, clang's assembly, or a folder or an archive of those. A log
gives only figures and advice. KERNEL is part of a name, and * is any text.
For source lines, compile with -gline-tables-only, or for nvcc with -lineinfo.

DEPTH is the number of loops around an instruction. Each instruction counts
once, however often it runs. The exit status is 2 if no kernel matches or the
input is damaged, and otherwise 0.`,
	Examples: `  spillstat explain build/libkernels.so
  spillstat explain build/ 'flash_attn*<128' --target gfx942
  spillstat explain kernels.cubin matmul -o matmul.html`,
	Setup: func(flags *pflag.FlagSet) cli.Runner {
		o := &explainOptions{}
		cli.CountVar(flags, &o.query.Top, "top", 1, "show the worst `N` kernels")
		flags.StringVar(&o.sourceDir, "source-dir", ".", "show source files under `DIR` too, and not only those of the project")
		o.input.declare(flags)
		o.output.Declare(flags, cli.Table, cli.JSON, cli.Markdown, cli.HTML)
		return o.run
	},
}

type explainOptions struct {
	input     inputFlags
	output    cli.Output
	query     listing.Query
	sourceDir string
}

func (o *explainOptions) run(s cli.Streams, args []string) (int, error) {
	if len(args) > 2 {
		return 0, cli.Usagef("explain takes one INPUT and at most one KERNEL, and got %d arguments; give the folder that holds the inputs", len(args))
	}
	paths := args[:min(len(args), 1)]
	if err := cmp.Or(o.input.validate(paths), o.output.Validate(paths)); err != nil {
		return 0, err
	}
	o.query.Filters = args[1:]

	o.input.need(metrics.DecodeFigures)
	o.input.scanner.Origins = true
	defer o.input.scanner.Close()
	build := o.input.load(s, paths)
	if len(build.Kernels)+len(build.Gaps) == 0 {
		build.Gaps = []metrics.Gap{{Input: paths[0], Cause: "no kernels found", Cure: "give a binary, assembly or a build log"}}
	}
	e := advice.Explain(listing.New(build, o.query), o.mostShown(), input.ProfilesAtOrigins)

	var err error
	if len(e.Explained) > 0 || o.output.Format == cli.JSON {
		beside := filepath.Dir(paths[0])
		finder := source.NewFinder([]string{config.Root(), o.sourceDir}, []string{o.sourceDir, paths[0], beside, filepath.Join(beside, "..")})
		for _, explained := range e.Explained {
			finder.Attach(explained.Profile)
		}
		err = o.write(s, e, strings.Join(args, " "))
	}
	render.Problems(s.Err, e.Warnings, e.Gaps, cli.StyleOf(s.Err))
	if len(e.Gaps) > 0 {
		return cli.CannotTell, err
	}
	return cli.Fine, err
}

// mostShown returns how many kernels some output can show, so that no others are decoded in detail.
func (o *explainOptions) mostShown() int {
	switch {
	case o.output.Wants(cli.JSON) || o.query.Top > 0:
		return math.MaxInt
	case o.output.Wants(cli.HTML):
		return html.MostRanked
	}
	return render.MostRanked
}

func (o *explainOptions) write(s cli.Streams, e *advice.Explanation, subject string) error {
	return o.output.WriteAll(s, func(w io.Writer, format string, style render.Style) error {
		switch format {
		case cli.JSON:
			return render.ExplainJSON(w, e)
		case cli.Markdown:
			return render.ExplainMarkdown(w, e)
		case cli.HTML:
			return html.Explain(w, e, subject)
		}
		return render.Explain(w, e, style)
	})
}

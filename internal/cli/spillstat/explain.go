package spillstat

import (
	"cmp"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/judge/finding"
	"github.com/spillstat/spillstat/internal/model/config"
	"github.com/spillstat/spillstat/internal/read/input"
	"github.com/spillstat/spillstat/internal/read/source"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/internal/render/html"
	"github.com/spillstat/spillstat/metrics"
)

var explainCommand = cli.Command{
	Name: "explain", Arguments: "INPUT [KERNEL]", Summary: "show where a kernel spills, whether it matters, and what to do",
	About: `Read a kernel's instructions. Show what holds its registers, what each loop
does, and where it uses scratch, with advice. With no KERNEL, rank the kernels
of the build by their traffic in loops. The worst instance of a template stands
for the others.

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
		cli.CountVar(flags, &o.question.Top, "top", 1, "show the worst `N` kernels")
		flags.BoolVar(&o.question.Expand, "expand", false, "list every kernel and row, and fold no template")
		flags.StringVar(&o.sourceDir, "source-dir", ".", "show source files under `DIR` too, and not only those of the project")
		o.input.declare(flags)
		cli.DeclareLaunches(flags, &o.input.launches)
		o.output.Declare(flags, cli.Table, cli.JSON, cli.Markdown, cli.HTML)
		return o.run
	},
}

type explainOptions struct {
	input     inputFlags
	output    cli.Output
	question  finding.Question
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
	q := o.question
	q.Filters, q.Profiles = args[1:], input.ProfilesAtOrigins
	q.Leads, q.Each = render.MostRanked, o.output.Wants(cli.JSON)
	if o.output.Wants(cli.HTML) {
		q.Leads = html.MostRanked
	}

	o.input.need(metrics.DecodeFigures)
	o.input.scanner.Origins = true
	defer o.input.scanner.Close()
	build := o.input.load(s, paths)
	if len(build.Kernels)+len(build.Gaps) == 0 {
		build.Gaps = []metrics.Gap{{Input: paths[0], Cause: "no kernels found", Cure: "give a binary, assembly or a build log"}}
	}
	e := finding.Explain(build, q)

	var err error
	if e.Matched > 0 || o.output.Format == cli.JSON {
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

func (o *explainOptions) write(s cli.Streams, e *finding.Explanation, subject string) error {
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

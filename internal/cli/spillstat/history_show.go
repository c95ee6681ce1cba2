package spillstat

import (
	"io"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/judge/trend"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/internal/render/html"
	"github.com/spillstat/spillstat/internal/repo/history"
)

var showCommand = cli.Command{
	Name: "history show", Arguments: "[RANGE]", Summary: "list the commits at which kernels' figures moved",
	About: `List the recorded commits at which the figures of kernels moved, newest first,
and mark each change of compiler. A kernel is followed through its renames.

RANGE is as for git log, such as v1.2..main, and is HEAD by default. At a merge
only the first parent is followed. The exit status is 2 if nothing is recorded,
a move may be missing or --filter matches no kernel, and otherwise 0.`,
	Examples: `  spillstat history show --filter attend
  spillstat history show v1.2..origin/main -o history.html`,
	Setup: func(flags *pflag.FlagSet) cli.Runner {
		o := &showOptions{}
		flags.StringArrayVar(&o.filters, "filter", nil, "keep kernels that ever had `TEXT` in their name or location; * is any text; may repeat")
		flags.BoolVar(&o.expand, "expand", false, "list every change of a commit, not the first ten")
		cli.DeclareEnums(flags, &o.enums, new([]string))
		o.output.Declare(flags, cli.Table, cli.JSON, cli.Markdown, cli.HTML)
		return o.run
	},
}

type showOptions struct {
	filters []string
	expand  bool
	enums   *demangle.Enums
	output  cli.Output
}

func openHistory(job string) (*history.Store, error) {
	repo, err := openClone()
	if err != nil {
		return nil, err
	}
	return history.Open(repo, job)
}

func (o *showOptions) run(s cli.Streams, args []string) (int, error) {
	if len(args) > 1 {
		return 0, cli.Usagef("give one range, such as v1.2..main; a kernel's name goes after --filter")
	}
	store, err := openHistory("")
	if err != nil {
		return 0, err
	}
	t, err := trend.Read(store, append(args, "HEAD")[0], o.filters, o.enums)
	if err != nil {
		return 0, err
	}
	err = o.output.WriteAll(s, func(w io.Writer, format string, style render.Style) error {
		switch format {
		case cli.JSON:
			return render.TrendJSON(w, t)
		case cli.Markdown:
			return render.Trend(t, o.expand).Markdown(w)
		case cli.HTML:
			return html.Trend(w, t)
		}
		return render.Trend(t, o.expand).Text(w, style)
	})
	render.Problems(s.Err, t.Warnings, t.Gaps, cli.StyleOf(s.Err))
	if len(t.Gaps) > 0 {
		return cli.CannotTell, err
	}
	return cli.Fine, err
}

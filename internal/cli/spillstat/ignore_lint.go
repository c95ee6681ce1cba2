package spillstat

import (
	"io"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/judge/listedit"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/metrics"
)

var lintCommand = cli.Command{
	Name: "ignore lint", Arguments: "LIST [INPUT...]", Summary: "report what is wrong with a list",
	About: `Report duplicate, shadowed, expired and undemanglable entries, and wildcards that
cover more than they seem to. With an input, also report stale entries. The exit
status is 1 if there is a problem.

` + aboutLists,
	Examples: `  spillstat ignore lint spills.txt
  spillstat ignore lint spills.txt metrics.log`,
	Setup: func(flags *pflag.FlagSet) cli.Runner {
		o := &lintOptions{}
		o.build.declare(flags)
		o.output.Declare(flags, cli.Table, cli.JSON)
		return o.run
	},
}

type lintOptions struct {
	build  evidenceFlags
	output cli.Output
}

func (o *lintOptions) run(s cli.Streams, args []string) (int, error) {
	list, inputs, err := o.build.openList(args, &o.output, listedit.Open)
	if err != nil {
		return 0, err
	}
	var (
		evidence *listedit.Evidence
		gaps     []metrics.Gap
		warnings []string
	)
	if len(inputs) > 0 {
		evidence, gaps = o.build.load(s, inputs)
		warnings = evidence.Report.Warnings
		if len(gaps) > 0 {
			evidence = nil
		}
	}
	problems := listedit.Lint(list, evidence, o.build.policy.Now, o.build.input.enums)

	write := func(w io.Writer, format string, _ render.Style) error {
		if format == cli.JSON {
			return render.LintJSON(w, list.Name(), list.Len(), problems, gaps, warnings)
		}
		return render.Lint(w, list.Name(), list.Len(), problems)
	}
	err = o.output.WriteAll(s, write)
	render.Problems(s.Err, warnings, gaps, cli.StyleOf(s.Err))
	return cli.StatusOf(rule.Conclude(len(problems) > 0, len(gaps) > 0)), err
}

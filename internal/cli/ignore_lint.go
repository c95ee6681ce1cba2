package cli

import (
	"cmp"
	"io"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/command"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/internal/upkeep"
	"github.com/spillstat/spillstat/metrics"
)

var lintCommand = command.Command{
	Name: "ignore lint", Arguments: "LIST [INPUT...]", Summary: "report what is wrong with a list",
	About: `Report duplicate, shadowed, expired and undemanglable entries, and wildcards that
cover more than they seem to. With an input, also report stale entries. The exit
status is 1 if there is a problem.

` + aboutLists,
	Examples: `  spillstat ignore lint spills.txt
  spillstat ignore lint spills.txt metrics.log`,
	Setup: func(flags *pflag.FlagSet) command.Runner {
		o := &lintOptions{}
		o.build.declare(flags)
		o.output.Declare(flags, command.Table, command.JSON)
		return o.run
	},
}

type lintOptions struct {
	build  evidenceFlags
	output command.Output
}

func (o *lintOptions) run(s command.Streams, args []string) (int, error) {
	path, inputs, err := splitList(args)
	if err := cmp.Or(err, o.output.Validate(args)); err != nil {
		return 0, err
	}
	list, err := upkeep.Open(path, o.build.options())
	if err != nil {
		return 0, err
	}
	var (
		evidence *upkeep.Evidence
		gaps     []metrics.Gap
		warnings []string
	)
	if len(inputs) > 0 {
		evidence, gaps = o.build.load(s, inputs)
		if warnings = evidence.Report.Warnings; len(gaps) > 0 {
			evidence = nil
		}
	}
	problems := upkeep.Lint(list, evidence, o.build.policy.Now, o.build.input.enums)

	write := func(w io.Writer, format string, _ render.Style) error {
		if format == command.JSON {
			return render.LintJSON(w, path, list.Len(), problems, gaps, warnings)
		}
		return render.Lint(w, path, list.Len(), problems)
	}
	err = o.output.WriteAll(s, write)
	render.Problems(s.Err, warnings, gaps, command.StyleOf(s.Err))
	switch {
	case len(problems) > 0:
		return command.Findings, err
	case len(gaps) > 0:
		return command.CannotTell, err
	}
	return command.Fine, err
}

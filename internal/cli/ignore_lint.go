package cli

import (
	"cmp"
	"io"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/internal/upkeep"
	"github.com/spillstat/spillstat/metrics"
)

var lintCommand = command{
	name: "ignore lint", arguments: "LIST [INPUT...]", summary: "report what is wrong with a list",
	about: `Report duplicate, shadowed, expired and undemanglable entries, and wildcards that
cover more than they seem to. With an input, also report stale entries. The exit
status is 1 if there is a problem.

` + aboutLists,
	examples: `  spillstat ignore lint spills.txt
  spillstat ignore lint spills.txt metrics.log`,
	setup: func(flags *pflag.FlagSet) runner {
		o := &lintOptions{}
		o.build.declare(flags)
		o.output.declare(flags, formatTable, formatJSON)
		return o.run
	},
}

type lintOptions struct {
	build  evidenceFlags
	output outputFlags
}

func (o *lintOptions) run(s Streams, args []string) (int, error) {
	path, inputs, err := splitList(args)
	if err := cmp.Or(err, o.output.validate(args)); err != nil {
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
		if format == formatJSON {
			return render.LintJSON(w, path, len(list.Entries()), problems, gaps, warnings)
		}
		return render.Lint(w, path, len(list.Entries()), problems)
	}
	err = o.output.writeAll(s, write)
	render.Problems(s.Err, warnings, gaps, styleOf(s.Err))
	switch {
	case len(problems) > 0:
		return exitFindings, err
	case len(gaps) > 0:
		return exitCannotTell, err
	}
	return exitFine, err
}

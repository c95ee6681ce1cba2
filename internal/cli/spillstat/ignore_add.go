package spillstat

import (
	"errors"
	"strings"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/judge/listedit"
)

var addCommand = cli.Command{
	Name: "ignore add", Arguments: "LIST INPUT... --reason TEXT", Summary: "accept the kernels that fail now",
	About: `Add the kernels that fail now to a list, with today's figures as ceilings.
Targets whose figures differ get an entry each. A kernel that has outgrown or
outlived its entry gets that entry renewed. A list that does not exist is created.

` + aboutLists,
	Examples: `  spillstat ignore add spills.txt metrics.log --reason 'the state does not fit'
  spillstat ignore add spills.txt build/ --filter attend --reason 'until the rewrite' --expires 2099-03-01`,
	Setup: func(flags *pflag.FlagSet) cli.Runner {
		var (
			addition listedit.Addition
			build    evidenceFlags
			edit     editFlags
		)
		declareAddition(flags, &addition)
		flags.StringArrayVar(&addition.Filters, "filter", nil, "add the kernels with `TEXT` in their name or location instead; may repeat")
		build.declare(flags)
		edit.declare(flags)

		return func(s cli.Streams, args []string) (int, error) {
			if strings.TrimSpace(addition.Reason) == "" {
				return 0, cli.Usagef("say with --reason why the kernels are accepted")
			}
			list, inputs, err := build.openList(args, &edit.output, listedit.OpenOrNew)
			if err != nil {
				return 0, err
			}
			addition.Targets = build.input.targets
			unjudged := 0
			err = edit.apply(s, list, &build, inputs, func(outcome *listedit.Outcome, evidence *listedit.Evidence) error {
				err := outcome.Add(evidence, addition)
				unjudged = outcome.Unjudged
				return err
			})
			if err == nil && unjudged > 0 {
				err = errors.New(phrase.Count(unjudged, "kernel") + " could not be judged, so the build does not pass yet; name those to accept with --filter")
			}
			return cli.Fine, err
		}
	},
}

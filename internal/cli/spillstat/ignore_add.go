package spillstat

import (
	"errors"
	"strings"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/ignorelist"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/judge/listedit"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/scan"
)

var addCommand = cli.Command{
	Name: "ignore add", Arguments: "LIST INPUT... --reason TEXT", Summary: "accept the kernels that fail now",
	About: `Add the kernels that fail now to a list, with today's figures as ceilings.
Targets whose figures differ get an entry each. A kernel that has outgrown or
outlived its entry gets that entry renewed. A list that does not exist is created.

With --base or --against, accept what fails that diff instead: each harm, up to
today's figure, and each rule that is newly broken.

` + aboutLists,
	Examples: `  spillstat ignore add spills.txt metrics.log --reason 'the state does not fit'
  spillstat ignore add spills.txt build/ --filter attend --reason 'until the rewrite' --expires 2099-03-01
  spillstat ignore add spills.txt build/ --against origin/main --reason 'the sum needs doubles'`,
	Setup: func(flags *pflag.FlagSet) cli.Runner {
		var (
			addition listedit.Addition
			build    evidenceFlags
			edit     editFlags
			compared = diffOptions{options: diff.Defaults()}
		)
		declareAddition(flags, &addition)
		flags.StringArrayVar(&addition.Filters, "filter", nil, "add the kernels with `TEXT` in their name or location instead; may repeat")
		flags.StringVar(&compared.base, "base", "", "accept the regressions since `INPUT`")
		compared.declareAgainst(flags, "accept the regressions since")
		cli.DeclareMissing(flags, &compared.options.Missing)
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
			if compared.base != "" || compared.against != "" {
				return cli.Fine, addRegressions(s, list, inputs, addition, &compared, &build, &edit)
			}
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

// addRegressions accepts what fails a diff of the inputs with the base that compared names.
func addRegressions(s cli.Streams, list *ignorelist.List, inputs []string, a listedit.Addition, compared *diffOptions, build *evidenceFlags, edit *editFlags) error {
	if err := compared.validateBase(); err != nil {
		return err
	}
	build.input.need(metrics.DecodeBytes)
	build.input.scanner.Origins = true
	defer build.input.scanner.Close()
	compared.output = edit.output
	return edit.apply(s, list, build, inputs, func(outcome *listedit.Outcome, evidence *listedit.Evidence) error {
		base, _, err := compared.loadBase(s, &build.input, evidence.Report, evidence.Policy)
		if err != nil {
			return err
		}
		scan.DecodeChanged(base, evidence.Report)
		filter := filterOf(a.Filters, build.input.enums)
		return outcome.AddRegressions(evidence, filter.Compare(compared.options, base, evidence.Report), a)
	})
}

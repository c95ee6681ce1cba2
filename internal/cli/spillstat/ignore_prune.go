package spillstat

import (
	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/judge/listedit"
)

var pruneCommand = cli.Command{
	Name: "ignore prune", Arguments: "LIST INPUT...", Summary: "remove entries that are no longer needed",
	About: `Remove the entries whose kernels are now within the limit. An entry whose kernel
is not in the input stays, since a partial build proves nothing. With --target,
only the entries that name just those targets are changed.

` + aboutLists,
	Examples: `  spillstat ignore prune spills.txt metrics.log --dry-run
  spillstat ignore prune spills.txt build/ --absent --tighten --follow-renames`,
	Setup: func(flags *pflag.FlagSet) cli.Runner {
		var (
			pruning listedit.Pruning
			build   evidenceFlags
			edit    editFlags
		)
		flags.BoolVar(&pruning.Absent, "absent", false, "also remove entries that match nothing: the input is the whole build")
		flags.BoolVar(&pruning.Tighten, "tighten", false, "lower ceilings to today's figures")
		flags.BoolVar(&pruning.FollowRenames, "follow-renames", false, "rewrite entries whose kernel has a new signature")
		build.declare(flags)
		edit.declare(flags)

		return func(s cli.Streams, args []string) (int, error) {
			list, inputs, err := build.openList(args, &edit.output, listedit.Open)
			if err != nil {
				return 0, err
			}
			return cli.Fine, edit.apply(s, list, &build, inputs, func(outcome *listedit.Outcome, evidence *listedit.Evidence) error {
				return outcome.Prune(evidence, pruning)
			})
		}
	},
}

package cli

import (
	"cmp"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/upkeep"
)

var pruneCommand = command{
	name: "ignore prune", arguments: "LIST INPUT...", summary: "remove entries that are no longer needed",
	about: `Remove the entries whose kernels are now within the limit. An entry whose kernel
is not in the input stays, since a partial build proves nothing.

` + aboutLists,
	examples: `  spillstat ignore prune spills.txt metrics.log --dry-run
  spillstat ignore prune spills.txt build/ --absent --tighten --follow-renames`,
	setup: func(flags *pflag.FlagSet) runner {
		var (
			pruning upkeep.Pruning
			build   evidenceFlags
			edit    editFlags
		)
		flags.BoolVar(&pruning.Absent, "absent", false, "also remove entries that match nothing: the input is the whole build")
		flags.BoolVar(&pruning.Tighten, "tighten", false, "lower ceilings to today's figures")
		flags.BoolVar(&pruning.FollowRenames, "follow-renames", false, "rewrite entries whose kernel has a new signature")
		build.declare(flags)
		edit.declare(flags)

		return func(s Streams, args []string) (int, error) {
			path, inputs, err := splitList(args)
			if err := cmp.Or(err, edit.output.validate(args)); err != nil {
				return 0, err
			}
			list, err := upkeep.Open(path, build.options())
			if err != nil {
				return 0, err
			}
			return exitFine, edit.apply(s, list, &build, inputs, func(outcome *upkeep.Outcome, evidence *upkeep.Evidence) error {
				return outcome.Prune(evidence, pruning)
			})
		}
	},
}

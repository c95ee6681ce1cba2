package cli

import (
	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/ignorelist"
	"github.com/spillstat/spillstat/internal/command"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/internal/upkeep"
)

var driverCommand = command.Command{
	Name: "ignore merge-driver", Arguments: "BASE OURS THEIRS [NAME]", Summary: "merge lists for git",
	About: `Merge three versions of a list into OURS, as a git merge driver. Entries merge as
in ignore sync, and a script's code by line. A conflict is left between markers,
with exit status 1. NAME is the file's name in messages.`,
	Examples: `  git config merge.spillstat.driver 'spillstat ignore merge-driver %O %A %B %P'
  echo 'spills.txt merge=spillstat' >> .gitattributes`,
	Setup: func(flags *pflag.FlagSet) command.Runner {
		var (
			options ignorelist.Options
			dryRun  bool
		)
		declareSet(flags, &options)
		declareDryRun(flags, &dryRun)

		return func(s command.Streams, args []string) (int, error) {
			if len(args) != 3 && len(args) != 4 {
				return 0, command.Usagef("name the base, our and their file: %%O %%A %%B")
			}
			var versions [3][]byte
			for i := range versions {
				var err error
				if versions[i], err = upkeep.ReadFile(args[i]); err != nil {
					return 0, err
				}
			}
			name := args[1]
			if len(args) == 4 {
				name = args[3]
			}
			merged, conflicts, err := upkeep.MergeFiles(versions[0], versions[1], versions[2], name, options)
			switch {
			case err != nil:
				return 0, err
			case dryRun:
				err = command.StdoutError(render.Patch(s.Out, name, string(versions[1]), string(merged), command.StyleOf(s.Out)))
			default:
				err = writeFile(args[1], merged)
			}
			if render.Problems(s.Err, conflicts, nil, command.StyleOf(s.Err)); len(conflicts) > 0 {
				return command.Findings, err
			}
			return command.Fine, err
		}
	},
}

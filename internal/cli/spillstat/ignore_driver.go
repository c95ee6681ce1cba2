package spillstat

import (
	"fmt"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/ignorelist"
	"github.com/spillstat/spillstat/internal/base/files"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/judge/listedit"
	"github.com/spillstat/spillstat/internal/render"
)

var driverCommand = cli.Command{
	Name: "ignore merge-driver", Arguments: "BASE OURS THEIRS [NAME]", Summary: "merge lists for git",
	About: `Merge three versions of a list into OURS, as a git merge driver. Entries merge as
in ignore sync, and a script's code by line. A conflict is left between markers,
with exit status 1. NAME is the file's name in messages.

With --install, the arguments are lists. Git will use the driver for them in
this clone, in every merge, rebase and cherry-pick.`,
	Examples: `  spillstat ignore merge-driver --install ci/spills.txt
  spillstat ignore merge-driver base.txt ours.txt theirs.txt --dry-run`,
	Setup: func(flags *pflag.FlagSet) cli.Runner {
		var (
			options ignorelist.Options
			dryRun  bool
			install bool
		)
		flags.BoolVar(&install, "install", false, "set up this clone to merge the named lists with the driver")
		cli.DeclareSet(flags, &options)
		declareDryRun(flags, &dryRun)

		return func(s cli.Streams, args []string) (int, error) {
			if install {
				return cli.Fine, installDriver(s, args, options, dryRun)
			}
			if len(args) != 3 && len(args) != 4 {
				return 0, cli.Usagef("name the base, our and their file: %%O %%A %%B")
			}
			var versions [3][]byte
			for i := range versions {
				var err error
				if versions[i], err = listedit.ReadFile(args[i]); err != nil {
					return 0, err
				}
			}
			name := args[1]
			if len(args) == 4 {
				name = args[3]
			}
			merged, conflicts, err := listedit.MergeFiles(versions[0], versions[1], versions[2], name, options)
			switch {
			case err != nil:
				return 0, err
			case dryRun:
				err = cli.StdoutError(render.Patch(s.Out, name, string(versions[1]), string(merged), cli.StyleOf(s.Out)))
			default:
				err = files.WriteBytes(args[1], merged)
			}
			render.Problems(s.Err, conflicts, nil, cli.StyleOf(s.Err))
			if len(conflicts) > 0 {
				return cli.Findings, err
			}
			return cli.Fine, err
		}
	},
}

func installDriver(s cli.Streams, paths []string, options ignorelist.Options, dryRun bool) error {
	if len(paths) == 0 {
		return errNoList
	}
	for _, path := range paths {
		if _, err := listedit.Open(path, options); err != nil {
			return err
		}
		driver, err := listedit.DriverFor(path, options.Set)
		if err != nil {
			return err
		}
		news := "would merge"
		if !dryRun {
			news = "merges"
			if err := driver.Install(); err != nil {
				return err
			}
		}
		if _, err := fmt.Fprintln(s.Out, render.Text(fmt.Sprintf("in this clone, git %s %s with: %s", news, path, driver.Command))); err != nil {
			return cli.StdoutError(err)
		}
	}
	return nil
}

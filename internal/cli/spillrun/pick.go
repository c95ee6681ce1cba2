//go:build linux

package spillrun

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/internal/run/gpu"
)

var pickCommand = cli.Command{
	Name:    "pick",
	Summary: "print the index of an idle GPU",
	About: `Sample the visible GPUs and print the runtime index of the idlest one that no
job has locked, or the UUID of a MIG instance. It reserves nothing: to run a job
on the GPU, use exec.

Exit status: 0 picked, 1 none is idle or every idle one is locked, 2 could not
query, 3 no GPU is present or visible.`,
	Examples: `  spillrun pick
  spillrun pick --wait 10m --exclude 0 --format json`,
	Setup: func(flags *pflag.FlagSet) cli.Runner {
		var f gpuFlags
		var output cli.Output
		all := flags.Bool("all", false, "print every idle GPU, best first")
		quiet := flags.BoolP("quiet", "q", false, "say only the idleness basis on standard error")
		output.Declare(flags, cli.Table, cli.JSON)
		f.declare(flags)
		return func(s cli.Streams, args []string) (int, error) {
			if len(args) > 0 {
				return 0, cli.Usagef("pick takes no arguments, and got %q", args[0])
			}
			options := f.options
			if !*quiet {
				options = f.announced(s.Err)
			}
			ranking, err := gpu.Pick(context.Background(), options)
			status := cli.Fine
			refusal, refused := errors.AsType[*gpu.Error](err)
			switch {
			case refused:
				printRefusal(s.Err, refusal)
				status = refusal.Status()
			case err != nil:
				return 0, err
			default:
				printClaim(s.Err, ranking[0], *quiet)
			}
			return status, output.WriteAll(s, func(w io.Writer, format string, _ render.Style) error {
				if format == cli.JSON {
					return writePickJSON(w, ranking, refusal)
				}
				return writePick(w, ranking, *all)
			})
		}
	},
}

//go:build linux

package spillrun

import (
	"context"
	"io"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/internal/run/gpu"
)

var gpusCommand = cli.Command{
	Name:    "gpus",
	Summary: "list the GPUs, and say which are idle",
	About: `List every AMD and NVIDIA GPU with its activity, its memory, and why it can or
cannot be picked. A figure that could not be read is n/a.

Exit status: 0 a visible GPU was read, 2 could not query, 3 no GPU is visible.`,
	Examples: `  spillrun gpus
  spillrun gpus --samples 10 --format json`,
	Setup: func(flags *pflag.FlagSet) cli.Runner {
		var f gpuFlags
		var output cli.Output
		output.Declare(flags, cli.Table, cli.JSON)
		f.declareSurvey(flags, 1)
		return func(s cli.Streams, args []string) (int, error) {
			if len(args) > 0 {
				return 0, cli.Usagef("gpus takes no arguments, and got %q", args[0])
			}
			m, err := gpu.Survey(context.Background(), f.options)
			if err != nil {
				return 0, err
			}
			err = output.WriteAll(s, func(w io.Writer, format string, _ render.Style) error {
				if format == cli.JSON {
					return writeGPUsJSON(w, m)
				}
				return writeGPUs(w, m)
			})
			if refusal := m.Refusal(); refusal != nil && refusal.Status() != cli.Findings {
				printRefusal(s.Err, refusal)
				return refusal.Status(), err
			}
			render.Problems(s.Err, append(m.Gaps, m.Warnings...), nil, cli.StyleOf(s.Err))
			return cli.Fine, err
		}
	},
}

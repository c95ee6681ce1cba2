//go:build linux

package spillrun

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"time"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/internal/run/gpu"
	"github.com/spillstat/spillstat/internal/run/process"
	"github.com/spillstat/spillstat/metrics"
)

// refusedBase is added to pick's statuses, which a test runner's own would be taken for.
const refusedBase = 120

var execCommand = cli.Command{
	Name:      "exec",
	Arguments: "[--] COMMAND [ARG]...",
	Summary:   "run a command on an idle GPU that no other job gets",
	About: `Lock an idle GPU and run COMMAND with that GPU as its only one. The command
inherits the lock, which lasts as long as the job even if spillrun is killed.
The flags below go before COMMAND: all that follows it is its own.

Exit status: the command's, or 128+N if signal N ended it. Otherwise 2 bad
usage, 121 no GPU is idle and unlocked, 122 could not query, 123 no GPU,
124 timed out, 126 cannot run the command, 127 command not found.`,
	Examples: `  spillrun exec -- pytest tests/gpu
  spillrun exec --wait 10m --timeout 1h -- ctest --output-on-failure`,
	Setup: func(flags *pflag.FlagSet) cli.Runner {
		f := execFlags{job: process.JobOptions{Grace: 10 * time.Second}}
		flags.SetInterspersed(false)
		durationVar(flags, &f.job.Timeout, "timeout", "end the command and its process group after `TIME`")
		durationVar(flags, &f.job.Grace, "kill-after", "at the timeout, leave `TIME` between SIGTERM and SIGKILL (default 10s)")
		flags.BoolVarP(&f.quiet, "quiet", "q", false, "say only the idleness basis on standard error")
		f.gpu.declare(flags)
		return f.run
	},
}

type execFlags struct {
	gpu   gpuFlags
	job   process.JobOptions
	quiet bool
}

func (f *execFlags) run(s cli.Streams, args []string) (int, error) {
	if len(args) == 0 {
		return 0, cli.Usagef("exec needs a command to run")
	}
	failed := func(status int, err error) (int, error) {
		render.Problems(s.Err, nil, []metrics.Gap{{Cause: err.Error()}}, cli.StyleOf(s.Err))
		return status, nil
	}
	// A misspelt command should not first wait for a GPU.
	if _, err := exec.LookPath(args[0]); err != nil {
		return failed(process.StartStatus(err), err)
	}
	options := f.gpu.options
	if !f.quiet {
		options = f.gpu.announced(s.Err)
	}
	claim, err := gpu.Acquire(context.Background(), options)
	if refusal, ok := errors.AsType[*gpu.Error](err); ok {
		printRefusal(s.Err, refusal)
		return refusedBase + refusal.Status(), nil
	} else if err != nil {
		return 0, err
	}
	defer claim.Close()
	printClaim(s.Err, claim, f.quiet)

	cmd := exec.Command(args[0], args[1:]...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = claim.Environ(os.Environ()), s.In, s.Out, s.Err
	f.job.Inherit = claim.Lock
	status, err := process.RunJob(cmd, f.job)
	if err != nil {
		return failed(status, err)
	}
	return status, nil
}

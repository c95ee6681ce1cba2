//go:build linux

package spillrun

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/judge/listing"
	"github.com/spillstat/spillstat/internal/judge/policy"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/internal/run/bisect"
	"github.com/spillstat/spillstat/internal/run/checkout"
	"github.com/spillstat/spillstat/internal/run/process"
)

var bisectCommand = cli.Command{
	Name: "bisect", Arguments: "GOOD BAD --build COMMAND INPUT...", Summary: "find the commit that made a kernel worse",
	About: `Find the first commit at which spillstat diff against GOOD fails. A commit that
has recorded history is judged by that. Any other is built in a temporary
checkout, incrementally. Your own tree is only read.

Each INPUT is a file or folder that COMMAND makes, named from the working folder,
or - for what COMMAND prints. A commit that does not build is skipped.

The exit status is 0 if the commit was found. It is 2 if skips leave several
candidates, if BAD does not fail, or if either end cannot be judged.`,
	Examples: `  spillrun bisect v1.2 HEAD --build 'cmake -B build -G Ninja && ninja -C build' build/libkernels.so
  spillrun bisect v1.2 main --filter flash_attn --fail-on new-spill --build 'make -j8' build/`,
	Setup: func(flags *pflag.FlagSet) cli.Runner {
		o := &bisectOptions{request: bisect.Request{Compare: diff.Defaults(), Timeout: time.Hour}, settings: policy.Defaults()}
		r := &o.request
		flags.StringVar(&r.Build, "build", "", "build each commit with `COMMAND`")
		durationVar(flags, &r.Timeout, "timeout", "skip a commit whose build takes over `TIME` (default 1h)")
		flags.StringArrayVar(&o.filters, "filter", nil, "judge only the kernels with `TEXT` in their name or source, where * is any text; may repeat")
		declareTargets(flags, &r.Targets, "judge only the kernels for `TARGET`, such as gfx90a,gfx942")
		cli.DeclareComparison(flags, &r.Compare, &r.Triggers)
		flags.Lookup("fail-on").Usage = "take a commit for bad on `TRIGGER`, as spillstat diff does; may repeat"
		cli.DeclareRules(flags, &o.settings.Policy)
		cli.DeclareLists(flags, &o.settings)
		cli.DeclareEnums(flags, &r.Enums, new([]string))
		cli.Implied(flags, "code")
		flags.BoolVar(&r.NoHistory, "no-history", false, "build every commit, even one that is recorded")
		flags.StringVar(&r.Job, "job", "", "take the records that history record stored under `NAME`")
		flags.StringVar(&r.Logs, "logs", "", "keep the builds' logs in `DIR`, not in the user's cache")
		flags.BoolVarP(&o.verbose, "verbose", "v", false, "copy what the builds print to standard error")
		o.output.Declare(flags, cli.Table, cli.JSON)
		return o.run
	},
}

type bisectOptions struct {
	request  bisect.Request
	settings policy.Settings
	output   cli.Output
	filters  []string
	verbose  bool
}

// load completes the request.
func (o *bisectOptions) load(ctx context.Context, args []string) (err error) {
	r := &o.request
	if len(args) < 3 || r.Build == "" {
		return cli.Usagef("give GOOD, BAD, --build COMMAND, and the files or folders that it makes")
	} else if r.Timeout == 0 {
		return cli.Usagef("--timeout must be above 0")
	}
	if r.Repo, err = checkout.Open(ctx); err != nil {
		return err
	}
	r.Inputs = args[2:]
	for _, name := range r.Inputs {
		if filepath.IsAbs(name) || !filepath.IsLocal(filepath.Join(r.Repo.Prefix, name)) {
			return cli.Usagef("the input %s must be a relative path within the repository, since each commit is built in a temporary checkout", name)
		}
	}
	if r.Good, err = r.Repo.Resolve(ctx, args[0]); err != nil {
		return err
	}
	if r.Bad, err = r.Repo.Resolve(ctx, args[1]); err != nil {
		return err
	}
	o.settings.List.Enums = r.Enums
	o.settings.Targets = r.Targets
	if o.filters != nil {
		o.settings.Filter = gate.Filter{Keeps: listing.Matcher(o.filters, r.Enums), Text: "--filter " + strings.Join(o.filters, " or ")}
	}
	r.Policy, err = o.settings.Load(nil)
	return err
}

func (o *bisectOptions) run(s cli.Streams, args []string) (int, error) {
	if err := o.output.Validate(o.settings.Ignore); err != nil {
		return 0, err
	}
	if err := o.output.RemoveFiles(); err != nil {
		return 0, err
	}
	ctx, release := process.Interruptible()
	defer release()
	if err := o.load(ctx, args); err != nil {
		return 0, err
	}
	o.request.Say = func(news string) { fmt.Fprintln(s.Err, render.Text(news)) }
	if o.verbose {
		o.request.Echo = s.Err
	}
	res := bisect.Run(ctx, o.request)
	err := o.output.WriteAll(s, func(w io.Writer, format string, style render.Style) error {
		if format == cli.JSON {
			return writeBisectJSON(w, res)
		}
		return writeBisect(w, res, style)
	})
	render.Problems(s.Err, res.Warnings, res.Gaps, cli.StyleOf(s.Err))
	if res.Commit == nil {
		return cli.CannotTell, err
	}
	return cli.Fine, err
}

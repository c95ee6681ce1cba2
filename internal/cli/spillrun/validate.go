//go:build linux

package spillrun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/model/config"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/internal/run/checkout"
	"github.com/spillstat/spillstat/internal/run/process"
	"github.com/spillstat/spillstat/internal/run/toolchain"
	"github.com/spillstat/spillstat/internal/run/validate"
)

var validateCommand = cli.Command{
	Name: "validate", Arguments: "--patch FILE | --head REF", Summary: "run the lanes on a base and a patch, and judge the patch", ReadsConfig: true,
	About: `Check out the base twice in a temporary folder, apply the patch to one, and run
the lanes on both, on one idle GPU if there is one. Your own tree is only read.
The lanes come from the base's spillstat.toml, so a patch cannot choose its checks.

This runs the patch's code with your rights. It is no sandbox.

The exit status is 0 for PASS, 1 for BLOCK or NEEDS_WORK, and 2 for INCONCLUSIVE,
which is the best that a machine with no GPU can give.`,
	Examples: `  spillrun validate --patch fix.patch -o report.json -o comment.md
  spillrun validate --head HEAD --base origin/main --expect-kernel 'gemm<*>'
  git diff | spillrun validate --patch - --test 'python3 -m pytest tests/test_gemm.py'`,
	Setup: func(flags *pflag.FlagSet) cli.Runner {
		o := &validateOptions{flags: flags}
		r := &o.request
		flags.StringVar(&o.patch, "patch", "", "judge the patch in `FILE`, or - for standard input")
		flags.StringVar(&o.head, "head", "", "judge the commit `REF`, merged into the base")
		flags.StringVar(&o.base, "base", "HEAD", "compare with the commit `REF`")
		cli.ListFunc(flags, "lane", "run the lane `NAME`, and not all; may repeat", func(name string) error {
			o.lanes = append(o.lanes, name)
			return nil
		})
		flags.StringArrayVar(&o.tests, "test", nil, "also run `COMMAND` as a lane; may repeat")
		flags.StringVar(&r.NoTest, "no-test", "", "declare that no test exists, for `REASON`; this blocks the patch")
		flags.StringArrayVar(&r.Expected, "expect-kernel", nil, "require a launch of `PATTERN`, in which * is any text; may repeat")
		flags.StringArrayVar(&r.TestPaths, "test-path", nil, "also take paths like `PATTERN` for tests; may repeat")
		flags.BoolVar(&r.AllowTestChanges, "allow-test-changes", false, "only note a test of the base that fails on the patched code")
		cli.ListFunc(flags, "fail-on", "find fault with a kernel on `TRIGGER`, as spillstat diff does", r.Triggers.Add)
		flags.StringArrayVar(&r.PassEnv, "pass-env", nil, "let lanes see the variables like `PATTERN`; may repeat")
		flags.StringArrayVar(&r.CacheEnv, "cache-env", nil, "give each side an empty folder in `VARIABLE`; may repeat")
		flags.StringVar(&r.Label, "label", "", "name the run `TEXT` in its report")
		flags.StringVar(&r.Logs, "logs", "", "keep the logs in `DIR`, not in the user's cache")
		o.declare(flags)
		o.output.Declare(flags, cli.Table, cli.JSON, cli.Markdown)
		return o.run
	},
}

type validateOptions struct {
	hostFlags
	flags             *pflag.FlagSet
	request           validate.Request
	output            cli.Output
	patch, head, base string
	lanes, tests      []string
}

func (o *validateOptions) run(s cli.Streams, args []string) (int, error) {
	// An old report goes first, so that no way of failing leaves an earlier PASS.
	if err := o.output.Validate([]string{o.patch}); err != nil {
		return 0, err
	}
	if err := o.output.RemoveFiles(); err != nil {
		return 0, err
	}
	if (o.patch == "") == (o.head == "") || len(args) > 0 {
		return 0, cli.Usagef("give either --patch FILE or --head REF")
	}
	if err := o.readPatch(s.In); err != nil {
		return 0, err
	}
	ctx, release := process.Interruptible()
	defer release()
	if err := o.resolveCommits(ctx); err != nil {
		return 0, err
	}
	if err := o.configure(ctx); err != nil {
		return 0, err
	}
	if err := toolchain.CheckROCm(o.options.ROCm); err != nil {
		return 0, err
	}
	r := &o.request
	r.Host, r.Echo = o.resolve(s.Err)
	r.Say = func(news string) { fmt.Fprintln(s.Err, render.Text(news)) }
	report, cleanErr := validate.Run(ctx, *r)
	if cleanErr != nil {
		render.Problems(s.Err, []string{"the next run will remove what is left: " + cleanErr.Error()}, nil, cli.StyleOf(s.Err))
	}
	return report.ExitCode, o.output.WriteAll(s, func(w io.Writer, format string, style render.Style) error {
		switch format {
		case cli.JSON:
			return report.Write(w)
		case cli.Markdown:
			return render.Validation(report).Markdown(w)
		}
		return render.Validation(report).Text(w, style)
	})
}

func (o *validateOptions) readPatch(stdin io.Reader) (err error) {
	const limit = 256 << 20
	if o.patch == "" {
		return nil
	} else if o.patch != "-" {
		f, err := os.Open(o.patch)
		if err != nil {
			return err
		}
		defer f.Close()
		stdin = f
	}
	if o.request.Patch, err = io.ReadAll(io.LimitReader(stdin, limit+1)); len(o.request.Patch) > limit {
		err = fmt.Errorf("%s is larger than the limit of %d MiB", o.patch, limit>>20)
	}
	return err
}

func (o *validateOptions) resolveCommits(ctx context.Context) (err error) {
	r := &o.request
	if r.Repo, err = checkout.Open(ctx); err != nil {
		return err
	}
	if r.Base, err = r.Repo.Resolve(ctx, o.base); err != nil || o.head == "" {
		return err
	}
	if r.Head, err = r.Repo.Resolve(ctx, o.head); err == nil && r.Head == r.Base {
		err = cli.Usagef("the head is the base; give the target branch with --base")
	}
	return err
}

// configuration returns the file that the caller names, or else the base's. It may be nil.
func (o *validateOptions) configuration(ctx context.Context) (*config.File, error) {
	if !o.flags.Changed("config") {
		return o.request.TrustBase(ctx)
	}
	f, err := cli.LoadConfig(o.flags)
	if err != nil {
		return nil, err
	}
	return f, o.request.TrustFile(f)
}

// configure fills in the flags that were not given, and selects the lanes.
func (o *validateOptions) configure(ctx context.Context) error {
	f, err := o.configuration(ctx)
	if err != nil {
		return err
	}
	if f != nil {
		// The file may name outputs too, and their old reports must go even if it has a mistake.
		configErr := program.Configure(o.flags, f)
		removeErr := o.output.RemoveFiles()
		if err := cmp.Or(configErr, removeErr); err != nil {
			return err
		}
	}
	err = o.request.SelectLanes(f, o.lanes, o.tests)
	if _, ok := errors.AsType[validate.UsageError](err); ok {
		return cli.Usagef("%v", err)
	} else if err != nil {
		return err
	}
	if err := o.host.ReadCheck(f, o.request.Lanes); err != nil {
		return err
	}
	if o.flags.Changed("config") || o.flags.Changed("rules") {
		return o.readRules(os.ReadFile)
	}
	return o.readRules(func(path string) ([]byte, error) { return o.request.ReadFromBase(ctx, path) })
}

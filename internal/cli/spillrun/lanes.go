//go:build linux

package spillrun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/model/config"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/internal/run/lane"
	"github.com/spillstat/spillstat/internal/run/probe"
	"github.com/spillstat/spillstat/internal/run/process"
	"github.com/spillstat/spillstat/internal/run/toolchain"
	"github.com/spillstat/spillstat/junit"
)

var lanesCommand = cli.Command{
	Name: "lanes", Arguments: "[NAME...]", Summary: "run the test lanes of spillstat.toml", ReadsConfig: true,
	About: `Run the named lanes of spillstat.toml, or all. Print one row for each result,

  ROCKE_RESULT|group|subtest|status|message|tier

and then a summary. The work folder gets junit.xml, report.json and the logs.

The exit status is 1 if a row is red, 2 if nothing was measured or the run was
interrupted, and otherwise 0.`,
	Examples: `  spillrun lanes
  spillrun lanes pytest --verbose
  spillrun lanes --toolchain /opt/nightly --clean --wait 1h --exit-zero`,
	Setup: func(flags *pflag.FlagSet) cli.Runner {
		o := &lanesOptions{flags: flags}
		o.session.LockWait = time.Hour
		flags.BoolVar(&o.list, "list", false, "only list the lanes")
		flags.BoolVar(&o.exitZero, "exit-zero", false, "exit 0 whatever the rows say")
		flags.StringVar(&o.work, "work", "", "keep builds, logs and results in `DIR`, not in .spillrun beside the configuration")
		flags.BoolVarP(&o.session.Clean, "clean", "r", false, "empty each lane's folder first")
		durationVar(flags, &o.session.LockWait, "lock-wait", "wait up to `TIME` for another run in that folder (default 1h)")
		cli.DeclarePrefix(flags, &o.host.Converter.RowPrefix)
		o.declare(flags)
		o.output.Declare(flags, cli.Table, cli.JSON, cli.JUnit)
		return o.run
	},
}

type lanesOptions struct {
	hostFlags
	flags          *pflag.FlagSet
	session        lane.Session
	output         cli.Output
	work           string
	list, exitZero bool
}

func (o *lanesOptions) load(names []string) (lanes []config.Lane, err error) {
	f, err := cli.LoadConfig(o.flags)
	if err == nil && f == nil {
		err = cli.Usagef("there is no %s here to say what the lanes are", config.FileName)
	}
	if err != nil {
		return nil, err
	}
	lanes, err = f.Lanes(names...)
	if err == nil && len(lanes) == 0 {
		err = f.Errorf("", "it has no [[lane]]")
	}
	configErr := program.Configure(o.flags, f) // even after a mistake, since it names the outputs to remove
	if err := cmp.Or(err, configErr, o.output.Validate([]string{f.Name})); err != nil {
		return nil, err
	}
	if err := o.readRules(os.ReadFile); err != nil {
		return nil, err
	}
	if err := o.host.ReadCheck(f, lanes); err != nil {
		return nil, err
	}
	if err := toolchain.CheckROCm(o.options.ROCm); err != nil && !o.list {
		return nil, err
	}
	if o.session.Source, err = filepath.Abs(f.Dir); err == nil {
		o.session.Work, err = filepath.Abs(cmp.Or(o.work, filepath.Join(f.Dir, ".spillrun")))
	}
	return lanes, err
}

func (o *lanesOptions) run(s cli.Streams, names []string) (int, error) {
	lanes, err := o.load(names)
	if err != nil {
		if !o.list && o.output.Validate([]string{o.flags.Lookup("config").Value.String(), config.Find()}) == nil {
			err = errors.Join(err, o.output.RemoveFiles()) // or they would be taken for this run's
		}
		return 0, err
	}
	if o.list {
		for _, l := range lanes {
			fmt.Fprintf(s.Out, "%s\t%s\n", l.Name, l.Kind)
		}
		return cli.Fine, nil
	}
	if err := o.output.RemoveFiles(); err != nil {
		return 0, err
	}
	ctx, release := process.Interruptible()
	defer release()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	session, rows := &o.session, o.output.Aside(s)
	line := func(t *junit.Test) string { return render.RowOf(t).Line(o.host.Converter.RowPrefix) }
	session.Host, session.Echo = o.resolve(s.Err)
	session.Say = func(news string) { fmt.Fprintln(s.Err, render.Text(news)) }
	session.Probed = func(tools []probe.Tool) { _ = probe.WriteTable(s.Err, tools) }
	session.Row = func(t *junit.Test) {
		cli.AppendToRowLog(line(t))
		if _, err := io.WriteString(rows, line(t)); err != nil {
			stop(cli.StdoutError(err))
		}
	}
	runErr := session.Run(ctx, lanes)

	err = o.output.WriteAll(s, func(w io.Writer, format string, _ render.Style) error {
		switch format {
		case cli.JSON:
			return session.Report.Sorted().Write(w)
		case cli.JUnit:
			return session.WriteJUnit(w)
		}
		for i := 0; w != s.Out && i < len(session.Report.Tests); i++ {
			fmt.Fprint(w, line(&session.Report.Tests[i]))
		}
		return lane.Summarize(w, session.Results, session.Own)
	})
	render.Problems(s.Err, session.Report.Warnings, nil, cli.StyleOf(s.Err))
	if err := cmp.Or(runErr, err, context.Cause(ctx)); err != nil || o.exitZero {
		return cli.Fine, err
	}
	return cli.StatusOf(session.Verdict()), nil
}

package spillstat

import (
	"cmp"
	"io"
	"slices"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/judge/testsummary"
	"github.com/spillstat/spillstat/internal/read/input"
	"github.com/spillstat/spillstat/internal/render"
)

var summaryCommand = cli.Command{
	Name: "junit summary", Arguments: "FILE...", Summary: "count test results, and show which failures matter",
	About: `Count the results of test reports, and list failures, flaky and slowest tests.

A FILE is JUnit from any runner, result rows, a stored report, a folder or archive
of those, or - for standard input. The exit status is 1 if a test failed or errored,
and otherwise 2 if no test ran or a report is cut short.`,
	Examples: `  spillstat junit summary junit.xml --relevance relevance.json
  ./tests --gtest_output=xml:junit.xml; spillstat junit summary junit.xml --runner-status $?
  spillstat junit summary ctest.xml --kernels build/libkernels.so -o summary.md`,
	Setup: func(flags *pflag.FlagSet) cli.Runner {
		o := &summaryOptions{slowest: 5}
		o.tests.declare(flags)
		flags.IntVar(&o.runnerStatus, "runner-status", 0, "the runner exited with `N`; unless 0, a report without failures is one")
		cli.CountVar(flags, &o.slowest, "slowest", 0, "list the `N` slowest tests, not 5")
		flags.StringArrayVar(&o.builds, "kernels", nil, "join the kernels that tests launched to the build in `INPUT`; may repeat")
		o.build.declare(flags)
		o.output.Declare(flags, cli.Table, cli.Markdown, cli.JSON)
		return o.run
	},
}

type summaryOptions struct {
	tests                 testFlags
	runnerStatus, slowest int
	builds                []string
	build                 inputFlags
	output                cli.Output
}

func (o *summaryOptions) run(s cli.Streams, paths []string) (int, error) {
	if err := cmp.Or(o.build.validate(paths), o.build.validate(slices.Concat(paths, o.builds)),
		o.output.Validate(slices.Concat(paths, o.builds, o.tests.manifests))); err != nil {
		return 0, err
	}
	summary := &testsummary.Summary{MostSlow: o.slowest}
	if o.output.Wants(cli.JSON) {
		summary.All = new(testsummary.Store)
	}
	reader, gaps := o.tests.reader()
	notes := input.Tests(paths, s.In, reader, summary.Add)
	summary.Gaps, summary.Warnings = slices.Concat(gaps, notes.Gaps), notes.Warnings
	summary.Finish(o.runnerStatus)
	if len(o.builds) > 0 {
		build := o.build.load(s, o.builds)
		build.Gaps = gate.InputGaps(build, gate.Policy{})
		summary.JoinKernels(build)
	}

	write := func(w io.Writer, format string, style render.Style) error {
		switch format {
		case cli.JSON:
			return render.SummaryJSON(w, summary)
		case cli.Markdown:
			return render.Summary(summary).Markdown(w)
		}
		return render.Summary(summary).Text(w, style)
	}
	err := o.output.WriteAll(s, write)
	render.Problems(s.Err, summary.Warnings, summary.Gaps, cli.StyleOf(s.Err))
	return cli.StatusOf(summary.Verdict()), err
}

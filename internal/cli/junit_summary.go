package cli

import (
	"cmp"
	"io"
	"slices"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/command"
	"github.com/spillstat/spillstat/internal/gate"
	"github.com/spillstat/spillstat/internal/input"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/internal/triage"
)

var summaryCommand = command.Command{
	Name: "junit summary", Arguments: "FILE...", Summary: "count test results, and show which failures matter",
	About: `Count the results of test reports, and list failures, flaky and slowest tests.

A FILE is JUnit from any runner, result rows, a stored report, a folder or archive
of those, or - for standard input. The exit status is 1 if a test failed or errored,
and otherwise 2 if no test ran or a report is cut short.`,
	Examples: `  spillstat junit summary junit.xml --relevance relevance.json
  ./tests --gtest_output=xml:junit.xml; spillstat junit summary junit.xml --runner-status $?
  spillstat junit summary ctest.xml --kernels build/libkernels.so -o summary.md`,
	Setup: func(flags *pflag.FlagSet) command.Runner {
		o := &summaryOptions{slowest: 5}
		o.tests.declare(flags)
		flags.IntVar(&o.runnerStatus, "runner-status", 0, "the runner exited with `N`; unless 0, a report without failures is one")
		command.CountVar(flags, &o.slowest, "slowest", 0, "list the `N` slowest tests, not 5")
		flags.StringArrayVar(&o.builds, "kernels", nil, "join the kernels that tests launched to the build in `INPUT`; may repeat")
		o.build.declare(flags)
		o.output.Declare(flags, command.Table, command.Markdown, command.JSON)
		return o.run
	},
}

type summaryOptions struct {
	tests                 testFlags
	runnerStatus, slowest int
	builds                []string
	build                 inputFlags
	output                command.Output
}

func (o *summaryOptions) run(s command.Streams, paths []string) (int, error) {
	if err := cmp.Or(o.build.validate(paths), o.build.validate(slices.Concat(paths, o.builds)),
		o.output.Validate(slices.Concat(paths, o.builds, o.tests.manifests))); err != nil {
		return 0, err
	}
	summary := &triage.Summary{MostSlow: o.slowest}
	if o.output.Wants(command.JSON) {
		summary.All = new(triage.Store)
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
		case command.JSON:
			return render.SummaryJSON(w, summary)
		case command.Markdown:
			return render.SummaryMarkdown(w, summary)
		}
		return render.Summary(w, summary, style)
	}
	err := o.output.WriteAll(s, write)
	render.Problems(s.Err, summary.Warnings, summary.Gaps, command.StyleOf(s.Err))
	return command.StatusOf(summary.Verdict()), err
}

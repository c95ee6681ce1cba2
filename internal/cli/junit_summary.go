package cli

import (
	"cmp"
	"io"
	"slices"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/gate"
	"github.com/spillstat/spillstat/internal/input"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/internal/triage"
)

var summaryCommand = command{
	name: "junit summary", arguments: "FILE...", summary: "count test results, and show which failures matter",
	about: `Count the results of test reports, and list failures, flaky and slowest tests.

A FILE is JUnit from any runner, result rows, a stored report, a folder or archive
of those, or - for standard input. The exit status is 1 if a test failed or errored,
and otherwise 2 if no test ran or a report is cut short.`,
	examples: `  spillstat junit summary junit.xml --relevance relevance.json
  ./tests --gtest_output=xml:junit.xml; spillstat junit summary junit.xml --runner-status $?
  spillstat junit summary ctest.xml --kernels build/libkernels.so -o summary.md`,
	setup: func(flags *pflag.FlagSet) runner {
		o := &summaryOptions{slowest: 5}
		o.tests.declare(flags)
		flags.IntVar(&o.runnerStatus, "runner-status", 0, "the runner exited with `N`; unless 0, a report without failures is one")
		countVar(flags, &o.slowest, "slowest", 0, "list the `N` slowest tests, not 5")
		flags.StringArrayVar(&o.builds, "kernels", nil, "join the kernels that tests launched to the build in `INPUT`; may repeat")
		o.build.declare(flags)
		o.output.declare(flags, formatTable, formatMarkdown, formatJSON)
		return o.run
	},
}

type summaryOptions struct {
	tests                 testFlags
	runnerStatus, slowest int
	builds                []string
	build                 inputFlags
	output                outputFlags
}

func (o *summaryOptions) run(s Streams, paths []string) (int, error) {
	if err := cmp.Or(o.build.validate(paths), o.build.validate(slices.Concat(paths, o.builds)),
		o.output.validate(slices.Concat(paths, o.builds, o.tests.manifests))); err != nil {
		return 0, err
	}
	summary := &triage.Summary{MostSlow: o.slowest}
	if o.output.wants(formatJSON) {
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
		case formatJSON:
			return render.SummaryJSON(w, summary)
		case formatMarkdown:
			return render.SummaryMarkdown(w, summary)
		}
		return render.Summary(w, summary, style)
	}
	err := o.output.writeAll(s, write)
	render.Problems(s.Err, summary.Warnings, summary.Gaps, styleOf(s.Err))
	return exitStatus(summary.Verdict()), err
}

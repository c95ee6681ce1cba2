package spillstat

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/judge/finding"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/scan"
	"github.com/spillstat/spillstat/report"
)

var diffCommand = cli.Command{
	Name: "diff", Arguments: "BASE HEAD", Summary: "show what a change did to kernels, tests and timings",
	About: `Compare two builds, worst first.

BASE and HEAD are each a build log, a binary, a folder, an archive, JUnit, a
stored report, - for standard input, or a file in git as REF:PATH. With
--against REF, the base is recorded, and all the inputs together are the head.

The exit status is 1 for a regression or a kernel that newly breaks a rule, 2 if
the head is partial or cannot be judged, or the two have nothing in common, and
otherwise 0. A list's entry with accept=HARM lets that harm pass.

Triggers for --fail-on:
  regression   a kernel regressed, a test newly fails, or a timing is slower
  loop-scratch, new-spill, matrix, serialized, fp64, narrow, generic, copies,
  occupancy, spills, scratch, tests, timing
               only that part of a regression
  rule         a kernel newly breaks a rule of --max or --min, or the default
  added, removed, changed
               a kernel of that kind
  skipped, unmeasured, vanished
               a test of that kind
  any, none`,
	Examples: `  spillstat diff main.log metrics.log
  spillstat diff origin/main:ci/kernels.json build/ -o comment.md -o diff.html
  spillstat diff --against origin/main build/
  spillstat diff old.so new.so --fail-on new-spill,rule --threshold scratch=16
  spillstat diff last-night.xml tonight.xml --fail-on regression,vanished`,
	Setup: func(flags *pflag.FlagSet) cli.Runner {
		o := &diffOptions{options: diff.Defaults()}
		cli.DeclareComparison(flags, &o.options, &o.triggers)
		flags.StringVar(&o.base, "base", "", "take `INPUT` as BASE, and all the other inputs together as HEAD")
		o.declareAgainst(flags, "take as BASE")
		o.declareShown(flags, "change")
		cli.DeclareRules(flags, &o.settings.Policy)
		cli.DeclareLists(flags, &o.settings)
		cli.Implied(flags, "code")
		o.input.declare(flags)
		cli.DeclareLaunches(flags, &o.input.launches)
		o.output.Declare(flags, verdictFormats...)
		return o.run
	},
}

type diffOptions struct {
	gateFlags
	options  diff.Options
	triggers gate.Triggers
	base     string // or empty, if it is the first input or is recorded
}

func (o *diffOptions) run(s cli.Streams, paths []string) (int, error) {
	if err := o.validateBase(); err != nil {
		return 0, err
	}
	heads := paths
	switch {
	case o.base != "" && len(paths) > 0:
		paths = slices.Insert(slices.Clone(paths), 0, o.base)
	case o.against != "":
	case len(paths) == 2:
		o.base, heads = paths[0], paths[1:]
	default:
		return 0, cli.Usagef("diff takes two inputs, BASE and HEAD, and got %d; for a head of several, use --base BASE HEAD...", len(paths))
	}
	if err := cmp.Or(o.input.validate(paths), o.output.Validate(slices.Concat(paths, o.settings.Ignore))); err != nil {
		return 0, err
	}
	limits, err := o.loadPolicy(nil)
	if err != nil {
		return 0, err
	}
	o.input.need(max(limits.Decoding(), metrics.DecodeBytes))
	o.input.scanner.Origins = true
	defer o.input.scanner.Close()
	head := o.input.load(s, heads)
	base, baseName, err := o.loadBase(s, &o.input, head, limits)
	if err != nil {
		return 0, err
	}
	scan.DecodeChanged(base, head)
	if len(limits.MinKernels) > 0 && !comparesTests(base, heads) {
		head.Gaps = gate.InputGaps(head, limits)
	}
	d := gate.JudgeDiff(limits.Filter.Compare(o.options, base, head), limits, o.triggers)
	d.BaseName, d.HeadName, d.Enums = baseName, heads[0], o.input.enums
	err = o.writeVerdict(s, finding.OfDiff(d, o.told()), heads[:1])
	return cli.StatusOf(d.Verdict), err
}

// comparesTests reports whether the inputs cannot have been meant to hold kernels. A folder of
// test reports can: it may be a build that lacks its binaries.
func comparesTests(base *report.Report, heads []string) bool {
	return len(base.Kernels) == 0 && !slices.ContainsFunc(heads, func(path string) bool { return filepath.Ext(path) != ".xml" })
}

func (o *diffOptions) validateBase() error {
	if o.base != "" && o.against != "" {
		return cli.Usagef("--base and --against both name the base; give one")
	}
	return nil
}

// loadBase returns the base for a head, and its name. The head gets a gap if the base is too old a record.
func (o *diffOptions) loadBase(s cli.Streams, input *inputFlags, head *report.Report, limits gate.Policy) (_ *report.Report, name string, _ error) {
	if o.against == "" {
		return input.load(s, []string{o.base}), o.base, nil
	}
	store, err := openHistory(o.job)
	if err != nil {
		return nil, "", err
	}
	base, err := o.findBase(s, store, head)
	if err != nil {
		return nil, "", err
	}
	head.Gaps = slices.Concat(head.Gaps, o.doubtBase(base, head, limits))
	return input.stateLaunches(base.Record.Report(input.targets)), phrase.Commit(base.ID), nil
}

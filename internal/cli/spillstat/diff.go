package spillstat

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/judge/policy"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/internal/render/html"
	"github.com/spillstat/spillstat/metrics"
)

var diffCommand = cli.Command{
	Name: "diff", Arguments: "BASE HEAD", Summary: "show what a change did to kernels, tests and timings",
	About: `Compare two builds, worst first.

BASE and HEAD are each a build log, a binary, a folder, an archive, JUnit, a
stored report, - for standard input, or a file in git as REF:PATH. With
--against REF, the base is recorded, and all the inputs together are the head.

The exit status is 1 for a regression or a kernel that newly breaks a rule, 2 if
the head is partial or cannot be judged, or the two have nothing in common, and
otherwise 0.

Triggers for --fail-on:
  regression   a kernel regressed, a test newly fails, or a timing is slower
  loop-scratch, new-spill, occupancy, spills, scratch, tests, timing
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
		cli.ListFunc(flags, "fail-on", "exit 1 on `TRIGGER`, not on regression,rule; may repeat", o.triggers.Add)
		cli.Choices(flags, "fail-on", gate.TriggerNames...)
		cli.ListFunc(flags, "threshold", "tolerate `MOVE`, such as vgpr=4, scratch=10% or time=5%; may repeat", o.addThreshold)
		declareAgainst(flags, &o.against, "take as BASE")
		declareMissing(flags, &o.options.Missing)
		flags.BoolVar(&o.expand, "expand", false, "list every change, and fold no template")
		declareRules(flags, &o.settings.Policy)
		o.declareLists(flags)
		o.code.declare(flags, aboutCode+", and to tell whose code changed")
		o.input.declare(flags)
		o.output.Declare(flags, verdictFormats...)
		return o.run
	},
}

type diffOptions struct {
	gateFlags
	options  diff.Options
	triggers gate.Triggers
	expand   bool
}

func declareMissing(flags *pflag.FlagSet, share *float64) {
	flags.Func("max-missing", "take a build that lacks over `PERCENT` of the base for partial (default 10)", func(text string) (err error) {
		*share, err = policy.ParseMissing(text)
		return err
	})
}

func (o *diffOptions) addThreshold(text string) (err error) {
	name, amount, _ := strings.Cut(text, "=")
	isShare := strings.HasSuffix(amount, "%")
	if name == "time" && isShare {
		o.options.Time, err = policy.ParsePercent(amount)
		return err
	} else if name == "time" || amount == "" {
		return errors.New("a threshold is METRIC=NUMBER, METRIC=PERCENT% or time=PERCENT%")
	}
	terms, err := rule.ParseSum(name)
	if err != nil {
		return err
	}
	if len(terms) > 1 {
		return fmt.Errorf("a threshold is for one metric, and %s is a sum", name)
	}
	if o.options.Thresholds == nil {
		o.options.Thresholds = map[metrics.Metric]diff.Threshold{}
	}
	t := o.options.Thresholds[terms[0]]
	if isShare {
		t.Share, err = policy.ParsePercent(amount)
	} else if t.Amount, err = strconv.Atoi(amount); err != nil || t.Amount < 0 {
		err = fmt.Errorf("%q is no whole number or percentage", amount)
	}
	o.options.Thresholds[terms[0]] = t
	return err
}

func (o *diffOptions) run(s cli.Streams, paths []string) (int, error) {
	if len(paths) != 2 && o.against == "" {
		return 0, cli.Usagef("diff takes two inputs, BASE and HEAD, and got %d; join several with scan -o FILE.json", len(paths))
	}
	if err := cmp.Or(o.input.validate(paths), o.output.Validate(slices.Concat(paths, o.settings.Ignore))); err != nil {
		return 0, err
	}
	limits, err := o.loadPolicy(nil)
	if err != nil {
		return 0, err
	}
	sides, names, err := o.loadBoth(s, paths, limits)
	if err != nil {
		return 0, err
	}
	base, head := sides[0], sides[1]
	if limits.MinKernels > 0 {
		head.Gaps = gate.InputGaps(head, limits)
	}
	d := gate.JudgeDiff(o.options.Compare(base, head), limits, o.triggers)
	d.BaseName, d.HeadName, d.Enums = names[0], names[1], o.input.enums

	err = o.writeVerdict(s, verdictWriters{
		table:    func(w io.Writer, style render.Style) error { return render.Diff(w, d, style, o.expand) },
		json:     func(w io.Writer) error { return render.DiffJSON(w, d) },
		csv:      func(w io.Writer) error { return render.DiffCSV(w, d) },
		markdown: func(w io.Writer) error { return render.DiffMarkdown(w, d) },
		html:     func(w io.Writer) error { return html.Diff(w, d) },
		bulletin: func() *render.Bulletin { return render.DiffBulletin(d) },
		input:    names[1],
	})
	render.Problems(s.Err, d.Warnings, d.Gaps, cli.StyleOf(s.Err))
	return cli.StatusOf(d.Verdict), err
}

package spillstat

import (
	"cmp"
	"slices"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/judge/finding"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/judge/policy"
	"github.com/spillstat/spillstat/internal/read/compiledb"
	"github.com/spillstat/spillstat/internal/read/input"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

var checkCommand = cli.Command{
	Name: "check", Arguments: "INPUT...", Summary: "fail if a kernel breaks a limit",
	About: `Check every kernel of a build against limits.

` + aboutInputs + `

By default, neither a kernel nor its callees may spill a vector register, and no
loop may touch scratch. Where loops cannot be seen, as in a log, scratch=64 stands
in. With llama.cpp's script as the list, its vgpr+vgpr_spill=256 holds instead.
Your own rules replace these, unless --max default is among them. A rule that
ends in @amd, @nvidia or @TARGET is for those kernels only. The exit status is 0
for a pass, 1 if a kernel fails, and 2 if evidence is missing.

` + aboutMetrics(),
	Examples: `  make 2>&1 | spillstat check - --tee
  spillstat check dist/kernels.whl --ignore ci/spills.txt --min-kernels 600
  spillstat check metrics.log --ignore scripts/hip/gcn-cdna-vgpr-check.py
  spillstat check build/ --baseline ci/kernels.json --format github -o s.sarif
  spillstat check build/ --against origin/main
  spillstat check metrics.log --max vgpr_spill=0 --min occupancy=2`,
	Setup: func(flags *pflag.FlagSet) cli.Runner {
		o := &checkOptions{gateFlags: gateFlags{settings: policy.Defaults()}}
		cli.DeclareRules(flags, &o.settings.Policy)
		cli.DeclareLists(flags, &o.settings)
		flags.BoolVar(&o.settings.FailOnStale, "fail-on-stale", false, "fail if an entry of a list is of no use")
		o.declareBaseline(flags)
		o.declareAgainst(flags, "take as the baseline")
		o.declareShown(flags, "finding")
		flags.BoolVar(&o.tee, "tee", false, "pass standard input through as it comes")
		o.input.declareCode(flags, metrics.DecodeFigures, "also show code_size")
		o.input.declare(flags)
		cli.DeclareLaunches(flags, &o.input.launches)
		o.output.Declare(flags, verdictFormats...)
		return o.run
	},
}

type checkOptions struct {
	gateFlags
	updateBaseline bool
	tee            bool
}

func (o *checkOptions) validate(paths []string) error {
	if o.tee && !slices.Contains(paths, input.Stdin) {
		return cli.Usagef("--tee passes standard input through, so one input must be -")
	}
	return cmp.Or(o.input.validate(paths), o.validateBaseline(paths), o.output.Validate(slices.Concat(paths, o.settings.Ignore, []string{o.settings.BaselinePath})))
}

func (o *checkOptions) run(s cli.Streams, paths []string) (int, error) {
	if err := o.validate(paths); err != nil {
		return 0, err
	}
	limits, err := o.loadPolicy(func(path string) *report.Report { return o.readBaseline(s, path) })
	if err != nil {
		return 0, err
	}

	finish := func() error { return nil }
	if o.tee {
		tee := input.NewTee(s.In, o.output.Aside(s))
		s.In, finish = tee, tee.Finish
	}
	o.input.need(limits.Decoding())
	o.input.scanner.Origins = true
	defer o.input.scanner.Close()
	build := o.input.load(s, paths)
	teeErr := cli.StdoutError(finish())
	if o.against != "" {
		if limits.Baseline, err = o.recordedBaseline(s, build, limits); err != nil {
			return 0, err
		}
		limits.Baseline.Entries = policy.EntriesAt(limits.Baseline.Name, limits.Lists, o.settings.List)
	}
	res := gate.Check(build, limits)
	told := o.told()
	told.BuildDir = compiledb.Near(paths)
	err = o.writeVerdict(s, finding.OfCheck(res, told), paths)
	storeErr := o.storeBaseline(s, build, limits)
	return cli.StatusOf(res.Verdict), cmp.Or(storeErr, err, teeErr)
}

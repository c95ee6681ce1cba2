package spillstat

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/internal/repo/history"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// This file holds what check and diff do with --against.

func (f *gateFlags) declareAgainst(flags *pflag.FlagSet, verb string) {
	flags.Func("against", verb+" the recorded report of the merge base with `REF`; see history record", func(text string) error {
		f.against = text
		if text == "" { // from a variable that is not set
			return errors.New("must name a branch or a commit")
		}
		return nil
	})
	flags.StringVar(&f.job, "job", "", "with --against, take what history record stored under `NAME`")
	flags.UintVar(&f.maxDistance, "max-distance", 0, "with --against, trust a record up to `N` commits before the merge base")
}

// doubtAge returns a gap if an aged record may excuse what the merge base no longer has.
func (f *gateFlags) doubtAge(base *history.Base, build *report.Report, policies ...gate.Policy) []metrics.Gap {
	if !base.Aged || uint(base.Back) <= f.maxDistance {
		return nil
	}
	aged, later := f.input.stateLaunches(base.Record.Report(nil)), f.input.stateLaunches(base.Later.Report(nil))
	for _, p := range policies {
		if n := gate.Unconfirmed(build, aged, later, p); n > 0 {
			return []metrics.Gap{{
				Cause: fmt.Sprintf("the record of %s is too old to excuse %s: the %s up to the merge base may have brought a cure",
					phrase.Commit(base.ID), phrase.Count(n, "kernel"), phrase.Count(base.Back, "commit")),
				Cure: fmt.Sprintf("record the merge base or a later commit of %s, and run again; or trust this record with --max-distance %d", base.Ref, base.Back),
			}}
		}
	}
	return nil
}

// doubtBase is doubtAge for diff. That fails a new spill whatever the rules are, so the default ones
// count too.
func (o *diffOptions) doubtBase(base *history.Base, head *report.Report, limits gate.Policy) []metrics.Gap {
	if slices.Equal(o.triggers, gate.Triggers{"none"}) {
		return nil
	}
	return o.doubtAge(base, head, limits, gate.Policy{Filter: limits.Filter})
}

// findBase returns the record to compare a build with, and says which it is.
func (f *gateFlags) findBase(s cli.Streams, store *history.Store, build *report.Report) (*history.Base, error) {
	base, err := store.Base(f.against, history.PartsOf(build))
	if err != nil {
		return nil, err
	}
	_, err = fmt.Fprintln(f.output.Aside(s), render.Text("compared with "+base.String()))
	return base, cli.StdoutError(err)
}

// recordedBaseline returns the baseline of check.
func (o *checkOptions) recordedBaseline(s cli.Streams, build *report.Report, limits gate.Policy) (*gate.Baseline, error) {
	store, err := openHistory(o.job)
	if err != nil {
		return nil, err
	}
	base, err := o.findBase(s, store, build)
	if err != nil {
		return nil, err
	}
	recorded := o.input.stateLaunches(base.Record.Report(nil))
	build.Gaps = slices.Concat(build.Gaps, o.doubtAge(base, build, limits))
	build.Warnings = slices.Concat(build.Warnings, recorded.Warnings)
	return &gate.Baseline{Report: recorded, Name: phrase.Commit(base.ID), Missing: o.settings.Missing}, nil
}

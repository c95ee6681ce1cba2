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
func (o *checkOptions) recordedBaseline(s cli.Streams, build *report.Report) (*gate.Baseline, error) {
	store, err := openHistory(o.job)
	if err != nil {
		return nil, err
	}
	base, err := o.findBase(s, store, build)
	if err != nil {
		return nil, err
	}
	recorded := base.Report(nil)
	build.Warnings = slices.Concat(build.Warnings, recorded.Warnings)
	return &gate.Baseline{Report: recorded, Name: phrase.Commit(base.ID), Missing: o.settings.Missing}, nil
}

//go:build linux

package validate

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/patchverdict"
	"github.com/spillstat/spillstat/internal/model/config"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/internal/run/lane"
	"github.com/spillstat/spillstat/report"
)

// timedRuns is how often each side must have timed a case before a slowdown is believed.
const timedRuns = 3

// perf believes a slowdown only if it holds through more runs of each side, in turns. Their
// disagreement then counts as noise.
func (v *run) perf(ctx context.Context) error {
	const stage = patchverdict.Perf
	compared := 0
	var unconfirmed []string
	for _, t := range v.trials(func(l *config.Lane) bool { return l.Kind == config.Kernels }) {
		res := diff.Compare(timingsOnGPU(t.base), timingsOnGPU(t.head))
		for round := 2; round <= timedRuns && len(res.Timings) > 0 && res.Timings[0].Kind == diff.Regressed; round++ {
			v.Say("timing again: " + t.head.Lane.Name)
			v.base.timeAgain(ctx, t.base, round)
			v.head.timeAgain(ctx, t.head, round)
			res = diff.Compare(timingsOnGPU(t.base), timingsOnGPU(t.head))
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		for i := range res.Timings {
			switch c := &res.Timings[i]; {
			case c.Kind != diff.Regressed:
			case min(runsOf(t.base, c.Base.Name), runsOf(t.head, c.Head.Name)) < timedRuns:
				unconfirmed = append(unconfirmed, c.Head.Name)
			default:
				v.Find(patchverdict.ShouldFix, stage, "%s is %s", c.Head.Name, render.TimingText(c))
			}
		}
		compared += len(res.Timings) + res.TimingsUnchanged
	}
	switch slower := v.Charges(stage); {
	case slower > 0:
		v.Set(stage, patchverdict.Fail, "%d of %s slower", slower, phrase.Count(compared, "case"))
	case unconfirmed != nil:
		v.Set(stage, patchverdict.Skip, "seemed slower, and could not be timed again: %s", strings.Join(unconfirmed, ", "))
		v.Stages[stage].Required = true // a sign of harm that nothing cleared
	case compared == 0:
		v.Set(stage, patchverdict.Skip, "no case was timed on a GPU on both sides")
	default:
		v.Set(stage, patchverdict.Pass, "none of %s is slower", phrase.Count(compared, "case"))
	}
	return nil
}

// timeAgain adds the timings of another run to those of the first, whose set-up still stands.
func (s *side) timeAgain(ctx context.Context, first *lane.Result, round int) {
	l, r := *first.Lane, *s.runner
	l.Setup, r.Logs = nil, filepath.Join(r.Logs, fmt.Sprint("run-", round))
	first.Timings = append(first.Timings, r.Run(ctx, &l).Timings...)
}

func timingsOnGPU(r *lane.Result) *report.Report {
	return &report.Report{Timings: slices.DeleteFunc(slices.Clone(r.Timings), func(t report.Timing) bool { return t.OnCPU })}
}

func runsOf(r *lane.Result, name string) int {
	return len(slices.DeleteFunc(timingsOnGPU(r).Timings, func(t report.Timing) bool { return t.Name != name }))
}

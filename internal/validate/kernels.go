//go:build linux

package validate

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/config"
	"github.com/spillstat/spillstat/internal/gate"
	"github.com/spillstat/spillstat/internal/lane"
	"github.com/spillstat/spillstat/internal/mangled"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/internal/target"
	"github.com/spillstat/spillstat/internal/validation"
	"github.com/spillstat/spillstat/internal/words"
	"github.com/spillstat/spillstat/report"
)

// This file holds the stages about kernels: what launched, what spills, and how long it takes.

// launched returns the kernels that the head was seen to launch on the claimed GPU.
func (v *run) launched() (names []string) {
	for _, r := range v.head.results {
		if r.OnGPU {
			names = append(names, r.Launched...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func (v *run) receipt() {
	const stage = validation.Receipt
	launched := v.launched()
	unseen := slices.DeleteFunc(slices.Clone(v.Expected), func(pattern string) bool {
		patterns := []string{mangled.Bare(pattern), mangled.Bare(pattern) + "(*"}
		return slices.ContainsFunc(launched, func(name string) bool {
			return matchesAny(patterns, name) || matchesAny(patterns, mangled.Bare(demangle.Short(name)))
		})
	})
	switch {
	case v.claim == nil:
		v.Set(stage, validation.Skip, "with no GPU, no kernel was launched on one")
	case launched == nil:
		v.Set(stage, validation.Skip, "no launch was seen; a lane of kernels shows its own, and launches = true those of HIP")
	case len(unseen) > 0:
		v.Set(stage, validation.Fail, "not among the %s seen to launch: %s", words.Count(len(launched), "kernel"), strings.Join(unseen, ", "))
	default:
		v.Set(stage, validation.Pass, "%s seen to launch", words.Count(len(launched), "kernel"))
	}
}

// spills compares each lane's kernels under the base's rules and lists: a patch cannot excuse itself.
func (v *run) spills() {
	const stage = validation.Spills
	var notes []string
	doubt := ""
	for _, t := range v.trials(func(l *config.Lane) bool { return isStatic(l) || l.Kind == config.Kernels }) {
		l := t.head.Lane
		if l.CompileOnly { // a case that no longer compiles is only a row
			doubt = cmp.Or(doubt, v.attribute(stage, t, map[string]int{}))
		}
		switch {
		case !isStatic(l) && len(t.head.Kernels) == 0:
			continue
		case !t.sound():
			doubt = cmp.Or(doubt, "the base is no control in "+trouble(t.base))
			continue
		case t.head.Trouble != lane.None:
			doubt = cmp.Or(doubt, trouble(t.head))
		}
		// Each side is built from nothing, so a kernel that is missing was removed.
		res := diff.Options{Missing: 1}.Compare(&report.Report{Kernels: t.base.Kernels}, &report.Report{Kernels: t.head.Kernels})
		if len(t.head.Kernels) > 0 && res.Disjoint { // all are new, and so judged by the rules
			res.Disjoint, res.Gaps = false, nil
		}
		d := gate.JudgeDiff(res, t.base.Policy, v.Triggers)
		for i := range d.Changes {
			c := &d.Changes[i]
			detail := strings.TrimSuffix(demangle.Short(c.Kernel().Name)+" on "+c.Target(), " on ") + ": " + render.ChangeText(d, c)
			if d.Fails(c) {
				v.Find(validation.ShouldFix, stage, "%s", detail)
			} else if c.Kind == diff.Regressed {
				v.Find(validation.Note, stage, "%s", detail)
			}
		}
		if len(d.Gaps) > 0 {
			doubt = cmp.Or(doubt, l.Name+": "+d.Gaps[0].Error())
		}
		_, summary := render.DiffVerdict(d)
		notes = append(notes, l.Name+": "+summary)
	}
	v.Stages[stage].Log = &v.Logs
	switch {
	case v.Charges(stage) > 0:
		v.Set(stage, validation.Fail, "%s", cmp.Or(strings.Join(notes, "; "), doubt))
	case doubt != "" || notes == nil:
		v.Set(stage, validation.Skip, "%s", cmp.Or(doubt, "no lane gave the kernels of a GPU"))
	default:
		v.Set(stage, validation.Pass, "%s", strings.Join(notes, "; "))
	}
}

// perf believes a slowdown only if it holds through two more runs of each side, in turns. Their
// disagreement then counts as noise.
func (v *run) perf(ctx context.Context) error {
	const stage, moreRuns = validation.Perf, 2
	compared := 0
	for _, t := range v.trials(func(l *config.Lane) bool { return l.Kind == config.Kernels }) {
		compare := func() *diff.Result {
			onGPU := func(r *lane.Result) *report.Report {
				return &report.Report{Timings: slices.DeleteFunc(slices.Clone(r.Timings), func(t report.Timing) bool { return t.OnCPU })}
			}
			return diff.Compare(onGPU(t.base), onGPU(t.head))
		}
		res := compare()
		for round := 0; round < moreRuns && len(res.Timings) > 0 && res.Timings[0].Kind == diff.Regressed; round++ {
			v.Say("timing again: " + t.head.Lane.Name)
			for i, s := range []*side{&v.base, &v.head} {
				first, r := []*lane.Result{t.base, t.head}[i], *s.runner
				r.Logs = filepath.Join(r.Logs, fmt.Sprint("run-", round+2))
				first.Timings = append(first.Timings, r.Run(ctx, first.Lane).Timings...)
			}
			res = compare()
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		for i := range res.Timings {
			if c := &res.Timings[i]; c.Kind == diff.Regressed {
				v.Find(validation.ShouldFix, stage, "%s is %s", c.Head.Name, render.TimingText(c))
			}
		}
		compared += len(res.Timings) + res.TimingsUnchanged
	}
	switch slower := v.Charges(stage); {
	case slower > 0:
		v.Set(stage, validation.Fail, "%d of %s slower", slower, words.Count(compared, "case"))
	case compared == 0:
		v.Set(stage, validation.Skip, "no case was timed on a GPU on both sides")
	default:
		v.Set(stage, validation.Pass, "none of %s is slower", words.Count(compared, "case"))
	}
	return nil
}

func (v *run) wantedTargets() []string {
	targets := slices.Clone(v.Host.Targets)
	for i := range v.Lanes {
		targets = append(targets, v.Lanes[i].Targets...)
	}
	return targets
}

// coverage lets no architecture vouch for another.
func (v *run) coverage() {
	cover := func(name, how, basis string) {
		for _, wanted := range v.wantedTargets() {
			if target.Covers(wanted, name) {
				name = wanted
			}
		}
		v.Coverage[name], v.CoverageBasis[name] = how, basis
	}
	for _, r := range v.head.results {
		kernels := map[string]int{}
		for i := range r.Kernels {
			kernels[r.Kernels[i].Target]++
		}
		delete(kernels, "")
		for name, n := range kernels {
			cover(name, validation.Compiled, fmt.Sprintf("the lane %s compiled %s", r.Lane.Name, words.Count(n, "kernel")))
		}
	}
	if launched := v.launched(); launched != nil {
		d := &v.claim.Device
		name := cmp.Or(d.Target, d.Model, "unknown")
		for other := range v.Coverage {
			if target.Covers(name, other) && !slices.Contains(v.wantedTargets(), other) {
				delete(v.Coverage, other)
				delete(v.CoverageBasis, other)
			}
		}
		cover(name, validation.Ran, fmt.Sprintf("%s launched on %s", words.Count(len(launched), "kernel"), d))
	}
}

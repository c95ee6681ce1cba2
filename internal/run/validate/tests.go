//go:build linux

package validate

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/patchverdict"
	"github.com/spillstat/spillstat/internal/model/config"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/internal/run/lane"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/report"
)

// This file tells the failures that the patch caused from those that were there.

// A trial is one lane on both sides.
type trial struct {
	base, head *lane.Result
	isNew      bool
}

// sound reports whether the base can serve as a control.
func (t trial) sound() bool { return t.isNew || t.base.Trouble == lane.None }

func (v *run) trials(keep func(*config.Lane) bool) (all []trial) {
	for i := range v.Lanes {
		if l := &v.Lanes[i]; keep(l) {
			all = append(all, trial{v.base.results[i], v.head.results[i], v.isNew[l.Name]})
		}
	}
	return all
}

func anyLane(*config.Lane) bool  { return true }
func isTest(l *config.Lane) bool { return !l.IsStatic() && l.Control == nil }
func isGrid(l *config.Lane) bool { return !l.IsStatic() && l.Control != nil }

// trouble returns what the driver said of a lane.
func trouble(r *lane.Result) string {
	for i := range r.Tests {
		if t := &r.Tests[i]; lane.IsOwn(t) && (t.Outcome.IsRed() || r.Trouble == lane.NoDevice) {
			return r.Lane.Name + ": " + strings.TrimPrefix(phrase.FirstLine(t.Message), r.Lane.Name+": ")
		}
	}
	return r.Lane.Name
}

func (v *run) baseline() {
	const stage = patchverdict.Baseline
	trials := v.trials(isTest)
	stats := v.noteRun(stage, &v.base, trials, func(t trial) *lane.Result { return t.base })
	if i := slices.IndexFunc(trials, func(t trial) bool { return !t.sound() && t.base.Trouble != lane.NoDevice }); i >= 0 {
		v.Set(stage, patchverdict.Skip, "the base is no control, so nothing is charged to the patch in %s", trouble(trials[i].base))
	} else if !slices.ContainsFunc(trials, trial.sound) {
		v.Set(stage, patchverdict.Skip, "no test could run on the base")
	} else {
		v.Set(stage, patchverdict.Pass, "%s", render.TestCounts(stats))
	}
}

// noteRun gives a stage the figures of one side.
func (v *run) noteRun(stage string, s *side, trials []trial, result func(trial) *lane.Result) (counts junit.Counts) {
	run, launched, watched := &patchverdict.Run{}, map[string]bool{}, false
	for _, t := range trials {
		r := result(t)
		_, tests := (&lane.Result{Report: *v.testsOf(r)}).Counts()
		for outcome, n := range tests {
			counts[outcome] += n
		}
		if r.Status != nil && (run.Exit == nil || *run.Exit == 0) {
			run.Exit = r.Status
		}
		for _, name := range launchesOf(r) {
			launched[name] = true
		}
		watched = watched || r.OnGPU && (r.Lane.Launches || r.Lane.Kind == config.Kernels || r.Launched != nil)
	}
	stats := &run.Stats
	stats.Tests, stats.Failures, stats.Errors, stats.Skipped = counts.Total(), counts[junit.Failed], counts[junit.Errored], counts[junit.Skipped]
	stats.Executed = stats.Tests - stats.Skipped
	if watched {
		stats.Observed = new(len(launched))
	}
	v.Stages[stage].Run, v.Stages[stage].Log = run, &s.runner.Logs
	return counts
}

// noDevice is how runtimes and frameworks say that they see no GPU.
var noDevice = regexp.MustCompile(`(?i)ErrorNoDevice|ERROR_NO_DEVICE|CL_DEVICE_NOT_FOUND|no (ROCm|CUDA)-capable device|No (HIP|CUDA) GPUs|no NVIDIA driver|driver version is insufficient`)

// testsOf returns a lane's tests. One that failed only for want of a device is skipped.
func (v *run) testsOf(r *lane.Result) *report.Report {
	tests := slices.DeleteFunc(slices.Clone(r.Tests), func(t junit.Test) bool { return lane.IsOwn(&t) })
	for i := range tests {
		if t := &tests[i]; v.claim == nil && t.Outcome.IsRed() && noDevice.MatchString(t.Message) {
			t.Outcome = junit.Skipped
		}
	}
	return &report.Report{Tests: tests}
}

// attribute adds the findings of one lane, and returns what keeps it from showing that the head is
// right, if anything, and what is worth a remark.
func (v *run) attribute(stage string, t trial, remarks map[string]int) (doubt string) {
	name := func(test *junit.Test) string { return test.Title() + ": " + phrase.FirstLine(test.Message) }
	base, head := v.testsOf(t.base), v.testsOf(t.head)
	switch {
	case t.head.Trouble != lane.None && t.head.Trouble != lane.Broken:
		return trouble(t.head)
	case !t.sound():
		return "the base is no control in " + trouble(t.base)
	case t.isNew:
		base.Tests = nil
	}
	charged := map[string]bool{}
	for _, c := range diff.Compare(base, head).Tests {
		switch {
		case c.Kind == diff.TestFailing && c.Base == nil:
			v.Find(patchverdict.Blocker, stage, "a test that only the patch has fails: %s", name(c.Head))
		case c.Kind == diff.TestFailing:
			v.Find(patchverdict.Blocker, stage, "the patch breaks %s", name(c.Head))
		case c.Kind == diff.TestSkipped:
			v.Find(patchverdict.ShouldFix, stage, "a test that ran is now skipped: %s", name(c.Head))
		case c.Kind == diff.TestVanished && c.Base.Outcome != junit.Skipped && t.head.Trouble == lane.None:
			v.Find(patchverdict.ShouldFix, stage, "a test that ran is gone: %s", c.Base.Title())
		case c.Kind == diff.TestFixed:
			remarks["fixed"]++
		case c.Kind == diff.TestAdded && c.Head.Outcome == junit.Passed:
			remarks["new with the patch, and so weaker evidence"]++
		case c.Kind == diff.TestAdded && t.head.OnGPU:
			v.Find(patchverdict.Note, stage, "a test that only the patch has is skipped: %s", name(c.Head))
		}
		charged[c.Test().Title()] = c.Kind == diff.TestFailing
	}
	for i := range head.Tests {
		if test := &head.Tests[i]; test.Outcome.IsRed() && !charged[test.Title()] {
			v.Find(patchverdict.Note, stage, "it fails on the base too: %s", name(test))
			doubt = "a test fails on both sides"
		} else if test.Outcome == junit.Skipped && noDevice.MatchString(test.Message) {
			doubt = "a test found no device"
		}
	}
	if t.head.Trouble == lane.Broken {
		doubt = trouble(t.head)
		v.chargeBroken(stage, t)
	}
	return doubt
}

// chargeBroken is for a lane that is whole on the base only.
func (v *run) chargeBroken(stage string, t trial) {
	onlyTooFew := !slices.ContainsFunc(t.head.Tests, func(test junit.Test) bool {
		return lane.IsOwn(&test) && test.Outcome.IsRed() && test.Name != t.head.Lane.Name+"-coverage"
	})
	switch {
	case onlyTooFew && t.isNew, v.claim == nil && noDevice.MatchString(trouble(t.head)):
	case onlyTooFew:
		v.Find(patchverdict.ShouldFix, stage, "the patch leaves too few tests in %s", trouble(t.head))
	default:
		v.Find(patchverdict.Blocker, stage, "the patch breaks the lane %s", trouble(t.head))
	}
}

// judgeTests ends a stage of tests.
func (v *run) judgeTests(stage string, trials []trial) {
	counts := v.noteRun(stage, &v.head, trials, func(t trial) *lane.Result { return t.head })
	remarks, doubt := map[string]int{}, ""
	for _, t := range trials {
		doubt = cmp.Or(doubt, v.attribute(stage, t, remarks))
	}
	note := render.TestCounts(counts)
	for _, remark := range slices.Sorted(maps.Keys(remarks)) {
		note += fmt.Sprintf("; %d %s", remarks[remark], remark)
	}
	if v.claim == nil {
		note += "; none on a GPU"
	}
	switch {
	case v.Charges(stage) > 0:
		v.Set(stage, patchverdict.Fail, "%s", note)
	case doubt != "":
		v.Set(stage, patchverdict.Skip, "%s; %s", doubt, note)
	case counts[junit.Passed] == 0:
		v.Set(stage, patchverdict.Skip, "no test was executed")
	default:
		v.Set(stage, patchverdict.Pass, "%s", note)
	}
}

func (v *run) correctness() {
	if v.NoTest != "" {
		v.Find(patchverdict.Blocker, patchverdict.Correctness, "the patch has no test: %s", v.NoTest)
	}
	v.judgeTests(patchverdict.Correctness, v.trials(isTest))
}

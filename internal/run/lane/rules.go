//go:build linux

package lane

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/judge/policy"
	"github.com/spillstat/spillstat/internal/model/config"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics/scan"
	"github.com/spillstat/spillstat/report"
)

// This file holds a lane's kernels to its rules.

// settings returns the lane's rules, and the names of its lists. What the lane does not
// set comes from [check]. A lane sees only a part of a project, so it does not take the keys that
// describe a whole build: baseline, fail-on-stale and, in a lane of kernels, min-kernels.
func (j *job) settings() policy.Settings {
	s := j.Check
	s.Dir, s.BaselinePath, s.FailOnStale = j.Source, "", false
	s.List.Set = cmp.Or(j.Set, s.List.Set)
	s.Targets = j.targets()
	if j.MinKernels > 0 {
		s.MinKernels = gate.Floors{"": j.MinKernels}
	}
	if j.Max != nil || j.Min != nil {
		s.Rules = j.Rules
	}
	if j.Ignore != nil {
		s.Ignore = j.paths(j.Ignore)
	}
	if j.Baseline != "" {
		s.BaselinePath = j.path(j.Baseline)
	}
	if j.Kind == config.Kernels {
		s.MinKernels = nil
	}
	return s
}

// loadPolicy reads the lane's rules and lists, and reports whether it could.
func (j *job) loadPolicy() bool {
	s := j.settings()
	p, err := s.Load((&scan.Scanner{Decode: s.Decoding()}).File)
	if err != nil {
		j.fault(NotSetUp, j.Name+"-rules", junit.Harness, "%v", err)
		return false
	}
	if p.Baseline != nil {
		p.Baseline.Name = j.Baseline
		s.Launches.Apply(p.Baseline.Kernels, nil)
	}
	j.res.Policy = p
	return true
}

func (j *job) paths(names []string) (paths []string) {
	for _, name := range names {
		paths = append(paths, j.path(name))
	}
	return paths
}

// check judges a build, and adds a red row for each kernel that does not pass.
func (j *job) check(build *report.Report) *gate.Result {
	j.Check.Launches.Apply(build.Kernels, nil)
	res := gate.Check(build, j.res.Policy)
	j.res.Warnings = append(j.res.Warnings, res.Warnings...)
	_ = render.Check(j.logWriter(), res, render.Style{}, false) // the rows say the same

	findings := *res
	findings.Statuses = nil // the kernels that pass get no rows of their own
	for _, t := range render.CheckBulletin(&findings).Tests() {
		if target, isKernel := strings.CutPrefix(t.Class, "kernels"); isKernel && t.Outcome.IsRed() {
			t.Class, t.Tier, t.Message = j.Name+target, j.Tier, phrase.FirstLine(t.Message)
			j.add(t)
		}
	}
	return res
}

// addGaps adds a red row for each reason that the check cannot pass.
func (j *job) addGaps(res *gate.Result, build *report.Report) {
	for _, gap := range res.Gaps {
		cause := gap.Error()
		if j.Inputs == nil && gap.Input != "" {
			cause = "its output" + strings.TrimPrefix(cause, gap.Input)
		}
		trouble := None // a kernel that cannot be judged is all there, and can be compared
		if slices.Contains(build.Gaps, gap) || len(build.Kernels) == 0 {
			trouble = Broken
		}
		j.fault(trouble, j.Name+"-evidence", junit.Harness, "%s", strings.TrimSpace(cause+"\n"+gap.Cure))
	}
}

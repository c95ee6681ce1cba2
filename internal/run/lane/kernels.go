//go:build linux

package lane

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/ignorelist"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/judge/listedit"
	"github.com/spillstat/spillstat/internal/model/config"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/read/input"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/internal/run/kernel"
	"github.com/spillstat/spillstat/internal/run/manifest"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/scan"
	"github.com/spillstat/spillstat/report"
)

// This file holds the kinds of lane that give kernels.

func (j *job) kernels(ctx context.Context, _ string) {
	cases, err := manifest.Load(j.path(j.Manifest))
	o := kernel.Options{Libraries: j.Libraries, Sampling: kernel.DefaultSampling(), Env: j.env, Locks: j.locks}
	switch {
	case err != nil:
		j.fault(NotSetUp, j.Name+"-manifest", junit.Harness, "%v", err)
		return
	case j.CompileOnly && len(j.targets()) == 0:
		j.fault(NotSetUp, j.Name+"-targets", junit.Harness, "compile-only needs targets, or --target")
		return
	case j.CompileOnly:
		o.CompileFor = j.targets()
	case !j.res.OnGPU || j.Launches: // no such time says anything of a GPU's speed
		o.Sampling = kernel.Sampling{}
	}
	o.Progress = func(t *junit.Test, timing *report.Timing) { _ = render.Case(j.logWriter(), t, timing, render.Style{}) }

	res := kernel.Run(ctx, cases, o)
	j.res.Kernels, j.res.Timings, j.res.Provenance, j.res.Libraries = res.GPUKernels(), res.Timings, res.Provenance, res.Libraries
	for _, t := range res.Tests {
		t.Class = j.Name
		if j.CompileOnly {
			t.Name += " [" + t.Device + "]"
		} else if t.Outcome == junit.Passed && j.Lane.GPU == config.RequiredGPU && t.Kernels == nil {
			t.Outcome, t.Tier, t.Message = junit.Skipped, junit.Unmeasured, "the lane needs a GPU, and the case ran on "+t.Device
		} else if t.Outcome == junit.Passed {
			t.Message = "on " + t.Device
		}
		j.add(t)
	}
	for _, gap := range res.Gaps {
		j.fault(Broken, "lane-"+j.Name, j.Tier, "%v", gap)
	}
}

// spills checks the lane's inputs, or else what its command printed. It gives a row for each
// kernel that does not pass, and one for all the rest.
func (j *job) spills(ctx context.Context, _ string) {
	if err := j.readPolicy(); err != nil {
		j.fault(NotSetUp, j.Name+"-rules", junit.Harness, "%v", err)
		return
	}
	var out outcome
	if j.Lane.Run != "" {
		var ended bool
		out, ended = j.command(ctx, nil)
		if !ended {
			return
		} else if !out.OK() {
			j.fault(NotSetUp, j.Name+"-build", j.Tier, "%s", out.explain("the build"))
			return
		}
	}
	paths := []string{input.Stdin}
	if j.Inputs != nil {
		paths = j.paths(j.Inputs)
	}
	build := input.Load(new(scan.Scanner), paths, out.output, j.Lane.Targets)
	res := gate.Check(build, j.res.Policy)
	j.res.Kernels, j.res.Provenance, j.res.Warnings = build.Kernels, build.Provenance, append(j.res.Warnings, res.Warnings...)
	_ = render.Check(j.logWriter(), res, render.Style{}) // the rows say the same

	if res.ByStatus[rule.Pass]+res.ByStatus[rule.Ignored] > 0 {
		j.add(junit.Test{Class: j.Name, Name: "kernels", Seconds: -1, Tier: j.Tier, Message: render.Passing(res)})
	}
	for _, t := range render.CheckBulletin(res).Tests() {
		if t.Outcome.IsRed() && t.Class != SetupGroup {
			t.Class, t.Tier = j.Name+strings.TrimPrefix(t.Class, "kernels"), j.Tier
			j.add(t)
		}
	}
	for _, wanted := range j.Runner.Targets {
		if j.Lane.Targets == nil && len(build.Kernels) > 0 && !slices.ContainsFunc(build.Kernels, func(k metrics.Kernel) bool { return k.Target == "" || target.Covers(wanted, k.Target) }) {
			j.fault(None, j.Name+"-"+wanted, junit.Harness, "no kernels found for %s; if the lane is not for it, give it targets of its own", wanted)
		}
	}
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

func (j *job) paths(names []string) (paths []string) {
	for _, name := range names {
		paths = append(paths, j.path(name))
	}
	return paths
}

func (j *job) readPolicy() error {
	p := &j.res.Policy
	p.Rules, p.MinKernels, p.Now = j.Rules, j.MinKernels, time.Now()
	for _, path := range j.paths(j.Ignore) {
		list, err := listedit.Open(path, ignorelist.Options{})
		if err != nil {
			return err
		}
		p.Lists = append(p.Lists, list)
	}
	if j.Baseline != "" {
		stored := scan.File(j.path(j.Baseline))
		if len(stored.Kernels) == 0 && len(stored.Gaps) > 0 {
			return stored.Gaps[0]
		}
		p.Baseline = &gate.Baseline{Report: stored, Name: j.Baseline, Missing: diff.Defaults().Missing}
	}
	return nil
}

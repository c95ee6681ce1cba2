//go:build linux

package lane

import (
	"context"

	"github.com/spillstat/spillstat/internal/model/config"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/internal/run/kernel"
	"github.com/spillstat/spillstat/internal/run/manifest"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/report"
)

// kernels runs the cases of a manifest, and holds their kernels to the rules, if there are any.
func (j *job) kernels(ctx context.Context, _ string) {
	if !j.loadPolicy() {
		return
	}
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
	j.res.Warnings = append(j.res.Warnings, res.Warnings...)
	for _, t := range res.Tests {
		t.Class = j.Name
		switch {
		case j.CompileOnly:
			t.Name += " [" + t.Device + "]"
		case t.Outcome == junit.Passed && j.GPU == config.RequiredGPU && t.Kernels == nil:
			t.Outcome, t.Tier, t.Message = junit.Skipped, junit.Unmeasured, "the lane needs a GPU, and the case ran on "+t.Device
		case t.Outcome == junit.Passed:
			t.Message = "on " + t.Device
		}
		j.add(t)
	}
	for _, gap := range res.Gaps {
		j.fault(Broken, "lane-"+j.Name, j.Tier, "%v", gap)
	}
	if len(j.res.Kernels) > 0 && !j.Compares {
		build := &report.Report{Kernels: j.res.Kernels, Provenance: j.res.Provenance}
		j.addGaps(j.check(build), build)
	}
}

//go:build linux

package lane

import (
	"context"
	"slices"

	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/read/input"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/scan"
)

// spills checks the lane's inputs, or else what its command printed. It gives a row for each
// kernel that does not pass, and one for all the rest.
func (j *job) spills(ctx context.Context, _ string) {
	if !j.loadPolicy() {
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
	build := input.Load(&scan.Scanner{Decode: metrics.DecodeDigests}, paths, out.output, j.Targets)
	j.res.Kernels, j.res.Provenance = build.Kernels, build.Provenance

	first := len(j.res.Tests)
	res := j.check(build)
	if res.ByStatus[rule.Pass]+res.ByStatus[rule.Ignored] > 0 {
		passing := junit.Test{Suite: j.Name, Class: j.Name, Name: "kernels", Seconds: -1, Count: 1, Tier: j.Tier, Message: render.Passing(res)}
		j.res.Tests = slices.Insert(j.res.Tests, first, passing)
	}
	j.checkTargets(build.Kernels)
	j.addGaps(res, build)
	j.checkFreshness()
}

// checkTargets requires kernels for each target of the run, unless the lane has its own.
func (j *job) checkTargets(kernels []metrics.Kernel) {
	if j.Targets != nil || len(kernels) == 0 {
		return
	}
	for _, wanted := range j.Host.Targets {
		if !slices.ContainsFunc(kernels, func(k metrics.Kernel) bool { return k.Target == "" || target.Covers(wanted, k.Target) }) {
			j.fault(None, j.Name+"-"+wanted, junit.Harness, "no kernels found for %s; if the lane is not for it, give it targets of its own", wanted)
		}
	}
}

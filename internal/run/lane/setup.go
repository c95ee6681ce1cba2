//go:build linux

package lane

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/model/config"
	"github.com/spillstat/spillstat/internal/run/gpu"
	"github.com/spillstat/spillstat/junit"
)

// This file gets a lane ready to run: its GPU, its environment and its steps of set-up.

// prepare makes the environment, and reports whether the lane can run. One that takes no
// GPU sees none, so that it disturbs no other job.
func (j *job) prepare(ctx context.Context) bool {
	j.env, j.locks = gpu.HideAll(j.Runner.Env), j.Locks
	if j.GPU != config.NoGPU {
		claim, err := j.Claim(ctx)
		refusal, _ := errors.AsType[*gpu.Error](err)
		switch {
		case err == nil:
			j.env, j.locks, j.res.OnGPU = claim.Environ(j.Runner.Env), append(slices.Clip(j.Locks), claim.Lock), true
		case j.GPU == config.OptionalGPU && ctx.Err() == nil:
			if refusal == nil || refusal.Kind != gpu.NoGPU {
				j.res.Warnings = append(j.res.Warnings, fmt.Sprintf("the lane %s runs with no GPU: %v", j.Name, err))
			}
		case refusal != nil && refusal.Kind == gpu.NoGPU:
			j.res.Trouble = NoDevice
			j.add(junit.Test{Class: EnvironmentGroup, Name: "device", Outcome: junit.Skipped, Message: j.Name + ": " + err.Error(), Seconds: -1, Tier: junit.Unmeasured})
			return false
		default:
			j.fault(NoDevice, j.Name+"-device", junit.Harness, "%v", err)
			return false
		}
	}
	j.setenv("SPILLRUN_LANE", j.Name, "SPILLRUN_SOURCE", j.Source, "SPILLRUN_WORK", j.work,
		"SPILLRUN_TARGETS", strings.Join(j.targets(), " "), "SPILLRUN_JUNIT", filepath.Join(j.work, "junit.xml"))
	if j.Launches {
		j.setenv("AMD_LOG_LEVEL", "3")
	}
	var own []string
	for name, value := range j.Lane.Env {
		own = append(own, name, j.expand(value))
	}
	j.setenv(own...)
	j.dir = j.Source
	j.dir = j.path(j.Dir)
	if info, err := os.Stat(j.dir); err != nil || !info.IsDir() {
		j.fault(NotSetUp, j.Name+"-dir", junit.Harness, "there is no folder %s", cmp.Or(j.Dir, j.dir))
		return false
	}
	return true
}

func (j *job) targets() []string {
	if j.Targets != nil {
		return j.Targets
	}
	return j.Host.Targets
}

func (j *job) setUp(ctx context.Context) bool {
	for _, step := range j.Setup {
		if out := j.shell(ctx, step.Run, nil); out.Problem != "" {
			j.fault(Lost, j.Name+"-"+step.Name, junit.Harness, "%s", out.explain("the step"))
			return false
		} else if !out.OK() {
			j.fault(NotSetUp, j.Name+"-"+step.Name, step.Tier, "%s", out.explain("the step"))
			return false
		}
	}
	j.res.IsSetUp = true
	return true
}

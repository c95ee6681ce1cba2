//go:build linux

package probe

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/run/backend"
	"github.com/spillstat/spillstat/internal/run/gpu"
	"github.com/spillstat/spillstat/internal/run/kernel"
	"github.com/spillstat/spillstat/internal/run/manifest"
	"github.com/spillstat/spillstat/junit"
)

// survey lists the GPUs. Whether one is idle is judged later, when it is claimed.
func (s *smoke) survey(ctx context.Context) {
	o := s.GPU
	o.Samples = 1
	var err error
	if s.machine, err = gpu.Survey(ctx, o); err != nil {
		s.machine = &gpu.Machine{Gaps: []string{err.Error()}}
	}
}

func isOurs(d *gpu.Device) bool { return d.State != gpu.Hidden && d.State != gpu.Excluded }

func (s *smoke) targets() []string {
	targets := slices.Clone(s.Targets)
	for _, d := range s.machine.Devices {
		if s.Targets == nil && isOurs(d) && d.Target != "" && !slices.Contains(targets, d.Target) {
			targets = append(targets, d.Target)
		}
	}
	if len(targets) > 0 {
		return targets
	}
	hasAMD := s.tool(compilerName).Tag != Missing || s.tool("hiprtc").Tag != Missing
	hasNVIDIA := s.tool("nvrtc").Tag != Missing
	if hasAMD || !hasNVIDIA {
		targets = []string{"gfx90a", "gfx1030"}
	}
	if hasNVIDIA {
		targets = append(targets, "sm_80")
	}
	return targets
}

// claim takes an idle GPU of the target. Without one, it returns the step's result: a query that
// fails is red, and a GPU that is absent or busy is a skip.
func (s *smoke) claim(ctx context.Context, arch string) (*gpu.Claim, junit.Outcome, string) {
	o, present, doubts := s.GPU, false, slices.Clone(s.machine.Gaps)
	o.Exclude = slices.Clone(o.Exclude)
	for _, d := range s.machine.Devices {
		if target.Fits(arch, d.Target) {
			present = present || isOurs(d)
		} else if d.PCI != "" {
			o.Exclude = append(o.Exclude, d.PCI)
		}
		if d.Target == "" && isOurs(d) && d.State != gpu.Unusable {
			doubts = append(doubts, fmt.Sprint("the target of ", d, " is unknown"))
		}
	}
	if !present && len(doubts) > 0 {
		return nil, junit.Errored, "could not query the GPUs: " + strings.Join(doubts, "; ")
	} else if !present {
		return nil, junit.Skipped, "no " + arch + " is present or visible"
	}
	claim, err := gpu.Acquire(ctx, o)
	if refusal, ok := errors.AsType[*gpu.Error](err); ok && refusal.Kind != gpu.CannotQuery {
		return nil, junit.Skipped, err.Error()
	} else if err != nil {
		return nil, junit.Errored, err.Error()
	}
	if !target.Fits(arch, claim.Device.Target) { // it is inherited
		_ = claim.Close() // nothing was written
		return nil, junit.Skipped, fmt.Sprintf("this job's GPU is %s, which is no %s", &claim.Device, arch)
	}
	return claim, junit.Passed, ""
}

// launch loads, runs and checks each build on a GPU of the target.
func (s *smoke) launch(ctx context.Context, arch string, builds []build) (junit.Outcome, string) {
	if len(builds) == 0 {
		return junit.Skipped, "there is no code to run"
	}
	claim, outcome, why := s.claim(ctx, arch)
	if claim == nil {
		return outcome, why
	}
	defer claim.Close()
	for _, warning := range claim.Warnings {
		if !slices.Contains(s.Warnings, warning) {
			s.Warnings = append(s.Warnings, warning)
		}
	}
	runtime := backend.HIP
	if target.IsNVIDIA(arch) {
		runtime = backend.CUDA
	}
	if s.tool(string(runtime)).Tag == Missing {
		return junit.Skipped, fmt.Sprint("cannot load ", runtime)
	}
	env := s.Env
	if env == nil {
		env = os.Environ()
	}
	var makers []string
	var device string
	for _, b := range builds {
		b.Backends = []backend.Name{runtime}
		r := kernel.Run(ctx, []manifest.Case{b.Case}, kernel.Options{
			Libraries: s.Libraries, Env: claim.Environ(env), Locks: append(slices.Clone(s.Locks), claim.Lock),
		})
		if outcome, message := outcomeOf(r); outcome != junit.Passed {
			return outcome, fmt.Sprintf("the code from %s: %s", b.by, message)
		}
		makers, device = append(makers, b.by), r.Tests[0].Device
	}
	return junit.Passed, fmt.Sprintf("the code from %s gives the right result on %s", strings.Join(makers, " and from "), device)
}

//go:build linux

package probe

import (
	"context"
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/run/backend"
	"github.com/spillstat/spillstat/internal/run/gpu"
	"github.com/spillstat/spillstat/internal/run/kernel"
	"github.com/spillstat/spillstat/internal/run/manifest"
	"github.com/spillstat/spillstat/internal/run/process"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/scan"
)

//go:embed smoke.hip smoke.toml
var smokeFiles embed.FS

// SmokeOptions say what the smoke test covers.
type SmokeOptions struct {
	Options
	Targets []string // default: those of the machine's GPUs, or else a few that every release knows
	GPU     gpu.Options
	Timeout time.Duration     // of each step
	Scratch string            // a folder that the caller removes
	Report  func(*junit.Test) // gets each result as it comes
}

// The steps, which are the classes of their tests.
const (
	driverStep = "smoke.compiler"
	comgrStep  = "smoke.comgr"
	nvrtcStep  = "smoke.nvrtc"
	runStep    = "smoke.run"
)

type smoke struct {
	SmokeOptions
	Result
	source  manifest.Case
	machine *gpu.Machine
}

// A build is the kernel as one step made it.
type build struct {
	by string
	manifest.Case
}

func (s *smoke) record(t junit.Test) {
	t.Suite, t.Seconds, t.Count = "spillrun", -1, 1
	if t.Outcome == junit.Skipped {
		t.Tier = junit.Unmeasured
	}
	s.Tests = append(s.Tests, t)
	s.Report(&t)
}

// conclude records a step, unless an interruption may be what ended it.
func (s *smoke) conclude(ctx context.Context, step, target string, outcome junit.Outcome, message string) (passed bool) {
	if ctx.Err() == nil {
		s.record(junit.Test{Class: step, Name: target, Outcome: outcome, Message: message, Tier: junit.Compiler})
	}
	return ctx.Err() == nil && outcome == junit.Passed
}

func (s *smoke) tool(name string) Tool {
	if i := slices.IndexFunc(s.Tools, func(t Tool) bool { return t.Name == name }); i >= 0 {
		return s.Tools[i]
	}
	return Tool{Name: name, Tag: Missing}
}

func (s *smoke) sweep(ctx context.Context) error {
	dir := filepath.Join(s.Scratch, "smoke")
	if err := os.CopyFS(dir, smokeFiles); err != nil {
		return err
	}
	cases, err := manifest.Load(filepath.Join(dir, "smoke.toml"))
	if err != nil {
		return err
	}
	s.source = cases[0]
	s.source.Timeout, s.source.Backends = s.Timeout, []backend.Name{backend.HIP, backend.CUDA}
	s.survey(ctx)

	for i, arch := range s.targets() {
		before := len(s.Tests)
		var builds []build
		if !target.IsNVIDIA(arch) {
			c := s.source
			c.Source, c.Code = "", filepath.Join(dir, fmt.Sprint("smoke-", i, ".hsaco"))
			if outcome, message := s.drive(ctx, arch, c.Code); s.conclude(ctx, driverStep, arch, outcome, message) {
				builds = append(builds, build{"the compiler", c})
			}
		}
		step, library := comgrStep, "hiprtc"
		if target.IsNVIDIA(arch) {
			step, library = nvrtcStep, "nvrtc"
		}
		if outcome, message := s.compileAtRunTime(ctx, arch, library); s.conclude(ctx, step, arch, outcome, message) {
			builds = append(builds, build{library, s.source})
		}
		outcome, message := s.launch(ctx, arch, builds)
		s.conclude(ctx, runStep, arch, outcome, message)
		if ctx.Err() == nil && !slices.ContainsFunc(s.Tests[before:], func(t junit.Test) bool { return t.Outcome != junit.Skipped }) {
			s.Gaps = append(s.Gaps, metrics.Gap{Cause: "nothing was tested for " + arch, Cure: "name a compiler with --toolchain, or a library with --lib"})
		}
	}
	return nil
}

// drive compiles through the compiler's driver, to a file that does not exist yet.
func (s *smoke) drive(ctx context.Context, target, object string) (junit.Outcome, string) {
	compiler := s.tool(compilerName)
	if compiler.Tag == Missing {
		return junit.Skipped, "no compiler: " + compiler.Reason
	}
	err := s.run(ctx, s.Timeout, process.Cmd{Dir: filepath.Dir(object), Args: []string{
		compiler.command, "-x", "hip", "--offload-arch=" + target, "--cuda-device-only", "--no-gpu-bundle-output",
		"-nogpuinc", "-nogpulib", "-O2", "-c", filepath.Base(s.source.Source), "-o", filepath.Base(object),
	}})
	if err != nil {
		return junit.Failed, "the compiler " + err.Error()
	}
	if info, err := os.Stat(object); err != nil || info.Size() == 0 {
		return junit.Failed, "the compiler exited 0 and wrote no code object"
	}
	r := scan.File(object)
	if len(r.Gaps) > 0 {
		return junit.Failed, "the code object cannot be read: " + r.Gaps[0].Cause
	}
	return judge(r.Kernels, s.source.Kernel, target)
}

// compileAtRunTime compiles through hiprtc or NVRTC.
func (s *smoke) compileAtRunTime(ctx context.Context, target, library string) (junit.Outcome, string) {
	if s.tool(library).Tag == Missing {
		return junit.Skipped, "cannot load " + library
	} else if library == "hiprtc" && s.tool("comgr").Tag == Missing {
		return junit.Skipped, "cannot load comgr"
	}
	r := kernel.Run(ctx, []manifest.Case{s.source}, kernel.Options{Libraries: s.Libraries, CompileFor: []string{target}, Env: s.Env, Locks: s.Locks})
	if outcome, message := outcomeOf(r); outcome != junit.Passed {
		return outcome, message
	}
	return judge(r.Kernels, s.source.Kernel, target)
}

// outcomeOf returns the result of a run of one case. All that it needs is known to be there, so a
// skip, as for a target that the compiler lacks, is red.
func outcomeOf(r *kernel.Result) (junit.Outcome, string) {
	switch {
	case len(r.Tests) == 0:
		return junit.Errored, "it gave no result"
	case r.Tests[0].Outcome == junit.Skipped:
		return junit.Failed, r.Tests[0].Message
	case r.Tests[0].Outcome == junit.Passed && len(r.Gaps) > 0:
		return junit.Errored, r.Gaps[0].Cause
	}
	return r.Tests[0].Outcome, r.Tests[0].Message
}

// judge reads the smoke kernel's figures. Any kernel has registers, and this one is too small to spill.
func judge(kernels []metrics.Kernel, name, wanted string) (junit.Outcome, string) {
	i := slices.IndexFunc(kernels, func(k metrics.Kernel) bool { return k.Name == name })
	if i < 0 {
		return junit.Failed, "the code object has no kernel " + name
	}
	k := &kernels[i]
	if !target.Fits(wanted, k.Target) {
		return junit.Failed, fmt.Sprintf("the code object is for %q", k.Target)
	}
	registers, spills := []metrics.Metric{metrics.VGPRCount, metrics.SGPR}, []metrics.Metric{metrics.VGPRSpill, metrics.SGPRSpill}
	if target.IsNVIDIA(wanted) {
		registers, spills = registers[:1], []metrics.Metric{metrics.SpillBytes}
	}
	var figures []string
	var fault string
	for _, m := range slices.Concat(registers, spills) {
		n, known := k.Get(m)
		switch {
		case !known:
			return junit.Failed, fmt.Sprint("the code object does not give ", m)
		case n == 0 && slices.Contains(registers, m):
			fault = "the smoke kernel has no registers: "
		case n > 0 && slices.Contains(spills, m):
			fault = "the smoke kernel spills: "
		}
		figures = append(figures, fmt.Sprintf("%s=%d", m, n))
	}
	if fault != "" {
		return junit.Failed, fault + strings.Join(figures, " ")
	}
	return junit.Passed, strings.Join(figures, " ")
}

//go:build linux

// Package kernel executes the cases of a manifest, each in a child process, and makes a
// report of their results, resources and timings.
package kernel

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spillstat/spillstat/internal/judge/testsummary"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/run/backend"
	"github.com/spillstat/spillstat/internal/run/gpu"
	"github.com/spillstat/spillstat/internal/run/manifest"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// Options say where and how cases run.
type Options struct {
	Libraries  backend.Libraries
	AllDevices bool     // and not only the best that fits
	CompileFor []string // if any, compile for these targets and run nothing
	Sampling   Sampling

	Env   []string   // of the children; nil for this process's
	Locks []*os.File // held for as long as a child lives
	// GPU, if not nil, has a case that fits a GPU take an idle one, under its lock. It does not
	// go with AllDevices. Claimed, if not nil, is told of each that is taken.
	GPU     *gpu.Options
	Claimed func(*gpu.Claim)
	// Progress, if not nil, gets each result as it comes, with its timing if it has one.
	Progress func(*junit.Test, *report.Timing)
}

// A Result is a whole run.
type Result struct {
	report.Report
	Ran       map[string]bool // the targets of the GPUs on which a kernel was launched
	Libraries []backend.Library
}

// Counts counts the outcomes.
func (r *Result) Counts() junit.Counts { return testsummary.Count(r.Tests) }

// GPUKernels returns the kernels that were compiled for a GPU.
func (r *Result) GPUKernels() []metrics.Kernel {
	return slices.DeleteFunc(slices.Clone(r.Kernels), func(k metrics.Kernel) bool { return k.Target == target.CPU })
}

// Verdict fails a run with a red case, and passes one with no gap.
func (r *Result) Verdict() rule.Status {
	return rule.Conclude(r.Counts().Red() > 0, len(r.Gaps) > 0)
}

// Shard returns every nth case from the ith, which counts from 1.
func Shard(cases []manifest.Case, i, n int) (mine []manifest.Case) {
	for at := i - 1; at < len(cases); at += n {
		mine = append(mine, cases[at])
	}
	return mine
}

type run struct {
	Options
	Result
	host    *site
	claimed *site            // or nil
	refused map[string]error // by the GPUs that were asked for
}

// Run executes the cases in order. A run in which nothing was checked has a gap.
func Run(ctx context.Context, cases []manifest.Case, o Options) *Result {
	r := run{Options: o, Result: Result{Ran: map[string]bool{}}, host: newSite(o.Env, o.Locks), refused: map[string]error{}}
	defer r.release()
	for i := 0; i < len(cases) && ctx.Err() == nil; i++ {
		c := &cases[i]
		if len(o.CompileFor) > 0 {
			r.compile(ctx, c)
		} else {
			r.execute(ctx, c)
		}
	}
	for _, stray := range o.Libraries.Strays(r.Result.Libraries...) {
		r.Gaps = append(r.Gaps, metrics.Gap{Cause: stray, Cure: "complete that installation, or leave --rocm out"})
	}
	if len(o.CompileFor) == 0 {
		r.Gaps = append(r.Gaps, uncheckedOutputs(cases)...)
	}
	counts := r.Counts()
	switch {
	case ctx.Err() != nil:
		r.Gaps = append(r.Gaps, metrics.Gap{Cause: fmt.Sprint("the run is not whole: ", context.Cause(ctx))})
	case counts.Total() == counts[junit.Skipped]:
		gap := metrics.Gap{Cause: "no case was run and checked"}
		if len(cases) > 0 && len(o.CompileFor) == 0 && len(r.Timings) == 0 && len(r.Gaps) == 0 {
			gap.Cure = "with no GPU, --compile-only --target TARGET still gives registers and spills, and PoCL runs OpenCL on the CPU"
		}
		r.Gaps = append(r.Gaps, gap)
	default:
		for _, target := range o.CompileFor {
			if !slices.ContainsFunc(r.Tests, func(t junit.Test) bool { return t.Device == target && t.Outcome != junit.Skipped }) {
				r.Gaps = append(r.Gaps, metrics.Gap{Cause: "nothing was compiled for " + target})
			}
		}
	}
	slices.SortFunc(r.Kernels, func(a, b metrics.Kernel) int { return metrics.Compare(&a, &b) })
	r.Kernels = slices.CompactFunc(r.Kernels, func(a, b metrics.Kernel) bool { return metrics.Compare(&a, &b) == 0 })
	return &r.Result
}

func newTest(class string, c *manifest.Case, device string) junit.Test {
	return junit.Test{Suite: "spillrun", Class: class, Name: c.Name, Device: device, Seconds: -1, Count: 1, Tier: junit.Unmeasured}
}

func (r *run) record(t junit.Test, timing *report.Timing) {
	r.Tests = append(r.Tests, t)
	if timing != nil {
		r.Timings = append(r.Timings, *timing)
	}
	if r.Progress != nil {
		r.Progress(&t, timing)
	}
}

func (r *run) skip(t junit.Test, why string) {
	t.Outcome, t.Message = junit.Skipped, why
	r.record(t, nil)
}

func (r *run) execute(ctx context.Context, c *manifest.Case) {
	built := readBuilt(c.Code)
	at, err := r.siteFor(ctx, c, built)
	if err != nil {
		if ctx.Err() == nil {
			r.skip(newTest("kernels", c, ""), err.Error())
		}
		return
	}
	devices, reasons := r.devices(ctx, at, c)
	for _, d := range devices {
		why := unfit(c, built, d)
		switch t := newTest("kernels", c, r.label(d)); {
		case why == "":
			r.start(ctx, at, t, request{Case: c, Device: d})
			if !r.AllDevices {
				return
			}
		case r.AllDevices:
			r.skip(t, why)
		default:
			reasons = append(reasons, t.Device+": "+why)
		}
	}
	if (!r.AllDevices || len(devices) == 0) && ctx.Err() == nil {
		r.skip(newTest("kernels", c, ""), strings.Join(reasons, "\n"))
	}
}

func (r *run) compile(ctx context.Context, c *manifest.Case) {
	built := readBuilt(c.Code)
	for _, arch := range r.CompileFor {
		d := backend.DeviceInfo{Backend: backend.HIP, Target: arch}
		if target.IsNVIDIA(arch) {
			d.Backend = backend.CUDA
		}
		t := newTest("compile", c, arch)
		if !slices.Contains(c.Backends, d.Backend) {
			r.skip(t, fmt.Sprintf("%s needs the back end %s, and the case is for %s", arch, d.Backend, c.Backends[0]))
		} else if why := unfitTarget(c, built, arch); why != "" {
			r.skip(t, why)
		} else {
			r.start(ctx, r.host, t, request{Case: c, Device: d, CompileOnly: true})
		}
	}
}

// start runs one case in a child, and takes in whatever that told before it ended.
func (r *run) start(ctx context.Context, at *site, t junit.Test, req request) {
	began := time.Now()
	s := r.ask(ctx, at, req)
	if ctx.Err() != nil && !s.Done {
		return
	}
	t.Outcome, t.Message, t.Seconds = s.Outcome, s.Message, float64(time.Since(began).Milliseconds())/1000
	if s.built != nil {
		for i := range s.built.Kernels {
			s.built.Kernels[i].Variant = req.Case.Variant
		}
		r.Kernels = append(r.Kernels, s.built.Kernels...)
		r.Provenance.Add(s.built.Provenance)
	}
	for _, l := range s.Libraries {
		if !slices.Contains(r.Result.Libraries, l) {
			r.Result.Libraries = append(r.Result.Libraries, l)
		}
	}
	d := req.Device
	switch {
	case t.Outcome == junit.Skipped && !s.Launched:
	case !d.IsGPU && !req.CompileOnly: // it says nothing of any GPU, or of its compiler
		t.Tier, t.Evidence = junit.Logic, []string{"cpu:" + string(d.Backend)}
	case s.Launched:
		t.Tier, t.Evidence, t.Kernels = junit.Compiler, []string{"call:" + string(d.Backend), "launch"}, []string{s.Symbol}
		r.Ran[cmp.Or(d.Target, d.Name)] = true
	case req.Case.Source != "":
		t.Tier, t.Evidence = junit.Compiler, []string{"compile:" + string(d.Backend)}
	}
	r.record(t, s.Timing)
}

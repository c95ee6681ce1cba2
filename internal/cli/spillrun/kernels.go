//go:build linux

package spillrun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/judge/listing"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/internal/run/backend"
	"github.com/spillstat/spillstat/internal/run/gpu"
	"github.com/spillstat/spillstat/internal/run/kernel"
	"github.com/spillstat/spillstat/internal/run/manifest"
	"github.com/spillstat/spillstat/internal/run/process"
	"github.com/spillstat/spillstat/internal/run/toolchain"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/report"
)

var kernelsCommand = cli.Command{
	Name: "kernels", Arguments: "MANIFEST", Summary: "run, check and time the kernels of a manifest",
	About: `Run each case of a TOML manifest in a process of its own, through HIP, CUDA or
OpenCL. Check its outputs and the memory around them, and time it.

A case that fits a GPU takes an idle one under a lock, as spillrun exec does.
Any other runs on the first device that fits it.

The exit status is 1 if a case is red; 2 if none was run and checked, a case
found no idle GPU, or a runtime failed; and otherwise 0.`,
	Examples: `  spillrun kernels kernels.toml -o run.json -o run.xml
  spillrun kernels kernels.toml --compile-only --target gfx942,sm_90 -o run.json
  spillrun kernels kernels.toml --shard 2/8 --wait 10m`,
	Setup: func(flags *pflag.FlagSet) cli.Runner {
		o := &kernelsOptions{shard: 1, shards: 1}
		o.Sampling = kernel.DefaultSampling()
		flags.StringArrayVar(&o.filters, "filter", nil, "keep the cases with `TEXT` in their name; may repeat")
		flags.Func("shard", "keep share `I/N` of the cases, from 1/N to N/N", o.parseShard)
		flags.BoolVar(&o.AllDevices, "all-devices", false, "run each case on every device that fits it, idle or not")
		flags.BoolVar(&o.noLock, "no-lock", false, "take the first GPU that fits, idle or not")
		flags.BoolVar(&o.compileOnly, "compile-only", false, "run nothing, and only report registers and spills")
		declareTargets(flags, &o.CompileFor, "with --compile-only, compile for `TARGET`, such as gfx942,sm_90")
		cli.Implied(flags, "code")
		flags.BoolVar(&o.noTiming, "no-timing", false, "check the kernels, and do not time them")
		flags.DurationVar(&o.Sampling.MinTime, "min-time", o.Sampling.MinTime, "time a kernel for at least `TIME` on the device")
		flags.DurationVar(&o.Sampling.MaxTime, "max-time", o.Sampling.MaxTime, "stop timing a noisy kernel after `TIME`")
		o.gpu.declare(flags)
		declareLibraries(flags, &o.Libraries)
		o.output.Declare(flags, cli.Table, cli.JSON, cli.JUnit)
		return o.run
	},
}

type kernelsOptions struct {
	kernel.Options
	output                cli.Output
	gpu                   gpuFlags
	noLock                bool
	filters               []string
	shard, shards         int
	compileOnly, noTiming bool
}

func declareTargets(flags *pflag.FlagSet, targets *[]string, usage string) {
	cli.ListFunc(flags, "target", usage, func(name string) error {
		if !slices.Contains(*targets, name) {
			*targets = append(*targets, name)
		}
		return target.CheckName(name)
	})
}

func declareLibraries(flags *pflag.FlagSet, libraries *backend.Libraries) {
	names := phrase.OneOf(backend.LibraryNames)
	libraries.Paths = map[string]string{}
	flags.Func("lib", "load a library from `NAME=PATH`: "+names+"; may repeat", func(text string) error {
		name, path, _ := strings.Cut(text, "=")
		libraries.Paths[name] = path
		if path == "" || !slices.Contains(backend.LibraryNames, name) {
			return errors.New("must be NAME=PATH, where NAME is " + names)
		}
		_, err := os.Stat(path)
		return err
	})
}

func (o *kernelsOptions) parseShard(text string) error {
	i, n, _ := strings.Cut(text, "/")
	o.shard, _ = strconv.Atoi(i)
	o.shards, _ = strconv.Atoi(n)
	if o.shard < 1 || o.shard > o.shards || o.shards > 1e6 {
		return errors.New("must be I/N, where I counts from 1 to N")
	}
	return nil
}

func (o *kernelsOptions) claims() bool { return !o.AllDevices && !o.noLock && !o.compileOnly }

func (o *kernelsOptions) load(args []string) ([]manifest.Case, error) {
	switch {
	case len(args) != 1:
		return nil, cli.Usagef("name one manifest")
	case o.compileOnly != (o.CompileFor != nil):
		return nil, cli.Usagef("--compile-only and --target go together; a run takes its target from the device")
	case o.compileOnly && o.AllDevices:
		return nil, cli.Usagef("--compile-only uses no device, so it cannot take --all-devices")
	case !o.claims() && (o.gpu.options.Exclude != nil || o.gpu.options.Vendor != ""):
		return nil, cli.Usagef("--exclude and --vendor choose among idle GPUs, so they cannot go with --all-devices, --no-lock or --compile-only")
	}
	if err := toolchain.CheckROCm(o.gpu.options.ROCm); err != nil {
		return nil, err
	}
	cases, err := manifest.Load(args[0])
	if err := cmp.Or(o.output.Validate(args), err); err != nil {
		return nil, err
	}
	cases = slices.DeleteFunc(cases, func(c manifest.Case) bool {
		return o.filters != nil && !slices.ContainsFunc(o.filters, func(text string) bool { return strings.Contains(c.Name, text) })
	})
	if len(cases) < o.shard {
		return nil, fmt.Errorf("%s: no case is left to run: --filter keeps %d, and this is shard %d of %d", args[0], len(cases), o.shard, o.shards)
	}
	return kernel.Shard(cases, o.shard, o.shards), nil
}

func (o *kernelsOptions) run(s cli.Streams, args []string) (int, error) {
	cases, err := o.load(args)
	if err != nil {
		return 0, err
	}
	if o.noTiming {
		o.Sampling = kernel.Sampling{}
	}
	o.Libraries.ROCm = o.gpu.options.ROCm
	if o.claims() {
		o.GPU, o.Claimed = new(o.gpu.announced(s.Err)), func(c *gpu.Claim) { printClaim(s.Err, c, false) }
	}
	ctx, release := process.Interruptible()
	defer release()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	table := liveTable{w: o.output.Aside(s), stop: stop}
	o.Progress = func(t *junit.Test, timing *report.Timing) {
		table.show(func(w io.Writer, style render.Style) error { return render.Case(w, t, timing, style) })
	}
	res := kernel.Run(ctx, cases, o.Options)

	write := func(w io.Writer, format string, style render.Style) error {
		switch format {
		case cli.JSON:
			return res.Sorted().Write(w)
		case cli.JUnit:
			return junit.Write(w, append(res.Tests, render.GapTests("spillrun", res.Gaps)...))
		case cli.Table:
			if w != s.Out {
				fmt.Fprint(w, table.kept.String())
			}
		}
		return o.summarize(w, res, style)
	}
	err = o.output.WriteAll(s, write)
	render.Problems(s.Err, res.Warnings, res.Gaps, cli.StyleOf(s.Err))
	return cli.StatusOf(res.Verdict()), err
}

func (o *kernelsOptions) summarize(w io.Writer, res *kernel.Result, style render.Style) error {
	coverage := "nothing ran on a GPU"
	if len(res.Ran) > 0 {
		coverage = "ran on " + strings.Join(slices.Sorted(maps.Keys(res.Ran)), ", ")
	}
	if kernels := res.GPUKernels(); len(kernels) > 0 {
		const shown = 10
		fmt.Fprintln(w)
		if err := render.Table(w, listing.New(&report.Report{Kernels: kernels}, listing.Query{Top: shown}), style); err != nil {
			return err
		}
	}
	fmt.Fprintln(w)
	return render.Verdict(w, res.Verdict(), render.TestCounts(res.Counts())+"; "+coverage, style)
}

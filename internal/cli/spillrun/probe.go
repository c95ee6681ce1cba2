//go:build linux

package spillrun

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/internal/run/probe"
	"github.com/spillstat/spillstat/internal/run/process"
	"github.com/spillstat/spillstat/internal/run/toolchain"
	"github.com/spillstat/spillstat/junit"
)

var probeCommand = cli.Command{
	Name: "probe", Summary: "say which compiler and runtime would be used, and try them",
	About: `List the compiler, comgr and runtimes that would really be used. Then compile a
small kernel for each target, read its code object back, and run it where an
idle GPU of that target exists.

The exit status is 1 if a required tool is missing or not from --toolchain, or
if a smoke test is red; 2 if nothing could be tested for a target; otherwise 0.`,
	Examples: `  spillrun probe
  spillrun probe --toolchain /opt/rocm-nightly --target gfx942,gfx1100 --need hipcc`,
	Setup: func(flags *pflag.FlagSet) cli.Runner {
		f := &probeFlags{}
		f.Timeout = 5 * time.Minute
		declareToolchain(flags, &f.dir, "test the toolchain in `DIR`: its root, or its compiler's folder")
		declareTargets(flags, &f.Targets, "compile for `TARGET`, such as gfx942,sm_90 (default: those of the GPUs)")
		cli.ListFunc(flags, "need", "also require the program or library `NAME`; may repeat", func(name string) error {
			f.Need = append(f.Need, name)
			return nil
		})
		durationVar(flags, &f.Timeout, "timeout", "end a step of the smoke test after `TIME` (default 5m)")
		declareLibraries(flags, &f.Libraries)
		f.output.Declare(flags, cli.Table, cli.JSON, cli.JUnit, probeRows)
		f.gpu.declare(flags)
		return f.run
	},
}

const probeRows = "rows"

type probeFlags struct {
	probe.SmokeOptions
	dir    string
	gpu    gpuFlags
	output cli.Output
}

// prepare opens the toolchain, and makes the environment of all children.
func (f *probeFlags) prepare(s cli.Streams) (err error) {
	f.GPU = f.gpu.announced(s.Err)
	f.Libraries.ROCm = f.GPU.ROCm
	if err := toolchain.CheckROCm(f.GPU.ROCm); err != nil {
		return err
	}
	if f.dir != "" {
		if f.Toolchain, err = toolchain.Open(f.dir); err != nil {
			return err
		}
	}
	f.Env, err = f.Toolchain.Environ(os.Environ(), f.Scratch)
	return err
}

func (f *probeFlags) run(s cli.Streams, args []string) (status int, err error) {
	if len(args) > 0 {
		return 0, cli.Usagef("probe takes no arguments; name a toolchain with --toolchain")
	} else if f.Timeout == 0 {
		return 0, cli.Usagef("--timeout must be above 0")
	}
	if err := f.output.RemoveFiles(); err != nil {
		return 0, err
	}
	ctx, release := process.Interruptible()
	defer release()
	if f.Scratch, err = os.MkdirTemp("", "spillrun-probe-"); err != nil {
		return 0, err
	}
	defer os.RemoveAll(f.Scratch)
	if err := f.prepare(s); err != nil {
		return 0, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	table := liveTable{w: f.output.Aside(s), stop: stop}
	tools := probe.Tools(ctx, f.Options)
	table.show(func(w io.Writer, _ render.Style) error { return f.banner(w, tools) })
	f.Report = func(t *junit.Test) {
		table.show(func(w io.Writer, style render.Style) error { return render.Case(w, t, nil, style) })
	}
	res, err := probe.Run(ctx, tools, f.SmokeOptions)
	if err != nil {
		return 0, err
	}

	err = f.output.WriteAll(s, func(w io.Writer, format string, style render.Style) error {
		if write := map[string]func(io.Writer) error{cli.JSON: res.WriteJSON, cli.JUnit: res.WriteJUnit, probeRows: res.WriteRows}[format]; write != nil {
			return write(w)
		} else if w != s.Out {
			fmt.Fprint(w, table.kept.String())
		}
		fmt.Fprintln(w)
		return render.Verdict(w, res.Verdict(), res.Summary(), style)
	})
	render.Problems(s.Err, res.Warnings, res.Gaps, cli.StyleOf(s.Err))
	return cli.StatusOf(res.Verdict()), err
}

func (f *probeFlags) banner(w io.Writer, tools []probe.Tool) error {
	if t := f.Toolchain; t != nil {
		fmt.Fprintf(w, "toolchain: %s, version %s\n\n", render.Text(t.Root), render.Text(cmp.Or(t.Version, "unknown")))
	}
	err := probe.WriteTable(w, tools)
	fmt.Fprintln(w)
	return err
}

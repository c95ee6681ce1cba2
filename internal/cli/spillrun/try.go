//go:build linux

package spillrun

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/read/compiledb"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/internal/run/process"
	"github.com/spillstat/spillstat/internal/run/whatif"
)

var tryCommand = cli.Command{
	Name: "try", Arguments: "KERNEL -p DIR", Summary: "find the edit that cures a kernel's spills, and print it as a patch",
	About: `Find the file that holds KERNEL in the build's compile_commands.json, and compile
a copy of it with another launch bound, another split of setmaxnreg, or a loop
unrolled otherwise. Judge each edit on every target and kernel that it touches,
and print the best as a patch. It needs no GPU, and changes nothing in your tree
or the build folder.

KERNEL is part of a name or a source location, in which * is any text. If several
kernels match, the worst is taken.

The exit status is 0 if the table was printed, even if no trial is a cure, and
otherwise 2.`,
	Examples: `  spillrun try flash_attn -p build/ -o cure.patch && git apply cure.patch
  spillrun try 'gemm<128' -p build/ --target gfx942 --patch mine.patch --trial -DTILE=32
  spillrun try gemm -p build/ --only --compiler /opt/rocm-nightly/llvm/bin/clang++`,
	Setup: func(flags *pflag.FlagSet) cli.Runner {
		o := &tryOptions{request: whatif.Request{Jobs: runtime.GOMAXPROCS(0), Timeout: 30 * time.Minute}}
		r := &o.request
		flags.StringVarP(&o.build, "build-dir", "p", ".", "read compile_commands.json from `DIR`")
		declareTargets(flags, &r.Targets, "take the kernel for `TARGET`, such as gfx942 or sm_90")
		flags.Func("patch", "also compile with the edits of the unified diff in `FILE`; may repeat", o.addPatch)
		flags.Func("trial", "also compile with `FLAGS`, such as '-DTILE=32 -O2'; may repeat", func(text string) error {
			change, err := whatif.ParseChange(text)
			r.Own = append(r.Own, change)
			return err
		})
		flags.Func("compiler", "also compile with `PROGRAM` in place of the build's compiler; may repeat", o.addCompiler)
		flags.BoolVar(&r.OnlyOwn, "only", false, "make only the trials of --patch, --trial and --compiler")
		cli.CountVar(flags, &r.Jobs, "jobs", 1, "run up to `N` compilers at once (default: one for each core)")
		durationVar(flags, &r.Timeout, "timeout", "end a trial after `TIME` (default 30m)")
		o.output.Declare(flags, cli.Table, cli.JSON, cli.Patch)
		return o.run
	},
}

type tryOptions struct {
	request whatif.Request
	build   string
	patches []string
	output  cli.Output
}

func (o *tryOptions) addPatch(path string) error {
	if path == "" {
		return errors.New("must be a file")
	}
	o.patches = append(o.patches, path)
	o.request.Own = append(o.request.Own, whatif.Change{PatchFile: path})
	return nil
}

// addCompiler makes a path absolute, since a trial runs in the build's folder.
func (o *tryOptions) addCompiler(program string) (err error) {
	if program == "" {
		return errors.New("must be a program")
	} else if strings.Contains(program, "/") {
		program, err = filepath.Abs(program)
	}
	o.request.Own = append(o.request.Own, whatif.Change{Compiler: program})
	return err
}

func (o *tryOptions) run(s cli.Streams, args []string) (int, error) {
	r := &o.request
	if len(args) != 1 || args[0] == "" {
		return 0, cli.Usagef("name one kernel, and its build folder with -p")
	} else if r.Timeout == 0 {
		return 0, cli.Usagef("--timeout must be above 0")
	}
	if err := o.output.Validate(append([]string{o.build, filepath.Join(o.build, compiledb.FileName)}, o.patches...)); err != nil {
		return 0, err
	}
	if err := o.output.RemoveFiles(); err != nil {
		return 0, err
	}
	commands, warnings, err := compiledb.Load(o.build)
	if err != nil {
		return 0, err
	}
	ctx, release := process.Interruptible()
	defer release()
	r.Commands, r.Kernel = commands, args[0]
	r.Say = func(news string) { fmt.Fprintln(s.Err, render.Text(news)) }
	res, err := whatif.Run(ctx, *r)
	if err != nil {
		render.Problems(s.Err, warnings, nil, cli.StyleOf(s.Err))
		return 0, err
	}
	res.Warnings = append(warnings, res.Warnings...)
	if res.Best == nil && (o.output.Drop(cli.Patch) || o.output.Format == cli.Patch) {
		res.Warnings = append(res.Warnings, "no edit cures or helps the kernel, so there is no patch to write")
	}
	err = o.output.WriteAll(s, func(w io.Writer, format string, _ render.Style) error {
		switch format {
		case cli.JSON:
			return writeTrialsJSON(w, res)
		case cli.Patch:
			return writePatch(w, res)
		}
		return writeTrials(w, res)
	})
	render.Problems(s.Err, res.Warnings, nil, cli.StyleOf(s.Err))
	return cli.Fine, err
}

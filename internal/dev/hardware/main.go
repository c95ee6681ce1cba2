//go:build linux

// Command hardware makes every check that needs a GPU, on one idle GPU of this machine:
//
//	go run ./internal/dev/hardware
//
// It holds both programs and its kernels, so a build of it can be copied to a machine that has no Go.
// It exits 0 if every check passed, 1 if one failed, and 2 if it got no GPU.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/cli/spillrun"
	"github.com/spillstat/spillstat/internal/cli/spillstat"
	"github.com/spillstat/spillstat/internal/run/process"
)

// The first arguments with which the program calls itself.
const (
	asSpillrun  = "as-spillrun"
	asSpillstat = "as-spillstat"
	underExec   = "under-exec"
	askDriver   = "ask-driver"
)

func main() { os.Exit(dispatch(os.Args[1:])) }

func dispatch(args []string) int {
	streams := cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}
	switch word := append(slices.Clone(args), "")[0]; {
	case strings.HasPrefix(word, "internal-"): // one of spillrun's own children
		return spillrun.Main(args, streams)
	case word == asSpillrun:
		return spillrun.Main(args[1:], streams)
	case word == asSpillstat:
		return spillstat.Program.Main(args[1:], streams)
	case word == askDriver:
		return process.Serve(os.Stdin, answerFromDriver)
	case word == underExec:
		return parse(args[1:]).checkGPU()
	}
	return parse(args).takeGPU(args)
}

type options struct {
	libs              []string
	rocm, vendor      string
	samples           int
	wait, hang, timed time.Duration
}

func parse(args []string) *options {
	o := &options{}
	flags := pflag.NewFlagSet("hardware", pflag.ExitOnError)
	flags.StringArrayVar(&o.libs, "lib", nil, "load a library from `NAME=PATH`, as spillrun does")
	flags.StringVar(&o.rocm, "rocm", "", "try the ROCm installation in `DIR` first")
	flags.StringVar(&o.vendor, "vendor", "", "take a GPU of `VENDOR`: amd or nvidia")
	flags.IntVar(&o.samples, "samples", 10, "read each GPU `N` times")
	flags.DurationVar(&o.wait, "wait", 0, "wait up to `TIME` for an idle GPU")
	flags.DurationVar(&o.hang, "hang", 10*time.Second, "let a kernel hang for `TIME`; 0 leaves that check out")
	flags.DurationVar(&o.timed, "min-time", 500*time.Millisecond, "time each kernel for at least `TIME`")
	_ = flags.Parse(args) // it exits on a mistake
	return o
}

// self returns a command that runs this program.
func self(args ...string) *exec.Cmd {
	path, _ := os.Executable() // without it, the command fails and says so
	return exec.Command(path, args...)
}

// takeGPU checks pick, and then has exec run the other checks under the GPU's lock.
func (o *options) takeGPU(args []string) int {
	flags := []string{"--config=none", fmt.Sprint("--samples=", o.samples), fmt.Sprint("--wait=", o.wait), "--rocm=" + o.rocm}
	if o.vendor != "" {
		flags = append(flags, "--vendor="+o.vendor)
	}
	said, err := self(slices.Concat([]string{asSpillrun, "pick"}, flags)...).CombinedOutput()
	if !show("pick", string(said), err) {
		return cli.CannotTell
	}
	job := self(slices.Concat([]string{asSpillrun, "exec", "--quiet"}, flags, []string{"--"}, self(underExec).Args, args)...)
	job.Stdout, job.Stderr = os.Stdout, os.Stderr
	_ = job.Run() // its status tells
	if status := job.ProcessState.ExitCode(); status == cli.Fine || status == cli.Findings {
		return status
	}
	return cli.CannotTell
}

// show prints the outcome of a check with what it saw, and reports whether it passed.
func show(name, seen string, err error) bool {
	word := "ok"
	if err != nil {
		word, seen = "FAIL", err.Error()+"\n"+seen
	}
	fmt.Printf("%-5s %s\n", word, name)
	for line := range strings.Lines(strings.TrimSpace(seen) + "\n") {
		fmt.Print("        ", line)
	}
	return err == nil
}

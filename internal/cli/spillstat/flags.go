package spillstat

import (
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/judge/listing"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/read/input"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/scan"
	"github.com/spillstat/spillstat/report"
)

// inputFlags are the flags of every command that reads kernels.
type inputFlags struct {
	targets []string
	enums   *demangle.Enums
	headers []string // that the enums are from

	launches listing.Launches

	scanner scan.Scanner
	code    bool             // --code
	shown   metrics.Decoding // what that asks for
}

// need raises the amount of decoding to what a rule or an output needs.
func (f *inputFlags) need(decoding metrics.Decoding) {
	f.scanner.Decode = max(f.scanner.Decode, decoding)
}

func (f *inputFlags) declare(flags *pflag.FlagSet) {
	cli.ListFunc(flags, "target", "keep only `TARGET`, such as gfx90a,gfx942; one alone also labels a clang log, which names none",
		func(name string) error {
			f.targets = append(f.targets, name)
			return target.CheckName(name)
		})
	cli.DeclareEnums(flags, &f.enums, &f.headers)
}

// stateLaunches applies the stated launches to the build that another is compared with, and returns it.
func (f *inputFlags) stateLaunches(base *report.Report) *report.Report {
	f.launches.Apply(base.Kernels, f.enums)
	return base
}

// declareCode adds --code, which has a command read and show more of a binary's instructions than
// its verdict needs.
func (f *inputFlags) declareCode(flags *pflag.FlagSet, decoding metrics.Decoding, usage string) {
	f.shown = decoding
	flags.BoolVar(&f.code, "code", false, usage)
}

func (f *inputFlags) validate(paths []string) error {
	if len(paths) == 0 {
		return cli.Usagef("no input: name a file, or - for standard input")
	}
	if i := slices.Index(paths, input.Stdin); i >= 0 && slices.Contains(paths[i+1:], input.Stdin) {
		return cli.Usagef("standard input can be read only once")
	}
	return nil
}

func (f *inputFlags) load(s cli.Streams, paths []string) *report.Report {
	if f.code {
		f.need(f.shown)
	}
	// Standard input has no size, and its build may be writing to this terminal.
	if _, ok := cli.Terminal(s.Err); ok && os.Getenv("TERM") != "dumb" && !slices.Contains(paths, input.Stdin) {
		defer render.Progress(s.Err, 500*time.Millisecond, f.scanner.Progress)()
	}
	build := input.Load(&f.scanner, paths, s.In, f.targets)
	build.Enums = f.enums
	for _, pattern := range f.launches.Apply(build.Kernels, f.enums) {
		build.Warnings = append(build.Warnings, fmt.Sprintf("a launch is stated for %q, which matches no kernel", pattern))
	}
	return build
}

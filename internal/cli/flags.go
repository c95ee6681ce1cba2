package cli

import (
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/internal/input"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/internal/target"
	"github.com/spillstat/spillstat/metrics/scan"
	"github.com/spillstat/spillstat/report"
)

// countVar declares a flag for a number that is at least least.
func countVar(flags *pflag.FlagSet, p *int, name string, least int, usage string) {
	flags.Func(name, usage, func(text string) (err error) {
		if *p, err = strconv.Atoi(text); err != nil || *p < least {
			return errors.New("must be a whole number of at least " + strconv.Itoa(least))
		}
		return nil
	})
}

// listFunc declares a flag that can repeat, and whose value can be a list with commas.
func listFunc(flags *pflag.FlagSet, name, usage string, add func(item string) error) {
	flags.Func(name, usage, func(text string) error {
		for item := range strings.SplitSeq(text, ",") {
			if err := add(strings.TrimSpace(item)); err != nil {
				return err
			}
		}
		return nil
	})
}

// inputFlags are the flags of every command that reads kernels.
type inputFlags struct {
	targets []string
	enums   *demangle.Enums
}

func (f *inputFlags) declare(flags *pflag.FlagSet) {
	listFunc(flags, "target", "keep only `TARGET`, such as gfx90a,gfx942; one alone also labels a clang log, which names none",
		func(name string) error {
			f.targets = append(f.targets, name)
			return target.CheckName(name)
		})
	declareEnums(flags, &f.enums)
}

func (f *inputFlags) validate(paths []string) error {
	if len(paths) == 0 {
		return usagef("no input: name a file, or - for standard input")
	}
	if i := slices.Index(paths, input.Stdin); i >= 0 && slices.Contains(paths[i+1:], input.Stdin) {
		return usagef("standard input can be read only once")
	}
	return nil
}

func (f *inputFlags) load(s Streams, paths []string) *report.Report {
	var scanner scan.Scanner
	// Standard input has no size, and its build may be writing to this terminal.
	if _, ok := terminal(s.Err); ok && os.Getenv("TERM") != "dumb" && !slices.Contains(paths, input.Stdin) {
		defer render.Progress(s.Err, 500*time.Millisecond, scanner.Progress)()
	}
	build := input.Load(&scanner, paths, s.In, f.targets)
	build.Enums = f.enums
	return build
}

package cli

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/input"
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
}

func (f *inputFlags) declare(flags *pflag.FlagSet) {
	listFunc(flags, "target", "keep only `TARGET`, such as gfx908, and give it to the kernels of a log, which never names one",
		func(name string) error {
			f.targets = append(f.targets, name)
			return input.CheckTarget(name)
		})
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
	return input.Load(paths, s.In, f.targets)
}

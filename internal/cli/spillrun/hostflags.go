//go:build linux

package spillrun

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/model/config"
	"github.com/spillstat/spillstat/internal/run/lane"
	"github.com/spillstat/spillstat/junit"
)

// hostFlags are those of the commands that run lanes.
type hostFlags struct {
	gpuFlags
	host    laneHost
	rules   string
	verbose bool
}

// A laneHost is a host that is being configured.
type laneHost struct{ lane.Host }

// ReadCheck takes the table [check] of f, if one of the lanes gives kernels.
func (h *laneHost) ReadCheck(f *config.File, lanes []config.Lane) (err error) {
	if slices.ContainsFunc(lanes, func(l config.Lane) bool { return l.GivesKernels() }) {
		h.Check, err = cli.CheckSettings(f)
	}
	return err
}

func (f *hostFlags) declare(flags *pflag.FlagSet) {
	h := &f.host
	declareToolchain(flags, &h.Toolchain, "build with the toolchain in `DIR`, and refuse a compiler or runtime from elsewhere")
	declareTargets(flags, &h.Targets, "give lanes `TARGET`, such as gfx90a,gfx942")
	flags.StringVar(&f.rules, "rules", "", "score skips by `FILE`; spillstat junit rules prints the default")
	flags.StringVar(&h.Converter.Flavor, "toolchain-flavor", "", "take datalayout drift under another IR `FLAVOR` for no verdict")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "copy the lanes' logs to standard error")
	declareLibraries(flags, &h.Libraries)
	f.gpuFlags.declare(flags)
}

// readRules reads the file of --rules, if there is one, with read.
func (f *hostFlags) readRules(read func(path string) ([]byte, error)) error {
	if f.rules == "" {
		return nil
	}
	text, err := read(f.rules)
	if err == nil {
		f.host.Converter.Rules, err = junit.ReadRules(bytes.NewReader(text), f.rules)
	}
	return err
}

// resolve returns the host, and where to echo logs.
func (f *hostFlags) resolve(stderr io.Writer) (_ lane.Host, echo io.Writer) {
	f.host.GPU, f.host.Libraries.ROCm = f.announced(stderr), f.options.ROCm
	if f.verbose {
		echo = stderr
	}
	return f.host.Host, echo
}

func declareToolchain(flags *pflag.FlagSet, dir *string, usage string) {
	flags.Func("toolchain", usage, func(text string) error {
		*dir = text
		if text == "" { // an unset variable must not turn the check off
			return errors.New("must be a folder")
		}
		return nil
	})
}

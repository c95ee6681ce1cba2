//go:build linux

package runcli

import (
	"io"
	"os"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/lane"
	"github.com/spillstat/spillstat/internal/toolchain"
	"github.com/spillstat/spillstat/junit"
)

// hostFlags are those of the commands that run lanes.
type hostFlags struct {
	gpuFlags
	host    lane.Host
	verbose bool
}

func (f *hostFlags) declare(flags *pflag.FlagSet) {
	h := &f.host
	flags.Func("toolchain", "build with the toolchain in `DIR`, and refuse a compiler or runtime from elsewhere", func(dir string) (err error) {
		h.Toolchain, err = toolchain.Open(dir)
		return err
	})
	declareTargets(flags, &h.Targets, "give lanes `TARGET`, such as gfx90a,gfx942")
	flags.Func("rules", "score skips by `FILE`; spillstat junit rules prints the default", func(path string) error {
		file, err := os.Open(path)
		if err == nil {
			defer file.Close()
			h.Converter.Rules, err = junit.ReadRules(file, path)
		}
		return err
	})
	flags.StringVar(&h.Converter.Flavor, "toolchain-flavor", "", "take datalayout drift under another IR `FLAVOR` for no verdict")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "copy the lanes' logs to standard error")
	declareLibraries(flags, &h.Libraries)
	f.gpuFlags.declare(flags)
}

// resolve returns the host, and where to echo logs.
func (f *hostFlags) resolve(stderr io.Writer) (_ lane.Host, echo io.Writer) {
	f.host.GPU, f.host.Libraries.ROCm = f.announced(stderr), f.options.ROCm
	if f.verbose {
		echo = stderr
	}
	return f.host, echo
}

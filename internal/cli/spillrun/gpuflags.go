//go:build linux

package spillrun

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"time"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/internal/run/gpu"
	"github.com/spillstat/spillstat/internal/run/gpu/telemetry"
	"github.com/spillstat/spillstat/metrics"
)

// gpuFlags say which GPU a command may take.
type gpuFlags struct{ options gpu.Options }

func (f *gpuFlags) declare(flags *pflag.FlagSet) {
	durationVar(flags, &f.options.Wait, "wait", "wait up to `TIME`, such as 10m, for an idle GPU")
	f.declareSurvey(flags, 10)
}

// declareSurvey declares all but --wait.
func (f *gpuFlags) declareSurvey(flags *pflag.FlagSet, samples int) {
	o := &f.options
	o.Samples, o.Interval = samples, time.Second
	flags.Func("vendor", "consider only the GPUs of `VENDOR`: amd or nvidia", func(name string) error {
		o.Vendor = gpu.Vendor(name)
		if o.Vendor != gpu.AMD && o.Vendor != gpu.NVIDIA {
			return errors.New("must be amd or nvidia")
		}
		return nil
	})
	cli.ListFunc(flags, "exclude", "leave out `GPUS`, by runtime index, PCI address or UUID; may repeat", func(name string) error {
		if n, err := strconv.ParseUint(name, 10, 31); err == nil {
			name = strconv.FormatUint(n, 10)
		} else if telemetry.PCI(name) == "" && telemetry.UUID(name) == "" {
			return errors.New("must be an index, an address such as 0000:45:00.0, or a UUID that starts with GPU- or MIG-")
		}
		o.Exclude = append(o.Exclude, name)
		return nil
	})
	cli.CountVar(flags, &o.Samples, "samples", 1, fmt.Sprintf("read each GPU `N` times (default %d)", samples))
	durationVar(flags, &o.Interval, "interval", "leave `TIME` between samples (default 1s)")
	limitVar(flags, &o.MaxBusy, "max-busy", 100, "an idle GPU peaks at no more than `PERCENT` (default 2, or 15 with a display)")
	limitVar(flags, &o.MaxUsedGiB, "max-used-gib", math.MaxInt32, "an idle GPU has at most `GIB` of VRAM in use (default 2)")
	limitVar(flags, &o.MinFreeGiB, "min-free-gib", math.MaxInt32, "an idle GPU has at least `GIB` free (default: half its VRAM, within 2 to 16)")
	flags.StringVar(&o.LockDir, "lock-dir", "", "keep the locks in `DIR`, which all jobs of the host must share (default $SPILLRUN_LOCK_DIR or /tmp/spillrun-locks)")
	flags.StringVar(&o.ROCm, "rocm", "", "try the ROCm installation in `DIR` first")
	flags.StringVar(&o.Sysroot, "sysroot", "", "look for sys, dev, proc, opt and usr/bin under `DIR` (default $SPILLRUN_SYSROOT or /)")
}

// announced returns the options, set to say on w that a wait begins.
func (f *gpuFlags) announced(w io.Writer) gpu.Options {
	o := f.options
	o.Waiting = func(why *gpu.Error) { fmt.Fprintf(w, "waiting up to %v: %s\n", o.Wait, render.Text(why.Error())) }
	return o
}

// printClaim says what a claim rests on and, unless quiet, which GPU it is.
func printClaim(w io.Writer, c *gpu.Claim, quiet bool) {
	if !quiet {
		render.Problems(w, c.Warnings, nil, cli.StyleOf(w))
		fmt.Fprintln(w, "gpu:", render.Text(c.Device.String()))
	}
	fmt.Fprintln(w, "idleness-basis:", c.Basis)
}

func printRefusal(w io.Writer, e *gpu.Error) {
	render.Problems(w, nil, []metrics.Gap{{Cause: e.Error(), Cure: e.Hint()}}, cli.StyleOf(w))
}

// durationVar declares a flag for a time. A bare number is seconds.
func durationVar(flags *pflag.FlagSet, p *time.Duration, name, usage string) {
	flags.Func(name, usage, func(text string) (err error) {
		if _, err := strconv.ParseFloat(text, 64); err == nil {
			text += "s"
		}
		if *p, err = time.ParseDuration(text); err != nil || *p < 0 {
			return errors.New("must be a time such as 500ms, 30s or 10m")
		}
		return nil
	})
}

func limitVar(flags *pflag.FlagSet, p **float64, name string, most float64, usage string) {
	flags.Func(name, usage, func(text string) error {
		n, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(n) || n < 0 {
			return errors.New("must be a number of at least 0")
		} else if n > most {
			return fmt.Errorf("must be at most %.0f", most)
		}
		*p = &n
		return nil
	})
}

//go:build linux

package kernel

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spillstat/spillstat/internal/base/textenc"
	"github.com/spillstat/spillstat/internal/run/backend"
	"github.com/spillstat/spillstat/internal/run/manifest"
	"github.com/spillstat/spillstat/internal/run/process"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/scan"
	"github.com/spillstat/spillstat/report"
)

// A child serves one request.
type child struct {
	request
	state
	answer func(any)
	device backend.Device
}

// A verdict is an error that is not the machinery's.
type verdict struct {
	outcome junit.Outcome
	message string
}

func (v verdict) Error() string { return v.message }

// Child is the process in which a runtime is loaded.
func Child(stdin io.Reader) int {
	return process.Serve(stdin, func(req request, answer func(any)) {
		c := child{request: req, answer: answer}
		if err := c.serve(); err != nil {
			c.fail(err)
		}
		c.Done = true
		answer(c.state)
	})
}

func (c *child) fail(err error) {
	c.Outcome, c.Message, c.Timing = junit.Errored, err.Error(), nil
	if v, ok := errors.AsType[verdict](err); ok {
		c.Outcome = v.outcome
	} else if _, ok := errors.AsType[*backend.UnavailableError](err); ok {
		c.Outcome = junit.Skipped
	}
}

func (c *child) enter(phase string) {
	c.Phase = phase
	c.answer(c.state)
}

func (c *child) serve() error {
	if c.CompileOnly {
		_, err := c.build(&c.Case.Launch)
		if err == nil && c.Built == nil {
			return verdict{junit.Skipped, "its code shows no registers"}
		}
		return err
	}
	c.enter(fmt.Sprint("opening ", c.Device.Backend))
	rt, err := backend.Open(c.Device.Backend, c.request.Libraries)
	if err != nil {
		return err
	}
	c.state.Libraries = append(c.state.Libraries, rt.Library())
	if c.Case == nil {
		c.Devices, err = rt.Devices()
		for i := range c.Devices {
			if err := checkClaim(c.Devices[i]); err != nil {
				c.Devices[i].Problem = err.Error()
				if len(c.Devices) == 1 {
					return err
				}
			}
		}
		return err
	}
	if c.device, err = rt.Use(c.Device.Index); err != nil {
		return err
	}
	return c.execute()
}

// A program is ready to load.
type program struct {
	backend.Program
	symbol string
}

// build reads or compiles a launch's code. For the case's own, it notes the resources.
func (c *child) build(l *manifest.Launch) (p program, err error) {
	c.enter("compiling " + l.Kernel)
	var built report.Report
	data, err := os.ReadFile(l.Source + l.Code)
	p.symbol = l.Kernel
	switch {
	case err != nil:
		return p, err
	case l.Code != "":
		p.Image, built = data, *(&scan.Scanner{Decode: metrics.DecodeDigests}).File(l.Code)
		named := built.Kernels
		built.Kernels = runnable(named, c.Device.Target)
		if built.Kernels != nil { // or else the driver compiles PTX, and only the names carry over
			named = built.Kernels
		}
		if len(named) > 0 { // or else only the runtime can tell
			p.symbol, err = backend.Resolve(named, l.Kernel)
		}
	default:
		p.Source = backend.Source{Path: l.Source, Text: string(textenc.DecodeBytes(data)), Options: l.Options}
		if c.Device.Backend == backend.OpenCL {
			return p, nil
		}
		arch, _ := targetFor(c.Case, c.Device.Target)
		var code *backend.Code
		if code, err = backend.Compile(c.Device.Backend, c.request.Libraries, p.Source, arch, l.Kernel); err != nil {
			return p, err
		}
		p.Image, p.symbol = code.Image, code.Symbol
		built.Kernels, built.Provenance.Compilers = code.Kernels, code.Compilers
		c.state.Libraries = append(c.state.Libraries, code.Libraries...)
	}
	if l == &c.Case.Launch {
		c.Symbol = p.symbol
		c.noteResources(slices.DeleteFunc(built.Kernels, func(k metrics.Kernel) bool { return k.Name != p.symbol }), built.Provenance.Compilers)
	}
	return p, err
}

func (c *child) noteResources(kernels []metrics.Kernel, compilers []string) {
	if len(kernels) == 0 {
		return
	}
	var text bytes.Buffer
	_ = (&report.Report{Kernels: kernels, Provenance: report.Provenance{Compilers: compilers}}).Write(&text) // to memory
	c.Built = text.Bytes()
}

func (c *child) load(l *manifest.Launch) (backend.Kernel, error) {
	p, err := c.build(l)
	if err != nil {
		return nil, err
	}
	c.enter("loading " + l.Kernel)
	kernel, err := c.device.Load(p.Program, p.symbol)
	if err != nil {
		return nil, err
	}
	if l == &c.Case.Launch && c.Built == nil {
		k := kernel.Resources()
		k.Name, k.Target, c.Symbol = p.symbol, targetOf(c.Device), p.symbol
		c.noteResources([]metrics.Kernel{k}, nil)
	}
	return kernel, nil
}

// execute checks the kernel, times it, and checks what its last launch left too: a race may show
// only then.
func (c *child) execute() error {
	kernel, err := c.load(&c.Case.Launch)
	if err != nil {
		return err
	}
	c.enter("making the buffers")
	b, err := newBench(c.device, c.Case.Args, c.Device.Alignment)
	if err != nil {
		return err
	}
	if c.Case.Reference != nil {
		if err := c.learn(b); err != nil {
			return fmt.Errorf("the reference: %w", err)
		}
	}
	c.Launched = true
	c.enter("running the kernel")
	if _, err := b.launch(kernel, c.Case.Shape); err != nil {
		c.Launched = false
		return err
	}
	if err := b.verify(); err != nil {
		return err
	}

	if c.Sampling.MaxTime > 0 {
		c.enter(phaseTiming)
		if c.Timing, err = c.Sampling.measure(func() (float64, error) { return b.launch(kernel, c.Case.Shape) }, c.Case.Timeout/4); err != nil {
			return err
		}
		if t := c.Timing; t != nil {
			t.Name, t.Kernel, t.Variant = c.Case.Name, c.Symbol, c.Case.Variant
			t.Target, t.Device, t.OnCPU = targetOf(c.Device), c.Device.Name, !c.Device.IsGPU
		}
		if err := b.verifyAgain(kernel, c.Case.Shape); err != nil {
			return fmt.Errorf("right at first, and not on a later launch: %w", err)
		}
	}
	if !b.expectsAnything() {
		c.Outcome, c.Message = junit.Skipped, "it ran, and the case has no expect or reference to check it by"
	}
	return nil
}

func (c *child) learn(b *bench) error {
	reference, err := c.load(c.Case.Reference)
	if err != nil {
		return err
	}
	c.enter("running the reference")
	if _, err := b.launch(reference, c.Case.Reference.Shape); err != nil {
		return err
	}
	return b.expectWhatIsThere()
}

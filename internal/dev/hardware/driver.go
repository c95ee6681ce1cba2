//go:build linux

package main

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spillstat/spillstat/internal/run/backend"
	"github.com/spillstat/spillstat/internal/run/gpu"
	"github.com/spillstat/spillstat/internal/run/gpu/telemetry"
	"github.com/spillstat/spillstat/metrics"
)

// This file compiles the kernels, and asks the driver about them. It runs in a child process.

//go:embed kernels.hip
var source string

// A build is one way to compile kernels.hip.
type build struct {
	file, kernel string
	width, bound int
}

// The widest kernels fit their registers under the bound 256, and spill under 1024.
const fullWidth = 200

var builds = []build{
	{"narrow", "within", 40, 256}, {"medium", "within", 72, 256}, {"sharing", "sharing", 8, 256},
	{"within-fits", "within", fullWidth, 256}, {"within-spills", "within", fullWidth, 1024},
	{"around-fits", "around", fullWidth, 256}, {"around-spills", "around", fullWidth, 1024},
	{file: "hang", kernel: "hang"},
}

func (b build) options() []string {
	own := map[string][]string{"hang": {"-DHANG"}, "around": {"-DAROUND"}, "sharing": {"-DSHARED_BYTES=20480"}}
	return append(own[b.kernel], "-DNAME="+b.kernel, fmt.Sprint("-DWIDTH=", b.width), fmt.Sprint("-DBOUND=", b.bound))
}

type question struct {
	Backend   backend.Name
	Libraries backend.Libraries
	Dir       string // gets a file for each build
}

type answer struct {
	Device  backend.DeviceInfo
	Library backend.Library
	Figures map[string]figures // by build
	Error   string
}

// figures are what the driver says of a kernel. Blocks is for the largest block that it allows.
type figures struct{ Registers, Blocks int }

func answerFromDriver(q question, send func(any)) {
	a := answer{Figures: map[string]figures{}}
	if err := a.fill(q); err != nil {
		a.Error = err.Error()
	}
	send(a)
}

func (a *answer) fill(q question) error {
	runtime, err := backend.Open(q.Backend, q.Libraries)
	if err != nil {
		return err
	}
	devices, err := runtime.Devices()
	if err != nil {
		return err
	} else if len(devices) != 1 {
		return fmt.Errorf("the runtime sees %d devices, and should see only the one that was locked", len(devices))
	}
	a.Device, a.Library = devices[0], runtime.Library()
	if locked := os.Getenv(gpu.PCIVariable); telemetry.Slot(locked) != telemetry.Slot(a.Device.PCI) {
		return fmt.Errorf("the GPU at %s was locked, and the runtime sees the one at %s", locked, a.Device.PCI)
	}
	device, err := runtime.Use(0)
	if err != nil {
		return err
	}
	for _, b := range builds {
		if a.Figures[b.file], err = a.weigh(q, device, b); err != nil {
			return fmt.Errorf("%s: %w", b.file, err)
		}
	}
	for _, p := range harmPairsFor(a.Device.Target) {
		if err := p.compile(q, a.Device.Target); err != nil {
			return err
		}
	}
	return nil
}

func (a *answer) weigh(q question, device backend.Device, b build) (f figures, _ error) {
	code, err := backend.Compile(q.Backend, q.Libraries, backend.Source{Text: source, Options: b.options()}, a.Device.Target, b.kernel)
	if err != nil {
		return f, err
	}
	if err := os.WriteFile(filepath.Join(q.Dir, b.file), code.Image, 0o600); err != nil || b.bound == 0 {
		return f, err
	}
	kernel, err := device.Load(backend.Program{Image: code.Image}, b.kernel)
	if err != nil {
		return f, err
	}
	resources := kernel.Resources()
	f.Registers, _ = resources.Get(metrics.VGPRCount) // one that is unknown equals no figure of ours
	f.Blocks, err = kernel.(backend.OccupancyTeller).ResidentBlocks(b.bound)
	return f, err
}

//go:build linux

package kernel

import (
	"os"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/run/backend"
	"github.com/spillstat/spillstat/internal/run/manifest"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/scan"
)

// builtCode is what a case's file of code shows. An OpenCL binary shows nothing.
type builtCode struct {
	kernels []metrics.Kernel // those of its machine code
	ptx     []string         // the targets of its PTX
}

func readBuilt(path string) builtCode {
	if path == "" {
		return builtCode{}
	}
	image, _ := os.ReadFile(path) // the child reports a file that cannot be read
	return builtCode{scan.File(path).Kernels, backend.PTXTargets(image)}
}

// unfit returns why a device cannot load the code, or "".
func (b builtCode) unfit(device string) string {
	if device == "" || runnable(b.kernels, device) != nil || slices.ContainsFunc(b.ptx, func(ptx string) bool { return target.CompilesPTX(ptx, device) }) {
		return ""
	}
	var targets []string
	for i := range b.kernels {
		targets = append(targets, b.kernels[i].Target)
	}
	targets = slices.Concat(targets, b.ptx)
	if len(targets) == 0 {
		return ""
	}
	return "its code is built for " + strings.Join(slices.Compact(slices.Sorted(slices.Values(targets))), ", ")
}

// runnable returns the kernels that a device would load: those for its very target, or else
// those for its family.
func runnable(built []metrics.Kernel, device string) []metrics.Kernel {
	for _, fits := range []func(code, device string) bool{target.Fits, target.Runs} {
		if found := slices.DeleteFunc(slices.Clone(built), func(k metrics.Kernel) bool { return !fits(k.Target, device) }); len(found) > 0 {
			return found
		}
	}
	return nil
}

// targetFor returns the target to compile a case's source for, and whether the device meets the case's
// targets. A device calls itself sm_90, so sm_90a is used only if the case asks for it.
func targetFor(c *manifest.Case, device string) (_ string, ok bool) {
	for _, wanted := range c.Requires.Targets {
		isSpecific := target.IsNVIDIA(wanted) && strings.ContainsAny(wanted, "af")
		switch {
		case isSpecific && target.Runs(wanted, device):
			return wanted, true
		case target.Covers(wanted, device), strings.Contains(wanted, "-generic") && target.Runs(wanted, device):
			return device, true
		}
	}
	return device, len(c.Requires.Targets) == 0
}

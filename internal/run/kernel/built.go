//go:build linux

package kernel

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/run/backend"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/scan"
)

// readBuilt returns the kernels of built code. PTX and OpenCL's binaries show none.
func readBuilt(path string) []metrics.Kernel {
	if path == "" {
		return nil
	}
	return scan.File(path).Kernels
}

// runnable returns the kernels that a device would load: those for its very target, or else
// those for a family that it may be of.
func runnable(built []metrics.Kernel, device string) []metrics.Kernel {
	for _, fits := range []func(code string) bool{
		func(code string) bool { return target.Fits(code, device) },
		func(code string) bool {
			family, isGeneric := strings.CutSuffix(strings.Split(code, ":")[0], "-generic")
			return isGeneric && strings.HasPrefix(device, strings.ReplaceAll(family, "-", "")) || isEarlierMinor(code, device)
		},
	} {
		if found := slices.DeleteFunc(slices.Clone(built), func(k metrics.Kernel) bool { return !fits(k.Target) }); len(found) > 0 {
			return found
		}
	}
	return nil
}

// isEarlierMinor reports whether a cubin is for an earlier NVIDIA device of the same generation.
func isEarlierMinor(code, device string) bool {
	c, codeErr := strconv.Atoi(strings.TrimPrefix(code, "sm_"))
	d, deviceErr := strconv.Atoi(strings.TrimPrefix(device, "sm_"))
	return codeErr == nil && deviceErr == nil && c/10 == d/10 && c <= d
}

// resolve returns the symbol that a mangled or readable name stands for. If the code shows no
// kernels, only the runtime can tell, and the name stands for itself.
func resolve(built []metrics.Kernel, name string) (string, error) {
	matching := backend.Matches(built, name)
	switch {
	case len(built) == 0:
		return name, nil
	case len(matching) == 1:
		return matching[0], nil
	case len(matching) > 1:
		return "", fmt.Errorf("%s is overloaded; give one of:%s", name, listSymbols(matching))
	}
	var all []string
	for i := range built {
		all = append(all, built[i].Name)
	}
	all = slices.Compact(slices.Sorted(slices.Values(all)))
	return "", fmt.Errorf("the code has no kernel %s; among its %d are:%s", name, len(all), listSymbols(all))
}

// listSymbols gives the first few readable names, each on a new line.
func listSymbols(symbols []string) (text string) {
	const most = 10
	for _, mangled := range symbols[:min(len(symbols), most)] {
		text += "\n" + demangle.Full(mangled)
	}
	return text
}

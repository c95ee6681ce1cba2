//go:build linux

package probe

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics"
)

// judge reads the smoke kernel's figures. Any kernel has registers, and this one is too small to spill.
func judge(kernels []metrics.Kernel, name, wanted string) (junit.Outcome, string) {
	i := slices.IndexFunc(kernels, func(k metrics.Kernel) bool { return k.Name == name })
	if i < 0 {
		return junit.Failed, "the code object has no kernel " + name
	}
	k := &kernels[i]
	if !target.Fits(wanted, k.Target) {
		return junit.Failed, fmt.Sprintf("the code object is for %q", k.Target)
	}
	registers, spills := []metrics.Metric{metrics.VGPRCount, metrics.SGPR}, []metrics.Metric{metrics.VGPRSpill, metrics.SGPRSpill}
	if target.IsNVIDIA(wanted) {
		registers, spills = registers[:1], []metrics.Metric{metrics.SpillBytes}
	}
	var figures []string
	var fault string
	for _, m := range slices.Concat(registers, spills) {
		n, known := k.Get(m)
		switch {
		case !known:
			return junit.Failed, fmt.Sprint("the code object does not give ", m)
		case n == 0 && slices.Contains(registers, m):
			fault = "the smoke kernel has no registers: "
		case n > 0 && slices.Contains(spills, m):
			fault = "the smoke kernel spills: "
		}
		figures = append(figures, fmt.Sprintf("%s=%d", m, n))
	}
	if fault != "" {
		return junit.Failed, fault + strings.Join(figures, " ")
	}
	return junit.Passed, strings.Join(figures, " ")
}

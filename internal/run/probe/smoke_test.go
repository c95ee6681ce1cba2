//go:build linux

package probe

import (
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/junit"
)

func TestAbsentOrZeroFiguresAreRed(t *testing.T) {
	for kernel, want := range map[string]string{
		"other gfx90a vgpr_count=4":                                  "the code object has no kernel axpy",
		"axpy gfx90a vgpr_count=4 sgpr=8 sgpr_spill=0":               "the code object does not give vgpr_spill",
		"axpy gfx90a vgpr_count=0 sgpr=8 vgpr_spill=0 sgpr_spill=0":  "the smoke kernel has no registers: vgpr_count=0 sgpr=8 vgpr_spill=0 sgpr_spill=0",
		"axpy gfx90a vgpr_count=4 sgpr=8 vgpr_spill=0 sgpr_spill=12": "the smoke kernel spills: vgpr_count=4 sgpr=8 vgpr_spill=0 sgpr_spill=12",
	} {
		if outcome, got := judge(testenv.Kernels(kernel), "axpy", "gfx90a"); outcome != junit.Failed || got != want {
			t.Errorf("%s: got %v, %q; want %q", kernel, outcome, got, want)
		}
	}
}

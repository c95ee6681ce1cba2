//go:build linux

package whatif

import (
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
)

func TestUnbeaten(t *testing.T) {
	for want, figures := range map[string][]string{
		"-*-":  {"vgpr_spill=9 scratch=40 occupancy=4", "vgpr_spill=0 scratch=0 occupancy=4", "vgpr_spill=0 scratch=0 occupancy=2"},
		"***-": {"vgpr_spill=9 scratch=40 occupancy=4", "vgpr_spill=0 scratch=0 occupancy=2", "vgpr_spill=0 scratch=800 occupancy=8", "vgpr_spill=9 scratch=40 occupancy=4 vgpr=3"},
		"**":   {"vgpr_spill=9 loop_scratch_ops=4", "vgpr_spill=0"}, // unknown is not zero
	} {
		var trials []*Trial
		for _, text := range figures {
			trials = append(trials, &Trial{Kernel: &testenv.Kernels("k gfx90a " + text)[0]})
		}
		markUnbeaten(trials)
		got := ""
		for _, trial := range trials {
			got += map[bool]string{true: "*", false: "-"}[trial.Unbeaten]
		}
		if got != want {
			t.Errorf("%q: got %s, want %s", figures, got, want)
		}
	}
}

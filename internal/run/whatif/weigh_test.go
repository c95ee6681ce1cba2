//go:build linux

package whatif

import (
	"slices"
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

func TestSplitsFitTheBlock(t *testing.T) {
	for _, c := range []struct {
		split
		wanted int
		want   []int
	}{
		{split{[]int{24, 240}, []int{48, 201}, 168, 3}, 56, []int{56, 224}},
		{split{[]int{232, 40}, []int{236, 20}, 168, 3}, 240, []int{240, 24}},
		{split{[]int{24, 240}, []int{48, 236}, 168, 3}, 48, nil},  // the other has none to spare
		{split{[]int{24, 240}, []int{170, 20}, 168, 3}, 176, nil}, // a role that gives registers up cannot take any
		{split{[]int{240}, []int{244}, 168, 3}, 248, nil},         // a role is not known
	} {
		if got := c.giving(c.wanted); !slices.Equal(got, c.want) {
			t.Errorf("%v, giving %d: got %v, want %v", c.split, c.wanted, got, c.want)
		}
	}
}

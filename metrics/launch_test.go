package metrics_test

import (
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/metrics"
)

func TestCannotLaunch(t *testing.T) {
	block := func(wave, threads uint16) metrics.Launch {
		return metrics.Launch{WaveSize: wave, MinWorkgroup: threads, MaxWorkgroup: threads}
	}
	for _, c := range []struct {
		figures string
		launch  metrics.Launch
		want    string
	}{
		{"sm_80 lds=166912", block(32, 128), ""},
		{"sm_80 lds=166913", block(32, 128), "166913 bytes of shared memory, and a block on sm_80 can have 166912"},
		{"sm_75 lds=65537..", block(32, 0), "can have 65536"},
		{"sm_75 lds=0..", block(32, 0), ""},
		{"sm_120 lds=101377", block(32, 0), "can have 101376"},
		{"gfx942 lds=65536", block(64, 0), ""},
		{"gfx942 lds=65537", block(64, 0), "can have 65536"},
		{"gfx1100 lds=65537", block(32, 0), "can have 65536"},
		{"gfx950 lds=163840", block(64, 0), ""},
		{"gfx700 lds=999999", block(64, 0), ""},
		{"sm_90 vgpr_count=64", block(32, 1024), ""},
		{"sm_90 vgpr_count=65", block(32, 1024), "65 registers, and a block of 1024 threads on sm_90 can have 64"},
		{"sm_90 vgpr_count=169", block(32, 288), "can have 168"},
		{"sm_90 vgpr_count=255", metrics.Launch{WaveSize: 32, MaxWorkgroup: 1024}, ""},
		{"gfx942 vgpr_count=256", block(64, 512), ""},
		{"gfx942 vgpr_count=257", block(64, 512), "can have 256"},
		{"gfx942 vgpr_count=8", block(64, 2048), "2048 threads"},
		{"sm_100a", metrics.Launch{TensorColumns: 512}, ""},
		{"sm_100a", metrics.Launch{TensorColumns: 1024}, "1024 columns of tensor memory"},
	} {
		k := testenv.Kernels("k " + c.figures)[0]
		k.Launch = c.launch
		k.Derive()
		why := k.WhyCannotLaunch()
		if !strings.Contains(why, c.want) || (why == "") != (c.want == "") || k.Lacks(metrics.CannotLaunch) != (c.want == "") {
			t.Errorf("%s %+v: got %q, want %q", testenv.Describe(&k), c.launch, why, c.want)
		}
	}
}

func TestNoScratchImpliesNoSpillToMemory(t *testing.T) {
	for _, c := range []struct {
		figures string
		metric  metrics.Metric
		none    bool
	}{
		{"gfx942 scratch=0", metrics.VGPRSpill, true},
		{"gfx942 scratch=4", metrics.VGPRSpill, false},
		{"gfx942 scratch=0 dynamic_stack=1", metrics.VGPRSpill, false},
		{"gfx942 scratch=0", metrics.SGPRSpill, false},
		{"gfx942 scratch=0", metrics.SpillLoadBytes, false},
		{"sm_90 scratch=0", metrics.VGPRSpill, false},
		{"sm_90 scratch=0 spill_bytes=0", metrics.SpillLoadBytes, true},
		{"sm_90 scratch=0 spill_bytes=0..", metrics.SpillLoadBytes, false},
	} {
		if _, most := testenv.Kernels("k " + c.figures)[0].Implied(c.metric); (most == 0) != c.none {
			t.Errorf("%s: %s is at most %d", c.figures, c.metric, most)
		}
	}
}

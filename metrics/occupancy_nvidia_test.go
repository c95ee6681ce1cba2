package metrics_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/metrics"
)

func onNVIDIA(target string, registers, shared, threads int) *metrics.Kernel {
	k := &metrics.Kernel{Target: target, Launch: metrics.Launch{MaxWorkgroup: uint16(threads)}}
	k.Set(metrics.VGPRCount, registers)
	k.Set(metrics.LDS, shared)
	k.Derive()
	return k
}

func warpsOf(k *metrics.Kernel) int {
	warps, _ := k.Get(metrics.Occupancy)
	return warps
}

func TestWarpsEqualNVIDIAsCalculator(t *testing.T) {
	rows := testenv.Table(t, testenv.Shared(t, "nvidia/occupancy.tsv")[0])
	if len(rows) != 392 {
		t.Fatalf("got %d rows", len(rows))
	}
	for _, row := range rows {
		number := func(column string) int {
			n, _ := strconv.Atoi(row[column])
			return n
		}
		k := onNVIDIA(row["sm"], number("registers"), number("static_shared")+number("dynamic_shared"), number("block_size"))
		if warpsOf(k) != number("active_warps") || k.OccupancyEstimated {
			t.Errorf("%v: got %s", row, testenv.Describe(k))
		}
		if strings.Contains(row["limiter"], "warps") || strings.Contains(row["limiter"], "blocks") {
			continue
		}
		var names []string
		limiters, _ := k.Limiters()
		for _, l := range limiters {
			names = append(names, map[string]string{"vgpr_count": "registers", "lds": "shared"}[l.By])
		}
		if got := strings.Join(names, "+"); got != row["limiter"] {
			t.Errorf("%v: got the limiters %v", row, limiters)
		}
	}
}

func TestWarpsAndTheirLimiters(t *testing.T) {
	for _, test := range []struct {
		target                            string
		registers, shared, threads, warps int
		limiters                          []metrics.Limiter
	}{
		{"sm_80", 25, 0, 0, 64, nil},
		{"sm_80", 64, 0, 0, 32, []metrics.Limiter{{By: "vgpr_count", Cut: 8}}},
		{"sm_90a", 255, 0, 0, 8, []metrics.Limiter{{By: "vgpr_count", Cut: 87}}},
		{"sm_80", 64, 0, 256, 32, []metrics.Limiter{{By: "vgpr_count", Cut: 16}}},
		{"sm_80", 65, 0, 1024, 0, []metrics.Limiter{{By: "vgpr_count", Cut: 1}}},
		{"sm_86", 32, 51200, 128, 4, []metrics.Limiter{{By: "lds", Cut: 1024}}},
		{"sm_121", 16, 0, 32, 24, []metrics.Limiter{{By: "workgroup"}}},
		{"sm_61", 32, 0, 128, metrics.Unknown, nil},
		{"sm_80", metrics.Unknown, 0, 128, metrics.Unknown, nil},
		{"sm_80", 32, metrics.Unknown, 128, metrics.Unknown, nil},
	} {
		k := onNVIDIA(test.target, test.registers, test.shared, test.threads)
		limiters, ok := k.Limiters()
		known := test.warps != metrics.Unknown
		if warpsOf(k) != test.warps || ok != known || !slices.Equal(limiters, test.limiters) || k.OccupancyEstimated != (known && test.threads == 0) {
			t.Errorf("%+v: got %s and %v", test, testenv.Describe(k), limiters)
		}
	}
}

func TestAmbiguousRegistersBoundTheWarps(t *testing.T) {
	k := testenv.Kernels("k sm_80 vgpr_count=64|255 lds=0")[0]
	k.Derive()
	if got := testenv.Describe(&k, metrics.Occupancy); got != "k sm_80 occupancy=8..32" {
		t.Error("got", got)
	}
}

// The cuts together gain warps, and with any of them one smaller they do not.
func TestCutsOnNVIDIAAreExact(t *testing.T) {
	random := rand.New(rand.NewPCG(17, 1))
	targets := []string{"sm_70", "sm_75", "sm_80", "sm_89", "sm_90a", "sm_110", "sm_120"}
	for range 2000 {
		target, threads := targets[random.IntN(len(targets))], random.IntN(2)*random.IntN(1025)
		registers, shared := 1+random.IntN(255), random.IntN(2)*random.IntN(120<<10)
		k := onNVIDIA(target, registers, shared, threads)
		limiters, _ := k.Limiters()
		cuts := map[string]int{}
		for _, l := range limiters {
			cuts[l.By] = l.Cut
		}
		if _, resize := cuts["workgroup"]; resize {
			threads = 0
		}
		gains := func(registerCut, sharedCut int) bool {
			return warpsOf(onNVIDIA(target, registers-registerCut, shared-sharedCut, threads)) > warpsOf(k)
		}
		r, s := cuts["vgpr_count"], cuts["lds"]
		if limiters != nil && (!gains(r, s) || r > 0 && gains(r-1, s) || s > 0 && gains(r, s-1)) {
			t.Fatalf("%s with %d threads: got %v", testenv.Describe(k), k.Launch.MaxWorkgroup, limiters)
		}
	}
}

package metrics

import (
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/model/target"
)

func derived(target string, launch Launch, figures map[Metric]int) *Kernel {
	k := &Kernel{Target: target, Launch: launch}
	for m, figure := range figures {
		k.Set(m, figure)
	}
	k.Derive()
	return k
}

func TestVGPRsFromTheCount(t *testing.T) {
	for _, test := range []struct {
		target      string
		count, agpr int
		least, most int
		exact       bool
	}{
		{"gfx1100", 48, Unknown, 48, 48, true},
		{"gfx908", 48, 40, 48, 48, true},
		{"gfx908", 40, 40, 0, 40, false},
		{"gfx90a", 47, 0, 47, 47, true},
		{"gfx90a:xnack-", 48, 40, 5, 8, false},
		{"gfx90a", 48, Unknown, 0, 48, false},
		{"gfx9999", 48, 40, 0, 48, false},
	} {
		k := derived(test.target, Launch{}, map[Metric]int{VGPRCount: test.count, AGPR: test.agpr})
		_, exact := k.Get(VGPR)
		if least, most := k.Bounds(VGPR); least != test.least || most != test.most || exact != test.exact {
			t.Errorf("%+v: got %d to %d, exact %v", test, least, most, exact)
		}
	}
}

func TestOccupancyIsNeverGuessedOrOverwritten(t *testing.T) {
	launch, figures := Launch{64, 0, 256}, map[Metric]int{VGPRCount: 64, SGPR: 16, LDS: 0}
	for _, name := range []string{"", "gfx9999", "sm_90"} {
		k := derived(name, launch, figures)
		_, known := k.Get(Occupancy)
		if _, limited := k.Limiters(); known || limited {
			t.Errorf("%q has an occupancy", name)
		}
	}
	figures[Occupancy] = 3
	k := derived("gfx908", launch, figures)
	if waves, _ := k.Get(Occupancy); waves != 3 || k.OccupancyEstimated {
		t.Errorf("got %d waves, estimated %v", waves, k.OccupancyEstimated)
	}
}

func TestLimitersOfALog(t *testing.T) {
	for _, test := range []struct {
		target           string
		count, lds, have int
		want             []Limiter
	}{
		{"gfx908", 64, 0, 4, []Limiter{{"vgpr_count", 16}}},
		{"gfx908", 8, 24576, 2, []Limiter{{"lds", 0}}},
		{"gfx908", 8, 0, 8, []Limiter{{"workgroup", 0}}},
		{"gfx1100", 192, 0, 8, []Limiter{{"vgpr_count", 24}}},
		{"gfx1100", 192, 0, 4, nil}, // wave64, or LDS
	} {
		got, ok := derived(test.target, Launch{}, map[Metric]int{VGPRCount: test.count, SGPR: 16, LDS: test.lds, Occupancy: test.have}).Limiters()
		if diff := cmp.Diff(test.want, got); diff != "" || ok != (test.want != nil) {
			t.Errorf("%+v: known %v; (-want +got):\n%s", test, ok, diff)
		}
	}
}

// Following the hint gains a wave, and stopping one short does not.
func TestCutsAreExact(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	followed := 0
	for range 5000 {
		p := target.Processors[rng.IntN(len(target.Processors))]
		launch := Launch{64, uint16(rng.IntN(2)), uint16(64 << rng.IntN(5))}
		used := map[Metric]int{VGPRCount: 1 + rng.IntN(256), SGPR: rng.IntN(106), LDS: rng.IntN(1 << rng.IntN(17))}
		k := derived(p.Name, launch, used)
		before, _ := k.Get(Occupancy)
		limiters, _ := k.Limiters()
		if len(limiters) == 0 || limiters[len(limiters)-1].Cut == 0 {
			continue
		}
		followed++
		var last Metric
		for _, l := range limiters {
			last, _ = Lookup(l.By)
			used[last] -= l.Cut
		}
		after, _ := derived(p.Name, launch, used).Get(Occupancy)
		used[last]++
		if short, _ := derived(p.Name, launch, used).Get(Occupancy); after <= before || short != before {
			t.Fatalf("%+v: %d waves become %d, and %d one short, by %v", k, before, after, short, limiters)
		}
	}
	if followed < 2000 {
		t.Errorf("followed only %d hints", followed)
	}
}

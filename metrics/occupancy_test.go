package metrics

import (
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/model/target"
)

func derived(target string, launch Launch, figures map[Metric]int) *Kernel {
	return built(target, launch, 0, figures)
}

func built(target string, launch Launch, model uint8, figures map[Metric]int) *Kernel {
	k := &Kernel{Target: target, Launch: launch, OccupancyModel: model}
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
	launch, figures := Launch{WaveSize: 64, MinWorkgroup: 0, MaxWorkgroup: 256}, map[Metric]int{VGPRCount: 64, SGPR: 16, LDS: 0}
	for _, name := range []string{"", "gfx9999", "sm_61"} {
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

func TestHintsAreTrueOfTheLaunch(t *testing.T) {
	for _, test := range []struct {
		name, target     string
		launch           Launch
		model            uint8
		count, sgpr, lds int
		waves            int
		want             []Limiter
	}{
		{"less LDS helps only small workgroups", "gfx908", Launch{WaveSize: 64, MinWorkgroup: 1, MaxWorkgroup: 1024}, 0, 8, 16, 4096, 8, []Limiter{{"workgroup", 0}}},
		{"a fifth wave holds no third workgroup", "gfx908", Launch{WaveSize: 64, MinWorkgroup: 1, MaxWorkgroup: 512}, 0, 64, 16, 0, 4, []Limiter{{"vgpr_count", 24}}},
		{"nor a second of a fixed size", "gfx908", Launch{WaveSize: 64, MinWorkgroup: 1024, MaxWorkgroup: 1024}, 0, 64, 16, 0, 4, []Limiter{{"vgpr_count", 32}}},
		{"nor a second of up to 1024 threads", "gfx908", Launch{WaveSize: 64, MinWorkgroup: 1, MaxWorkgroup: 1024}, 0, 50, 16, 0, 4, []Limiter{{"vgpr_count", 18}}},
		{"SGPRs before LLVM 23", "gfx942", Launch{WaveSize: 64, MinWorkgroup: 1, MaxWorkgroup: 256}, 0, 8, 91, 0, 8, nil},
		{"SGPRs from LLVM 23", "gfx942", Launch{WaveSize: 64, MinWorkgroup: 1, MaxWorkgroup: 256}, 23, 8, 91, 0, 7, []Limiter{{"sgpr", 11}}},
		{"LDS comes in blocks", "gfx1100", Launch{WaveSize: 32, MinWorkgroup: 1, MaxWorkgroup: 64}, 23, 8, 16, 54600, 1, []Limiter{{"lds", 54600 - 43520}}},
		{"more than 256 VGPRs", "gfx1250", Launch{WaveSize: 32, MinWorkgroup: 1, MaxWorkgroup: 128}, 0, 301, 16, 0, 3, []Limiter{{"vgpr_count", 45}}},
	} {
		k := built(test.target, test.launch, test.model, map[Metric]int{VGPRCount: test.count, SGPR: test.sgpr, LDS: test.lds})
		waves, _ := k.Get(Occupancy)
		got, _ := k.Limiters()
		if waves != test.waves || !cmp.Equal(test.want, got) {
			t.Errorf("%s: %d waves, %v", test.name, waves, got)
		}
	}
	logged, _ := derived("gfx942", Launch{}, map[Metric]int{VGPRCount: 8, SGPR: 91, LDS: 0, Occupancy: 7}).Limiters()
	if !cmp.Equal(logged, []Limiter{{"sgpr", 11}}) {
		t.Errorf("a log of LLVM 23: %v", logged)
	}
}

// Following the hint makes room for another workgroup, and stopping one short does not.
func TestCutsAreExact(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	followed := 0
	for range 5000 {
		p := target.Processors[rng.IntN(len(target.Processors))]
		launch := Launch{WaveSize: 64, MaxWorkgroup: uint16(64 << rng.IntN(5))}
		used := map[Metric]int{VGPRCount: 1 + rng.IntN(256), SGPR: rng.IntN(106), LDS: rng.IntN(1 << rng.IntN(17))}
		model := uint8(target.Corrected * rng.IntN(2))
		derived := func(name string, launch Launch, used map[Metric]int) *Kernel {
			return built(name, launch, model, used)
		}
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
		short, _ := derived(p.Name, launch, used).Get(Occupancy)
		u, _ := k.usage()
		groups := func(waves int) int { return waves * target.SIMDsPerUnit * u.WaveSize / u.MaxWorkgroup }
		if groups(after) <= groups(before) || groups(short) != groups(before) {
			t.Fatalf("%+v: %d waves become %d, and %d one short, by %v", k, before, after, short, limiters)
		}
	}
	if followed < 2000 {
		t.Errorf("followed only %d hints", followed)
	}
}

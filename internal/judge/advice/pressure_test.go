package advice_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/internal/judge/advice"
	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/internal/read/input"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/scan"
)

type explained struct {
	*metrics.Kernel
	profile *traffic.Profile
}

// explainAll returns the kernels of some files, by "file name".
func explainAll(t *testing.T, paths []string) map[string]explained {
	t.Helper()
	all := map[string]explained{}
	for _, path := range paths {
		build := input.Load(&scan.Scanner{Decode: metrics.DecodeFigures, Origins: true}, []string{path}, nil, nil)
		for i := range build.Kernels {
			k := &build.Kernels[i]
			profiles, gaps := input.ProfilesAtOrigins([]*metrics.Kernel{k}, traffic.Values)
			if gaps != nil {
				t.Fatal(gaps)
			}
			all[filepath.Base(path)+" "+k.Name] = explained{k, profiles[k]}
		}
	}
	return all
}

func pressureSamples(t *testing.T) map[string]explained {
	t.Helper()
	return explainAll(t, append(testenv.Shared(t, "pressure/*.co"), testenv.Shared(t, "pressure/*.cubin")...))
}

func TestPeaksAreThoseOfTheVendorsListings(t *testing.T) {
	samples := pressureSamples(t)
	for _, row := range testenv.Table(t, testenv.Shared(t, "pressure/truth.tsv")[0]) {
		name := row["file"] + " " + row["name"]
		got := samples[name].profile.Pressures[0]
		want, _ := strconv.Atoi(row["peak"])
		if got.Peak > want+max(4, want/20) || 100*got.Peak < 88*want || got.IsLeast {
			t.Errorf("%s: the peak is %d, want about %d", name, got.Peak, want)
		}
		held := 0
		for _, h := range got.Holders {
			held += h.Registers
		}
		if held != got.Peak {
			t.Errorf("%s: the holders have %d of %d", name, held, got.Peak)
		}
	}
}

func TestHoldersAreTheLinesThatMadeTheValues(t *testing.T) {
	kinds := map[string]traffic.Holding{
		"carried.state": traffic.Carried, "hopeless.state": traffic.Carried, "parked.keep": traffic.Idle,
		"two_arrays.weight": traffic.Hoisted, "two_arrays.sum": traffic.Carried, "phases.second": traffic.Hoisted,
	}
	marks, sizes := map[int]string{}, map[string]int{}
	for i, line := range strings.Split(testenv.ReadFile(t, testenv.Shared(t, "pressure/kernels.hip")[0]), "\n") {
		if m := regexp.MustCompile(`// holds (\S+) (\d+)`).FindStringSubmatch(line); m != nil {
			marks[i+1] = m[1]
			sizes[m[1]], _ = strconv.Atoi(m[2])
		}
	}
	for name, k := range pressureSamples(t) {
		held := map[string]int{}
		for _, h := range k.profile.Pressures[0].Holders {
			if h.Kind == kinds[marks[h.Line]] {
				held[marks[h.Line]] += h.Registers
			}
		}
		for group, want := range sizes {
			if got := held[group]; strings.HasPrefix(group, k.Name+".") && (got < want-2 || got > want+2) {
				t.Errorf("%s: %s holds %d, want %d", name, group, got, want)
			}
		}
	}
}

func TestAnAdvisedBoundEndsTheSpills(t *testing.T) {
	spills := map[string]string{}
	for _, row := range testenv.Table(t, testenv.Shared(t, "pressure/bounds.tsv")[0]) {
		spills[row["file"]+" "+row["name"]+" "+row["threads"]] = row["spills"]
	}
	for name, k := range pressureSamples(t) {
		threads := 0
		for _, a := range advice.For(k.Kernel, k.profile) {
			threads = max(threads, a.Threads)
		}
		isCurable := spills[name+" 1024"] != "0" && spills[name+" 256"] == "0"
		if isCurable != (threads > 0) || isCurable && spills[fmt.Sprint(name, " ", threads)] != "0" {
			t.Errorf("%s is advised %d threads", name, threads)
		}
	}
}

func TestEachRoleOfSetMaxNRegHasItsPeak(t *testing.T) {
	k := explainAll(t, testenv.Shared(t, "reported/setmaxnreg-advice/kernel.cubin"))["kernel.cubin staged"]
	peaks := advice.PressuresOf(k.Kernel, k.profile)
	if peaks[0].Limit != 24 || peaks[0].Peak <= 24 || len(peaks) != 3 {
		t.Errorf("got %+v", peaks)
	}
	if first := advice.For(k.Kernel, k.profile)[0]; first.Kind != advice.RegisterLimit || !strings.Contains(first.Fact, "setmaxnreg gives 24") {
		t.Errorf("got %v", first)
	}
}

func TestGrowthNamesTheHolderThatGrewThoughLinesShift(t *testing.T) {
	peak := func(first, state int) *advice.Pressure {
		return &advice.Pressure{Pressure: traffic.Pressure{Peak: 90 + state, Holders: []traffic.Holder{
			{Place: traffic.Place{File: "k.cu", Line: first}, Kind: traffic.Carried, Registers: 90},
			{Place: traffic.Place{File: "k.cu", Line: first + 5}, Kind: traffic.Carried, Registers: state},
		}}}
	}
	const want = "It needed 100 before: the values that the loop carries, from k.cu:17, grew from 10 to 40."
	if got := advice.Growth(peak(10, 10), peak(12, 40), traffic.Place.String); got != want {
		t.Errorf("got %q", got)
	}
}

// rocSPARSE's source has a conditional between two structs in the first, and copies a struct in the second.
func TestRocSPARSEsLocalVariablesAreNotCalledArrays(t *testing.T) {
	build := input.Load(&scan.Scanner{Origins: true}, []string{testenv.Library(t, "librocsparse.so.0.1", "librocsparse0", false)}, nil, []string{"gfx1030"})
	for name, want := range map[string]string{"csrilu0_hash": "A condition chooses", "gtsv_interleaved_batch_lu": "The cause is unknown"} {
		i := slices.IndexFunc(build.Kernels, func(k metrics.Kernel) bool {
			inLoops, _ := k.Bounds(metrics.LoopScratchOps)
			return inLoops > 0 && strings.Contains(k.Name, name)
		})
		if i < 0 {
			t.Skipf("in this build, %s has no traffic in loops", name)
		}
		k := &build.Kernels[i]
		profiles, _ := input.ProfilesAtOrigins([]*metrics.Kernel{k}, traffic.Values)
		if given := advice.For(k, profiles[k]); given[0].Kind != advice.LocalVariable || !strings.Contains(given[0].String(), want) {
			t.Errorf("%s: got %v", name, given)
		}
	}
}

func TestWhatPtxasChoseIsNotCalledTheLimit(t *testing.T) {
	k := explainAll(t, testenv.Shared(t, "pressure/sm_90.cubin"))["sm_90.cubin carried"]
	first := advice.For(k.Kernel, k.profile)[0]
	if limit := advice.PressuresOf(k.Kernel, k.profile)[0].Limit; limit != 64 || !strings.HasPrefix(first.Fact, "ptxas chose 32 registers, and the 64") {
		t.Errorf("the limit is %d, and the advice %v", limit, first)
	}
}

package diff

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// build takes kernels separated by commas.
func build(kernels string) *report.Report {
	return &report.Report{Kernels: testenv.Kernels(strings.Split(kernels, ",")...)}
}

func describe(r *Result) string {
	var all []string
	for _, c := range r.Changes {
		text := strings.TrimSpace(fmt.Sprint(c.Kind, " ", c.Kernel().Name, " ", c.Target()))
		if c.Effects != nil {
			text += " " + string(c.Effects[0].Harm)
		}
		if c.Count > 1 {
			text += fmt.Sprint(" x", c.Count)
		}
		all = append(all, text)
	}
	for _, gap := range r.Gaps {
		all = append(all, strings.Split(gap.Cause, ":")[0])
	}
	return strings.Join(all, ", ")
}

func TestKernels(t *testing.T) {
	for _, c := range []struct{ name, base, head, want string }{
		{"registers alone", "k vgpr=30 occupancy=8", "k vgpr=32 occupancy=8", "changed k"},
		{"one side only", "k vgpr=30", "k vgpr=30 vgpr_spill=9", ""},
		{
			"ranking", "a scratch=0,b vgpr_spill=1,c occupancy=10,d occupancy=2,e vgpr_spill=0,f sgpr_spill=0",
			"a scratch=900 vgpr_spill=0,b vgpr_spill=300,c occupancy=7,d occupancy=1,e vgpr_spill=1,f sgpr_spill=400",
			"regressed e new-spill, regressed d occupancy, regressed c occupancy, regressed b spills, regressed f spills, regressed a scratch",
		},
		{"a new spill outweighs a wave", "k vgpr_spill=0 occupancy=2", "k vgpr_spill=1 occupancy=4", "regressed k new-spill"},
		{"so do more spills", "k vgpr_spill=11 occupancy=2", "k vgpr_spill=250 occupancy=3", "regressed k spills"},
		{"and a cubin's", "k sm_90 spill_bytes=1.. scratch=8 occupancy=16", "k sm_90 spill_bytes=1.. scratch=900 occupancy=32", "regressed k sm_90 scratch"},
		{"and fewer loop accesses", "k vgpr_spill=11 loop_scratch_ops=9", "k vgpr_spill=250 loop_scratch_ops=2", "regressed k spills"},
		{"more loop accesses outweigh fewer spills", "k vgpr_spill=250 loop_scratch_ops=2", "k vgpr_spill=11 loop_scratch_ops=9", "regressed k loop-scratch"},
		{"registers by size", "a vgpr=10,b vgpr=10,c vgpr=60", "a vgpr=11,b vgpr=25,c vgpr=11", "changed c, changed b, changed a"},
		{"a stack turns dynamic", "k scratch=16 dynamic_stack=0", "k scratch=0 dynamic_stack=1", "regressed k scratch"},
		{"a cubin starts to spill", "k sm_90 spill_bytes=0..0", "k sm_90 spill_bytes=1..", "regressed k sm_90 new-spill"},
		{"a note with no count, and then a spill", "k scratch=0", "k scratch=8 vgpr_spill=2", "regressed k new-spill"},
		{"no gain without a launch", "k vgpr_spill=9", "k vgpr_spill=0 cannot_launch=1", "changed k"},
		{"nor does one hide the loss", "k vgpr_spill=9 occupancy=2", "k vgpr_spill=0 occupancy=1 cannot_launch=1", "regressed k occupancy"},
		{"a launch that now fails", "k lds=8", "k lds=8 cannot_launch=1", "changed k"},
		{"a range that holds the figure", "k vgpr=62 agpr=0", "k gfx90a vgpr=61..64", ""},
		{"ambiguity that may hide a spill", "k vgpr_spill=0", "k vgpr_spill=0|300", "cannot tell whether vgpr_spill moved in 1 kernel"},
		{"ambiguity that cannot", "k vgpr_spill=0", "k vgpr_spill=5|300", "regressed k new-spill"},

		{"a changed signature", "_Z1kPf vgpr=1", "_Z1kPfi vgpr=1", "changed _Z1kPfi"},
		{"another instance", "a,_Z1kILi1EEvv vgpr=1", "a,_Z1kILi2EEvv vgpr=1", "changed _Z1kILi2EEvv"},
		{"namesakes in any order", "k vgpr=1,k vgpr=2", "k vgpr=2,k vgpr=1", ""},
		{"fewer copies", "k vgpr=1,k vgpr=1,k vgpr=1", "k vgpr=1", ""},
		{"one copy spills", "k vgpr_spill=0,k vgpr_spill=0", "k vgpr_spill=7,k vgpr_spill=0", "regressed k new-spill"},
		{"all copies spill", "k vgpr_spill=0,k vgpr_spill=0", "k vgpr_spill=7,k vgpr_spill=7,k vgpr_spill=7", "regressed k new-spill x2"},
		{"the nearer namesake", "k vgpr_spill=0,k vgpr_spill=90", "k vgpr_spill=80", "improved k spills, removed k"},

		{"by target", "k gfx908 vgpr_spill=0,k gfx90a vgpr_spill=5", "k gfx908 vgpr_spill=5,k gfx90a vgpr_spill=0", "regressed k gfx908 new-spill, improved k gfx90a new-spill"},
		{"features left out", "k gfx90a vgpr=1", "k gfx90a:xnack- vgpr=2", "changed k gfx90a:xnack-"},
		{"other targets", "k gfx908 vgpr=1", "k gfx90a vgpr=1", "added k gfx90a, removed k gfx908, the two sides have nothing in common; the base is for gfx908 and the head for gfx90a"},
		{"a log is never NVIDIA's", "k vgpr=1", "k sm_90 vgpr_count=1", "added k sm_90, removed k, the two sides have nothing in common"},
		{"nor is NVIDIA's ever AMD's", "k spill_bytes=0", "k gfx908 vgpr=1,k sm_90 spill_bytes=8", "regressed k sm_90 new-spill, added k gfx908"},
		{"AGPRs show the target", "k vgpr=9 agpr=0", "k gfx908 vgpr=8 agpr=0,k gfx1030 vgpr=9", "added k gfx1030, changed k gfx908"},
		{"a log of two targets", "k vgpr=9 agpr=0,k vgpr=7 agpr=0", "k gfx908 vgpr=7 agpr=0,k gfx90a vgpr=8 agpr=0", "changed k gfx90a"},
		{"a log that fits two", "k vgpr=9 agpr=0", "k gfx908 vgpr=7 agpr=0,k gfx90a vgpr=8 agpr=0", "cannot pair 3 kernels"},
		{"two logs of two targets", "k vgpr=9 agpr=0 vgpr_spill=0,k vgpr=9 vgpr_spill=4", "k vgpr=9 vgpr_spill=0,k vgpr=9 agpr=0 vgpr_spill=4", "regressed k new-spill, improved k new-spill"},

		{"one kernel deleted", "a,b,c", "a,b", "removed c"},
		{"a cached build", "a,b,c", "a", "removed b, removed c, the head is partial"},
		{"one kernel deleted on each target", "a gfx908,b gfx908,a gfx90a,b gfx90a", "a gfx908,a gfx90a", "removed b gfx908, removed b gfx90a"},
		{"a new target makes up for no other", "a gfx908,a gfx90a", "a gfx90a,a gfx942", "added a gfx942, removed a gfx908, the head is partial"},
		{
			"nor do new kernels in a log", "a vgpr=1 agpr=0,a vgpr=1,b vgpr=1", "a vgpr=1 agpr=0,c vgpr=1 agpr=0,d vgpr=1 agpr=0",
			"added c, added d, removed a, removed b, the head is partial",
		},
		{"nor new kernels of the same target", "a,b,c", "a,d,e", "added d, added e, removed b, removed c, the head is partial"},
		{"renamed kernels are not missing", "a,_Z1bPf,_Z1cPf", "a,_Z1bPfi,_Z1cPfi", "changed _Z1bPfi, changed _Z1cPfi"},
	} {
		if got := describe(Compare(build(c.base), build(c.head))); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestOpenMPKernels(t *testing.T) {
	for _, c := range []struct{ name, base, head, want string }{
		{"another checkout", "@f_l2 vgpr_spill=0,@f_l9 vgpr_spill=0", "@f_l2 vgpr_spill=0,@f_l9 vgpr_spill=5", "regressed @f_l9 new-spill"},
		{"a moved line", "@f_l2 vgpr_spill=0,@g_l7", "@f_l3 vgpr_spill=5,@g_l7", "regressed @f_l3 new-spill"},
		{"all moved alike", "@f_l9 vgpr=1,@f_l20 vgpr=2", "@f_l12 vgpr=1,@f_l23 vgpr=2", "changed @f_l12, changed @f_l23"},
		{"one or the other", "@f_l2,@g_l7", "@f_l3,@f_l4,@g_l7", "added @f_l3, added @f_l4, removed __omp_offloading_fe00_9c4cef_f_l2"},
	} {
		const before, after = "__omp_offloading_fe00_9c4cef_", "__omp_offloading_802_1b40c7_"
		r := Compare(build(strings.ReplaceAll(c.base, "@", before)), build(strings.ReplaceAll(c.head, "@", after)))
		if got := strings.ReplaceAll(describe(r), after, "@"); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestALogOfFewerTargetsIsPartial(t *testing.T) {
	r := Compare(build("k gfx908 vgpr=1 agpr=0,k gfx1030 vgpr=1"), build("k vgpr=1 agpr=0"))
	if !r.Partial || !strings.Contains(r.Gaps[0].Cure, "--target") {
		t.Errorf("a log of one target against a binary of two: %+v", r.Gaps)
	}
}

func TestNothingMayBeMissing(t *testing.T) {
	base := build("a,b")
	for head, want := range map[string]bool{"a,b": false, "a,b,c": false, "a": true} {
		if r := (Options{}).Compare(base, build(head)); r.Partial != want {
			t.Errorf("%s: %+v", head, r.Gaps)
		}
	}
}

func TestVariantsPairOnlyWithThemselves(t *testing.T) {
	base, head := build("k vgpr_spill=0,k vgpr_spill=9"), build("k vgpr_spill=9,k vgpr_spill=0,k vgpr_spill=0")
	base.Kernels[0].Variant, base.Kernels[1].Variant = "a", "b"
	head.Kernels[0].Variant, head.Kernels[1].Variant, head.Kernels[2].Variant = "a", "b", "c"
	if got, want := describe(Compare(base, head)), "regressed k new-spill, added k, improved k new-spill"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTotalsLeaveOutWhatIsMissing(t *testing.T) {
	got := Compare(build("a vgpr_spill=5,b vgpr_spill=300,c vgpr_spill=2"), build("a vgpr_spill=6,c,d vgpr_spill=1")).Totals
	if d := cmp.Diff([]Total{{Metric: metrics.VGPRSpill, Kernels: 1, Before: 5, After: 6, Hurt: 1}}, got); d != "" {
		t.Error(d)
	}
}

func TestTotalsMarkLowerBounds(t *testing.T) {
	got := Compare(build("a sm_90 spill_bytes=0..0"), build("a sm_90 spill_bytes=1..")).Totals
	if d := cmp.Diff([]Total{{Metric: metrics.SpillBytes, Kernels: 1, After: 1, Hurt: 1, AfterIsLeast: true}}, got); d != "" {
		t.Error(d)
	}
}

func TestRegistersWithinTheirThresholdAreUnchanged(t *testing.T) {
	o := Options{Thresholds: map[metrics.Metric]Threshold{metrics.VGPR: {Amount: 4}}}
	r := o.Compare(
		build("a vgpr=8 vgpr_count=8,b vgpr=8,c vgpr=8 sgpr=8,d vgpr=64 occupancy=4,e vgpr=61..64 vgpr_count=68"),
		build("a vgpr=12 vgpr_count=12,b vgpr=13,c vgpr=9 sgpr=9,d vgpr=65 occupancy=3,e vgpr=65..68 vgpr_count=72"))
	if got, want := describe(r), "regressed d occupancy, changed b, changed c"; got != want || r.Unchanged != 2 {
		t.Errorf("got %s and %d unchanged, want %s and 2", got, r.Unchanged, want)
	}
}

func TestThresholds(t *testing.T) {
	o := Options{Thresholds: map[metrics.Metric]Threshold{metrics.VGPRSpill: {Amount: 4}, metrics.Scratch: {Share: 0.1}}}
	got := describe(o.Compare(build("a vgpr_spill=0,b vgpr_spill=0,c scratch=100,d scratch=100"), build("a vgpr_spill=4,b vgpr_spill=5,c scratch=110,d scratch=111")))
	if want := "regressed b new-spill, regressed d scratch, changed a, changed c"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func randomBuild(rng *rand.Rand) *report.Report {
	pick := func(choices ...string) string { return choices[rng.IntN(len(choices))] }
	var kernels []string
	for range 1 + rng.IntN(10) {
		kernels = append(kernels, strings.Join([]string{
			pick("a", "a", "_Z1kPf", "_Z1kPfi", "_Z1tILi1EEvv", "_Z1tILi1ELb0EEvv"), pick("", "", "gfx908", "gfx90a", "gfx90a:xnack-", "gfx1030", "sm_90"),
			pick("vgpr=8", "vgpr=64", "vgpr=61..64", ""), pick("agpr=0", ""), pick("vgpr_spill=0", "vgpr_spill=3", "vgpr_spill=90", "vgpr_spill=0|3"),
			pick("occupancy=2", "occupancy=4", ""), pick("scratch=0", "scratch=64"),
		}, " "))
	}
	return &report.Report{Kernels: testenv.Kernels(kernels...)}
}

func TestProperties(t *testing.T) {
	opposite := map[Kind]Kind{Regressed: Improved, Improved: Regressed, Added: Removed, Removed: Added, Changed: Changed}
	lines := func(r *Result, swapped bool) (all []string) {
		for _, c := range r.Changes {
			var sides [2]string
			for i, k := range []*metrics.Kernel{c.Base, c.Head} {
				if k != nil {
					sides[i] = testenv.Describe(k)
				}
			}
			if isTrade := slices.ContainsFunc(c.Effects, func(e Effect) bool { return e.Metric == metrics.Scratch }) && len(c.Effects) > 1; isTrade {
				c.Kind = Changed // more scratch for fewer spills regresses both ways
			}
			if swapped {
				c.Kind, sides[0], sides[1] = opposite[c.Kind], sides[1], sides[0]
			}
			all = append(all, fmt.Sprint(c.Kind, c.Count, sides))
		}
		return all
	}
	rng := rand.New(rand.NewPCG(6, 6))
	for range 3000 {
		base, head := randomBuild(rng), randomBuild(rng)
		input := fmt.Sprintf("%q\n%q", testenv.DescribeAll(base.Kernels), testenv.DescribeAll(head.Kernels))
		if r := Compare(base, base); len(r.Changes)+len(r.Gaps) > 0 {
			t.Fatalf("differs from itself: %s\n%s", describe(r), input)
		}
		forward := lines(Compare(base, head), false)
		if d := cmp.Diff(slices.Sorted(slices.Values(forward)), slices.Sorted(slices.Values(lines(Compare(head, base), true)))); d != "" {
			t.Fatalf("swapping the sides:\n%s\n%s", d, input)
		}
		for _, k := range [][]metrics.Kernel{base.Kernels, head.Kernels} {
			rng.Shuffle(len(k), func(i, j int) { k[i], k[j] = k[j], k[i] })
		}
		if d := cmp.Diff(forward, lines(Compare(base, head), false)); d != "" {
			t.Fatalf("shuffling:\n%s\n%s", d, input)
		}
	}
}

// BenchmarkCompare shows how time grows when every kernel changes.
func BenchmarkCompare(b *testing.B) {
	for _, n := range []int{8_800, 88_000, 880_000} {
		base, head := &report.Report{}, &report.Report{}
		for i := range n {
			name := fmt.Sprintf("_Z6kernelILi%dEEvPf gfx%d ", i/8, 900+i%8)
			base.Kernels = append(base.Kernels, testenv.Kernels(name+"vgpr=64 vgpr_spill=9")...)
			head.Kernels = append(head.Kernels, testenv.Kernels(fmt.Sprint(name, "vgpr=60 vgpr_spill=", i%20))...)
		}
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				Compare(base, head)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/kernel")
		})
	}
}

package diff

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/scan"
	"github.com/spillstat/spillstat/report"
)

// cache takes kernels with semicolons between them. Each is a name, spills, and fields of a variant.
func cache(kernels string) *report.Report {
	r := &report.Report{}
	for text := range strings.SplitSeq(kernels, ";") {
		words := strings.Fields(text)
		k := testenv.Kernels(words[0] + " gfx942 vgpr_spill=" + words[1])[0]
		k.Variant = strings.Join(append([]string{"warps=4 stages=1"}, words[2:]...), " ")
		r.Kernels = append(r.Kernels, k)
	}
	return r
}

func TestTritonsVariantsPairAcrossAnEdit(t *testing.T) {
	spills := func(k *metrics.Kernel) string {
		if k == nil {
			return ""
		}
		n, _ := k.Get(metrics.VGPRSpill)
		return fmt.Sprint(n)
	}
	for _, c := range []struct{ name, base, head, want string }{
		{"block sizes", "k 0 blocks=8; k 9 blocks=16", "k 9 blocks=8; k 0 blocks=16", "regressed 0>9, improved 9>0"},
		{"alignment", "k 0 types=*f16:16; k 9 types=*f16", "k 9 types=*f16:16; k 9 types=*f16", "regressed 0>9"},
		{"a flag", "k 0 code=a; k 9 code=b", "k 9 code=c; k 30 code=d", "regressed 0>30"},
		{"a flag's one branch", "k 0 code=a; k 9 code=b", "k 9 code=a; k 0 code=d", "regressed 0>9, improved 9>0"},
		{"a new flag beside a regression", "k 0", "k 0 code=a; k 9 code=b", "regressed 0>9, added >0"},
		{"a new flag that is no worse", "k 0 code=a; k 9 code=b", "k 0 code=a; k 9 code=b; k 5 code=c", "added >5"},
		{"a reused cache", "k 0 code=a; k 1 code=b", "k 0 code=a; k 1 code=b; k 9 code=c", "regressed 1>9"},
		{
			"a constant's one value gains more than the other loses", "k 0 ir=20 own=p code=a; k 9 ir=20 own=q code=b",
			"k 5 ir=21 own=p code=c; k 0 ir=21 own=q code=d", "regressed 0>5, improved 9>0",
		},
		{"a flag's one side gains more than the other loses", "k 0 ir=20 code=a; k 9 ir=30 code=b", "k 5 ir=41 code=c; k 0 ir=51 code=d", "regressed 0>5, improved 9>0"},
		{"a dropped flag beside a regression", "k 0 ir=20 code=a; k 9 ir=30 code=b", "k 8", "regressed 0>8, removed 9>"},
		{"a dropped flag", "k 0 ir=20 code=a; k 9 ir=30 code=b", "k 9", "removed 0>"},
		{"a reused cache and one branch", "k 0 ir=20 code=a; k 9 ir=30 code=b", "k 0 ir=20 code=a; k 9 ir=30 code=b; k 5 ir=22 code=c", "regressed 0>5"},
		{
			"a reused cache and both branches", "k 0 ir=20 code=a; k 9 ir=30 code=b",
			"k 0 ir=20 code=a; k 9 ir=30 code=b; k 5 ir=41 code=c; k 9 ir=51 code=d", "regressed 0>5, added >9",
		},
		{"a new configuration", "k 0 blocks=8", "k 0 blocks=8; k 9 blocks=16", "added >9"},
		{"a dropped configuration", "k 0 blocks=8; k 9 blocks=16", "k 0 blocks=8", "removed 9>"},
		{"one more range", "k 0 blocks=8x4; k 9 blocks=16x4", "k 9 blocks=8x4x2; k 0 blocks=16x4x2", "regressed 0>9, improved 9>0"},
		{"one more argument", "k 0 types=*f16(2); k 9 types=*f32(2)", "k 9 types=*f16(3),i32; k 0 types=*f32(3),i32", "regressed 0>9, improved 9>0"},
		{"two that fit alike", "k 0 blocks=8", "k 0 blocks=16; k 9 blocks=32", "regressed 0>9, added >0"},
		{
			"torch.compile's numbers", "triton_red_fused_sum_0 0; triton_poi_fused_add_1 0",
			"triton_poi_fused_mul_0 0; triton_red_fused_sum_1 9; triton_poi_fused_add_2 0", "regressed 0>9, added >0, changed 0>0",
		},
		{"the same numbers", "triton_poi_fused_add_1 0; triton_poi_fused_add_2 0", "triton_poi_fused_add_1 9; triton_poi_fused_add_2 0", "regressed 0>9"},
	} {
		var got []string
		for _, change := range Compare(cache(c.base), cache(c.head)).Changes {
			got = append(got, fmt.Sprint(change.Kind, " ", spills(change.Base), ">", spills(change.Head)))
		}
		want := strings.Split(c.want, ", ")
		if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			t.Errorf("%s: got %q, want %q", c.name, got, want)
		}
	}
}

func TestAGainThatMayHideALossIsAGap(t *testing.T) {
	const base = "k 0 ir=20 own=p code=a; k 9 ir=20 own=q code=b"
	for head, gaps := range map[string]int{
		"k 5 ir=20 own=r code=c; k 0 ir=20 own=s code=d": 1,
		base + "; k 5 ir=20 own=r code=c":                1,
		base + "; k 9 ir=20 own=r code=c":                0,
		"k 0 ir=20 own=p code=c; k 5 ir=20 own=q code=d": 0,
		"k 9 ir=20 own=r code=c; k 0 ir=20 own=s code=d": 0,
		"k 0 ir=20 own=r code=c; k 0 ir=20 own=s code=d": 0,
	} {
		if r := Compare(cache(base), cache(head)); len(r.Gaps) != gaps || r.Count(Regressed) > 0 {
			t.Errorf("%s: got %s", head, describe(r))
		}
	}
}

// However an edit renames the variants, one that spills more is a regression.
func TestNoEditHidesARegression(t *testing.T) {
	random := rand.New(rand.NewPCG(17, 2))
	for range 500 {
		var base, head []string
		count := 1 + random.IntN(6)
		worse, moreBlocks := random.IntN(count), []string{"", "x2"}[random.IntN(2)]
		for i := range count {
			spills, block := random.IntN(3), 8<<random.IntN(3)
			base = append(base, fmt.Sprintf("k %d blocks=%d code=a%d", spills, block, i))
			if i == worse {
				spills += 1 + random.IntN(3)
			}
			head = append(head, fmt.Sprintf("k %d blocks=%d%s code=b%d", spills, block, moreBlocks, i))
			if random.IntN(4) == 0 {
				head = append(head, fmt.Sprintf("k 0 blocks=%d%s code=c%d", block, moreBlocks, i))
			}
		}
		changes := Compare(cache(strings.Join(base, ";")), cache(strings.Join(head, ";"))).Changes
		if !slices.ContainsFunc(changes, func(c Change) bool { return c.Kind == Regressed }) {
			t.Fatalf("no regression from %q to %q", base, head)
		}
	}
}

func TestSharedTritonCaches(t *testing.T) {
	r := Compare(scan.File(testenv.Shared(t, "triton/base")[0]), scan.File(testenv.Shared(t, "triton/head")[0]))
	if len(r.Changes) != 4 || r.Unchanged != 24 || r.Gaps != nil {
		t.Errorf("got %s", describe(r))
	}
	for _, c := range r.Changes {
		if c.Kind != Regressed || c.Base.Variant != c.Head.Variant || !strings.Contains(c.Head.Variant, "blocks=128x128x64") {
			t.Errorf("%s is %s", c.Kernel().Variant, c.Kind)
		}
	}
}

package render

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/mattn/go-runewidth"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/internal/judge/listing"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/scan"
)

func TestShorten(t *testing.T) {
	for _, test := range []struct{ names, want []string }{
		{[]string{"short<1, 2>"}, []string{"short<1, 2>"}},
		{[]string{"a_very_long_kernel_name_indeed<(kind)8, 2>"}, []string{"a_very_lo…me_indeed<8,2>"}},
		{
			[]string{"attend<1024, 1024, 1024, 16, true, true>", "attend<1024, 1024, 1024, 32, true, true>"},
			[]string{"attend<…,16,…>", "attend<…,32,…>"},
		},
		{
			[]string{"the_same_beginning_left_and_the_same_end", "the_same_beginning_right_and_the_same_end"},
			[]string{"the_sam…ng_left_and_the…", "the_sam…ng_right_and_th…"},
		},
	} {
		if diff := cmp.Diff(test.want, Shorten(test.names, 24)); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
}

func checkShortened(t *testing.T, names []string, width int) {
	t.Helper()
	owner := map[string]string{}
	for i, short := range Shorten(names, width) {
		if runewidth.StringWidth(short) > width {
			t.Fatalf("%q is wider than %d", short, width)
		}
		if other, taken := owner[short]; taken && other != names[i] {
			t.Fatalf("%q and %q are both %q", other, names[i], short)
		}
		owner[short] = names[i]
	}
}

func TestShortNamesFitAndStayDistinct(t *testing.T) {
	for seed := range uint64(500) {
		rng := rand.New(rand.NewPCG(seed, 0))
		pick := func(choices ...string) string { return choices[rng.IntN(len(choices))] }
		names := make([]string, 20)
		for i := range names {
			names[i] = pick("k", "ns::attention_forward_kernel", "ns::attention_reverse_kernel", "注意力の順方向の計算") + "<"
			for range rng.IntN(9) {
				names[i] += pick("128", "256", "(a)1", "(b)1", "pair<int, long>") + ", "
			}
			names[i] += "true>"
		}
		checkShortened(t, names, leastNameRoom+rng.IntN(50))
	}
}

func TestRealTableFits(t *testing.T) {
	l := listing.New(scan.File(testenv.Shared(t, "logs/ggml-gfx908-serial.log")[0]), listing.Query{})
	for _, width := range []int{40, 60, 80, 120} {
		var out strings.Builder
		if err := Table(&out, l, Style{Width: width}); err != nil {
			t.Fatal(err)
		}
		for _, line := range strings.Split(out.String(), "\n")[:1+len(l.Shown)] {
			if runewidth.StringWidth(line) > width {
				t.Fatalf("wider than %d: %q", width, line)
			}
		}
		checkShortened(t, displayNames(l.Shown, nil), width/2)
	}
}

func TestOverloadsShowTheirParameters(t *testing.T) {
	got := displayNames([]metrics.Kernel{{Name: "_Z4fillPf"}, {Name: "_Z4fillPd"}, {Name: "_ZL1kv.intern.1"}, {Name: "_ZL1kv.intern.2"}}, nil)
	if want := "[fill(float*) fill(double*) k k]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

package diff

import (
	"bytes"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/scan"
	"github.com/spillstat/spillstat/report"
)

func decoded(path string) *report.Report {
	return (&scan.Scanner{Decode: metrics.DecodeDigests}).File(path)
}

func TestCountsAreThoseOfTheVendorsListings(t *testing.T) {
	truth := testenv.Shared(t, "mix/truth.tsv")[0]
	for _, row := range testenv.Table(t, truth) {
		kernels := decoded(filepath.Join(filepath.Dir(truth), row["file"])).Kernels
		k := kernels[slices.IndexFunc(kernels, func(k metrics.Kernel) bool { return k.Name == row["name"] })]
		for _, m := range []metrics.Metric{metrics.MatrixOps, metrics.FP64Ops, metrics.GenericOps} {
			if got, _ := k.Get(m); strconv.Itoa(got) != row[m.String()] {
				t.Errorf("%s of %s in %s is %d, want %s", m, k.Name, row["file"], got, row[m.String()])
			}
		}
	}
}

// routes are the ways in which two binaries can reach a diff.
var routes = map[string]func(t *testing.T, base, head string) *Result{
	"whole": func(_ *testing.T, base, head string) *Result { return Compare(decoded(base), decoded(head)) },
	"on demand": func(_ *testing.T, base, head string) *Result {
		s := &scan.Scanner{Decode: metrics.DecodeBytes, Origins: true}
		before, after := s.File(base), s.File(head)
		scan.DecodeChanged(before, after)
		return Compare(before, after)
	},
	"stored": func(t *testing.T, base, head string) *Result {
		t.Helper()
		var stored bytes.Buffer
		if err := decoded(base).Write(&stored); err != nil {
			t.Fatal(err)
		}
		before, after := scan.Read(&stored, "base.json"), (&scan.Scanner{Decode: metrics.DecodeBytes, Origins: true}).File(head)
		scan.DecodeChanged(before, after)
		return Compare(before, after)
	},
}

func TestEachHarmfulEditIsNamedAndNoHarmlessOne(t *testing.T) {
	for _, base := range testenv.Shared(t, "mix/*-base.*") {
		for route, compare := range routes {
			r := compare(t, base, strings.Replace(base, "-base.", "-head.", 1))
			if len(r.Changes) == 0 || r.Unchanged+r.Unmixed+len(r.Gaps) > 0 {
				t.Errorf("%s, %s: %+v", base, route, r)
			}
			for _, c := range r.Changes {
				var got, want []Harm
				for _, e := range c.Effects {
					if e.Worse && e.Metric.Info().Mixed {
						got = append(got, e.Harm)
					}
				}
				if harm, _, _ := strings.Cut(c.Head.Name, "_"); harm != "fine" {
					want = []Harm{Harm(harm)}
				}
				if !cmp.Equal(want, got) || (c.Kind == Regressed) != (want != nil) {
					t.Errorf("%s of %s, %s: it is %s, with %v", c.Head.Name, filepath.Base(base), route, c.Kind, c.Effects)
				}
			}
		}
	}
}

func TestEqualBytesAreNotDecoded(t *testing.T) {
	s := &scan.Scanner{Decode: metrics.DecodeBytes, Origins: true}
	path := filepath.Join(testenv.Root(t), "testdata/code/loops.co")
	base, head := s.File(path), s.File(path)
	scan.DecodeChanged(base, head)
	r := Compare(base, head)
	if r.Unchanged == 0 || r.Unmixed+r.Undigested > 0 || slices.ContainsFunc(head.Kernels, func(k metrics.Kernel) bool { return k.Mix() != "" }) {
		t.Errorf("got %+v", r)
	}
}

func TestHowCodeChanged(t *testing.T) {
	kernel := func(digest, mix string) *report.Report {
		return &report.Report{Kernels: []metrics.Kernel{{Name: "k", Code: &metrics.Code{Digest: digest, Mix: mix}}}}
	}
	for mix, want := range map[string]CodeChange{
		"0000000100000002;f0 9": OtherOperands, "0000000300000002;f0 10": OtherOrder, "0000000300000004;f0 9": OtherMix,
	} {
		if got := Compare(kernel("a", "0000000100000002;f0 9"), kernel("b", mix)).Changes[0]; got.How != want || got.Kind != Changed {
			t.Errorf("%s: got %+v", mix, got)
		}
	}
	if r := Compare(kernel("a", "0000000100000002;f0 9 m=1"), kernel("b", "0000000300000004;f0 9 ?=1")); len(r.Gaps) != 1 || r.Changes[0].Effects != nil {
		t.Errorf("an unknown opcode is taken for a harm, or for none: %+v", r)
	}
}

func TestTrafficIsWeighed(t *testing.T) {
	const base = "k gfx942 vgpr_spill=9 scratch=40 loop_scratch_ops=97 loop_scratch_bytes=6000"
	for head, want := range map[string]Kind{
		"vgpr_spill=0 scratch=560 loop_scratch_ops=4 loop_scratch_bytes=17000": Regressed,
		"vgpr_spill=0 scratch=560 loop_scratch_ops=4 loop_scratch_bytes=5800":  Regressed,
		"vgpr_spill=0 scratch=560 loop_scratch_ops=4 loop_scratch_bytes=300":   Improved,
		"vgpr_spill=9 scratch=40 loop_scratch_ops=30 loop_scratch_bytes=6000":  Changed,
		"vgpr_spill=9 scratch=40 loop_scratch_ops=97 loop_scratch_bytes=12000": Regressed,
	} {
		r := Compare(&report.Report{Kernels: testenv.Kernels(base)}, &report.Report{Kernels: testenv.Kernels("k gfx942 " + head)})
		if r.Changes[0].Kind != want {
			t.Errorf("%s: it is %s, with %v", head, r.Changes[0].Kind, r.Changes[0].Effects)
		}
	}
}

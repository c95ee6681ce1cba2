package ignorelist

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/dev/testenv"
)

func syncInto(t *testing.T, s Sync, fork *List) *Synced {
	t.Helper()
	synced, err := s.Into(fork)
	if err != nil {
		t.Fatal(err)
	}
	return synced
}

func TestRealCases(t *testing.T) {
	for expected, sides := range map[string][3]string{
		"stale-fork":         {"ggml-org-84f82e8", "ggml-org-7044859", "TheTom-69d8e4b"},
		"old-base":           {"ggml-org-ec54ac1", "ggml-org-7044859", "TheTom-69d8e4b"},
		"both-added":         {"ggml-org-7044859", "unslothai-be16630", "TheTom-68f7cd0"},
		"same-addition":      {"ggml-org-7044859", "unslothai-be16630", "JakeATX-ef9ed33"},
		"near-duplicate":     {"ggml-org-7044859", "unslothai-be16630", "milpster-1373e88"},
		"upstream-unchanged": {"ggml-org-7044859", "ggml-org-7044859", "TheTom-68f7cd0"},
		"upstream-renamed":   {"ggml-org-7044859", "ggml-org-863ae87", "TheTom-68f7cd0"},
	} {
		read := func(name string) *List {
			return parse(t, testenv.ReadFile(t, testenv.Shared(t, "ignore-lists/"+name+".txt")[0]))
		}
		s, fork := Sync{Base: read(sides[0]).Entries(), Upstream: read(sides[1]).Entries()}, read(sides[2])
		inScript := parse(t, "def main():\n    ignored = {\n        '"+strings.Join(names(fork), "',\n        '")+"'\n    }\n")
		want := slices.Sorted(slices.Values(names(read("expected/" + expected))))
		for _, fork := range []*List{fork, inScript} {
			if diff := cmp.Diff(want, slices.Sorted(slices.Values(names(syncInto(t, s, fork).List)))); diff != "" {
				t.Errorf("%s (-want +got):\n%s", expected, diff)
			}
		}
	}
}

func TestConditionsMergeOneByOne(t *testing.T) {
	for _, test := range []struct {
		base, upstream, fork string
		prefer               Side
		want                 string
		conflicts            int
	}{
		{"a lds<=1", "a lds<=2", "a lds<=1", Neither, "a lds<=2", 0},
		{"a lds<=1", "a lds<=1", "a lds<=3", Neither, "a lds<=3", 0},
		{"a lds<=1", "a lds<=2", "a lds<=3", Neither, "a lds<=3", 1},
		{"a lds<=1", "a lds<=2", "a lds<=3", Upstream, "a lds<=2", 0},
		{"a lds<=1", "a lds<=2", "a lds<=3", Fork, "a lds<=3", 0},
		{"a lds<=1", "a", "a lds<=3", Neither, "a lds<=3", 1},
		{"", "a lds<=2", "a lds<=3", Neither, "a lds<=3", 1},
		{"a", "a lds<=2", "a sgpr<=3", Neither, "a  sgpr<=3  lds<=2", 0},
		{"a lds<=1\n", "a lds<=1\na lds<=9 expires=2099-01-01", "a lds<=1\n", Neither, "a lds<=1\na  lds<=9  expires=2099-01-01\n", 0},
		{"a lds<=9", "a lds<=1", "a lds<=9\na lds<=9", Neither, "a lds<=1\na lds<=1", 0},
		{"a lds<=1", "", "a lds<=3", Neither, "a lds<=3", 0},
		{"a lds<=1", "a lds<=2", "", Neither, "", 0},
		{"a target=gfx908", "", "a target=gfx90a", Neither, "a target=gfx90a", 0},
		{"a lds<=9", "a lds<=9 target=gfx908", "a lds<=9\n", Neither, "a  lds<=9  target=gfx908\n", 0},
		{"a lds<=9", "a lds<=9 target=gfx908", "a lds<=1", Neither, "a lds<=1", 1},
		{"a lds<=9", "a lds<=9 target=gfx908", "a lds<=1", Fork, "a lds<=1", 0},
		{"a lds<=9", "a lds<=9 target=gfx908", "a lds<=1\n", Upstream, "a  lds<=9  target=gfx908\n", 0},
		{"a lds<=9", "a lds<=1", "a lds<=9 target=gfx908", Neither, "a lds<=9 target=gfx908", 1},
		{"a", "a target=gfx908", "a target=gfx90a", Neither, "a target=gfx90a", 1},
		{"a", "a target=gfx908", "", Neither, "", 1},
		{`"k<1, *>"`, "", `"k<1,*>"`, Neither, "", 0},
	} {
		s := Sync{Base: parse(t, test.base).Entries(), Upstream: parse(t, test.upstream).Entries(), Prefer: test.prefer}
		if got := syncInto(t, s, parse(t, test.fork)); got.List.String() != test.want || len(got.Conflicts) != test.conflicts {
			t.Errorf("%+v: got %q with %d conflicts", test, got.List, len(got.Conflicts))
		}
	}
}

func TestSymmetricSyncConflictsWhicheverSideIsOurs(t *testing.T) {
	for _, test := range []struct {
		base, one, other string
		conflicts        int
	}{
		{"a lds<=1", "", "a lds<=2", 1},
		{"a lds<=1", "", "a lds<=1 # why", 1},
		{"a lds<=1", "", "a lds<=1 target=gfx908", 1},
		{"a lds<=9", "a lds<=1", "a lds<=9 target=gfx908\na lds<=5 target=gfx90a", 1},
		{"a lds<=1", "", "a lds<=1", 0},
		{"a", "a target=gfx908", "a target=gfx908", 0},
		{"a target=gfx908\na lds<=9 target=gfx90a", "a lds<=9 target=gfx90a", "a target=gfx908\na lds<=1 target=gfx90a", 0},
	} {
		for _, sides := range [][2]string{{test.one, test.other}, {test.other, test.one}} {
			s := Sync{Base: parse(t, test.base).Entries(), Upstream: parse(t, sides[0]).Entries(), Symmetric: true}
			if got := syncInto(t, s, parse(t, sides[1])); len(got.Conflicts) != test.conflicts {
				t.Errorf("%q into %q from %q: got %q with %d conflicts", sides[0], sides[1], test.base, got.List, len(got.Conflicts))
			}
		}
	}
}

func TestSyncIsIdempotentAndKeepsOwnEntries(t *testing.T) {
	for seed := range uint64(2000) {
		rng := rand.New(rand.NewPCG(seed, 0))
		random := func() *List {
			var chosen []string
			for _, i := range rng.Perm(8)[:rng.IntN(9)] {
				chosen = append(chosen, string(rune('a'+i)))
			}
			return parse(t, randomPlain(rng, chosen))
		}
		base, upstream, fork := random(), random(), random()
		s := Sync{Base: base.Entries(), Upstream: upstream.Entries(), Prefer: Side(rng.IntN(3))}
		first := syncInto(t, s, fork)

		for _, nextBase := range [][]Entry{s.Base, first.NextBase} {
			s.Base = nextBase
			if again := syncInto(t, s, first.List); again.List.String() != first.List.String() || len(again.Conflicts) != len(first.Conflicts) {
				t.Fatalf("seed %d: a second sync turns\n%s\ninto\n%s", seed, first.List, again.List)
			}
		}
		for name := range strings.SplitSeq("a b c d e f g h", " ") {
			in := func(l *List) bool { return len(l.Match(name)) > 0 }
			own, added, removedByFork := in(fork) && !in(base), in(upstream) && !in(base), in(base) && !in(fork)
			if (own || added || in(fork) && in(upstream)) && !in(first.List) || removedByFork && in(first.List) {
				t.Fatalf("seed %d: %s is wrong in\n%s", seed, name, first.List)
			}
		}
	}
}

func TestChangesOfTargetsSettleAndDoNotDependOnTheSide(t *testing.T) {
	for seed := range uint64(1000) {
		rng := rand.New(rand.NewPCG(seed, 1))
		random := func() *List {
			var text string
			for _, targets := range []string{"", " target=gfx908", " target=gfx90a", " target=gfx908,gfx90a"} {
				if limit := rng.IntN(5); limit < 2 {
					text += fmt.Sprintf("a lds<=%d%s\n", limit, targets)
				}
			}
			return parse(t, text)
		}
		base, one, other := random(), random(), random()
		input := fmt.Sprintf("seed %d: base %q, upstream %q, fork %q", seed, base, one, other)

		s := Sync{Base: base.Entries(), Upstream: one.Entries(), Prefer: Side(rng.IntN(3))}
		first := syncInto(t, s, other)
		s.Base = first.NextBase
		if again := syncInto(t, s, first.List); again.List.String() != first.List.String() || (again.Conflicts == nil) != (first.Conflicts == nil) {
			t.Fatalf("%s: a second sync turns %q into %q", input, first.List, again.List)
		}

		forth := syncInto(t, Sync{Base: base.Entries(), Upstream: one.Entries(), Symmetric: true}, other)
		back := syncInto(t, Sync{Base: base.Entries(), Upstream: other.Entries(), Symmetric: true}, one)
		sorted := func(s *Synced) []string {
			return slices.Sorted(slices.Values(strings.Split(strings.ReplaceAll(s.List.String(), "  ", " "), "\n")))
		}
		if (forth.Conflicts == nil) != (back.Conflicts == nil) || forth.Conflicts == nil && !slices.Equal(sorted(forth), sorted(back)) {
			t.Fatalf("%s: one way gives %q and %v, the other %q and %v", input, forth.List, forth.Conflicts, back.List, back.Conflicts)
		}
	}
}

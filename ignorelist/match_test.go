package ignorelist

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/demangle"
)

func TestPatterns(t *testing.T) {
	const (
		multiply  = "_Z8multiplyIL6format10ELi192EEvPfi" // void multiply<(format)10, 192>(float*, int)
		transpose = "_ZN4blas9transposeIfLi32EEEvPT_"
		hidden    = "_ZN12_GLOBAL__N_16hiddenEPf.intern.9f"
	)
	var enums demangle.Enums
	if err := enums.ReadHeader(strings.NewReader("enum format { FORMAT_F32, FORMAT_Q4 = 10 };"), "h"); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		pattern, symbol string
		want            bool
	}{
		{"multiply<(format)10, 192>", multiply, true},
		{"multiply<(format)10,192>", multiply, true},
		{"multiply<Q4, *>", multiply, true},
		{"multiply<*, 192>(float*, int)", multiply, true},
		{`void multiply<*>(float\*, int)`, multiply, true},
		{"multiply<*>(float*", multiply, true},
		{"*ply<*>", multiply, true},
		{"multiply<*>(double*, int)", multiply, false},
		{`multiply<*>(float\*)`, multiply, false},
		{"multiply<*, 19>", multiply, false},
		{"multiply", multiply, false},
		{"*float*", multiply, false}, // parameters count only if the pattern has some
		{"blas::transpose<float, *>", transpose, true},
		{"transpose<float, *>", transpose, false},
		{"(anonymous namespace)::hidden", hidden, true},
		{"ax*", "axpy", true},
	} {
		l, err := Options{Enums: &enums}.Parse(strings.NewReader(`"`+test.pattern+`"`), "list")
		if err != nil || len(l.Match(test.symbol)) > 0 != test.want {
			t.Errorf("%+v: error %v", test, err)
		}
	}
}

func TestTrieAgreesWithRegexp(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	word := func(alphabet string) string {
		text := make([]byte, 1+rng.IntN(7))
		for i := range text {
			text[i] = alphabet[rng.IntN(len(alphabet))]
		}
		return string(text)
	}
	for range 100 {
		var text string
		var patterns []*regexp.Regexp
		for range 30 {
			pattern := word("ab*")
			text += `"` + pattern + "\"\n"
			patterns = append(patterns, regexp.MustCompile("^"+strings.ReplaceAll(pattern, "*", ".*")+"$"))
		}
		l := parse(t, text)
		for range 30 {
			name := word("ab")
			var want []int
			for i, pattern := range patterns {
				if pattern.MatchString(name) {
					want = append(want, i)
				}
			}
			if got := l.Match(name); !slices.Equal(got, want) {
				t.Fatalf("%s matches %v, want %v, in:\n%s", name, got, want, text)
			}
		}
	}
}

func TestEntryForAHashedSymbolOutlivesTheHash(t *testing.T) {
	l := parse(t, new(List).LineFor("_ZL5localPf.intern.9f86"))
	if len(l.Match("_ZL5localPf.intern.0123")) != 1 || len(l.Match("_ZL5localPfPf.intern.9f86")) != 0 {
		t.Errorf("got the entry %s", l)
	}
}

func TestCallersCannotChangeAList(t *testing.T) {
	const text = "k  vgpr_spill<=4  target=gfx908\n"
	l := parse(t, text)
	e := &l.Entries()[0]
	e.Name, e.Targets[0], e.Ceilings[0].Sum[0] = "other", "gfx942", 0
	l.Bytes()[0], l.Match("k")[0] = 'x', 7
	if got := l.Entries()[0].String() + "\n"; got != text || string(l.Bytes()) != text || l.Match("k")[0] != 0 {
		t.Errorf("the list is now %q, or %q", got, l.Bytes())
	}
}

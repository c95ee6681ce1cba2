package ignorelist

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/dev/testenv"
)

func TestEditsTouchOnlyWhatChanges(t *testing.T) {
	add := func(at int) Edit { return Edit{Insert: []Insertion{{at, Entry{Name: "n", Comment: "why"}}}} }
	remove := func(indexes ...int) Edit { return Edit{Remove: indexes} }
	replace := func(line string) Edit { return Edit{Replace: map[int]Entry{0: parse(t, line).Entries()[0]}} }
	for _, test := range []struct {
		before string
		edit   Edit
		after  string
	}{
		{"# top\na\n\n# note\nb  # c\n# end\n", remove(1), "# top\na\n\n# note\n# end\n"},
		{"# top\na\n\n# note\nb\n", add(0), "# top\nn  # why\na\n\n# note\nb\n"},
		{"\n# note\nb\n", add(0), "\nn  # why\n# note\nb\n"},
		{"\n  a\n\nb\n", add(1), "\n  a\n  n  # why\n\nb\n"},
		{"# top\na", add(1), "# top\na\nn  # why\n"},
		{"# top\n", add(0), "# top\nn  # why\n"},
		{"a\tregisters <= 9 lds<=4   #  c\n", replace("a vgpr_count<=7 lds<=4 # c"), "a\tregisters <= 7 lds<=4   #  c\n"},
		{"a\tlds<=4   #  c\n", replace("b lds<=4 # c"), "b\tlds<=4   #  c\n"},
		{"a\n", replace("a lds<=4 # c"), "a  lds<=4  # c\n"},

		{"ignored = {\n  \"a\"  # c\n}\n", add(1), "ignored = {\n  \"a\",  # c\n  \"n\",  # why\n}\n"},
		{"ignored = {\n  'a',\n  'b'\n}\n", remove(1), "ignored = {\n  'a',\n}\n"},
		{"ignored = {\n  'a'\n}\n", remove(0), "ignored = set(\n)\n"},
		{"ignored = {'a', 'b', 'c'}\n", remove(1), "ignored = {'a', 'c'}\n"},
		{"ignored = {'a'}\n", add(1), "ignored = {'a', 'n',}\n"},
		{"def f():\n  ignored = []\nIGNORED_VGPR = {\n}\n", add(0), "def f():\n  ignored = []\nIGNORED_VGPR = {\n    'n',  # why\n}\n"},
		{"if x:\n  ignored = set()\n", add(0), "if x:\n  ignored = {\n      'n',  # why\n  }\n"},
		{"ignored = {\n  \"a\",\n}\n", replace("b"), "ignored = {\n  \"b\",\n}\n"},
	} {
		for name, save := range saves {
			got, err := parse(t, save(test.before)).Apply(test.edit)
			if err != nil {
				t.Fatalf("%q as %s: %v", test.before, name, err)
			}
			if diff := cmp.Diff(save(test.after), string(got.Bytes())); diff != "" {
				t.Errorf("%q as %s (-want +got):\n%s", test.before, name, diff)
			}
		}
	}
}

func TestScriptRefusesConditions(t *testing.T) {
	_, err := parse(t, "ignored = {'a'}").Apply(Edit{Insert: []Insertion{{0, Entry{Name: "b", Expires: "2027-01-01"}}}})
	if err == nil || !strings.Contains(err.Error(), "only mangled names") {
		t.Errorf("got %v", err)
	}
}

// randomPlain lays out entries with the given names in every way that a list allows.
func randomPlain(rng *rand.Rand, names []string) string {
	pick := func(choices ...string) string { return choices[rng.IntN(len(choices))] }
	text := "# heading \xe9\n"
	for _, name := range names {
		text += pick("", "", "\n", "# note\n", " \t\r\n") + pick("", " ", "\t") + name +
			pick("", "", fmt.Sprint("  vgpr_spill<=", rng.IntN(3)), "\tlds <= 4 expires=2027-01-01") + pick("", " ", "# why", "  #  why \t") + pick("\n", "\r\n")
	}
	return text + pick("", "# end", "\n")
}

// Reading and writing changes no byte, even when every entry is written over with
// itself, or one is added and removed again.
func TestRoundTrip(t *testing.T) {
	for seed := range uint64(1000) {
		rng := rand.New(rand.NewPCG(seed, 0))
		text := randomPlain(rng, []string{"a", `"k<1, *>"`, "b"})
		l := parse(t, text)
		at := rng.IntN(4)
		edit := Edit{Replace: map[int]Entry{}, Insert: []Insertion{{at, Entry{Name: "new"}}}}
		for i, e := range l.Entries() {
			edit.Replace[i] = e
		}
		edited, err := l.Apply(edit)
		if err == nil {
			edited, err = edited.Apply(Edit{Remove: []int{at}})
		}
		if err != nil || string(edited.Bytes()) != text {
			t.Fatalf("seed %d: error %v; %q became %q", seed, err, text, edited)
		}
	}
}

// Python itself says what randomly edited scripts hold.
func TestEditedScriptsAgreeWithPython(t *testing.T) {
	python := testenv.Program(t, "python3")
	rng := rand.New(rand.NewPCG(2, 2))
	pick := func(choices ...string) string { return choices[rng.IntN(len(choices))] }
	var program, got strings.Builder
	for range 1500 {
		opener, closer, _ := strings.Cut(pick("{ }", "{ }", "set([ ])", "frozenset({ })", "[ ]"), " ")
		text, n := "ignored = "+opener, rng.IntN(4)
		for i := range n {
			text += pick("", " ", "\n    ", "\n    ", "\n  # note\n  ") + fmt.Sprintf("'k%d'", i)
			if i < n-1 || rng.IntN(2) == 0 {
				text += pick(",", ",", " ,", "\n  ,")
			}
			text += pick("", "", "  # why\n")
		}
		l := parse(t, text+pick("", "\n")+closer+"\n")
		for round := range 2 {
			var edit Edit
			for i := range len(l.Entries()) + 1 {
				if i < len(l.Entries()) && rng.IntN(2) == 0 {
					edit.Remove = append(edit.Remove, i)
				}
				if rng.IntN(8) == 0 {
					edit.Insert = append(edit.Insert, Insertion{i, Entry{Notes: []string{"only a note"}}})
				}
				if rng.IntN(4) == 0 {
					edit.Insert = append(edit.Insert, Insertion{i, Entry{Name: fmt.Sprint("new", round, i), Comment: "a\nb()", Notes: []string{"c\rd()"}}})
				}
			}
			edited, err := l.Apply(edit)
			if err != nil {
				t.Fatalf("%v\n%+v\n%s", err, edit, l)
			}
			l = edited
		}
		program.WriteString(l.String() + "print(*sorted(ignored))\n")
		got.WriteString(strings.Join(slices.Sorted(slices.Values(names(l))), " ") + "\n")
	}
	cmd := exec.CommandContext(t.Context(), python, "-")
	cmd.Stdin = strings.NewReader(program.String())
	want, err := cmd.CombinedOutput()
	if diff := cmp.Diff(strings.ReplaceAll(string(want), "\r", ""), got.String()); err != nil || diff != "" {
		t.Errorf("error %v; (-python +ours):\n%.2000s", err, diff)
	}
}

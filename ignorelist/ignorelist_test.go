package ignorelist

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/spillstat/spillstat/internal/base/textenc"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
)

func parse(t *testing.T, text string) *List {
	t.Helper()
	l, err := Parse(strings.NewReader(text), "list")
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return l
}

func names(l *List) []string {
	var names []string
	for _, e := range l.Entries() {
		names = append(names, e.Name)
	}
	return names
}

const script = `#!/usr/bin/env python3
"""Not this one:
ignored = {'_Z3docv'}
"""
import sys

def main():
    # ignored = {'_Z7commentv'}
    ignored = {
        '_Z1av',
        # too wide (see 'notes'), for now }
        "_Z1bv"  # no comma
    }
    printed_ignored = {'_Z5otherv'}
    report(
        ignored={'_Z8argumentv'})
    ignored = {n for n in sys.argv}
    ignored = lookup('_Z4callv')
    if ignored == {'_Z7comparev'}: pass
`

// saves are the ways in which editors save a list.
var saves = map[string]func(string) string{
	"LF":   func(s string) string { return s },
	"BOM":  func(s string) string { return "\ufeff" + s },
	"CRLF": func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
	"CR":   func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
	"UTF-16": func(s string) string {
		s, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(s, "\n", "\r\n"))
		return s
	},
}

func TestForms(t *testing.T) {
	for text, want := range map[string][]Entry{
		"": nil,
		"# heading\n_Z1av\n\n# why\n#\n  axpy  # note": {{Name: "_Z1av", Line: 2}, {Name: "axpy", Line: 6, Comment: "note", Notes: []string{"why", ""}}},
		"ignored\nimport\ndef target=gfx908\n":         {{Name: "ignored", Line: 1}, {Name: "import", Line: 2}, {Name: "def", Line: 3, Targets: []string{"gfx908"}}},
		`"k<(a)1, *>"` + "\tvgpr+agpr<=5 occupancy >= 2 target=gfx908,gfx90a:xnack- expires=2027-03-01#why = {\n": {{
			Name: "k<(a)1, *>", Quoted: true, Line: 1, Targets: []string{"gfx908", "gfx90a:xnack-"}, Expires: "2027-03-01", Comment: "why = {",
			Ceilings: []rule.Rule{{Sum: rule.Sum{metrics.VGPR, metrics.AGPR}, Limit: 5}, {Sum: rule.Sum{metrics.Occupancy}, Limit: 2, Min: true}},
		}},
		script:                                {{Name: "_Z1av", Line: 10}, {Name: "_Z1bv", Line: 12, Comment: "no comma", Notes: []string{"too wide (see 'notes'), for now }"}}},
		"IGNORED_VGPR = {\n\n    '_Z1av',\n}": {{Name: "_Z1av", Line: 3}},
		"IGNORED_VGPR: set[str] = {'_Z1av'}\nignored = set()": {{Name: "_Z1av", Line: 1}},
		"ignored = frozenset([\\\n'_Z1av'])":                  {{Name: "_Z1av", Line: 2}},
		"ignored = {'a' 'b'}":                                 {{Name: "ab", Glued: true, Line: 1}},
		"ignored = set()":                                     nil,
		"ignored = {\n}":                                      nil,
	} {
		for name, save := range saves {
			if diff := cmp.Diff(want, parse(t, save(text)).Entries()); diff != "" {
				t.Errorf("%q as %s (-want +got):\n%s", text, name, diff)
			}
		}
	}
}

func TestNamedSet(t *testing.T) {
	l, err := Options{Set: "KNOWN"}.Parse(strings.NewReader("ignored = {'a'}\nKNOWN = {'b'}\n"), "list")
	if err != nil || !slices.Equal(names(l), []string{"b"}) {
		t.Errorf("got %v, %v", l, err)
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"_Z1av\nk<*>\n":                          `list:2: "k<*>" is not a mangled name`,
		`"k<1>`:                                  "list:1: the quoted name is not closed",
		`""`:                                     "list:1: the quoted name is empty",
		"a vgpr_spil<=5":                         `list:1: unknown metric "vgpr_spil"; did you mean vgpr_spill?`,
		"a vgpr=5":                               "list:1: a ceiling is written vgpr<=5",
		"a vgpr<5":                               `list:1: "vgpr<5" is not METRIC<=NUMBER`,
		"a vgpr<=-1":                             "list:1: the ceiling of vgpr must be a whole number",
		"a vgpr<=1 vgpr<=2":                      "list:1: vgpr<= is given twice",
		"a target=mi100":                         `list:1: "mi100" is not a target`,
		"a target=":                              `list:1: "" is not a target`,
		"a expires=2027-02-30":                   `list:1: "2027-02-30" is not a date`,
		"a expire=2027-02-01":                    "list:1: unknown condition expire=; did you mean expires?",
		"a too slow":                             `list:1: "too" is not METRIC<=NUMBER`,
		"a\n<<<<<<< ours\n":                      "list:2: a merge conflict is not resolved",
		"'_Z1av',\n":                             "list:1: ",
		"import sys\nskip = {'a'}\n":             "list: the script assigns no set",
		"ignored = {\n'a',\nOTHER}\n":            `list:3: found "OTHER" in the set`,
		"ignored = {'a': 1}\n":                   `list:1: found ":" in the set`,
		"ignored = {'a', 'b'} - {'a'}\n":         "list:1: the set is part of an expression",
		"ignored = {\n'a',\n":                    "list:2: the set is not closed",
		"ignored = {\n'a,\n}":                    "list:2: a string is not closed",
		"ignored = {'a'}\nIGNORED_VGPR = {'b'}":  "list:2: IGNORED_VGPR is a second set",
		strings.Repeat("#", maxSize) + "\n_Z1av": "list: cannot read the ignore list: it is larger than the limit of 64 MiB",
	} {
		if _, err := Parse(strings.NewReader(text), "list"); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.60q:\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestMissingCommaJoinsNamesAndWarns(t *testing.T) {
	l := parse(t, "ignored = {\n  '_Z1av'\n  '_Z1bv',\n}\n")
	if len(l.Match("_Z1av")) > 0 || len(l.Warnings()) != 1 || l.Warnings()[0].Line != 2 {
		t.Errorf("got entries %v and warnings %v", l.Entries(), l.Warnings())
	}
}

func TestRealListsInBothForms(t *testing.T) {
	for _, path := range testenv.Shared(t, "ignore-lists/*.txt") {
		text := testenv.ReadFile(t, path)
		want := strings.Fields(text)
		inScript := "def main():\n    ignored = {\n        '" + strings.Join(want, "',\n        '") + "'\n    }\n"
		if diff := cmp.Diff(want, names(parse(t, text))) + cmp.Diff(want, names(parse(t, inScript))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", path, diff)
		}
	}
}

// Python itself says what randomly laid out sets hold.
func TestScriptsAgreeWithPython(t *testing.T) {
	python := testenv.Program(t, "python3")
	rng := rand.New(rand.NewPCG(1, 1))
	pick := func(choices ...string) string { return choices[rng.IntN(len(choices))] }
	var program, got strings.Builder
	for range 300 {
		text := "ignored = {"
		for i := range 1 + rng.IntN(6) {
			quote := pick(`'`, `"`, `'''`, `"""`)
			text += fmt.Sprintf("%s%s_Z%d%s%s%s", pick("", "\n  ", " # it's {x},\n", "\\\n"), quote, i, pick("v", "#", `\'k`, "}"), quote, pick(",", ", ", " ,", " "))
		}
		text += "}\n"
		program.WriteString(text + "print(*sorted(ignored))\n")
		got.WriteString(strings.Join(slices.Sorted(slices.Values(names(parse(t, text)))), " ") + "\n")
	}
	cmd := exec.CommandContext(t.Context(), python, "-")
	cmd.Stdin = strings.NewReader(program.String())
	want, err := cmd.Output()
	if diff := cmp.Diff(strings.ReplaceAll(string(want), "\r", ""), got.String()); err != nil || diff != "" {
		t.Errorf("error %v; (-python +ours):\n%s", err, diff)
	}
}

// An edit may be refused, and must otherwise do exactly what it says.
func FuzzParseAndEdit(f *testing.F) {
	f.Add(script, uint8(1))
	f.Add("# why\r\n_Z1av vgpr<=3 # c\r\n\"k<*>\"", uint8(0))
	f.Add("k accept=fp64,narrow fp64_ops<=3 # c\nk vgpr<=3", uint8(0))
	f.Add("IGNORED_VGPR: set = set(('a' 'b', 'c'))", uint8(1))
	f.Fuzz(func(t *testing.T, text string, at uint8) {
		l, err := Parse(strings.NewReader(text), "list")
		if err != nil {
			return
		}
		if same, err := l.Apply(Edit{}); err != nil || string(same.Bytes()) != text {
			t.Fatalf("no edit changed the list: %v", err)
		}
		for i := range l.Entries() {
			if !slices.Contains(l.Covering(i), i) {
				t.Errorf("entry %d does not cover itself", i)
			}
		}
		i := int(at) % (len(l.Entries()) + 1)
		edit, want := Edit{Insert: []Insertion{{i, Entry{Name: "new", Comment: "why\nnot"}}}}, slices.Insert(names(l), i, "new")
		if i > 0 {
			edit.Remove, want = []int{0}, want[1:]
		}
		if edited, err := l.Apply(edit); err == nil && !slices.Equal(names(edited), want) {
			t.Errorf("got %q, want %q", names(edited), want)
		}
	})
}

func TestUTF16WithNoMarkIsRefused(t *testing.T) {
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		for _, text := range []string{"_Z1kv\n", "# none yet\n", "ignored = {'_Z1kv'}\n"} {
			wide, _ := unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().String(text)
			_, err := Parse(strings.NewReader(wide), "list")
			if !errors.Is(err, textenc.ErrNoMark) || !strings.HasPrefix(err.Error(), "list: ") {
				t.Errorf("%q gives the error %v", wide, err)
			}
		}
	}
}

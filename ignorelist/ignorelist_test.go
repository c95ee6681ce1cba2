package ignorelist

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/testenv"
	"github.com/spillstat/spillstat/metrics"
	"golang.org/x/text/encoding/unicode"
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

func TestForms(t *testing.T) {
	for text, want := range map[string][]Entry{
		"":                                    nil,
		"# why\n\n  _Z1av  # note\naxpy":      {{"_Z1av", 3}, {"axpy", 4}},
		"ignored\nimport\n":                   {{"ignored", 1}, {"import", 2}},
		script:                                {{"_Z1av", 10}, {"_Z1bv", 12}},
		"IGNORED_VGPR = {\n\n    '_Z1av',\n}": {{"_Z1av", 3}},
		"IGNORED_VGPR: set[str] = {'_Z1av'}\nignored = set()": {{"_Z1av", 1}},
		"ignored = frozenset(['_Z1av'])":                      {{"_Z1av", 1}},
		"ignored = set()":                                     nil,
		"ignored = {\n}":                                      nil,
	} {
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		for _, saved := range []string{text, "\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r"), wide} {
			if diff := cmp.Diff(want, parse(t, saved).Entries()); diff != "" {
				t.Errorf("%q (-want +got):\n%s", saved, diff)
			}
		}
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"_Z1av\n\"k<*>\"\n":                      `list:2: "\"k<*>\"" is not a mangled name`,
		"_Z1av vgpr_spill<=5\n":                  "list:1: ",
		"'_Z1av',\n":                             "list:1: ",
		"import sys\nskip = {'a'}\n":             "list: the script assigns no set",
		"ignored = {\n'a',\nOTHER}\n":            `list:3: found "OTHER" in the set`,
		"ignored = {'a': 1}\n":                   `list:1: found ":" in the set`,
		"ignored = {'a', 'b'} - {'a'}\n":         "list:1: the set is part of an expression",
		"ignored = {\n'a',\n":                    "list:2: the set is not closed",
		"ignored = {\n'a,\n}":                    "list:2: a string is not closed",
		"ignored = {'a'}\nIGNORED_VGPR = {'b'}":  "list:2: IGNORED_VGPR is a second set",
		strings.Repeat("#", maxSize) + "\n_Z1av": "list: the ignore list is larger than the limit of 64 MiB",
	} {
		if _, err := Parse(strings.NewReader(text), "list"); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.60q:\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestMissingCommaJoinsNamesAndWarns(t *testing.T) {
	l := parse(t, "ignored = {\n  '_Z1av'\n  '_Z1bv',\n}\n")
	if len(l.Match(&metrics.Kernel{Name: "_Z1av"})) > 0 || len(l.Warnings()) != 1 || !strings.HasPrefix(l.Warnings()[0], "list:2: no comma") {
		t.Errorf("got entries %v and warnings %q", l.Entries(), l.Warnings())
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

func FuzzParse(f *testing.F) {
	f.Add(script)
	f.Add("# why\n_Z1av\n")
	f.Add("IGNORED_VGPR: set = set(('a' 'b',))")
	f.Fuzz(func(t *testing.T, text string) {
		l, err := Parse(strings.NewReader(text), "list")
		if err != nil {
			return
		}
		for _, e := range l.Entries() {
			if !slices.Contains(l.Match(&metrics.Kernel{Name: e.Name}), e) {
				t.Errorf("%v does not match its own name", e)
			}
		}
	})
}

package junit

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestTooManyResultsAreAGap(t *testing.T) {
	defer func(usual int) { maxResults = usual }(maxResults)
	maxResults = 50
	for _, line := range []string{`<testcase name="t%d"/>`, "ROCKE_RESULT|c|t%d|0||logic\n"} {
		var text strings.Builder
		for i := range 100 {
			fmt.Fprintf(&text, line, i)
		}
		if _, _, notes := readAll(text.String()); notes.Tests > 51 || len(notes.Gaps) != 1 || !strings.Contains(notes.Gaps[0].Cause, "limit of 5000000") {
			t.Errorf("%s: got %d tests and gaps %v", line, notes.Tests, notes.Gaps)
		}
	}
}

func TestCopiesOfRootPropertiesAreLimited(t *testing.T) {
	text := "<testsuites><properties>" + strings.Repeat(`<property name="some.name" value="some value"/>`, 2000) + "</properties>" +
		strings.Repeat(`<testsuite name="s"><testcase name="t"/></testsuite>`, 2000) + "</testsuites>"
	var m Merge
	notes := m.Add(strings.NewReader(text), "in")
	var out strings.Builder
	counts, err := m.Write(&out)
	if err != nil || len(notes.Gaps) != 1 || !strings.Contains(notes.Gaps[0].Cause, "limit of 64 MiB") || out.Len() > 3*len(text) {
		t.Errorf("got %d bytes from %d, gaps %v and the error %v", out.Len(), len(text), notes.Gaps, err)
	}
	if counts != (Counts{Passed: 2000, Errored: 1}) {
		t.Errorf("got %s", spell(counts))
	}
}

// The cases fill many blocks of the store, and the rerun meets them in another order.
func TestLargeRerunLosesNothing(t *testing.T) {
	const size = 3000
	m := Merge{Reruns: true}
	for run, child := range []string{"<failure/>", ""} {
		var text strings.Builder
		for i := range size {
			fmt.Fprintf(&text, `<testcase name="t%d">%s<system-out>run %d of %[1]d %[4]s</system-out></testcase>`, i*(1+6*run)%size, child, run, strings.Repeat("x", 100))
		}
		m.Add(io.MultiReader(strings.NewReader(`<testsuite name="s">`), strings.NewReader(text.String()+"</testsuite>")), "in")
	}
	var out strings.Builder
	if counts, err := m.Write(&out); err != nil || counts != (Counts{Passed: size}) {
		t.Fatalf("got %s, %v", spell(counts), err)
	}
	for _, one := range strings.Split(out.String(), `<testcase name="t`)[1:] {
		number, _, _ := strings.Cut(one, `"`)
		if !strings.Contains(one, "run 0 of "+number+" ") || !strings.Contains(one, "run 1 of "+number+" ") {
			t.Fatalf("a case lacks one of its runs: %s", one)
		}
	}
}

// A plain merge counts in its own way, which must give the totals of a reader.
func TestPlainMergeCountsAsAReaderDoes(t *testing.T) {
	rng := rand.New(rand.NewPCG(21, 1))
	pick := func(choices ...string) string { return choices[rng.IntN(len(choices))] }
	for range 100 {
		text := `<testsuite name="s" disabled="0">`
		for range 12 {
			text += "<testcase" + pick(` name="a"`, ` name="b"`, "") + pick(` gpu="0"`, ` gpu="1"`, "") + pick(` time="1"`, ` status="disabled"`, "") +
				">" + pick("<failure/>", "<error/>", "<skipped/>", "", "", "") + "</testcase>"
		}
		text += "</testsuite>"
		if plain, full := merged(t, new(Merge), text), merged(t, &Merge{Reruns: true}, text); plain != full {
			t.Fatalf("got\n%s\nwant\n%s", plain, full)
		}
	}
}

package render

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"html"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/internal/judge/finding"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	markup "github.com/yuin/goldmark/renderer/html"
)

var hostile = []string{"=cmd|'/c calc'!A1", "a<img src=x>|b", "`x`` y", "::error::x, y", "100%0A", "</details>*x*"}

// spilling returns a build in which each name spills so many registers.
func spilling(spills int, names ...string) *report.Report {
	r := &report.Report{}
	for _, name := range names {
		k := testenv.Kernels(fmt.Sprint("k gfx908 vgpr=64 scratch=64 vgpr_spill=", spills))[0]
		k.Name, k.Source = name, "a b,c:d.hip:7"
		r.Kernels = append(r.Kernels, k)
	}
	return r
}

func checked(r *report.Report) *Judged {
	return &Judged{Result: finding.OfCheck(gate.Check(r, gate.Policy{}), finding.Options{Advised: math.MaxInt})}
}

func compared(base, head *report.Report) *Judged {
	return &Judged{Result: finding.OfDiff(gate.JudgeDiff(diff.Compare(base, head), gate.Policy{}, nil), finding.Options{Advised: math.MaxInt})}
}

func judged(names ...string) (check, diff *Judged) {
	return checked(spilling(300, names...)), compared(spilling(0, names...), spilling(300, names...))
}

func written(t *testing.T, write func(w io.Writer) error) string {
	t.Helper()
	var out strings.Builder
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func wantNames(t *testing.T, format string, got []string) {
	t.Helper()
	for _, name := range hostile {
		if !slices.ContainsFunc(got, func(text string) bool { return strings.Contains(strings.ReplaceAll(text, `:\:`, "::"), name) }) {
			t.Errorf("%s lacks %q: %q", format, name, got)
		}
	}
}

func TestNamesStayTextInMarkdown(t *testing.T) {
	res, d := judged(append(hostile, "<b>t<1>", "<b>t<2>", "<b>t<3>")...)
	for _, text := range []string{written(t, res.Document(false).Markdown), written(t, d.Document(false).Markdown)} {
		var page bytes.Buffer
		if err := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(markup.WithUnsafe())).Convert([]byte(text), &page); err != nil {
			t.Fatal(err)
		}
		var spans []string
		for _, match := range regexp.MustCompile(`<code>([^<]*)</code>`).FindAllStringSubmatch(page.String(), -1) {
			spans = append(spans, html.UnescapeString(match[1]))
		}
		wantNames(t, "Markdown", spans)
		if regexp.MustCompile(`<(img|em|b>t)`).Match(page.Bytes()) || strings.Count(page.String(), "<details>") != strings.Count(page.String(), "</details>") {
			t.Errorf("a name became markup:\n%s", &page)
		}
	}
}

func TestAFileNameOpensNoBlockInMarkdown(t *testing.T) {
	for name, want := range map[string]string{"# a.log": "#&#8203; a.log", "1. a.log": `1\. a.log`, "- a.log": `\- a.log`, "1.log": "1.log"} {
		if got := markdownText(name); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestNamesStayTextInCSV(t *testing.T) {
	res, d := judged(hostile...)
	for _, text := range []string{written(t, res.CSV), written(t, d.CSV)} {
		records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
		cells := slices.Concat(records...)
		if wantNames(t, "CSV", cells); err != nil || slices.ContainsFunc(cells, func(cell string) bool { return strings.HasPrefix(cell, "=") }) {
			t.Errorf("%v\n%s", err, text)
		}
	}
}

func TestNamesStayTextInBulletins(t *testing.T) {
	res, d := judged(hostile...)
	unescape := strings.NewReplacer("%3A", ":", "%2C", ",", "%25", "%")
	command := regexp.MustCompile(`^::error file=a b%2Cc%3Ad.hip,line=7,title=([^:,]*)::`)
	for _, b := range []*Judged{res, d} {
		var names []string
		for line := range strings.Lines(written(t, b.GitHub)) {
			if match := command.FindStringSubmatch(line); match != nil {
				names = append(names, unescape.Replace(match[1]))
			} else {
				t.Errorf("not an annotation: %s", line)
			}
		}
		wantNames(t, "GitHub", names)

		names = nil
		junit.Read(strings.NewReader(written(t, b.JUnit)), "", func(test *junit.Test) {
			if test.Outcome == junit.Failed {
				names = append(names, test.Name)
			}
		})
		wantNames(t, "JUnit", names)

		names = nil
		for _, r := range readSARIF(t, b).Results {
			names = append(names, *r.Message.Text)
		}
		wantNames(t, "SARIF", names)
	}
}

func readSARIF(t *testing.T, b *Judged) *sarif.Run {
	t.Helper()
	text := written(t, func(w io.Writer) error { return b.SARIF(w, "1", "/tmp/in put.so") })
	if err := testenv.SARIFError(text); err != nil {
		t.Fatal(err)
	}
	read, err := sarif.FromString(text)
	if err != nil {
		t.Fatal(err)
	}
	return read.Runs[0]
}

func TestSARIFFingerprints(t *testing.T) {
	of := func(r *report.Report) (all []string) {
		for _, result := range readSARIF(t, checked(r)).Results {
			all = append(all, result.PartialFingerprints["spillstat/v1"])
			region := result.Locations[0].PhysicalLocation.Region
			if region == nil {
				t.Fatal("code scanning requires a region")
			}
			hasLine := *region.StartLine > 1
			if hasHash := result.PartialFingerprints["primaryLocationLineHash"] != ""; hasHash == hasLine {
				t.Errorf("a result needs a line for upload-sarif to hash, or else a hash: %v", result.PartialFingerprints)
			}
		}
		return slices.Compact(slices.Sorted(slices.Values(all)))
	}
	later := spilling(400, "_Z1gPi", "_Z1kILi2EEvPfi", "_Z1kILi1EEvPfi", "_Z1gPf")
	later.Kernels[1].Source, later.Kernels[2].Source = "moved.hip:90", ""
	if before, after := of(spilling(300, "_Z1kILi1EEvPf", "_Z1kILi2EEvPf", "_Z1gPf", "_Z1gPi")), of(later); len(before) != 4 || !slices.Equal(before, after) {
		t.Errorf("%q, then %q", before, after)
	}
	if testenv.SARIFError(`{"version":"2.1.0","runs":[{}]}`) == nil {
		t.Error("the schema accepts a run with no tool")
	}
}

func TestEveryFormatTellsVariantsApart(t *testing.T) {
	build := func(spills int, variants ...string) *report.Report {
		r := spilling(spills, slices.Repeat([]string{"k"}, len(variants))...)
		for i, variant := range variants {
			r.Kernels[i].Variant = variant
		}
		return r
	}
	head := build(300, "tile=8", "tile=16")
	res, d := checked(head), compared(build(0, "tile=8", "tile=16"), head)
	writers := []func(io.Writer) error{
		func(w io.Writer) error { return CSV(w, head.Kernels, nil) },
		res.CSV,
		d.CSV,
	}
	for _, b := range []*Judged{res, d} {
		writers = append(writers, b.JUnit,
			b.GitHub,
			func(w io.Writer) error { return b.SARIF(w, "1", "run.json") })
	}
	for _, write := range writers {
		if text := written(t, write); !strings.Contains(text, "tile=8") || !strings.Contains(text, "tile=16") {
			t.Errorf("a variant is missing from\n%s", text)
		}
	}
	fingerprint := func(variant string) string {
		return readSARIF(t, checked(build(300, variant))).Results[0].PartialFingerprints["spillstat/v1"]
	}
	if fingerprint("tile=8") == fingerprint("tile=16") {
		t.Error("two variants share a fingerprint")
	}
}

func TestMissingEvidenceShowsInEveryBulletin(t *testing.T) {
	b := checked(&report.Report{Gaps: []metrics.Gap{{Input: "log", Cause: "cut"}}})
	run := readSARIF(t, b)
	if tests := b.Tests(); len(tests) != 1 || tests[0].Outcome != junit.Errored || len(run.Results) != 1 || *run.Invocations[0].ExecutionSuccessful {
		t.Errorf("%+v, %+v", tests, run)
	}
	if got := written(t, b.GitHub); got != "::error title=Missing evidence::log: cut\n" {
		t.Error(got)
	}
}

func TestFailuresDoNotCrowdOutAGap(t *testing.T) {
	r := spilling(300, strings.Split("abcdefghijklmnop", "")...)
	r.Gaps = []metrics.Gap{{Input: "log", Cause: "cut"}}
	b := checked(r)
	if got := written(t, b.GitHub); !strings.Contains(got, "log: cut") {
		t.Error(got)
	}
}

func TestADiffPassesNoKernelThatItDidNotJudge(t *testing.T) {
	head := spilling(0, "a")
	head.Kernels = append(head.Kernels, testenv.Kernels("opaque gfx908 vgpr=1")...)
	d := compared(spilling(0, "a", "b", "c", "d"), head)
	tests := d.Tests()
	if tests[0].Name != "opaque" || slices.ContainsFunc(tests, func(test junit.Test) bool { return test.Outcome != junit.Errored }) {
		t.Errorf("%+v", tests)
	}
	got := written(t, func(w io.Writer) error { return d.Document(false).Text(w, Style{}) }) + written(t, d.Document(false).Markdown)
	if strings.Contains(got, "removed") {
		t.Errorf("a partial head removed nothing:\n%s", got)
	}
}

func TestAnUnreadSideIsNotAnotherProject(t *testing.T) {
	d := compared(spilling(0, "a"), &report.Report{Gaps: []metrics.Gap{{Input: "log", Cause: "cannot open"}}})
	if _, got := DiffVerdict(d.Diff); got != "nothing was read from one side" {
		t.Error(got)
	}
}

func TestCommentsFit(t *testing.T) {
	var names []string
	for i := range 6000 {
		names = append(names, fmt.Sprintf("f%04d_%s<%d>", i/4, strings.Repeat("é&", i%300), i), fmt.Sprintf("t%d<%d>", i%40, i))
	}
	res, d := judged(names...)
	res.Warnings = []string{strings.Repeat("long ", 100_000)}
	for _, text := range []string{written(t, res.Document(false).Markdown), written(t, d.Document(false).Markdown)} {
		if n := utf8.RuneCountInString(text); n > 65536 || n < 20000 || !strings.Contains(text, "Cut to fit") || strings.Count(text, "<details>") != strings.Count(text, "</details>") {
			t.Errorf("%d characters, ending in %s", n, text[len(text)-300:])
		}
	}
	if got := written(t, d.GitHub); strings.Count(got, "\n") != 10 || !strings.Contains(got, "and 11991 more") {
		t.Error(got)
	}
}

func TestAUnitIsSingularAfterOne(t *testing.T) {
	for _, c := range [][3]string{
		{"1", "scratch accesses in loops", "1 scratch access in loops"},
		{"~1", "waves per SIMD", "~1 wave per SIMD"},
		{"1+", "bytes spilled", "1+ bytes spilled"},
		{"11", "spilled VGPRs", "11 spilled VGPRs"},
	} {
		if got := withUnit(c[0], c[1]); got != c[2] {
			t.Errorf("got %q, want %q", got, c[2])
		}
	}
}

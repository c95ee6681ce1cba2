package junit

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/dev/testenv"
)

func readAll(text string) (tests []Test, counts Counts, notes Notes) {
	notes = Read(strings.NewReader(text), "in", func(t *Test) {
		tests = append(tests, *t)
		counts.Add(t)
	})
	return tests, counts, notes
}

func spell(c Counts) string { return fmt.Sprint(c[Passed], c[Failed], c[Errored], c[Skipped]) }

// isShortExcerpt reports whether a row is of a file that was trimmed to far fewer cases than it declares.
func isShortExcerpt(row map[string]string) bool {
	return strings.Contains(row["note"], "excerpt: root declares")
}

func TestTruthBeforeAndAfterMerge(t *testing.T) {
	recoverable := 0
	for _, row := range testenv.Table(t, testenv.Shared(t, "junit/truth.tsv")[0]) {
		text := testenv.ReadFile(t, testenv.Shared(t, "junit/"+row["file"])[0])
		_, counts, notes := readAll(text)
		if cut := strings.Contains(row["note"], "cut ") || strings.Contains(row["file"], "truncated") || isShortExcerpt(row); cut != (len(notes.Gaps) > 0) {
			t.Errorf("%s: gaps %v", row["file"], notes.Gaps)
		}
		want := strings.Join([]string{row["passed"], row["failed"], row["errored"], row["skipped"]}, " ")
		if _, safe, ok := strings.Cut(row["note"], "safe reading "); ok {
			want = safe
		} else if row["recoverable"] == "no" {
			continue
		} else {
			recoverable++
		}
		if _, after, _ := readAll(merged(t, new(Merge), text)); spell(counts) != want || spell(after) != want {
			t.Errorf("%s: got %s, and %s after a merge; want %s", row["file"], spell(counts), spell(after), want)
		}
		rows := Converter{}.Rows(strings.NewReader(text), "in")
		if counts.Red() > 0 && !slices.ContainsFunc(rows, func(r Row) bool { return r.Status == Red }) {
			t.Errorf("%s fails, and has no red row", row["file"])
		}
	}
	if recoverable != 65 {
		t.Errorf("checked %d recoverable files", recoverable)
	}
}

func TestCountingRules(t *testing.T) {
	for body, want := range map[string]string{ // passed, failed, errored, skipped
		`<testcase name="a"><skipped/><error/><failure/></testcase>`:                              "0 1 0 0",
		`<testcase name="a"><error message="worker 'gw0' crashed while running 'a'"/></testcase>`: "0 1 0 0",
		`<testcase name="a" status="FAILED"/><testcase name="b" status="timeout"/>`:               "0 1 1 0",
		`<testcase name="a" status="notrun"><skipped message="Unable"/></testcase>`:               "0 1 0 0",
		`<testcase name="a" status="notrun" result="suppressed"/>`:                                "0 0 0 1",
		`<testcase name="a"/><testcase name="a"><error/></testcase><testcase name="a"/>`:          "0 0 1 0",
		`<testcase name="a"/><testsuite><testcase name="a"/></testsuite>`:                         "2 0 0 0",
		`<testcase time="0"/>`: "0 0 1 0",
		`<testcase name="a"><system-out><![CDATA[<failure/>]]>&lt;error/></system-out><flakyFailure><failure/></flakyFailure></testcase>`: "1 0 0 0",
		`<testsuite tests="6" failures="1" skipped="1" disabled="1"/>`:                                                                    "3 1 0 2",
		`<testsuite failures="1"><testcase name="a"/></testsuite>`:                                                                        "1 1 0 0",
		`<testcase name="a"/><error message="fixture"/>`:                                                                                  "1 0 1 0",
		`<x:testcase xmlns:x="u" name='a'><x:failure/></x:testcase><!-- <testcase name="b"/> -->`:                                         "0 1 0 0",
	} {
		text := `<testsuite name="s">` + body + `</testsuite>`
		_, counts, notes := readAll(text)
		if _, after, _ := readAll(merged(t, new(Merge), text)); spell(counts) != want || spell(after) != want || notes.Gaps != nil {
			t.Errorf("%s: got %s, and %s after a merge; want %s; gaps %v", body, spell(counts), spell(after), want, notes.Gaps)
		}
	}
}

func TestEveryTruncationIsAGap(t *testing.T) {
	text := strings.TrimSpace(testenv.Sample(t, "junit/first.xml"))
	all, _, _ := readAll(text)
	for size := range len(text) {
		tests, _, notes := readAll(text[:size])
		if len(notes.Gaps) == 0 {
			t.Fatalf("no gap in %d of %d bytes", size, len(text))
		}
		for i, got := range tests {
			if got.Outcome == Passed && all[i].Outcome != Passed {
				t.Fatalf("in %d bytes, %s passes", size, got.Name)
			}
		}
	}
	if _, counts, notes := readAll(text[:len(text)/2] + ">\n" + text); len(notes.Gaps) == 0 {
		t.Errorf("a cut report before a whole one gives %s and no gap", spell(counts))
	}
}

func TestResultDoesNotDependOnReads(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	text := testenv.Sample(t, "junit/first.xml")
	want, _, _ := readAll(text)
	for range 50 {
		// The padding moves the end of the first buffer through the report.
		padded := strings.Repeat("a < b\n", (64<<10-rng.IntN(len(text)))/6) + text
		var got []Test
		notes := Read(iotest.HalfReader(strings.NewReader(padded)), "in", func(t *Test) { got = append(got, *t) })
		if diff := cmp.Diff(want, got); diff != "" || notes.Gaps != nil {
			t.Fatalf("gaps %v; (-want +got):\n%s", notes.Gaps, diff)
		}
	}
}

func TestText(t *testing.T) {
	const text = "<?xml version='1.0' encoding='ISO-8859-1'?><!DOCTYPE t [<!ENTITY big 'a>b'>]>" +
		"<testsuite><testcase name='caf\xe9 &big; &#x3c0;&amp;\r\n&#10;'><failure>\x1b[1m&#27;a\r\nb</failure></testcase></testsuite>"
	tests, _, notes := readAll(text)
	if len(tests) != 1 || tests[0].Name != "café &big; π& \n" || tests[0].Message != "\ufffd[1m\ufffda\nb" || notes.Gaps != nil {
		t.Errorf("got %+v, %v", tests, notes)
	}
}

func TestSeconds(t *testing.T) {
	for text, want := range map[string]float64{
		"0.5": 0.5, "0,5": 0.5, "0,125": 0.125, "1,234.5": 1234.5, "1.234,5": 1234.5, "1\u00a0234,5": 1234.5, "1e-3": 0.001, "0.5s": 0.5, "250ms": 0.25,
		"1,234": -1, "": -1, "NaN": -1, "-1": -1, "Inf": -1,
	} {
		if got := parseSeconds(text); got != want {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}

func TestEvidenceInAReport(t *testing.T) {
	tests, _, _ := readAll(`<testsuite name="s"><properties><property name="gpu" value="gfx90a"/></properties>
		<testcase name="output"><system-out>x ShaderName : __amd_rocclr_fillBuffer
			ShaderName : void k&lt;1&gt;(float*) [clone .kd]&#27;[0m
			ShaderName : axpy</system-out></testcase>
		<testcase name="properties"><properties><property name="relevance" value="logic"/><property name="evidence">b,a</property></properties></testcase>
		<testcase name="attribute" kernels="a;b"/>
		<testcase name="none"><system-out>ShaderName : __amd_rocclr_fillBuffer</system-out></testcase></testsuite>`)
	var got []string
	for _, test := range tests {
		got = append(got, fmt.Sprintf("%s %s %s %q %q", test.Name, test.Device, test.Tier, test.Evidence, test.Kernels))
	}
	want := []string{
		`output gfx90a compiler ["launch"] ["axpy" "void k<1>(float*)"]`, `properties gfx90a logic ["a" "b"] []`,
		`attribute gfx90a compiler ["launch"] ["a" "b"]`, `none gfx90a  [] []`,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// endless repeats its text, so reading it returns only if a limit is enforced.
type endless string

func (e endless) Read(p []byte) (int, error) {
	return copy(p, strings.Repeat(string(e), max(len(p)/len(e), 1))), nil
}

func TestLimits(t *testing.T) {
	for text, want := range map[endless]string{"<a>": "deeper than the limit of 256", "x": "longer than the limit of 256 MiB"} {
		notes := Read(io.MultiReader(strings.NewReader("<testsuite>"), text), "in", func(*Test) {})
		if len(notes.Gaps) != 1 || !strings.Contains(notes.Gaps[0].Cause, want) {
			t.Errorf("got %v, want %s", notes.Gaps, want)
		}
	}
}

// Whatever is read merges into XML that is well formed and just as red.
func FuzzRead(f *testing.F) {
	f.Add(testenv.Sample(f, "junit/retry.xml"))
	f.Add(`<?xml version="1.0"?><r><testsuites failures="1" a="b"><testsuite tests="2"/><testcase name="a"><failure>x</failure></testcase></testsuites></r>`)
	f.Add("log\nROCKE_RESULT|g|t|1|why|logic\nx ROCKE_RESULT|\n")
	f.Fuzz(func(t *testing.T, text string) {
		_, before, notes := readAll(text)
		Converter{}.Rows(strings.NewReader(text), "in")
		if _, after, _ := readAll(merged(t, new(Merge), text)); (before.Red() > 0 || len(notes.Gaps) > 0) && after.Red() == 0 {
			t.Errorf("%s with gaps %v became %s", spell(before), notes.Gaps, spell(after))
		}
	})
}

func TestATestWithNoCountIsOne(t *testing.T) {
	var counts Counts
	var back Test
	failed := Test{Name: "t", Outcome: Failed}
	counts.Add(&failed)
	data, _ := failed.MarshalJSON()
	if err := back.UnmarshalJSON(data); err != nil || counts.Red() != 1 || back.Count != 1 {
		t.Errorf("got %d red, and %+v, %v from JSON", counts.Red(), back, err)
	}
}

func TestSuiteThatDeclaresFarMoreThanItHolds(t *testing.T) {
	cases := ""
	for i := range 20 {
		cases += fmt.Sprintf(`<testcase name="t%d"/>`, i)
	}
	for text, gaps := range map[string]int{
		`<testsuite name="s" tests="100">` + cases + `</testsuite>`:                                1,
		`<testsuites tests="100"><testsuite name="s">` + cases + `</testsuite></testsuites>`:       1,
		`<testsuite name="s" tests="22">` + cases + `</testsuite>`:                                 0,
		`<testsuite name="s" tests="100"/>`:                                                        0,
		`<testsuites tests="100"><testsuite name="pytest">` + cases + `</testsuite></testsuites>`:  0,
		`<testsuite name="catch2" hostname="tbd" tests="100">` + cases + `</testsuite>`:            0,
		`<testsuite name="doctest" doctest_version="2.4.11" tests="100">` + cases + `</testsuite>`: 0,
		`<testsuite name="julia" tests="100"><testcase name="a" tests="100"/></testsuite>`:         0,
	} {
		if _, _, notes := readAll(text); len(notes.Gaps) != gaps || notes.Warnings != nil {
			t.Errorf("%.70s: got %+v, want %d gaps", text, notes, gaps)
		}
	}
}

func TestMessages(t *testing.T) {
	ctest := func(message, output string) string {
		return `<testcase name="t" status="fail"><failure message="` + message + `"/><system-out>` + output + `</system-out></testcase>`
	}
	for testCase, want := range map[string]string{
		ctest("", "starting\n3 is not 4\n"):                                                    "3 is not 4",
		ctest("Timeout", "step 1\nstep 2\n"):                                                   "Timeout: step 2",
		ctest("SEGFAULT", ""):                                                                  "SEGFAULT",
		ctest("Failed", "[ RUN ] Error.Bound\nk.cc:9: Failure\nExpected 3\n"):                  "k.cc:9: Failure\nExpected 3",
		ctest("", "0 errors\n[NON-XML-CHAR-0x1B][31mCUDA error: bad address\nexiting"):         "CUDA error: bad address\nexiting",
		`<testcase name="t"><failure message="why"/><system-out>noise</system-out></testcase>`: "why",
		`<testcase name="t"><skipped type="pytest.xfail" message="known"/></testcase>`:         "expected failure: known",
		`<testcase name="t"><skipped type="pytest.xfail"/></testcase>`:                         "expected failure",
	} {
		if tests, _, _ := readAll("<testsuite>" + testCase + "</testsuite>"); tests[0].Message != want {
			t.Errorf("%s: got %q, want %q", testCase, tests[0].Message, want)
		}
	}
}

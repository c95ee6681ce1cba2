package junit

import (
	"strings"
	"testing"
)

func TestLogTextHidesNoResult(t *testing.T) {
	const (
		red   = `<testsuite name="s"><testcase name="b"><failure/></testcase></testsuite>` + "\n"
		green = `<testsuite name="t"><testcase name="a"/></testsuite>` + "\n"
		row   = "ROCKE_RESULT|c|t|1|x|logic\n"
	)
	for text, failed := range map[string]int{
		"+ echo \"<!-- start\"\n" + red + "step 1 --> step 2\n" + green:     1,
		"building\n<!-- start\n" + red + "end -->\n" + green:                1,
		"<!-- start\n" + red + "step 1 --> step 2\n" + green:                1,
		"<!-- start\n" + row + "-->\n" + green:                              1,
		"<!-- never closed\n" + red + green:                                 1,
		"<?xml version=\"1.0\"?>\nlog <!--\n" + red + row + "-->\n" + green: 2,
		"<!-- " + red + " -->\n" + green:                                    0, // all XML, so a real comment
		"log\n<!-- a <testsuite> follows -->\n" + green:                     0,
	} {
		if _, counts, notes := readAll(text); counts[Failed] != failed || counts[Passed] != 1 || notes.Gaps != nil {
			t.Errorf("%q: got %s and gaps %v, want %d failed", text, spell(counts), notes.Gaps, failed)
		}
	}
}

func TestTextAroundKeepsItsLines(t *testing.T) {
	var around strings.Builder
	Reader{Around: &around}.Read(strings.NewReader("<testsuite>\n<system-out>in</system-out>\n</testsuite>\nk<1>: out\n"), "in", func(*Test) {})
	if got := around.String(); got != "\n\n\nk<1>: out\n" {
		t.Errorf("got %q", got)
	}
}

// Surefire counts the failed attempts of a flaky test in its suite's totals.
func TestFlakyAttemptsExplainDeclaredFailures(t *testing.T) {
	const flaky = `<testcase name="a"><flakyFailure/><flakyFailure/></testcase><testcase name="b"><flakyError/></testcase>`
	for totals, failed := range map[string]int{`tests="5" failures="2" errors="1"`: 0, `failures="1"`: 0, `failures="3"`: 1, `errors="2"`: 1} {
		text := "<testsuites " + totals + "><testsuite " + totals + ">" + flaky + "</testsuite></testsuites>"
		_, counts, notes := readAll(text)
		_, after, _ := readAll(merged(t, new(Merge), text))
		if counts.Red() != failed || after != counts || notes.Warnings != nil {
			t.Errorf("%s: got %s, %s after a merge, and %q", totals, spell(counts), spell(after), notes.Warnings)
		}
		for _, row := range new(Converter).Rows(strings.NewReader(text), "in") {
			if failed == 0 && row.Status == Red {
				t.Errorf("%s: got the row %v", totals, row)
			}
		}
	}
}

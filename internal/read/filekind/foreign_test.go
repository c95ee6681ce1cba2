package filekind

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// In each report, the test a passed and b failed.
var foreignReports = map[string]string{
	"a TRX report": `<?xml version="1.0"?><TestRun id="1" xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010"><Results>
		<UnitTestResult testName="a" outcome="Passed"/><UnitTestResult testName="b" outcome="Failed"/></Results></TestRun>`,
	"an NUnit report":     `<test-run id="2"><test-suite><test-case name="a" result="Passed"/><test-case name="b" result="Failed"/></test-suite></test-run>`,
	"an xUnit.net report": `<assemblies><assembly><test name="a" result="Pass"/><test name="b" result="Fail"/></assembly></assemblies>`,
	"a CTest dashboard file": `<Site Name="ci"><Testing><TestList><Test>./a</Test><Test>./b</Test></TestList>
		<Test Status="passed"><Name>a</Name></Test><Test Status="failed"><Name>b</Name></Test></Testing></Site>`,
	"a TestNG report": `<testng-results><test-method name="setUp" is-config="true" status="PASS"/>
		<test-method name="a" status="PASS"/><test-method name="b" status="FAIL"/></testng-results>`,
	"a Robot Framework report": `<robot generator="Robot 7"><test name="a"><status status="PASS"/></test><test name="b"><status status="FAIL"/></test></robot>`,
	"Catch2's own XML": `<Catch2TestRun name="k"><TestCase name="a"><OverallResult success="true"/></TestCase>
		<TestCase name="b"><OverallResult success="false"/></TestCase></Catch2TestRun>`,
	"doctest's own XML": `<doctest binary="k"><TestCase name="a"><OverallResultsAsserts test_case_success="true"/></TestCase>
		<TestCase name="b"><OverallResultsAsserts test_case_success="false"/></TestCase></doctest>`,
	"Boost.Test's own XML": `<TestResult><TestSuite name="s"><TestCase name="a" result="passed"/><TestCase name="b" result="failed"/></TestSuite></TestResult>`,
}

func TestForeignReportIsCoveredOnlyByTheSameRun(t *testing.T) {
	for what, text := range foreignReports {
		format := ForeignTests("report.xml", []byte(text))
		if format == nil || format.what != what {
			t.Fatalf("%s is taken for %v", what, format)
		}
		run := format.Skim(strings.NewReader(text), "in")
		if diff := cmp.Diff([]string{"a", "b"}, run.Names); diff != "" {
			t.Errorf("%s (-want +got):\n%s", what, diff)
		}
		var read ReadTests
		read.Add("", "a", false)
		withOne := read.Cover(&run)
		read.Add("", "b", false)
		withNoFailure := read.Cover(&run)
		read.Add("", "b", true)
		cut := format.Skim(strings.NewReader(text[:strings.LastIndex(text, "</")]), "in")
		if diff := cmp.Diff([]bool{false, false, true, false}, []bool{withOne, withNoFailure, read.Cover(&run), read.Cover(&cut)}); diff != "" {
			t.Errorf("%s, covered (-want +got):\n%s", what, diff)
		}
	}
}

func FuzzSkim(f *testing.F) {
	for _, text := range foreignReports {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if format := ForeignTests("in.tap", []byte(text)); format != nil {
			if run := format.Skim(strings.NewReader(text), "in"); new(ReadTests).Cover(&run) {
				t.Error("a report is covered by no tests")
			}
		}
	})
}

package filekind

import (
	"bytes"
	"io"
	"path"
	"regexp"

	"github.com/spillstat/spillstat/internal/base/xmltok"
	"github.com/spillstat/spillstat/metrics"
)

// A test report in a format that is not read is missing evidence, unless JUnit beside it is of the
// same run. Of such a report, only the names of its tests and whether any failed are taken.

// A TestFormat is one such format.
type TestFormat struct {
	what, howToGetJUnit string
	start               *regexp.Regexp // of its text, after any XML prolog

	// A test is an element. Its name is an attribute or a child, and its outcome an attribute of it
	// or of a child. With no element, no JUnit can be shown to be of the same run.
	element, name, outcome string
}

var testFormats = []TestFormat{
	{"a TRX report", dotnetCure, root(`TestRun\s[^>]*TeamTest`), "UnitTestResult", "testName", "outcome"},
	{"an NUnit report", dotnetCure, root(`test-(run|results)[\s>]`), "test-case", "name", "result"},
	{"an xUnit.net report", dotnetCure, root(`assemblies[\s>]`), "test", "name", "result"},
	{"a CTest dashboard file", "run ctest with --output-junit junit.xml", root(`(?s)Site\s.*<Testing>`), "Test", "Name", "Status"},
	{"a TestNG report", "give TestNG's junitreports folder", root(`testng-results[\s>]`), "test-method", "name", "status"},
	{"a Robot Framework report", "run robot with --xunit junit.xml", root(`robot\s[^>]*generator="R`), "test", "name", "status"},
	{"Catch2's own XML", "run the tests with --reporter junit", root(`Catch(2TestRun)?[\s>]`), "TestCase", "name", "success"},
	{"doctest's own XML", "run the tests with --reporters=junit", root(`doctest\s`), "TestCase", "name", "test_case_success"},
	{"Boost.Test's own XML", "run the tests with --log_format=JUNIT", root(`Test(Log|Result)>\s*<TestSuite\s`), "TestCase", "name", "result"},
	{what: "googletest's JSON", howToGetJUnit: "run the tests with --gtest_output=xml:junit.xml", start: regexp.MustCompile(`\A\{\s*"tests": ?\d+,\s*"failures"`)},
}

var tapFormat = TestFormat{what: "a TAP report", howToGetJUnit: "have the runner write JUnit", start: regexp.MustCompile(`(?m)^(1\.\.\d|(not )?ok \d)`)}

const dotnetCure = "add the package JunitXml.TestLogger, and run dotnet test --logger junit"

func root(pattern string) *regexp.Regexp { return regexp.MustCompile(`\A<` + pattern) }

// ForeignTests returns the format of a test report that is not read, by the decoded start of its
// file, or nil.
func ForeignTests(name string, head []byte) *TestFormat {
	if path.Ext(name) == ".tap" && tapFormat.start.Match(head) {
		return &tapFormat
	}
	head = bytes.TrimSpace(head)
	if len(head) == 0 || head[0] != '<' && head[0] != '{' {
		return nil
	}
	body := head[len(xmlProlog.Find(head)):]
	for i := range testFormats {
		if testFormats[i].start.Match(body) {
			return &testFormats[i]
		}
	}
	return nil
}

// An UnreadRun is a run of tests whose results do not count.
type UnreadRun struct {
	Gap    metrics.Gap // unless the tests that were read cover it
	Names  []string
	Failed bool
}

var failedOutcome = regexp.MustCompile(`(?i)^(fail|error|timeout|aborted|false)`)

// Skim takes the names from the decoded text of a report. One that is cut short has none.
func (f *TestFormat) Skim(text io.Reader, input string) UnreadRun {
	run := UnreadRun{Gap: metrics.Gap{Input: input, Cause: "this is " + f.what + ", which spillstat does not read", Cure: f.howToGetJUnit}}
	var names []string
	depth, testDepth, inName := 0, 0, false
	for tokens := xmltok.New(text); f.element != ""; {
		t, err := tokens.Next()
		if err != nil {
			break
		}
		switch {
		case t.Kind == xmltok.Text && inName:
			names = append(names, t.Text())
		case t.Kind == xmltok.Start:
			depth++
			if string(t.Data) == f.element && attribute(t, "is-config") == "" { // TestNG lists fixtures too
				testDepth = depth
				if name := attribute(t, f.name); name != "" {
					names = append(names, name)
				}
			}
			run.Failed = run.Failed || testDepth > 0 && depth <= testDepth+1 && failedOutcome.MatchString(attribute(t, f.outcome))
		}
		inName = t.Kind == xmltok.Start && depth == testDepth+1 && string(t.Data) == f.name
		if t.Kind == xmltok.End || t.Kind == xmltok.Start && t.Closed {
			depth--
		}
		if depth < testDepth {
			testDepth = 0
		}
	}
	if depth == 0 {
		run.Names = names
	}
	return run
}

func attribute(t *xmltok.Token, name string) string {
	for _, a := range t.Attrs {
		if string(a.Name) == name {
			return a.String()
		}
	}
	return ""
}

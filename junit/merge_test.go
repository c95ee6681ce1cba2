package junit

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/dev/testenv"
)

// merged also has a strict parser confirm that the result is XML.
func merged(t *testing.T, m *Merge, reports ...string) string {
	t.Helper()
	for i, text := range reports {
		m.Add(strings.NewReader(text), fmt.Sprint(i+1, ".xml"))
	}
	var out strings.Builder
	if _, err := m.Write(&out); err != nil {
		t.Fatal(err)
	}
	if _, err := contents(out.String()); err != nil {
		t.Fatalf("%v in:\n%s", err, &out)
	}
	return out.String()
}

// contents counts the attribute values and texts of a document, but for its totals.
func contents(text string) (map[string]int, error) {
	found := map[string]int{}
	decoder := xml.NewDecoder(strings.NewReader(text))
	for run := ""; ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return found, nil
		} else if err != nil {
			return nil, err
		}
		if data, ok := token.(xml.CharData); ok {
			run += string(data)
			continue
		}
		found[strings.Join(strings.Fields(run), " ")]++
		run = ""
		if start, ok := token.(xml.StartElement); ok {
			for _, a := range start.Attr {
				if !slices.Contains(countAttributes, a.Name.Local) {
					found[strings.Join(strings.Fields(a.Value), " ")]++
				}
			}
		}
	}
}

func checkNothingLost(t *testing.T, before, after string) {
	t.Helper()
	had, err := contents(strings.TrimPrefix(before, "\ufeff"))
	if err != nil {
		return // the strict parser cannot say
	}
	has, _ := contents(after)
	for text, n := range had {
		if text != "" && has[text] < n {
			t.Errorf("%.100q is lost", text)
		}
	}
}

func TestMergeLosesNothing(t *testing.T) {
	for _, path := range testenv.Shared(t, "junit/*/*.xml") {
		t.Run(path, func(t *testing.T) {
			text := testenv.ReadFile(t, path)
			checkNothingLost(t, text, merged(t, new(Merge), text))
			checkNothingLost(t, text, merged(t, &Merge{Reruns: true}, text, `<testsuite/>`))
		})
	}
}

func TestMergedForm(t *testing.T) {
	got := merged(t, new(Merge),
		`<testsuites name="all" tests="2" xmlns:x="u"><properties><property name="gpu" value="gfx908"/></properties>
			<testsuite name="s" tests="2" x:odd="1&#10;2"><testcase name="a" time="1,5"><x:note>a &amp; b</x:note></testcase></testsuite></testsuites>`,
		`<testsuite name="s" disabled="1"><testcase name="a" status="disabled"/><testcase name="b"><failure/></testcase></testsuite>`)
	const want = `<?xml version="1.0" encoding="UTF-8"?>
<testsuites disabled="1" tests="3" failures="1" errors="0" skipped="0" time="1.500">
  <testsuite name="s" tests="1" x:odd="1&#10;2" xmlns:x="u" failures="0" errors="0" skipped="0">
    <properties>
      <property name="testsuites.name" value="all"/>
      <property name="gpu" value="gfx908"/>
      <property name="spillstat.source" value="1.xml"/>
    </properties>
    <testcase name="a" time="1,5">
      <x:note>a &amp; b</x:note>
    </testcase>
  </testsuite>
  <testsuite name="s" disabled="1" tests="2" failures="1" errors="0" skipped="0">
    <properties>
      <property name="spillstat.source" value="2.xml"/>
    </properties>
    <testcase name="a" status="disabled"/>
    <testcase name="b">
      <failure/>
    </testcase>
  </testsuite>
</testsuites>
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestReruns(t *testing.T) {
	attempt := func(device, child string) string {
		return `<testsuite name="s"><properties><property name="gpu" value="` + device + `"/></properties><testcase name="t">` + child + `</testcase></testsuite>`
	}
	const failure = `<failure message="why">trace</failure><system-out>output</system-out>`
	const itemID = `<properties><property name="dd_tags[test.id]" value="0x1"/></properties>`
	pass, fail, skip := attempt("a", ""), attempt("a", failure), attempt("a", "<skipped/>")
	for name, test := range map[string]struct {
		reruns  bool
		reports []string
		want    string
	}{
		"not asked for":     {false, []string{fail, pass}, "failed passed"},
		"passes at last":    {true, []string{fail, fail, pass}, "passed(flaky)"},
		"always fails":      {true, []string{fail, fail}, "failed"},
		"fails later":       {true, []string{pass, fail}, "failed(flaky)"},
		"then skipped":      {true, []string{fail, skip}, "failed skipped"},
		"another GPU":       {true, []string{fail, attempt("b", "")}, "failed passed"},
		"gotestsum's form":  {true, []string{`<testsuite><properties><property name="go.version" value="1"/></properties><testcase name="t">` + failure + `</testcase><testcase name="t"/></testsuite>`}, "passed(flaky)"},
		"ReTestItems' form": {true, []string{`<testsuite><testcase name="t">` + itemID + failure + `</testcase><testcase name="t">` + itemID + `</testcase></testsuite>`}, "passed(flaky)"},
		"in one file":       {true, []string{fail + pass}, "failed passed"},
		"googletest's GPUs": {true, []string{
			`<testsuites gpu="a"><testsuite><testcase name="t">` + failure + `</testcase></testsuite></testsuites>`,
			`<testsuites gpu="b"><testsuite><testcase name="t"/></testsuite></testsuites>`,
		}, "failed passed"},
		"GPUs of one suite": {true, []string{`<testsuite><testcase name="t" gpu="a">` + failure + `</testcase><testcase name="t" gpu="b"/></testsuite>`}, "failed passed"},
		"pytest's form":     {true, []string{`<testsuite name="pytest"><testcase name="t"/><testcase name="t">` + failure + `</testcase></testsuite>`}, "failed"},
	} {
		out := merged(t, &Merge{Reruns: test.reruns}, test.reports...)
		tests, _, _ := readAll(out)
		var got []string
		for _, result := range tests {
			got = append(got, result.Outcome.String()+map[bool]string{true: "(flaky)"}[result.Flaky])
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%s: got %q, want %s, in:\n%s", name, got, test.want, out)
		}
		checkNothingLost(t, "<all>"+strings.Join(test.reports, "")+"</all>", out)
	}
}

func TestDamagedNamesSuitANamespaceParser(t *testing.T) {
	text := merged(t, new(Merge), `<testsuites xmlns:x="u"><testsuite name="s" x:a="1" y:b="2">
		<testcase name="t" x:="3" é€="4"><a:b:failure/><z:note/><z:note xmlns:z="v"/><z:note/><A::/><x:1/></testcase></testsuite></testsuites>`)
	python := exec.Command(testenv.Program(t, "python3"), "-c",
		"import sys, xml.etree.ElementTree as E; print(*(e.tag for e in E.parse(sys.stdin.buffer).find('*/testcase')))")
	python.Stdin = strings.NewReader(text)
	want := "{urn:undeclared:a_b}failure {urn:undeclared:z}note {v}note {urn:undeclared:z}note A__ x_1\n"
	if got, err := python.CombinedOutput(); err != nil || string(got) != want {
		t.Errorf("%v: %s\nin %s", err, got, text)
	}
}

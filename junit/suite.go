package junit

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/internal/base/xmltok"
)

// A suite is a testsuite or testsuites element.
type suite struct {
	parent   *suite
	name     string
	hasName  bool
	isGroup  bool              // testsuites
	declared map[string]string // its count attributes, as written
	problems []child           // failure and error elements of its own
	facts
	node *element // when merging

	tests     []Test
	keptTests // when merging, in place of the tests that have cases
	index     map[testKey]int
	cases     int    // at any depth
	beneath   Counts // of the suites inside it
	retried   Counts // attempts of tests that then passed, at any depth; Surefire may count them in its totals
	hasInner  bool
	// countsChecks says that its runner counts assertions or subtests as tests.
	countsChecks bool
}

// A testKey has a device only for a test that one suite has on several.
type testKey struct{ class, name, device string }

var countAttributes = []string{"tests", "failures", "errors", "skipped", "disabled"}

func newSuite(t *xmltok.Token, parent *suite, node *element) *suite {
	s := &suite{parent: parent, isGroup: string(xmltok.Local(t.Data)) == "testsuites", declared: map[string]string{}, node: node}
	parent.hasInner = true
	for _, a := range t.Attrs {
		switch name := string(a.Name); {
		case name == "name":
			s.name, s.hasName = a.String(), true
		case slices.Contains(countAttributes, name):
			s.declared[name] = a.String()
		case name == "gpu" || name == "device" || name == "target": // googletest writes properties so
			s.property(name, a.String())
		case name == "doctest_version" || name == "hostname" && string(a.Value) == "tbd": // the latter is Catch2's
			s.countsChecks = true
		}
	}
	s.countsChecks = s.countsChecks || s.name == "pytest" || parent.name == "pytest tests"
	return s
}

// count returns a count attribute, or 0 if it is absent or no count.
func (s *suite) count(attribute string) int {
	n, _ := strconv.ParseUint(strings.TrimSpace(s.declared[attribute]), 10, 31)
	return int(n)
}

// judge counts a case of s, and returns its outcome.
func (s *suite) judge(c *testCase) (_ Outcome, message string) {
	s.cases++
	outcome, message := c.outcome(s)
	if outcome == Passed && !c.hasName && s.hasName {
		return Errored, "interrupted" // pytest leaves such a case
	}
	return outcome, message
}

// add joins a case to the test of its name, which gets the worst outcome.
func (s *suite) add(c *testCase) {
	outcome, message := s.judge(c)
	key := testKey{class: c.class, name: c.name}
	i, repeated := s.index[key]
	if repeated && c.device != "" && s.tests[i].Device != "" && c.device != s.tests[i].Device {
		key.device = c.device
		i, repeated = s.index[key]
	}
	if !repeated {
		i = len(s.tests)
		if s.index == nil {
			s.index = map[testKey]int{}
		}
		if c.name != "" {
			s.index[key] = i
		}
		s.tests = append(s.tests, Test{Suite: s.name, Class: c.class, Name: c.name, Outcome: outcome, Message: message, Seconds: -1, Count: 1})
	}
	t := &s.tests[i]
	if repeated {
		t.Flaky = s.isFlaky(t.Flaky, t.Outcome, outcome)
		if outcome > t.Outcome {
			t.Outcome, t.Message = outcome, message
		}
	}
	if c.seconds >= 0 {
		t.Seconds = max(t.Seconds, 0) + c.seconds
	}
	t.Flaky, t.Device, t.Tier = t.Flaky || c.flaky, cmp.Or(t.Device, c.device), cmp.Or(c.relevance(), t.Tier)
	t.Evidence, t.Kernels = union(t.Evidence, c.evidence), union(t.Kernels, c.kernels)
}

// isFlaky reports whether a test is flaky after one more attempt.
func (s *suite) isFlaky(wasFlaky bool, before, now Outcome) bool {
	if s.name == "pytest" { // it writes a failed attempt of a rerun as a pass
		return max(before, now) == Passed
	}
	return wasFlaky || min(before, now) == Passed && max(before, now).IsRed()
}

// suiteTest is the name of a result that belongs to a suite and to no case.
const suiteTest = "(suite)"

func (s *suite) addOwn(outcome Outcome, count int, message string) {
	if count > 0 {
		s.tests = append(s.tests, Test{Suite: s.name, Class: s.name, Name: suiteTest, Outcome: outcome, Message: message, Seconds: -1, Count: count})
	}
}

// onlyTotals reports whether the suite's attributes are all that it has.
func (s *suite) onlyTotals() bool { return s.cases == 0 && !s.hasInner && len(s.problems) == 0 }

// isShort reports whether a finished suite holds far fewer tests than it declares. If it lacks only
// a few, its count of failures still speaks for them.
func (s *suite) isShort() bool {
	declared := s.count("tests")
	return !s.countsChecks && !s.onlyTotals() && declared-s.cases-s.retried.Red() > max(declared/10, 1)
}

// nearestDevice returns the device that the suite names, or else one around it.
func (s *suite) nearestDevice() string {
	for s.device == "" && s.parent != nil {
		s = s.parent
	}
	return s.device
}

// finish adds the results that only the suite shows, and tells its parent. It
// reports whether it had to make up a failure.
func (s *suite) finish() (hiddenFailure bool) {
	for _, p := range s.problems {
		s.addOwn(map[string]Outcome{"failure": Failed, "error": Errored}[p.kind], 1, p.text())
	}
	red, skipped := s.count("failures")+s.count("errors"), s.count("skipped")+s.count("disabled")
	if s.onlyTotals() {
		const why = "the suite gives only totals"
		s.addOwn(Passed, s.count("tests")-red-skipped, "")
		s.addOwn(Skipped, skipped, why)
		s.addOwn(Errored, s.count("errors"), why)
		s.addOwn(Failed, s.count("failures"), why)
	}

	all := s.beneath
	all.addAll(s.totals().Counts)
	for i := range s.tests {
		all.Add(&s.tests[i])
	}
	hiddenFailure = all.Red() == 0 && (s.count("failures") > s.retried[Failed] || s.count("errors") > s.retried[Errored])
	if hiddenFailure {
		s.addOwn(Failed, 1, fmt.Sprintf("the suite declares %d failures and errors, and none of its cases has one", red))
		all[Failed]++
	}

	device := s.nearestDevice()
	for i := range s.tests {
		s.tests[i].Device = cmp.Or(s.tests[i].Device, device)
	}
	if s.parent != nil {
		s.parent.beneath.addAll(all)
		s.parent.retried.addAll(s.retried)
		s.parent.cases += s.cases
		s.parent.countsChecks = s.parent.countsChecks || s.countsChecks
		if s.onlyTotals() {
			s.parent.cases += all.Total()
		}
	}
	return hiddenFailure
}

package junit

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A testCase is a testcase element. Several can make one [Test].
type testCase struct {
	class, name        string
	status, result     string // in lower case
	writtenStatus      string
	seconds            float64
	hasName, hasResult bool
	children           []child
	printed            []byte // by a test that CTest says failed

	facts
	node *element // when merging
}

// A child is a failure, error or skipped element.
type child struct {
	kind, message, body string
	scored              bool // it was a row, and needs no scoring again
	expected            bool // it is the skip of a test that failed, and is marked to
}

func (c *testCase) first(kind string) *child {
	if i := slices.IndexFunc(c.children, func(ch child) bool { return ch.kind == kind }); i >= 0 {
		return &c.children[i]
	}
	return nil
}

// These sort the values of the status attribute, in lower case.
func failsByStatus(s string) bool { return s == "fail" || s == "failed" }
func skipsByStatus(s string) bool { return s == "notrun" || s == "disabled" || s == "skipped" }
func passesByStatus(s string) bool {
	return s == "" || s == "run" || s == "pass" || s == "passed" || s == "ok" || s == "success"
}

func (c *testCase) isDisabled() bool { return c.status == "disabled" || c.result == "suppressed" }

func (c *testCase) skipsByResult() bool { return c.result == "skipped" || c.result == "suppressed" }

var workerCrash = regexp.MustCompile(`worker '.*' crashed while running`)

// outcome decides a case by itself; the first rule that applies wins.
func (c *testCase) outcome(s *suite) (Outcome, string) {
	if len(c.children) == 0 && c.status == "" && c.result == "" {
		return Passed, ""
	}
	failure, problem, skip := c.first("failure"), c.first("error"), c.first("skipped")
	switch {
	case skip != nil && skip.message == "TEST_CASE tagged with !mayfail" && problem == nil && s.declared["failures"] == "0": // Catch2
		return Skipped, expectedFailure + ": " + skip.message
	case failure != nil:
		return Failed, c.explained(failure.text())
	case problem != nil && workerCrash.MatchString(problem.message): // pytest-xdist
		return Failed, problem.text()
	case problem != nil:
		return Errored, problem.text()
	case failsByStatus(c.status):
		return Failed, ""
	case c.status == "error" || c.status == "errored":
		return Errored, ""
	case c.status == "notrun" && !c.hasResult && skip != nil && !strings.HasPrefix(skip.message, "SKIP_"): // CTest could not start it
		return Failed, skip.text()
	case skip != nil && skip.expected:
		return Skipped, clipped(strings.TrimSuffix(expectedFailure+": "+skip.text(), ": "))
	case skip != nil:
		return Skipped, skip.text()
	case skipsByStatus(c.status) || c.skipsByResult():
		return Skipped, ""
	case !passesByStatus(c.status):
		return Errored, "unrecognised status " + c.writtenStatus
	}
	return Passed, ""
}

const maxMessageSize = 4 << 10

func (c *child) text() string {
	return clipped(cmp.Or(strings.TrimSpace(c.message), strings.TrimSpace(c.body)))
}

func clipped(text string) string {
	if len(text) <= maxMessageSize {
		return text
	}
	size := maxMessageSize
	for !utf8.RuneStart(text[size]) {
		size--
	}
	return strings.Clone(text[:size])
}

var ambiguousTime = regexp.MustCompile(`^[1-9]\d{0,2},\d{3}$`)

// parseSeconds reads a time as any locale writes it. It returns -1 if it cannot.
func parseSeconds(text string) float64 {
	seconds, err := strconv.ParseFloat(text, 64)
	if err != nil && text != "" {
		text = strings.Join(strings.Fields(text), "")
		scale := 1.0
		if number, ok := strings.CutSuffix(text, "ms"); ok {
			text, scale = number, 1e-3
		}
		text = strings.TrimSuffix(text, "s")
		// Of a point and a comma, the last is the decimal one; one that repeats groups.
		if comma := strings.LastIndexByte(text, ','); comma > strings.LastIndexByte(text, '.') && strings.Count(text, ",") == 1 {
			if ambiguousTime.MatchString(text) {
				return -1
			}
			text = strings.NewReplacer(".", "", ",", ".").Replace(text)
		}
		seconds, err = strconv.ParseFloat(strings.ReplaceAll(text, ",", ""), 64)
		seconds *= scale
	}
	const longest = 1e9
	if err != nil || !(seconds >= 0 && seconds < longest) {
		return -1
	}
	return seconds
}

package junit

import (
	"fmt"
	"strconv"
	"strings"
)

// A tally compares the counts that suites declare with the elements that they hold.
type tally struct {
	merged   bool // the totals count tests, not elements, and are right
	carried  map[string]int
	retried  Counts                    // attempts that the declared counts may include
	declared [2]map[string]declaration // by testsuite, and by testsuites
}

func newTally() tally {
	return tally{carried: map[string]int{}, declared: [2]map[string]declaration{{}, {}}}
}

type declaration struct {
	sum     int
	garbled []string // values that are no number
}

var tallied = []string{"failures", "errors", "skipped", "tests"}

var attributeOf = map[string]string{"failure": "failures", "error": "errors", "skipped": "skipped"}

// addCase counts elements, not cases: subtests put several in one.
func (t *tally) addCase(s *suite, c *testCase) {
	if c.interrupted(s) {
		return
	}
	t.carried["tests"]++
	for _, ch := range c.children {
		t.carried[attributeOf[ch.kind]]++
	}
	if failsByStatus(c.status) && c.first("failure") == nil && c.first("error") == nil {
		t.carried["failures"]++
	}
	_, countsDisabled := s.declared["disabled"]
	if skipsByStatus(c.status) && c.first("skipped") == nil && (!countsDisabled || !c.isDisabled()) {
		t.carried["skipped"]++
	}
}

func (t *tally) addSuite(s *suite) {
	for _, p := range s.problems {
		t.carried[attributeOf[p.kind]]++
	}
	t.merged = t.merged || s.merged
	if s.parent == nil {
		t.retried = s.retried
	}
	level := 0
	if s.isGroup {
		level = 1
	}
	for _, attribute := range tallied {
		text, ok := s.declared[attribute]
		if !ok || s.repeatedAbove(attribute) {
			continue
		}
		d := t.declared[level][attribute]
		switch n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 32); {
		case err != nil:
			d.garbled = append(d.garbled, text)
		case attribute == "tests" && s.name == "pytest": // it counts subtests too
			d.sum += min(int(n), s.cases)
		default:
			d.sum += int(n)
		}
		t.declared[level][attribute] = d
	}
}

// repeatedAbove reports whether an outer suite of the same kind has the attribute,
// and so includes this one's count.
func (s *suite) repeatedAbove(attribute string) bool {
	for above := s.parent; above != nil; above = above.parent {
		if _, ok := above.declared[attribute]; ok && above.isGroup == s.isGroup {
			return true
		}
	}
	return false
}

func (t *tally) mismatches() (messages []string) {
	for _, attribute := range tallied {
		d, isDeclared := t.declared[0][attribute]
		if !isDeclared {
			d, isDeclared = t.declared[1][attribute]
		}
		carried := t.carried[attribute]
		retried := map[string]int{"failures": t.retried[Failed], "errors": t.retried[Errored], "tests": t.retried.Red()}[attribute]
		switch {
		case !isDeclared || t.merged:
		case d.garbled != nil:
			messages = append(messages, fmt.Sprintf("runner declared %s %s, the report carries %d", d.garbled[0], attribute, carried))
		case d.sum > carried+retried || d.sum < carried && attribute != "tests":
			messages = append(messages, fmt.Sprintf("runner declared %d %s, the report carries %d", d.sum, attribute, carried))
		}
	}
	return messages
}

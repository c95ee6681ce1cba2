package junit

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"strconv"
	"strings"
)

type totals struct {
	Counts
	disabled int // among the skipped
	seconds  float64
}

func (t *totals) add(other totals) {
	t.addAll(other.Counts)
	t.disabled, t.seconds = t.disabled+other.disabled, t.seconds+other.seconds
}

// A keptTest is what the totals need of a test.
type keptTest struct {
	seconds  float64
	count    int32 // 0 if a rerun replaced it
	outcome  Outcome
	disabled bool // its first case was
}

// A testHash stands for the names of a test, which would take more memory.
type testHash [16]byte

func hashOf(names ...string) testHash {
	hash := sha256.Sum256([]byte(strings.Join(names, "\x00"))) // XML holds no NUL
	return testHash(hash[:])
}

// A keptPlace says where a suite has a kept test.
type keptPlace struct {
	index  int
	device string
}

// keep is like [suite.add], for a merge that changes no case and so needs only totals. It takes a
// fraction of the memory, which counts where one suite holds a whole run.
func (s *suite) keep(c *testCase) {
	outcome, _ := s.judge(c)
	key := hashOf(c.class, c.name)
	place, repeated := s.keptIndex[key]
	if repeated && c.device != "" && place.device != "" && c.device != place.device {
		key = hashOf(c.class, c.name, c.device)
		place, repeated = s.keptIndex[key]
	}
	if !repeated {
		place.index = len(s.kept)
		s.kept = append(s.kept, keptTest{count: 1, disabled: c.isDisabled()})
	}
	if s.keptIndex == nil {
		s.keptIndex = map[testHash]keptPlace{}
	}
	if c.name != "" {
		s.keptIndex[key] = keptPlace{place.index, cmp.Or(place.device, c.device)}
	}
	t := &s.kept[place.index]
	t.outcome, t.seconds = max(t.outcome, outcome), t.seconds+max(c.seconds, 0)
}

// shrink frees all of an ended suite that its totals do not need.
func (s *suite) shrink() {
	s.kept = slices.Grow(s.kept, len(s.tests))
	for i := range s.tests {
		t := &s.tests[i]
		disabled := i < len(s.attempts) && s.attempts[i][0].disabled
		s.kept = append(s.kept, keptTest{max(t.Seconds, 0), int32(t.Count), t.Outcome, disabled})
	}
	s.tests, s.attempts, s.index, s.keptIndex, s.declared = nil, nil, nil, nil, nil
}

func (s *suite) totals() (own totals) {
	for _, t := range s.kept {
		own.Counts[t.outcome] += int(t.count)
		own.seconds += t.seconds
		if t.disabled && t.outcome == Skipped {
			own.disabled += int(t.count)
		}
	}
	return own
}

// setOn counts disabled tests apart where the element does.
func (t *totals) setOn(e *element) {
	skipped := t.Counts[Skipped]
	e.set("tests", strconv.Itoa(t.Total()))
	e.set("failures", strconv.Itoa(t.Counts[Failed]))
	e.set("errors", strconv.Itoa(t.Counts[Errored]))
	if _, apart := e.get("disabled"); apart {
		e.set("disabled", strconv.Itoa(t.disabled))
		skipped -= t.disabled
	}
	e.set("skipped", strconv.Itoa(skipped))
}

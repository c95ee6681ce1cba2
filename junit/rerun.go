package junit

import "slices"

// A result says where the latest run of a test is kept.
type result struct{ suite, index, file int32 }

// An attempt is one of the cases behind a test.
type attempt struct {
	previous int32 // the number of the test's case before this one, or noCase
	outcome  Outcome
}

const noCase = -1

// rerun lets the tests of s, which is the latest suite, replace earlier ones. The earlier attempt
// stays, inside the later case, in the elements that Surefire uses for that.
func (m *Merge) rerun(s *suite) {
	s.keptIndex = nil // to make room
	if m.latest == nil {
		m.latest = map[testHash]result{}
	}
	devices := make([]string, len(s.devices)+1)
	devices[0] = s.nearestDevice()
	for device, number := range s.devices {
		devices[number] = device
	}
	for i, name := range s.names {
		t := &s.kept[i]
		if last := &m.attempts[t.last]; s.listsAttempts && t.outcome.IsRed() && last.outcome == Passed {
			t.outcome = Passed
			m.absorb(t, last.previous, Failed)
			last.previous = noCase
		}
		if name != (testHash{}) {
			m.replace(hashOf(s.name, string(name[:]), devices[t.device]), result{int32(len(m.suites) - 1), int32(i), m.files})
		}
	}
}

func (m *Merge) testAt(r result) *keptTest { return &m.suites[r.suite].kept[r.index] }

// replace makes a result the latest of its test, if it is a rerun.
func (m *Merge) replace(key testHash, now result) {
	if before, found := m.latest[key]; found {
		earlier, t := m.testAt(before), m.testAt(now)
		switch {
		case before.file == now.file && t.outcome <= earlier.outcome:
			return // a retry is of the worst
		case before.file == now.file:
		case t.outcome == Skipped && earlier.outcome != Skipped:
			return // a skip is no retry, and must not hide a failure
		default:
			earlier.count = 0
			t.flags |= earlier.flags & wasFlaky
			m.absorb(t, earlier.last, earlier.outcome)
		}
	}
	m.latest[key] = now
}

// absorb moves a case and the attempts before it, which came to the outcome was, into the last case of t.
func (m *Merge) absorb(t *keptTest, last int32, was Outcome) {
	var numbers []int
	for number := last; number != noCase; number = m.attempts[number].previous {
		numbers = append(numbers, int(number))
	}
	into := m.cases.get(int(t.last))
	if t.flags.has(wasFlaky) || was != Skipped && was.IsRed() != t.outcome.IsRed() {
		t.flags |= wasFlaky
		into.property(flakyProperty).set("value", "true")
	}
	prefix := "rerun"
	if t.outcome == Passed {
		prefix = "flaky"
	}
	for _, number := range slices.Backward(numbers) {
		a, kept := m.attempts[number], m.cases.remove(number)
		kept.name = "rerun"
		if a.outcome.IsRed() {
			kept.name = prefix + map[Outcome]string{Failed: "Failure", Errored: "Error"}[a.outcome]
		}
		for i, c := range kept.children {
			if c.is("failure") || c.is("error") || c.is("skipped") { // so that no reader counts it
				if _, has := kept.get("message"); !has {
					message, _ := c.get("message")
					kept.set("message", message)
				}
				kept.children[i] = &element{name: "stackTrace", attrs: c.attrs, children: c.children}
			}
		}
		into.add(kept)
	}
	m.cases.set(int(t.last), into)
}

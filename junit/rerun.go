package junit

// A result is a test of a suite that is being merged.
type result struct {
	suite       *suite
	attempts    []attempt
	index, file int32
	outcome     Outcome
	flaky       bool
}

// rerun lets the tests of s replace earlier ones. The earlier attempt stays, inside
// the later case, in the elements that Surefire uses for that.
func (m *Merge) rerun(s *suite) {
	if m.latest == nil {
		m.latest = map[testHash]result{}
	}
	for i := 0; m.Reruns && i < len(s.attempts); i++ {
		t := &s.tests[i]
		// gotestsum lists the attempts of a test in one suite, the failed ones first.
		if own := s.attempts[i]; s.isGo && t.Outcome.IsRed() && own[len(own)-1].outcome == Passed {
			t.Outcome, s.attempts[i] = Passed, own[len(own)-1:]
			m.absorb(t, s.attempts[i][0], own[:len(own)-1], Failed)
		}

		key := hashOf(t.Suite, t.Class, t.Name, t.Device)
		latest := result{s, s.attempts[i], int32(i), m.files, t.Outcome, t.Flaky}
		earlier, found := m.latest[key]
		if found && earlier.file == m.files {
			if t.Outcome > earlier.outcome {
				m.latest[key] = latest // a retry is of the worst
			}
			continue
		}
		if found && t.Outcome == Skipped && earlier.outcome != Skipped {
			continue // a skip is no retry, and must not hide a failure
		}
		if found {
			earlier.suite.kept[earlier.index].count = 0
			t.Flaky = t.Flaky || earlier.flaky
			m.absorb(t, s.attempts[i][len(s.attempts[i])-1], earlier.attempts, earlier.outcome)
			latest.flaky = t.Flaky
		}
		if t.Name != "" {
			m.latest[key] = latest
		}
	}
}

// absorb moves attempts, which came to the outcome was, into the case of t.
func (m *Merge) absorb(t *Test, last attempt, attempts []attempt, was Outcome) {
	into := m.cases.get(last.number)
	t.Flaky = t.Flaky || was != Skipped && was.IsRed() != t.Outcome.IsRed()
	if t.Flaky {
		into.property(flakyProperty).set("value", "true")
	}
	prefix := "rerun"
	if t.Outcome == Passed {
		prefix = "flaky"
	}
	for _, a := range attempts {
		kept := m.cases.remove(a.number)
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
	m.cases.set(last.number, into)
}

package junit

import "slices"

type rerunKey struct{ suite, class, name, device string }

// A result is a test of a suite that is being merged.
type result struct {
	suite *suite
	index int
	file  int
}

// rerun lets the tests of s replace earlier ones. The earlier attempt stays, inside
// the later case, in the elements that Surefire uses for that.
func (m *Merge) rerun(s *suite) {
	if m.latest == nil {
		m.latest = map[rerunKey]result{}
	}
	for i := 0; m.Reruns && i < len(s.attempts); i++ {
		t := &s.tests[i]
		// gotestsum lists the attempts of a test in one suite, the failed ones first.
		if own := s.attempts[i]; s.isGo && t.Outcome.IsRed() && own[len(own)-1].outcome == Passed {
			t.Outcome, s.attempts[i] = Passed, own[len(own)-1:]
			absorb(t, s.attempts[i][0].node, own[:len(own)-1], Failed)
		}

		key := rerunKey{t.Suite, t.Class, t.Name, t.Device}
		earlier, found := m.latest[key]
		if found && earlier.file == m.files {
			if t.Outcome > earlier.suite.tests[earlier.index].Outcome {
				m.latest[key] = result{s, i, m.files} // a retry is of the worst
			}
			continue
		}
		if found && t.Outcome == Skipped && earlier.suite.tests[earlier.index].Outcome != Skipped {
			continue // a skip is no retry, and must not hide a failure
		}
		if found {
			replaced := &earlier.suite.tests[earlier.index]
			replaced.Count, t.Flaky = 0, t.Flaky || replaced.Flaky
			absorb(t, s.attempts[i][len(s.attempts[i])-1].node, earlier.suite.attempts[earlier.index], replaced.Outcome)
		}
		if t.Name != "" {
			m.latest[key] = result{s, i, m.files}
		}
	}
}

// absorb moves attempts, which came to the outcome was, into the case of t.
func absorb(t *Test, into *element, attempts []attempt, was Outcome) {
	t.Flaky = t.Flaky || was != Skipped && was.IsRed() != t.Outcome.IsRed()
	if t.Flaky {
		into.property(flakyProperty).set("value", "true")
	}
	prefix := "rerun"
	if t.Outcome == Passed {
		prefix = "flaky"
	}
	for _, a := range attempts {
		kept := &element{name: "rerun", attrs: a.node.attrs, children: slices.Clone(a.node.children)}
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
		a.node.removed = true
	}
}

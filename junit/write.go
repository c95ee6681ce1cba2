package junit

import (
	"io"
	"strconv"
	"strings"
)

// Write writes tests as a report that [Read] gives back, with their tiers, evidence
// and kernels as properties. Suites come in the order of their first test.
func Write(w io.Writer, tests []Test) error {
	type group struct {
		node *element
		totals
	}
	root := group{node: newElement("testsuites")}
	suites := map[string]*group{}
	for i := range tests {
		t := &tests[i]
		if suites[t.Suite] == nil {
			suites[t.Suite] = &group{node: newElement("testsuite", "name", t.Suite)}
			root.node.add(suites[t.Suite].node)
		}
		s := suites[t.Suite]
		s.node.add(caseOf(t))
		s.Counts[t.Outcome]++
		root.Counts[t.Outcome]++
	}
	root.setOn(root.node)
	for _, s := range suites {
		s.setOn(s.node)
	}
	return root.node.writeDocument(w)
}

func caseOf(t *Test) *element {
	e := newElement("testcase", "classname", t.Class, "name", t.Name)
	if t.Seconds >= 0 {
		e.set("time", strconv.FormatFloat(t.Seconds, 'f', -1, 64))
	}
	flaky, note := "", ""
	if t.Outcome == Passed {
		note = t.Message
	}
	if t.Flaky {
		flaky = "true"
	}
	for _, p := range []attr{
		{"device", t.Device}, {tierProperty, string(t.Tier)}, {evidenceProperty, strings.Join(t.Evidence, ",")},
		{"kernels", strings.Join(t.Kernels, ";")}, {flakyProperty, flaky}, {noteProperty, note},
	} {
		if p.value != "" {
			e.property(p.name).set("value", p.value)
		}
	}
	if kind := map[Outcome]string{Skipped: "skipped", Errored: "error", Failed: "failure"}[t.Outcome]; kind != "" {
		e.add(newElement(kind, "message", t.Message))
	}
	return e
}

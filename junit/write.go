package junit

import (
	"bufio"
	"encoding/xml"
	"io"
	"strconv"
	"strings"
)

// Write writes tests as a report that [Read] gives back, with their tiers, evidence
// and kernels as properties. Suites come in the order of their first test.
func Write(w io.Writer, tests []Test) error {
	type group struct {
		node   *element
		counts Counts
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
		s.counts[t.Outcome]++
		root.counts[t.Outcome]++
	}
	declare := func(g *group) {
		g.node.set("tests", strconv.Itoa(g.counts.Total()))
		g.node.set("failures", strconv.Itoa(g.counts[Failed]))
		g.node.set("errors", strconv.Itoa(g.counts[Errored]))
		g.node.set("skipped", strconv.Itoa(g.counts[Skipped]))
	}
	declare(&root)
	for _, s := range suites {
		declare(s)
	}

	out := bufio.NewWriter(w)
	_, _ = out.WriteString(xml.Header) // Flush reports errors
	root.node.write(out, "\n")
	_ = out.WriteByte('\n')
	return out.Flush()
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

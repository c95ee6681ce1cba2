package junit

import (
	"bufio"
	"cmp"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/metrics"
)

// A Merge joins reports into one. It keeps every suite, case, property, attribute and
// line of output, so it holds them all in memory. The zero value is ready.
type Merge struct {
	Reader Reader // of each report
	// Reruns makes a test of a later report replace the same test, on the same device,
	// of an earlier one. Without it, both are results.
	Reruns bool

	root   *element
	suites []*suite // inner ones first
	files  int
	latest map[rerunKey]result
}

// Add reads a report or result rows. Its gaps also become errored cases, so that the
// merged report cannot read as green.
func (m *Merge) Add(r io.Reader, name string) Notes {
	m.files++
	p := newParser()
	p.tree, p.onCase = newTreeBuilder(), (*suite).add
	loose := newElement("testsuite") // takes the cases that are in no suite
	p.suite().node = loose
	notes := m.Reader.parse(r, name, p, func(s *suite, hiddenFailure bool) {
		if hiddenFailure { // recomputing the totals would erase it
			t := &s.tests[len(s.tests)-1]
			s.node.add(newElement("testcase", "classname", t.Class, "name", t.Name).add(newElement("failure", "message", t.Message)))
		}
		m.annotate(s)
		m.rerun(s)
		s.index, m.suites = nil, append(m.suites, s)
	})

	for _, root := range p.tree.open[0].children {
		m.hoist(root, loose, name)
	}
	if len(loose.children) > 0 {
		m.hoist(loose, nil, name)
	}
	for _, gap := range notes.Gaps {
		m.AddGap(gap)
	}
	return notes
}

// AddGap records missing results as an errored case.
func (m *Merge) AddGap(gap metrics.Gap) {
	s := &suite{name: "spillstat", cases: 1, node: newElement("testsuite", "name", "spillstat")}
	s.tests = []Test{{Outcome: Errored, Count: 1, Seconds: -1}}
	missing := newElement("testcase", "classname", setupGroup, "name", "missing-results").add(newElement("error", "message", gap.Error()))
	missing.property(tierProperty).set("value", string(Harness))
	m.top().add(s.node.add(missing))
	m.suites = append(m.suites, s)
}

func (m *Merge) top() *element {
	if m.root == nil {
		m.root = newElement("testsuites")
	}
	return m.root
}

// annotate writes each test's tier and evidence into its cases.
func (m *Merge) annotate(s *suite) {
	for i := 0; m.Reader.Manifest != nil && i < len(s.attempts); i++ {
		t := &s.tests[i]
		for _, a := range s.attempts[i] {
			tier := a.node.property(tierProperty)
			if value, has := tier.get("value"); has && !Tier(value).Valid() { // the project means something else by it
				tier = newElement("property", "name", tierProperty)
				a.node.properties().add(tier)
			}
			tier.set("value", string(cmp.Or(t.Tier, Unmeasured)))
			if len(t.Evidence) > 0 {
				a.node.property(evidenceProperty).set("value", strings.Join(t.Evidence, ","))
			}
		}
	}
}

// hoist moves what a root holds into the merged report. Few readers take nested
// testsuites, so its suites move up, each with the root's properties and attributes.
// A root that holds more than that becomes a suite itself.
func (m *Merge) hoist(root, loose *element, source string) {
	isSuite := func(e *element) bool { return e.is("testsuite") }
	switch {
	case root.is("testcase"):
		loose.add(root)
		return
	case !root.is("testsuites") && !isSuite(root): // a foreign root
		for _, c := range root.children {
			if c.name != "" {
				inheritNamespaces(c, root)
				m.hoist(c, loose, source)
			}
		}
		if len(root.attrs) > 0 || len(root.children) == 0 || slices.ContainsFunc(root.children, func(c *element) bool { return c.name == "" }) {
			root.children = slices.DeleteFunc(root.children, func(c *element) bool { return c.name != "" })
			loose.add(root)
		}
		return
	case isSuite(root) || !slices.ContainsFunc(root.children, isSuite) ||
		slices.ContainsFunc(root.children, func(c *element) bool { return !isSuite(c) && !c.is("properties") }):
		if !isSuite(root) {
			root.name = strings.TrimSuffix(root.name, "s")
		}
		if p := root.property(sourceProperty); len(p.attrs) == 1 {
			p.set("value", source)
		}
		m.top().add(root)
		return
	}

	var shared []*element
	for _, a := range root.attrs {
		if !slices.Contains(countAttributes, a.name) && !strings.HasPrefix(a.name, "xmlns") {
			shared = append(shared, newElement("property", "name", rootPrefix+a.name, "value", a.value))
		}
	}
	for _, c := range root.children {
		if c.is("properties") {
			shared = append(shared, c.children...)
		}
	}
	for _, c := range root.children {
		if isSuite(c) {
			inheritNamespaces(c, root)
			c.properties().add(shared...)
			m.hoist(c, loose, source)
		}
	}
}

func inheritNamespaces(child, parent *element) {
	for _, a := range parent.attrs {
		if _, own := child.get(a.name); strings.HasPrefix(a.name, "xmlns") && !own {
			child.set(a.name, a.value)
		}
	}
}

// Write writes the merged report with its totals recomputed, and returns those.
func (m *Merge) Write(w io.Writer) (Counts, error) {
	var all totals
	inner := map[*suite]totals{}
	for _, s := range m.suites {
		own := s.totals()
		all.add(own)
		own.add(inner[s])
		if !s.onlyTotals() || len(s.tests) == 0 {
			own.setOn(s.node)
		}
		above := inner[s.parent]
		above.add(own)
		inner[s.parent] = above
	}
	if all.disabled > 0 {
		m.top().set("disabled", "")
	}
	all.setOn(m.top())
	m.top().set("time", strconv.FormatFloat(all.seconds, 'f', 3, 64))

	out := bufio.NewWriter(w)
	_, _ = out.WriteString(`<?xml version="1.0" encoding="UTF-8"?>` + "\n")
	m.top().write(out, "\n")
	_ = out.WriteByte('\n')
	return all.Counts, out.Flush()
}

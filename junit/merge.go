package junit

import (
	"cmp"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/metrics"
)

// A Merge joins reports into one. It keeps every suite, case, property, attribute and
// line of output, so it holds them all in memory, compressed. The zero value is ready.
type Merge struct {
	Reader Reader // of each report
	// Reruns makes a test of a later report replace the same test, on the same device,
	// of an earlier one. Without it, both are results.
	Reruns bool

	root     *element
	suites   []*suite // inner ones first
	cases    caseStore
	files    int32
	copies   copyLimit
	latest   map[testHash]result
	attempts []attempt // by the number of a case, for reruns
}

// Add reads a report or result rows. Its gaps also become errored cases, so that the
// merged report cannot read as green.
func (m *Merge) Add(r io.Reader, name string) Notes {
	m.files++
	p := newParser()
	p.tree = newTreeBuilder()
	p.onCase = func(s *suite, c *testCase) {
		t, a := s.keep(c, m.Reruns)
		m.annotate(c, t)
		t.last = int32(m.cases.take(p.tree.open[len(p.tree.open)-1]))
		if m.Reruns {
			m.attempts = append(m.attempts, a)
		}
	}
	loose := newElement("testsuite") // takes the cases that are in no suite
	p.suite().node = loose
	notes := m.Reader.parse(io.TeeReader(r, &m.copies), name, p, func(s *suite, hiddenFailure bool) {
		if hiddenFailure { // recomputing the totals would erase it
			t := &s.tests[len(s.tests)-1]
			s.node.add(newElement("testcase", "classname", t.Class, "name", t.Name).add(newElement("failure", "message", t.Message)))
		}
		m.suites = append(m.suites, s)
		m.rerun(s)
		s.shrink()
	})

	m.copies.refused = false
	for _, root := range p.tree.open[0].children {
		m.hoist(root, loose, name)
	}
	if len(loose.children) > 0 {
		m.hoist(loose, nil, name)
	}
	if m.copies.refused {
		notes.Gaps = append(notes.Gaps, m.copies.gap(name))
	}
	for _, gap := range notes.Gaps {
		m.AddGap(gap)
	}
	return notes
}

// AddGap records missing results as an errored case.
func (m *Merge) AddGap(gap metrics.Gap) {
	s := &suite{name: "spillstat", cases: 1, node: newElement("testsuite", "name", "spillstat")}
	s.kept = []keptTest{{outcome: Errored, count: 1}}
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

// annotate writes a test's tier and evidence into its latest case.
func (m *Merge) annotate(c *testCase, kept *keptTest) {
	if m.Reader.Manifest == nil {
		return
	}
	if own := c.relevance(); own != "" {
		kept.tier = uint8(slices.Index(Tiers(), own) + 1)
	}
	t := Test{Class: c.class, Name: c.name, Evidence: c.evidence}
	m.Reader.Manifest.Apply(&t)
	kept.flags.set(launched, kept.flags.has(launched) || len(c.kernels) > 0)
	if kept.tier > 0 && (t.Tier == "" || kept.flags.has(launched)) {
		t.Tier = Tiers()[kept.tier-1]
	}

	tier := c.node.property(tierProperty)
	if value, has := tier.get("value"); has && !Tier(value).Valid() { // the project means something else by it
		tier = newElement("property", "name", tierProperty)
		c.node.properties().add(tier)
	}
	tier.set("value", string(cmp.Or(t.Tier, Unmeasured)))
	if len(t.Evidence) > 0 {
		c.node.property(evidenceProperty).set("value", strings.Join(t.Evidence, ","))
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
		if !s.onlyTotals() || len(s.kept) == 0 {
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
	return all.Counts, m.top().writeDocument(w)
}

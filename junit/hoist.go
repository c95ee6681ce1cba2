package junit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/metrics"
)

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
		if !m.copies.allows(root, nil) {
			loose.add(root)
			return
		}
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
		slices.ContainsFunc(root.children, func(c *element) bool { return !isSuite(c) && !c.is("properties") }) ||
		!m.copies.allows(root, sharedProperties(root)):
		if !isSuite(root) {
			root.name = strings.TrimSuffix(root.name, "s")
		}
		if p := root.property(sourceProperty); len(p.attrs) == 1 {
			p.set("value", source)
		}
		m.top().add(root)
		return
	}

	shared := sharedProperties(root)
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

// sharedProperties returns what each suite of a testsuites root takes over from it.
func sharedProperties(root *element) (shared []*element) {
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
	return shared
}

// A copyLimit bounds what roots hand down, or a small report with many properties and many suites
// would become a huge one. It counts the bytes of input that are written to it.
type copyLimit struct {
	read, copied int64
	refused      bool
}

const freeCopies, copiesPerByte = 64 << 20, 10

func (l *copyLimit) Write(p []byte) (int, error) {
	l.read += int64(len(p))
	return len(p), nil
}

// allows counts the copying of root's namespaces and of shared into each of its children, if
// that stays within the limit.
func (l *copyLimit) allows(root *element, shared []*element) bool {
	var size, takers int64
	for _, e := range shared {
		size += e.size()
	}
	for _, a := range root.attrs {
		if strings.HasPrefix(a.name, "xmlns") {
			size += a.size()
		}
	}
	for _, c := range root.children {
		if c.run != nil {
			takers += int64(c.run.to - c.run.from)
		} else if c.name != "" {
			takers++
		}
	}
	if l.copied+size*takers > freeCopies+copiesPerByte*l.read {
		l.refused = true
		return false
	}
	l.copied += size * takers
	return true
}

func (*copyLimit) gap(name string) metrics.Gap {
	return metrics.Gap{
		Input: name,
		Cause: fmt.Sprintf("copying the root's properties into every suite would add more than the limit of %d MiB plus %d times the input", freeCopies>>20, copiesPerByte),
		Cure:  "give the testsuites element fewer properties",
	}
}

// size returns about how many bytes e takes when written.
func (e *element) size() int64 {
	size := int64(len(e.name) + len(e.text) + len("\n      </>"))
	for _, a := range e.attrs {
		size += a.size()
	}
	for _, c := range e.children {
		size += c.size()
	}
	return size
}

func (a attr) size() int64 { return int64(len(a.name) + len(a.value) + len(` =""`)) }

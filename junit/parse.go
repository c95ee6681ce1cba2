package junit

import (
	"strings"

	"github.com/spillstat/spillstat/internal/base/xmltok"
)

// A role is what an open element means to the parser.
type role uint8

const (
	roleOther role = iota // outside any case; may hold suites and cases
	roleSuite
	roleCase
	roleChild // failure, error or skipped
	roleOutput
	roleProperties
	roleProperty // one whose value is its text
	roleIgnored  // and all inside it
)

// A parser turns elements into suites and cases.
type parser struct {
	roles   []role
	suites  []*suite // open; the first stands for the file
	inCase  bool
	current testCase

	child        child
	body         strings.Builder
	propertyName string

	tree        *treeBuilder // when merging
	hasOwnTally bool         // its user compares the declared counts with the cases

	onCase  func(*suite, *testCase) // the case is valid during the call
	onSuite func(*suite)            // when it has ended
}

func newParser() *parser { return &parser{suites: []*suite{{}}} }

func (p *parser) suite() *suite { return p.suites[len(p.suites)-1] }

func (p *parser) facts() *facts {
	if p.inCase {
		return &p.current.facts
	}
	return &p.suite().facts
}

func (p *parser) start(t *xmltok.Token) {
	var node *element
	if p.tree != nil {
		node = p.tree.start(t)
	}
	parent := roleOther
	if len(p.roles) > 0 {
		parent = p.roles[len(p.roles)-1]
	}
	r := roleIgnored
	switch name := xmltok.Local(t.Data); {
	case parent == roleProperties && string(name) == "property":
		r = p.startProperty(t)
	case parent > roleCase:
	case string(name) == "testcase" && !p.inCase:
		r = roleCase
		p.startCase(t, node)
	case (string(name) == "testsuite" || string(name) == "testsuites") && !p.inCase:
		r = roleSuite
		p.suites = append(p.suites, newSuite(t, p.suite(), node))
	case parent == roleOther:
		r = roleOther
	default:
		r = p.startDetail(name, t)
	}
	p.roles = append(p.roles, r)
}

// startDetail handles a direct child of a case or a suite.
func (p *parser) startDetail(name []byte, t *xmltok.Token) role {
	switch string(name) {
	case "system-out", "system-err":
		return roleOutput
	case "properties":
		return roleProperties
	case "failure", "error", "skipped":
		p.child = child{kind: string(name), message: attribute(t, "message"), scored: attribute(t, "type") == scoredType}
		p.child.expected = attribute(t, "type") == "pytest.xfail"
		return roleChild
	case "flakyFailure", "flakyError":
		p.facts().flaky = true
		p.suite().retried[retriedAs[string(name)]]++
	default:
		if !p.inCase {
			return roleOther
		}
	}
	return roleIgnored
}

var retriedAs = map[string]Outcome{"flakyFailure": Failed, "flakyError": Errored}

func attribute(t *xmltok.Token, name string) string {
	for _, a := range t.Attrs {
		if string(a.Name) == name {
			return a.String()
		}
	}
	return ""
}

func (p *parser) startProperty(t *xmltok.Token) role {
	value := attribute(t, "value")
	p.propertyName = attribute(t, "name")
	if value == "" {
		return roleProperty
	}
	p.facts().property(p.propertyName, value)
	return roleIgnored
}

func (p *parser) startCase(t *xmltok.Token, node *element) {
	c := &p.current
	lastClass := c.class
	*c, p.inCase = testCase{seconds: -1, children: c.children[:0], node: node}, true
	for _, a := range t.Attrs {
		switch string(a.Name) {
		case "classname":
			c.class = lastClass
			if string(a.Value) != lastClass || strings.Contains(lastClass, "&") || strings.ContainsFunc(lastClass, isControl) {
				c.class = a.String()
			}
		case "name":
			c.name, c.hasName = a.String(), true
		case "tests": // Julia's runners count the assertions of a case, and sum those
			p.suite().countsChecks = true
		case "time":
			c.seconds = parseSeconds(string(a.Value))
		case "status":
			c.writtenStatus = a.String()
			c.status = strings.ToLower(c.writtenStatus)
		case "result":
			c.result, c.hasResult = strings.ToLower(a.String()), true
		case tierProperty, evidenceProperty, "kernels", "gpu", "device", "target": // googletest can write properties so
			c.property(string(a.Name), a.String())
		}
	}
}

func isControl(r rune) bool { return r < ' ' }

func (p *parser) text(t *xmltok.Token) {
	if p.tree != nil {
		p.tree.text(t)
	}
	switch p.roles[len(p.roles)-1] {
	case roleChild, roleProperty:
		p.body.WriteString(t.Text())
	case roleOutput:
		if p.inCase {
			p.current.output(t)
			p.current.keepOutput(t)
		}
	}
}

func (p *parser) end() {
	if p.tree != nil {
		p.tree.end()
	}
	r := p.roles[len(p.roles)-1]
	p.roles = p.roles[:len(p.roles)-1]
	switch r {
	case roleProperty:
		p.facts().property(p.propertyName, strings.TrimSpace(p.body.String()))
		p.body.Reset()
	case roleChild:
		p.child.body = p.body.String()
		p.body.Reset()
		if p.inCase {
			p.current.children = append(p.current.children, p.child)
		} else if p.child.kind != "skipped" {
			p.suite().problems = append(p.suite().problems, p.child)
		}
	case roleCase:
		p.inCase = false
		p.onCase(p.suite(), &p.current)
	case roleSuite:
		p.endSuite()
	}
}

// breakOff keeps an unfinished case from passing, and an unfinished suite from being
// held to its totals.
func (p *parser) breakOff() {
	for _, s := range p.suites {
		clear(s.declared)
	}
	if p.inCase {
		c := &p.current
		const message = "the report breaks off in this case"
		c.children = append(c.children, child{kind: "skipped", message: message})
		if c.node != nil {
			c.node.add(newElement("skipped", "message", message))
		}
	}
}

func (p *parser) endSuite() {
	s := p.suite()
	p.suites = p.suites[:len(p.suites)-1]
	p.onSuite(s)
}

package junit

import (
	"bufio"
	"encoding/xml"
	"io"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/base/xmltok"
)

// An element is a node of a document that is held whole. With no name it is text.
type element struct {
	name     string
	attrs    []attr
	children []*element
	text     string
	run      *caseRun // if not nil, the element stands for these cases
}

type attr struct{ name, value string }

// newElement takes the names and values of attributes in turn.
func newElement(name string, attributes ...string) *element {
	e := &element{name: name}
	for pair := range slices.Chunk(attributes, 2) {
		e.attrs = append(e.attrs, attr{pair[0], pair[1]})
	}
	return e
}

func (e *element) is(local string) bool {
	return e.name[strings.LastIndexByte(e.name, ':')+1:] == local
}

func (e *element) get(name string) (value string, ok bool) {
	if i := slices.IndexFunc(e.attrs, func(a attr) bool { return a.name == name }); i >= 0 {
		return e.attrs[i].value, true
	}
	return "", false
}

func (e *element) set(name, value string) {
	if i := slices.IndexFunc(e.attrs, func(a attr) bool { return a.name == name }); i >= 0 {
		e.attrs[i].value = value
	} else {
		e.attrs = append(e.attrs, attr{name, value})
	}
}

func (e *element) add(children ...*element) *element {
	e.children = append(e.children, children...)
	return e
}

// properties returns e's properties element, making it if need be.
func (e *element) properties() *element {
	i := slices.IndexFunc(e.children, func(c *element) bool { return c.is("properties") })
	if i < 0 {
		i, e.children = 0, slices.Insert(e.children, 0, newElement("properties"))
	}
	return e.children[i]
}

// property returns the property of that name, making it if need be.
func (e *element) property(name string) *element {
	properties := e.properties()
	for _, p := range properties.children {
		if value, _ := p.get("name"); value == name {
			return p
		}
	}
	p := newElement("property", "name", name)
	properties.add(p)
	return p
}

// A treeBuilder keeps the documents of a file.
type treeBuilder struct {
	open  []*element // the first holds the roots
	names map[string]string
	scope prefixes
}

func newTreeBuilder() *treeBuilder {
	return &treeBuilder{open: []*element{{}}, names: map[string]string{}, scope: prefixes{}}
}

// name shares the few names that a report has.
func (b *treeBuilder) name(raw []byte) string {
	name, ok := b.names[string(raw)]
	if !ok {
		name = validName(string(raw))
		b.names[string(raw)] = name
	}
	return name
}

func (b *treeBuilder) start(t *xmltok.Token) *element {
	e := &element{name: b.name(t.Data), attrs: make([]attr, 0, len(t.Attrs))}
	seen := map[string]bool{}
	for _, a := range t.Attrs {
		if name := b.name(a.Name); !seen[name] {
			e.attrs, seen[name] = append(e.attrs, attr{name, a.String()}), true
		}
	}
	b.scope.enter(e)
	b.open[len(b.open)-1].add(e)
	b.open = append(b.open, e)
	return e
}

func (b *treeBuilder) text(t *xmltok.Token) {
	parent := b.open[len(b.open)-1]
	if text := t.Text(); !parent.isStructure() || strings.TrimSpace(text) != "" {
		parent.add(&element{text: text})
	}
}

func (b *treeBuilder) end() {
	b.scope.count(b.open[len(b.open)-1], -1)
	b.open = b.open[:len(b.open)-1]
}

// isStructure reports whether white space inside e means nothing.
func (e *element) isStructure() bool {
	return e.is("testcase") || e.is("testsuite") || e.is("testsuites") || e.is("properties")
}

var (
	textEscaper      = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\r", "&#13;")
	attributeEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\r", "&#13;", `"`, "&quot;", "\n", "&#10;", "\t", "&#9;")
)

func (e *element) writeDocument(w io.Writer) error {
	out := bufio.NewWriter(w)
	_, _ = out.WriteString(xml.Header) // Flush reports errors
	e.write(out, "\n")
	_ = out.WriteByte('\n')
	return out.Flush()
}

// write leaves errors to the Flush of w. It indents only where that adds no text.
func (e *element) write(w *bufio.Writer, indent string) {
	if e.name == "" {
		_, _ = textEscaper.WriteString(w, strings.Map(xmltok.Legal, e.text))
		return
	}
	put := func(texts ...string) {
		for _, text := range texts {
			_, _ = w.WriteString(text)
		}
	}
	put("<", e.name)
	for _, a := range e.attrs {
		put(" ", a.name, `="`, attributeEscaper.Replace(strings.Map(xmltok.Legal, a.value)), `"`)
	}
	inner, isEmpty := indent+"  ", true
	for c := range e.expanded() {
		if isEmpty {
			put(">")
			isEmpty = false
		}
		if e.isStructure() {
			put(inner)
		}
		c.write(w, inner)
	}
	if isEmpty {
		put("/>")
		return
	}
	if e.isStructure() {
		put(indent)
	}
	put("</", e.name, ">")
}

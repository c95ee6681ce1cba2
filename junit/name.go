package junit

import (
	"encoding/xml"
	"strings"
	"unicode/utf8"
)

// validName repairs the name of an element or attribute, so that one damaged report cannot
// make a merged one unreadable. It keeps what follows the last colon, which gives the meaning.
func validName(name string) string {
	if i := strings.LastIndexByte(name, ':'); i > 0 && isPlainName(name[i+1:]) {
		return plainName(name[:i]) + name[i:]
	}
	return plainName(name)
}

func plainName(name string) string {
	if isPlainName(name) {
		return name
	}
	return strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf || r == ':' {
			return '_'
		}
		return r
	}, name)
}

// isPlainName asks a strict parser, since parsers differ on which letters a name may have.
func isPlainName(name string) bool {
	_, err := xml.NewDecoder(strings.NewReader("<" + name + "/>")).RawToken()
	return err == nil && !strings.Contains(name, ":")
}

// prefixes counts the open elements that declare each namespace prefix.
type prefixes map[string]int

// enter takes in e's declarations, and adds those that it lacks: many parsers refuse a whole
// document for one unbound prefix.
func (p prefixes) enter(e *element) {
	p.count(e, +1)
	declare := func(name string) {
		if prefix, _, ok := strings.Cut(name, ":"); ok && p[prefix] == 0 && prefix != "xml" && prefix != "xmlns" {
			e.attrs = append(e.attrs, attr{"xmlns:" + prefix, "urn:undeclared:" + prefix})
			p[prefix]++
		}
	}
	declare(e.name)
	for _, a := range e.attrs {
		declare(a.name)
	}
}

func (p prefixes) count(e *element, by int) {
	for _, a := range e.attrs {
		if prefix, ok := strings.CutPrefix(a.name, "xmlns:"); ok {
			p[prefix] += by
		}
	}
}

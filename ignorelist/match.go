package ignorelist

import (
	"slices"
	"strings"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/internal/model/symbol"
)

// wildcard is what * becomes in a compiled pattern. No name holds it.
const wildcard = "\x00"

var patternReplacer = strings.NewReplacer(`\*`, "*", "*", wildcard, " ", "", "\t", "")

func compile(pattern string) string {
	return patternReplacer.Replace(strings.TrimPrefix(strings.TrimSpace(pattern), "void "))
}

type matcher struct {
	bySymbol          map[string][]int
	names, signatures node // patterns without parameters, and with
}

func (l *List) index() {
	l.bySymbol = make(map[string][]int, len(l.entries))
	for i := range l.entries {
		if e := &l.entries[i]; e.Quoted {
			pattern := compile(e.Name)
			l.trieFor(pattern).add(pattern, i)
		} else {
			name := symbol.Stable(e.Name)
			l.bySymbol[name] = append(l.bySymbol[name], i)
		}
	}
}

// trieFor tells a parameter list from the brackets of casts and namespaces, which
// are inside the template arguments or come first.
func (m *matcher) trieFor(pattern string) *node {
	last := strings.TrimPrefix(pattern[strings.LastIndexByte(pattern, '>')+1:], "(anonymousnamespace)")
	if strings.HasSuffix(pattern, ")") || strings.Contains(last, "(") && !strings.Contains(last, ")") {
		return &m.signatures
	}
	return &m.names
}

// Match returns the indexes in [List.Entries] of the entries whose name fits the
// symbol, in order. It leaves their conditions to the caller. It is safe for
// concurrent use. The device and inode in an OpenMP kernel's symbol do not count.
func (l *List) Match(mangled string) []int {
	matches := slices.Clone(l.bySymbol[symbol.Stable(mangled)])
	lead := symbol.Lead(mangled)
	for _, t := range [...]struct {
		root            *node
		plain, readable func(string) string
	}{{&l.names, demangle.Short, l.options.Enums.Short}, {&l.signatures, demangle.Full, l.options.Enums.Full}} {
		if t.root.isEmpty() || len(t.root.walk(lead)) == 0 { // most symbols need no demangling
			continue
		}
		matches = slices.Concat(matches, t.root.match(symbol.Bare(t.plain(mangled))))
		if l.options.Enums != nil {
			matches = append(matches, t.root.match(symbol.Bare(t.readable(mangled)))...)
		}
		slices.Sort(matches)
		matches = slices.Compact(matches)
	}
	return matches
}

// Covering returns the indexes of the entries whose name fits every symbol that
// the name of entry i does, i among them.
func (l *List) Covering(i int) []int {
	e := &l.entries[i]
	if !e.Quoted {
		return l.Match(e.Name)
	}
	pattern := compile(e.Name) // only a wildcard can take in a wildcard
	return slices.Sorted(slices.Values(l.trieFor(pattern).match(pattern)))
}

package ignorelist

import (
	"slices"
	"strings"
)

// spell writes e's name, in a script with the quotes of entry like.
func (l *List) spell(e *Entry, like int) string {
	if !l.IsScript() {
		return e.spelled()
	}
	quote := "'"
	if like < len(l.places) {
		quote = l.text[l.places[like].name.start:][:1]
	}
	return quote + strings.NewReplacer(`\`, `\\`, quote, `\`+quote).Replace(e.Name) + quote
}

// scriptInsertions also keeps the literal what it is, as it fills or empties.
// left is how many entries there will be.
func (l *List) scriptInsertions(insertions []Insertion, removed map[int]bool, left int) (splices []splice) {
	s, last := l.set, len(l.entries)-1
	insert := func(at int, text string) { splices = append(splices, splice{span{at, at}, text}) }
	appends := slices.ContainsFunc(insertions, func(i Insertion) bool { return i.At > last && i.Entry.Name != "" })
	isTuple := s.opener.text == "(" && left == 1 && len(removed) > 0 // ('a') is a string
	if last >= 0 && !removed[last] && l.places[last].comma.end == 0 && (appends || isTuple) {
		insert(l.places[last].name.end, ",")
	}

	if last < 0 && len(insertions) > 0 {
		return l.fill(insertions, left > 0)
	}
	for _, insertion := range insertions {
		e, neighbour := &insertion.Entry, max(insertion.At-1, 0)
		item := l.spell(e, neighbour) + ","
		switch {
		case l.ownsLine(neighbour) && (insertion.At > last || l.places[neighbour].comma.end > 0 || insertion.At == 0):
			insert(l.lineFor(insertion.At), l.lines(e, l.indentOf(neighbour), item))
		case e.Name == "" && insertion.At <= last:
			insert(l.places[insertion.At].name.start, l.lineEnd()+l.lines(e, "", ""))
		case e.Name == "":
			insert(s.closer.start, l.lineEnd()+l.lines(e, "", ""))
		case insertion.At <= last:
			insert(l.places[insertion.At].name.start, item+" ")
		default:
			insert(l.places[last].end(), " "+item)
		}
	}
	if left == 0 && last >= 0 && s.opener.text == "{" && strings.HasSuffix(strings.TrimSpace(l.flat[:s.opener.start]), "=") {
		splices = append(splices, splice{s.opener.span, "set("}, splice{s.closer.span, ")"}) // {} is a dict
	}
	return splices
}

// fill inserts into an empty literal, one entry a line.
func (l *List) fill(insertions []Insertion, withNames bool) []splice {
	s := l.set
	indent := l.text[l.lineStart(s.variable.start):s.variable.start]
	var lines string
	for i := range insertions {
		e := &insertions[i].Entry
		lines += l.lines(e, indent+"    ", l.spell(e, 0)+",")
	}
	closerLine := l.lineStart(s.closer.start)
	splices := []splice{{span{closerLine, closerLine}, lines}}
	if !isBlank(l.flat[closerLine:s.closer.start]) {
		splices[0] = splice{span{s.closer.start, s.closer.start}, l.lineEnd() + lines + indent}
	}
	switch call := s.call.text; {
	case !withNames:
	case call == "set":
		splices = append(splices, splice{span{s.call.start, s.opener.end}, "{"}, splice{s.closer.span, "}"})
	case call == "frozenset":
		splices = append(splices, splice{s.opener.span, "({"}, splice{s.closer.span, "})"})
	}
	return splices
}

// literal returns the span of a script's set, with any call around it.
func (l *List) literal() span {
	s := l.set
	whole := span{s.opener.start, s.closer.end}
	if s.call.text != "" {
		whole.start = s.call.start
	}
	return whole
}

// WithSetOf returns a script with its set replaced by the text of other's. Three
// versions of a script that share their set merge as any text does. If either list
// is not a script, it returns l.
func (l *List) WithSetOf(other *List) (*List, error) {
	if !l.IsScript() || !other.IsScript() {
		return l, nil
	}
	from := other.literal()
	return l.spliced([]splice{{l.literal(), other.text[from.start:from.end]}})
}

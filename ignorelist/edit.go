package ignorelist

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/internal/model/rule"
)

// An Edit is a set of changes. Its indexes are those of the list before any of them.
type Edit struct {
	Remove  []int         // an entry goes with its line; the notes above it stay
	Replace map[int]Entry // notes are left as they are
	Insert  []Insertion
}

// An Insertion adds an entry, with its notes, before the entry at an index, or
// last if At is the number of entries. An entry with no name adds only its notes.
type Insertion struct {
	At    int
	Entry Entry
}

// A splice replaces a span of the text.
type splice struct {
	span
	text string
}

// Apply returns the list after e. Comments, order, quoting, line ends and encoding
// stay as they were. It fails if the list cannot hold an entry: a script holds only
// mangled names.
func (l *List) Apply(e Edit) (*List, error) {
	removed := map[int]bool{}
	for _, i := range e.Remove {
		removed[i] = true
	}
	want, err := l.outcome(&e, removed)
	if err != nil {
		return nil, err
	}
	var splices []splice
	for i := range l.entries {
		replacement, ok := e.Replace[i]
		if removed[i] {
			splices = append(splices, l.removal(i)...)
		} else if ok {
			splices = append(splices, l.replacement(i, &replacement)...)
		}
	}
	if l.IsScript() {
		splices = append(l.scriptInsertions(e.Insert, removed, len(want)), splices...)
	} else {
		splices = append(l.plainInsertions(e.Insert), splices...)
	}
	if len(splices) == 0 {
		return l, nil
	}

	edited, err := l.spliced(splices)
	if err != nil || !slices.EqualFunc(edited.entries, want, func(got, want Entry) bool { return got.spelled()+got.conditions() == want.spelled()+want.conditions() }) {
		return nil, fmt.Errorf("%s: cannot make the change, because the list would not read back as meant: %w", l.name, cmp.Or(err, errOtherEntries))
	}
	return edited, nil
}

var errOtherEntries = errors.New("it would have other entries")

// outcome checks e, and returns the entries that it should leave.
func (l *List) outcome(e *Edit, removed map[int]bool) (want []Entry, err error) {
	before := map[int][]Entry{}
	for _, insertion := range e.Insert {
		if insertion.At < 0 || insertion.At > len(l.entries) {
			return nil, fmt.Errorf("%s: there is no place %d to insert at", l.name, insertion.At)
		}
		if insertion.Entry.Name != "" {
			before[insertion.At] = append(before[insertion.At], insertion.Entry)
		}
	}
	for i, entry := range l.entries {
		if replacement, ok := e.Replace[i]; ok {
			entry = replacement
		}
		want = append(want, before[i]...)
		if !removed[i] {
			want = append(want, entry)
		}
	}
	want = append(want, before[len(l.entries)]...)
	for i := range want {
		if l.IsScript() && (want[i].Quoted || want[i].conditions() != "") {
			return nil, fmt.Errorf("%s: a script holds only mangled names, not %s", l.name, &want[i])
		}
	}
	return want, nil
}

// spliced parses the text after splices. At one offset, insertions come first, in
// their order.
func (l *List) spliced(splices []splice) (*List, error) {
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end)) })
	var text strings.Builder
	at := 0
	for _, s := range splices {
		text.WriteString(l.text[at:max(at, s.start)])
		text.WriteString(s.text)
		at = max(at, s.end)
	}
	text.WriteString(l.text[at:])
	return l.options.Parse(bytes.NewReader(l.encoding.Encode(text.String())), l.name)
}

// lineEnd returns the list's first line end.
func (l *List) lineEnd() string {
	i := strings.IndexAny(l.text, "\r\n")
	switch {
	case i < 0:
		return "\n"
	case strings.HasPrefix(l.text[i:], "\r\n"):
		return "\r\n"
	}
	return l.text[i : i+1]
}

// ownsLine reports whether entry i has its lines to itself.
func (l *List) ownsLine(i int) bool {
	p := &l.places[i]
	before := strings.TrimRightFunc(l.flat[:p.name.start], func(r rune) bool { return r != '\n' && isSpace(r) })
	after := strings.TrimLeft(l.flat[p.comment.end:], " \t")
	return !l.IsScript() || strings.HasSuffix(before, "\n") && strings.HasPrefix(after, "\n") &&
		isBlank(l.flat[p.name.end:max(p.name.end, p.comma.start)]) && !strings.HasSuffix(strings.TrimSuffix(before[:len(before)-1], " "), `\`)
}

func (l *List) removal(i int) []splice {
	p := &l.places[i]
	if l.ownsLine(i) {
		return []splice{{span: span{l.lineStart(p.name.start), l.nextLine(p.comment.end)}}}
	}
	comma := p.comma
	if comma.end > 0 && strings.HasPrefix(l.text[comma.end:], " ") && p.comment.start == p.comment.end {
		comma.end++
	}
	return []splice{{span: p.name}, {span: comma}}
}

// replacement touches only the parts that differ.
func (l *List) replacement(i int, e *Entry) (splices []splice) {
	old, p := &l.entries[i], &l.places[i]
	if old.spelled() != e.spelled() {
		splices = append(splices, splice{p.name, l.spell(e, i)})
	}
	onlyLimits := old.Expires == e.Expires && old.Variant == e.Variant && slices.Equal(old.Targets, e.Targets) && slices.Equal(old.Accepts, e.Accepts) &&
		slices.EqualFunc(old.Ceilings, e.Ceilings, func(a, b rule.Rule) bool { return a.SameSubject(b) && !a.Open && !b.Open })
	for j, c := range e.Ceilings {
		if onlyLimits && c.Limit != old.Ceilings[j].Limit {
			splices = append(splices, splice{p.limits[j], strconv.Itoa(c.Limit)})
		}
	}
	if !onlyLimits {
		splices = append(splices, splice{p.options, e.conditions()})
	}
	if oneLine(old.Comment) != oneLine(e.Comment) && l.ownsLine(i) {
		splices = append(splices, splice{p.comment, commentText(e.Comment)})
	}
	return splices
}

// lines returns an entry's notes and its line, given as far as the comment.
func (l *List) lines(e *Entry, indent, line string) string {
	var text string
	for _, note := range e.Notes {
		text += indent + strings.TrimSpace("# "+oneLine(note)) + l.lineEnd()
	}
	if e.Name == "" {
		return text
	}
	return text + indent + line + commentText(e.Comment) + l.lineEnd()
}

// lineFor returns the offset of the line at which to insert before entry at: right
// after the entry before, so that blank lines keep their groups.
func (l *List) lineFor(at int) int {
	if at == 0 {
		return l.places[0].notesStart
	}
	return l.nextLine(l.places[at-1].comment.end)
}

func (l *List) indentOf(i int) string {
	start := l.places[i].name.start
	before := l.text[l.lineStart(start):start]
	return before[:len(before)-len(strings.TrimLeft(before, " \t"))]
}

func (l *List) plainInsertions(insertions []Insertion) (splices []splice) {
	unended := l.flat != "" && !strings.HasSuffix(l.flat, "\n")
	for _, insertion := range insertions {
		e, at, indent := &insertion.Entry, len(l.text), ""
		if len(l.entries) > 0 {
			at, indent = l.lineFor(insertion.At), l.indentOf(max(insertion.At-1, 0))
		}
		text := l.lines(e, indent, e.spelled()+e.conditions())
		if at == len(l.text) && unended {
			text, unended = l.lineEnd()+text, false
		}
		splices = append(splices, splice{span{at, at}, text})
	}
	return splices
}

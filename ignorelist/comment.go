package ignorelist

import (
	"slices"
	"strings"
)

// A comment is one that is not on an entry's line.
type comment struct {
	text   string
	before int // the index of the next entry
}

// freeComments returns those of a plain list, or those inside a script's set.
func (l *List) freeComments() (comments []comment) {
	whole := span{0, len(l.flat)}
	if l.IsScript() {
		whole = span{l.set.opener.end, l.set.closer.start}
	}
	for i := range len(l.places) + 1 {
		between := whole
		if i > 0 {
			between.start = l.places[i-1].comment.end
		}
		if i < len(l.places) {
			between.end = l.places[i].name.start
		}
		for line := range strings.Lines(l.flat[between.start:between.end]) {
			if _, text, ok := strings.Cut(line, "#"); ok && !isBlank(text) {
				comments = append(comments, comment{strings.TrimSpace(text), i})
			}
		}
	}
	return comments
}

// commentTexts returns the text of every comment among the entries.
func (l *List) commentTexts() map[string]bool {
	texts := map[string]bool{"": true}
	for _, c := range l.freeComments() {
		texts[c.text] = true
	}
	for _, e := range l.entries {
		texts[e.Comment] = true
	}
	return texts
}

// WithCommentsOf returns l with the comments that other has and l lacks, each above the
// entry that it goes with, or the next that l has. Those that since has too, if it is
// not nil, were dropped on purpose, and stay out.
func (l *List) WithCommentsOf(other, since *List) (*List, error) {
	has, dropped := l.commentTexts(), map[string]bool{}
	if since != nil {
		dropped = since.commentTexts()
	}
	position := map[string]int{}
	for i := range slices.Backward(l.entries) {
		position[l.entries[i].Key()] = i
	}
	// anchors[i] is where in l the comments before other's entry i go.
	anchors := make([]int, len(other.entries)+1)
	anchors[len(other.entries)] = len(l.entries)
	wanted := other.freeComments()
	for i, e := range slices.Backward(other.entries) {
		at, present := position[e.Key()]
		anchors[i] = at
		if !present {
			anchors[i] = anchors[i+1]
		} else if !strings.Contains(l.entries[at].Comment, e.Comment) {
			wanted = append(wanted, comment{e.Comment, i})
		}
	}

	var edit Edit
	for _, c := range wanted {
		if !has[c.text] && !dropped[c.text] {
			edit.Insert = append(edit.Insert, Insertion{anchors[c.before], Entry{Notes: []string{c.text}}})
		}
	}
	return l.Apply(edit)
}

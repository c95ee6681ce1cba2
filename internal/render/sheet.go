package render

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"
	"github.com/mitchellh/go-wordwrap"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/advice"
	"github.com/spillstat/spillstat/internal/model/rule"
)

// A span is some text and its colour, which may be empty.
type span struct{ text, colour string }

// hang writes a label and then text from an input. It breaks the text between words, to fit the
// terminal, and indents the later lines as far as the first.
func (s Style) hang(w io.Writer, label, body span) {
	text := Text(body.text)
	if s.Width > 0 {
		const unbroken = "\u00a0→\u00a0" // keeps "5 → 4" on one line
		text = wordwrap.WrapString(strings.ReplaceAll(text, arrow, unbroken), uint(s.room(len(label.text))))
		text = strings.ReplaceAll(text, unbroken, arrow)
	}
	word := strings.TrimRight(label.text, " ")
	prefix := s.paint(label.colour, word) + label.text[len(word):]
	for line := range strings.SplitSeq(text, "\n") {
		fmt.Fprintln(w, prefix+s.paint(body.colour, Text(line))) // a line may now start with a command
		prefix = strings.Repeat(" ", len(label.text))
	}
}

// room returns the columns that are left after an indent.
func (s Style) room(indent int) int { return max(s.Width-indent, nameRoom) }

// verdict writes the last line of a check or a diff.
func (s Style) verdict(w io.Writer, status rule.Status, rest string) {
	word, colour := statusWord(status)
	s.hang(w, span{word + ": ", colour}, span{text: rest})
}

// A sheet writes the findings of a check or a diff for a terminal.
type sheet struct {
	out    *bufio.Writer
	style  Style
	indent int // the width of a label
	expand bool

	hid   bool            // some line was folded or left out
	open  bool            // something was written since the last blank line
	above []advice.Advice // of the last card
}

// gap ends a paragraph.
func (t *sheet) gap() {
	if t.open {
		fmt.Fprintln(t.out)
	}
	t.open = false
}

func (t *sheet) line(label, body span) {
	t.open = true
	t.style.hang(t.out, label, body)
}

// detail writes an indented line, unless it has no text.
func (t *sheet) detail(label string, body span) {
	if body.text != "" {
		body.text = t.fitWords(label, body.text)
		t.line(span{text: strings.Repeat(" ", t.indent) + label}, body)
	}
}

// names returns the name of each family's first kernel. Unless all is to be shown, they fit on a line.
func (t *sheet) names(families []*family) (names []string) {
	for _, f := range families {
		names = append(names, Text(f.lead().Name()))
	}
	if t.showsAll() {
		return names
	}
	for i := range names {
		names[i] = strings.ReplaceAll(names[i], anonymous, "")
	}
	return shorten(names, t.style.room(t.indent))
}

// fitWords shortens each path or name in text that no line has room for, after a label.
func (t *sheet) fitWords(label, text string) string {
	words := strings.Split(Text(text), " ")
	for i := 0; i < len(words) && !t.showsAll(); i++ {
		words[i] = cutMiddle(words[i], t.style.room(t.indent+len(label)))
	}
	return strings.Join(words, " ")
}

func (t *sheet) showsAll() bool { return t.expand || t.style.Width == 0 }

func (t *sheet) labelled(label span) span {
	label.text = runewidth.FillRight(label.text+"  ", t.indent)
	return label
}

// cards writes the worst families of a section whole, and counts the rest.
func (t *sheet) cards(s *section, label func(*Card) span) {
	shown := s.shown(t.expand)
	for i, name := range t.names(shown) {
		f, c := shown[i], shown[i].lead()
		t.line(t.labelled(label(c)), span{name, bold})
		t.detail("", span{text: c.Where()})
		for _, text := range c.Figures() {
			t.detail("", span{text: text})
		}
		t.remedies(c)
		if len(f.cards) > 1 {
			t.hid = true
			t.detail("also: ", span{text: f.others()})
		}
		t.gap()
	}
	if rest := s.families[len(shown):]; len(rest) > 0 {
		t.hid = true
		t.line(t.labelled(label(rest[0].lead())), span{text: "and " + phrase.Count(kernelsOf(rest), "more kernel")})
		t.gap()
	}
}

// remedies spells out no cure twice in a row.
func (t *sheet) remedies(c *Card) {
	remedies := c.Remedies()
	if len(remedies) > 0 && remedies[0].Fact != "" && slices.Equal(remedies, t.above) {
		t.detail("", span{text: "why and cure as above"})
		return
	}
	for _, a := range remedies {
		t.detail("why:  ", span{text: a.Fact})
		if a.Fact != "" && slices.ContainsFunc(t.above, func(b advice.Advice) bool { return a.Action == b.Action }) {
			a.Action = "as above"
		}
		t.detail("cure: ", span{text: a.Action})
	}
	t.above = remedies
}

// acceptance breaks none of the lines for a list, so that they can be copied.
func (t *sheet) acceptance(sections []*section) {
	a := acceptanceOf(sections, t.expand)
	if a.lines != nil {
		t.line(span{}, span{text: a.heading})
	}
	for _, line := range a.lines {
		fmt.Fprintf(t.out, "  %s\n", Text(line))
	}
	for _, note := range a.notes {
		t.line(span{}, span{text: note})
	}
	t.gap()
}

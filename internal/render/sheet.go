package render

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"
	"github.com/mitchellh/go-wordwrap"
	"github.com/spillstat/spillstat/internal/judge/advice"
	"github.com/spillstat/spillstat/internal/judge/listing"
	"github.com/spillstat/spillstat/metrics"
)

// This file prints a document for a terminal.

// A span is some text and its tone, which may be empty.
type span struct {
	text string
	tone Tone
}

// hang writes a label and then text from an input. It breaks the text between words, to fit the
// terminal, and indents the later lines as far as the first.
func (s Style) hang(w io.Writer, label, body span) {
	text := Text(body.text)
	if s.Width > 0 {
		const unbroken = "\u00a0→\u00a0" // keeps "5 → 4" on one line
		text = wordwrap.WrapString(strings.ReplaceAll(text, arrow, unbroken), uint(s.room(len(label.text))))
		text = strings.ReplaceAll(text, unbroken, arrow)
	}
	prefix := s.label(label)
	for line := range strings.SplitSeq(text, "\n") {
		fmt.Fprintln(w, prefix+s.paint(body.tone, Text(line))) // a line may now start with a command
		prefix = strings.Repeat(" ", len(label.text))
	}
}

// label paints all of a label but its padding.
func (s Style) label(label span) string {
	word := strings.TrimRight(label.text, " ")
	return s.paint(label.tone, word) + label.text[len(word):]
}

// room returns the columns that are left after an indent.
func (s Style) room(indent int) int { return max(s.Width-indent, nameRoom) }

// nameRoom returns the columns that a name may take after an indent. It has a limit in a file too.
func (s Style) nameRoom(indent int) int {
	const inFile = 200
	if s.Width == 0 {
		return inFile
	}
	return max(s.Width-indent, leastNameRoom)
}

// Problems writes warnings and gaps, for standard error. Gaps in a row that
// share a cure get it once.
func Problems(w io.Writer, warnings []string, gaps []metrics.Gap, style Style) {
	for _, warning := range warnings {
		style.hang(w, span{"warning: ", Doubt}, span{text: warning})
	}
	for i, gap := range gaps {
		style.hang(w, span{"error: ", Bad}, span{text: gap.Error()})
		if gap.Cure != "" && (i+1 == len(gaps) || gaps[i+1].Cure != gap.Cure) {
			style.hang(w, span{text: "  hint: "}, span{text: gap.Cure})
		}
	}
}

// Text writes [Document.Body] and [Document.End].
func (d *Document) Text(w io.Writer, style Style) error {
	return errors.Join(d.Body(w, style), d.End(w, style))
}

// Body writes the blocks for a terminal.
func (d *Document) Body(w io.Writer, style Style) error {
	t := &sheet{out: bufio.NewWriter(w), style: style, compact: d.compact}
	for _, b := range d.Blocks {
		b.text(t)
	}
	if t.hid && d.hint != "" {
		fmt.Fprintln(t.out, d.hint)
	}
	return errors.Join(t.err, t.out.Flush())
}

// End writes the last lines for a terminal: the counts and the verdict.
func (d *Document) End(w io.Writer, style Style) error {
	out := bufio.NewWriter(w)
	if d.Counts != "" {
		style.hang(out, span{}, span{text: d.Counts})
	}
	if d.Word != "" {
		style.hang(out, span{Text(d.Word) + ": ", d.Tone}, span{text: d.Summary})
	} else if d.Summary != "" {
		style.hang(out, span{}, span{text: d.Summary})
	}
	return out.Flush()
}

// A sheet is a terminal with what has been written on it.
type sheet struct {
	out     *bufio.Writer
	style   Style
	compact bool
	err     error

	indent int  // of the details of the current list
	fits   bool // long words in them are shortened

	hid   bool            // some line was folded or left out
	open  bool            // something was written since the last blank line
	above []advice.Advice // of the last whole item
}

// gap ends a paragraph.
func (t *sheet) gap() {
	if t.open && !t.compact {
		fmt.Fprintln(t.out)
	}
	t.open = false
}

func (t *sheet) line(label, body span) {
	t.open = true
	t.style.hang(t.out, label, body)
}

func (t *sheet) sentence(text string) { t.line(span{}, span{text: text}) }

func (n note) text(t *sheet) {
	t.gap()
	t.sentence(string(n))
}

func (commentOnly) text(*sheet) {}

func (c copyable) text(t *sheet) {
	if c.lines != nil {
		t.sentence(c.heading)
	}
	for _, line := range c.lines {
		fmt.Fprintf(t.out, "  %s\n", Text(line))
	}
	for _, text := range c.notes {
		t.sentence(text)
	}
	t.gap()
}

// shown returns the items for which a terminal has room, and a count of the others, if any.
func (l *list) shown(t *sheet) (items []Item, more string) {
	for i := range min(l.count, l.most) {
		items = append(items, l.item(i))
	}
	if len(items) == l.count {
		return items, ""
	}
	t.hid = true
	if l.more != nil {
		return items, l.more(len(items))
	}
	return items, fmt.Sprintf("and %d more", l.count-len(items))
}

func (l *list) text(t *sheet) {
	if l.count == 0 {
		return
	}
	t.indent, t.fits = l.indent, l.kernels && t.style.Width > 0
	if l.headed {
		t.sentence(l.title + ":")
	}
	items, more := l.shown(t)
	names := mapped(items, func(it Item) string { return Text(it.Name) })
	if t.fits {
		names = Shorten(mapped(names, func(name string) string { return strings.ReplaceAll(name, listing.Anonymous, "") }), t.style.room(t.indent))
	}
	for i, it := range items {
		t.head(it, runewidth.FillRight(names[i], l.nameWidth))
		t.details(it)
	}
	if last := items[len(items)-1]; more != "" && last.form == whole {
		t.head(Item{Label: last.Label, Tone: last.Tone, Text: more}, "")
	} else {
		t.detail(Item{Text: more, Tone: faint})
	}
	t.gap()
}

// head writes an item's label, name and text, on one line if they fit.
func (t *sheet) head(it Item, name string) {
	label, text := span{runewidth.FillRight(Text(it.Label)+"  ", t.indent), it.Tone}, Text(it.Text)
	switch {
	case name == "":
		t.line(label, span{text: text})
	case text == "" || it.form == whole || t.style.Width > 0 && runewidth.StringWidth(label.text+name+"  "+text) > t.style.Width:
		t.line(label, span{strings.TrimRight(name, " "), bold})
		t.detail(Item{Text: text})
	default:
		t.open = true
		fmt.Fprintf(t.out, "%s%s  %s\n", t.style.label(label), t.style.paint(bold, name), text)
	}
}

// details writes all of an item that goes under its head.
func (t *sheet) details(it Item) {
	for _, detail := range it.Details {
		t.detail(detail)
	}
	switch folds := it.parts != nil && it.parts.minor; {
	case it.form == whole:
		t.remedies(it.Remedies)
		if folds {
			t.hid = true
			t.detail(Item{Label: "also: ", Text: it.parts.title})
		}
		t.gap()
	case folds:
		t.hid = true
	case it.parts != nil:
		parts, more := it.parts.shown(t)
		for _, part := range append(parts, Item{Text: more}) {
			t.detail(part)
		}
		t.gap()
	}
}

// detail writes an indented line, unless it has no text.
func (t *sheet) detail(it Item) {
	label, body := span{strings.Repeat(" ", t.indent) + it.Label, it.Tone}, span{text: joined(": ", it.Name, it.Text)}
	if it.Label == "" {
		label.tone, body.tone = "", it.Tone
	}
	if t.fits {
		body.text = strings.Join(mapped(strings.Split(Text(body.text), " "), func(word string) string { return cutMiddle(word, t.style.room(len(label.text))) }), " ")
	}
	if body.text != "" {
		t.line(label, body)
	}
}

// remedies spells out no cure twice in a row.
func (t *sheet) remedies(remedies []advice.Advice) {
	if len(remedies) > 0 && remedies[0].Fact != "" && slices.Equal(remedies, t.above) {
		t.detail(Item{Text: "why and cure as above"})
		return
	}
	for _, a := range remedies {
		t.detail(Item{Label: "why:  ", Text: a.Fact})
		if a.Fact != "" && slices.ContainsFunc(t.above, func(b advice.Advice) bool { return a.Action == b.Action }) {
			a.Action = "as above"
		}
		t.detail(Item{Label: "cure: ", Text: a.Action})
	}
	t.above = remedies
}

func (all accounts) text(t *sheet) {
	for _, a := range all {
		t.gap()
		t.account(a)
	}
}

func (t *sheet) account(a Account) {
	name, between := Shorten([]string{Text(a.Name)}, t.style.nameRoom(len(":")))[0], " "
	if t.style.Width > 0 && runewidth.StringWidth(name+": "+a.Headline) > t.style.Width {
		between = "\n"
	}
	fmt.Fprintf(t.out, "%s:%s%s\n", t.style.paint(bold, name), between, a.Headline)
	t.open = true
	t.paragraph(a.Where)
	t.paragraph(a.Figures)
	for _, g := range slices.Concat(a.Holders, a.Grids) {
		t.gap()
		t.grid(g)
	}
	if len(a.Advice)+len(a.Notes)+len(a.Others) > 0 {
		t.gap()
	}
	for _, piece := range a.Advice {
		t.paragraph("advice: " + piece.String())
	}
	for _, note := range a.Notes {
		t.paragraph("note: " + note)
	}
	if a.Others != "" {
		t.paragraph("also: " + a.Others + ". To see one, narrow the name, or use --target or --expand.")
	}
}

// paragraph wraps text to the terminal, or else gives each sentence a line. It indents all but the first.
func (t *sheet) paragraph(text string) {
	if text == "" {
		return
	}
	broken := strings.ReplaceAll(Text(text), ". ", ".\n")
	if t.style.Width > 0 {
		broken = wordwrap.WrapString(Text(text), uint(t.style.room(2)))
	}
	t.open = true
	fmt.Fprintln(t.out, strings.Join(mapped(strings.Split(broken, "\n"), Text), "\n  ")) // the start of a line can make a command of it
}

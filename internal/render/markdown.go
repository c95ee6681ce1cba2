package render

import (
	"cmp"
	"fmt"
	"html"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/metrics"
)

// This file prints a document as a comment for a pull request.

// code returns s as a code span, inside which nothing is Markdown or HTML.
func code(s string) string {
	if s == "" {
		return ""
	}
	s = Text(brief(s))
	fence := fenceFor(s, "`")
	if len(fence) > 1 {
		s = " " + s + " "
	}
	return fence + s + fence
}

// fenceFor lengthens a run of backticks until s does not hold it.
func fenceFor(s, fence string) string {
	for strings.Contains(s, fence) {
		fence += "`"
	}
	return fence
}

var markdownEscaper = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "~", `\~`, "|", `\|`, "$", `\$`,
	"<", "&lt;", ">", "&gt;", "&", "&amp;", "@", "@&#8203;", "#", "#&#8203;",
)

// listMarker is what would open a list, or draw a rule, at the start of a line.
var listMarker = regexp.MustCompile(`^ *(?:(\d+)([.)] )|([-+][- ]))`)

func markdownText(s string) string {
	return listMarker.ReplaceAllString(markdownEscaper.Replace(Text(brief(s))), `$1\$2$3`)
}

// htmlText is for a summary element, inside which Markdown is not read.
func htmlText(s string) string {
	return strings.ReplaceAll(html.EscapeString(Text(brief(s))), "@", "@&#8203;")
}

// brief bounds a name or a message, so that no one of them fills a comment.
func brief(s string) string {
	const mostColumns = 400
	if len(s) <= mostColumns {
		return s
	}
	return cutMiddle(Text(s[:mostColumns]+s[max(len(s)-mostColumns, mostColumns):]), mostColumns)
}

// commentSize is the most characters in a comment on GitHub, less room for a heading that
// a workflow puts before it.
const commentSize = 65536 - 512

// A comment is Markdown for a pull request, whose lists show at most so many lines.
type comment struct {
	strings.Builder
	most int
	cut  int // lines
}

func gapText(gap metrics.Gap) string {
	if gap.Cure == "" {
		return gap.Error()
	}
	return gap.Error() + " (" + gap.Cure + ")"
}

// Markdown writes the document with ever shorter lists, until it fits a comment.
func (d *Document) Markdown(w io.Writer) error {
	texts := func(title string, all []string) Block {
		return &list{title: title, count: len(all), item: func(i int) Item { return Item{Text: all[i]} }}
	}
	blocks := append([]Block{texts("Missing evidence", mapped(d.Gaps, gapText)), texts("Warnings", d.Warnings)}, d.Blocks...)
	var c comment
	for most := commentSize; most > 0; most = min(most*3/4, 1024) {
		c = comment{most: most}
		fmt.Fprintf(&c, "### %s: %s\n", joined(" ", cmp.Or(d.Title, d.Word), code(d.Subject)), markdownText(joined("; ", d.Summary, d.Counts)))
		for _, b := range blocks {
			b.markdown(&c)
		}
		if c.cut > 0 {
			fmt.Fprintf(&c, "\n_Cut to fit a comment: %s. The JSON and HTML outputs have everything._\n", phrase.Count(c.cut, "line"))
		}
		if c.Len() <= commentSize {
			break
		}
	}
	_, err := io.WriteString(w, c.String())
	return err
}

// each writes the first of n lines, and after more it counts the others. Minor lines go sooner.
func (c *comment) each(n int, minor bool, more string, line func(i int)) {
	shown := min(n, c.most)
	if minor {
		shown = min(n, c.most/4)
	}
	for i := 0; i < shown && c.Len() <= commentSize; i++ {
		line(i)
	}
	if shown < n {
		c.cut += n - shown
		fmt.Fprintf(c, "%sand %d more\n", more, n-shown)
	}
}

func (n note) markdown(c *comment) { fmt.Fprintf(c, "\n%s\n", markdownText(string(n))) }

func (b commentOnly) markdown(c *comment) { b().markdown(c) }

func (l *list) markdown(c *comment) {
	switch {
	case l.count == 0:
	case l.minor:
		c.folded("<b>"+htmlText(l.title)+"</b>", l)
	default:
		fmt.Fprintf(c, "\n**%s**\n\n", markdownText(l.title))
		c.items(l)
	}
}

// folded takes its summary as HTML.
func (c *comment) folded(summary string, l *list) {
	fmt.Fprintf(c, "\n<details><summary>%s</summary>\n\n", summary)
	c.items(l)
	fmt.Fprint(c, "\n</details>\n\n")
}

func (c *comment) items(l *list) {
	c.each(l.count, l.minor, "- ", func(i int) {
		it := l.item(i)
		if !l.mixed {
			it.Label = ""
		}
		switch {
		case it.form == oneLine && it.parts != nil:
			c.folded("<code>"+htmlText(it.Name)+"</code>: "+htmlText(it.Text), it.parts)
		case it.form == oneLine:
			c.bullet("- ", it, mapped(it.Details, func(detail Item) string { return markdownText(detail.Text) })...)
		default:
			c.bullet("- ", it)
			c.details(it)
		}
	})
}

func (c *comment) details(it Item) {
	for _, detail := range it.Details {
		c.bullet("  - ", detail)
	}
	for _, a := range it.Remedies {
		if a.Fact != "" {
			c.bullet("  - ", Item{Label: "Why:", Text: a.Fact})
		}
		c.bullet("  - ", Item{Label: "Cure:", Text: a.Action})
	}
	if it.parts != nil && it.parts.minor {
		c.folded(htmlText(it.parts.title), it.parts)
	} else if it.parts != nil {
		c.each(it.parts.count, false, "  - ", func(i int) { c.bullet("  - ", it.parts.item(i)) })
	}
}

// bullet writes the label, name and text of an item, and then some more Markdown.
func (c *comment) bullet(marker string, it Item, more ...string) {
	label, separator := strings.TrimSpace(it.Label), ": "
	if label != "" {
		label = "**" + markdownText(label) + "**"
	}
	if it.form == whole || strings.IndexAny(it.Text, "([") == 0 {
		separator = " "
	}
	text := joined("; ", append([]string{markdownText(it.Text)}, more...)...)
	fmt.Fprintln(c, marker+joined(" ", label, joined(separator, code(it.Name), text)))
}

// markdown puts the lines in a block of code, for which GitHub has a button to copy.
func (b copyable) markdown(c *comment) {
	const longest = 2000 // a longer line would crowd out the findings, and part of one is of no use
	block := ""
	for _, line := range b.lines[:min(len(b.lines), c.most)] {
		if len(line) <= longest {
			block += Text(line) + "\n"
		}
	}
	if block != "" {
		fence := fenceFor(block, "```")
		fmt.Fprintf(c, "\n%s\n\n%s\n%s%s\n", markdownText(b.heading), fence, block, fence)
	}
	for _, text := range b.notes {
		note(text).markdown(c)
	}
}

func (g Grid) markdown(c *comment) {
	if len(g.Rows) == 0 {
		return
	}
	if g.Titled {
		note(g.Title + ":").markdown(c)
	}
	fmt.Fprintf(c, "\n| %s |\n|%s---|\n", strings.Join(g.Headings, " | "), strings.Repeat("--:|", len(g.Headings)-1))
	c.each(len(g.Rows), false, "\n", func(i int) {
		row := g.Rows[i]
		// In a table, a bar ends the cell even inside a code span.
		subject := strings.ReplaceAll(row.Branch()+joined(" ", code(row.Subject), code(row.Code)), "|", `\|`)
		fmt.Fprintf(c, "| %s | %s |\n", strings.Join(mapped(row.Figures, markdownText), " | "), joined("<br>", subject, markdownText(row.Note)))
	})
	if g.More > 0 {
		note(g.MoreText()).markdown(c)
	}
}

func (all accounts) markdown(c *comment) {
	c.each(len(all), false, "\n", func(i int) {
		a := all[i]
		fmt.Fprintf(c, "\n#### %s: %s\n\n%s\n", code(a.Name), a.Headline, markdownText(joined("; ", a.Where, a.Figures)))
		for _, g := range slices.Concat(a.Holders, a.Grids) {
			g.markdown(c)
		}
		fmt.Fprintln(c)
		for _, piece := range a.Advice {
			c.bullet("- ", Item{Label: piece.Fact, Text: piece.Action})
		}
		for _, note := range a.Notes {
			c.bullet("- ", Item{Text: note})
		}
		if a.Others != "" {
			c.bullet("- ", Item{Label: "Also:", Text: a.Others})
		}
	})
}

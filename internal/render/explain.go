package render

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/mattn/go-runewidth"
	"github.com/mitchellh/go-wordwrap"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/advice"
)

// So much of an explanation fits on one screen, unless --top asks for more kernels.
const (
	MostRanked   = 20
	mostDetailed = 3
	mostGridRows = 6
)

// Explain writes an explanation for a terminal: an account of each kernel that was named, or
// else a ranking.
func Explain(w io.Writer, e *advice.Explanation, find SourceFunc, style Style) error {
	out := bufio.NewWriter(w)
	if !e.InDetail {
		ranking, summary := Ranking(e, cmp.Or(e.Query.Top, MostRanked))
		if len(ranking.Rows) > 0 {
			writeGrid(out, ranking, style)
			summary += "; name a kernel to see where, and what to do"
		}
		fmt.Fprintln(out, summary)
		return out.Flush()
	}
	shown := e.Explained[:min(len(e.Explained), cmp.Or(e.Query.Top, mostDetailed))]
	for i := range shown {
		if i > 0 {
			fmt.Fprintln(out)
		}
		writeAccount(out, NewAccount(&shown[i], e.Enums, find, mostGridRows), style)
	}
	if more := len(e.Kernels) - len(shown); more > 0 {
		fmt.Fprintf(out, "\n%s; narrow the name, or use --target or --top\n", phrase.Count(more, "more {kernel matches|kernels match}"))
	}
	return out.Flush()
}

func writeAccount(out io.Writer, a Account, style Style) {
	fmt.Fprintf(out, "%s: %s\n", style.paint(bold, Text(a.Name)), a.Headline)
	paragraph(out, "", a.Where, style)
	paragraph(out, "", a.Figures, style)
	for _, g := range a.Grids {
		fmt.Fprintln(out)
		writeGrid(out, g, style)
	}
	if len(a.Advice)+len(a.Notes) > 0 {
		fmt.Fprintln(out)
	}
	for _, piece := range a.Advice {
		paragraph(out, "advice: ", piece.String(), style)
	}
	for _, note := range a.Notes {
		paragraph(out, "note: ", note, style)
	}
}

// paragraph wraps text to the terminal, or else gives each sentence a line. It indents all but the first.
func paragraph(out io.Writer, label, text string, style Style) {
	if text == "" {
		return
	}
	lines := strings.Split(strings.ReplaceAll(Text(label+text), ". ", ".\n"), "\n")
	if style.Width > 0 {
		lines = strings.Split(wordwrap.WrapString(Text(label+text), uint(style.room(2))), "\n")
	}
	for i, line := range lines {
		lines[i] = Text(line) // the start of a line can make a command of it
	}
	fmt.Fprintln(out, strings.Join(lines, "\n  "))
}

func writeGrid(out io.Writer, g Grid, style Style) {
	last := len(g.Headings) - 1
	widths, subjects := make([]int, last), 0
	for _, row := range append(g.Rows, GridRow{Figures: g.Headings[:last]}) {
		for i, cell := range row.Figures {
			widths[i] = max(widths[i], runewidth.StringWidth(Text(cell)))
		}
		subjects = max(subjects, runewidth.StringWidth(Text(row.Subject)))
	}
	figures := func(cells []string) (text string) {
		for i, cell := range cells {
			text += runewidth.FillLeft(Text(cell), widths[i]) + "  "
		}
		return text
	}
	heading := figures(g.Headings[:last])
	fit := func(text string) string {
		if style.Width == 0 {
			return text
		}
		return runewidth.Truncate(text, max(style.Width-len(heading), leastNameRoom), "…")
	}
	fmt.Fprintln(out, heading+g.Headings[last])
	for _, row := range g.Rows {
		subject := Text(row.Subject)
		if row.Code != "" {
			subject = runewidth.FillRight(subject, subjects) + "  " + Text(row.Code)
		}
		fmt.Fprintln(out, figures(row.Figures)+fit(subject))
		if row.Note != "" {
			fmt.Fprintf(out, "%*s%s\n", len(heading), "", style.paint(faint, fit("  "+Text(row.Note))))
		}
	}
	if g.More > 0 {
		fmt.Fprintf(out, "%*sand %d more\n", len(heading), "", g.More)
	}
}

// ExplainMarkdown writes an explanation as a comment for a pull request.
func ExplainMarkdown(w io.Writer, e *advice.Explanation, find SourceFunc) error {
	return writeComment(w, func(c *comment) {
		ranking, summary := Ranking(e, min(cmp.Or(e.Query.Top, MostRanked), c.most))
		c.opening("Scratch traffic", summary, e.Gaps, e.Warnings)
		if !e.InDetail || len(e.Kernels) > 1 {
			c.grid(ranking)
		}
		for i := range e.Explained[:min(len(e.Explained), cmp.Or(e.Query.Top, mostDetailed), c.most)] {
			if e.InDetail || advice.IsSuspect(e.Explained[i].Kernel) {
				c.account(NewAccount(&e.Explained[i], e.Enums, find, 2*mostGridRows))
			}
		}
	})
}

func (c *comment) account(a Account) {
	fmt.Fprintf(c, "\n#### %s: %s\n\n%s\n", code(brief(a.Name)), a.Headline, markdownText(brief(strings.TrimPrefix(a.Where+"; "+a.Figures, "; "))))
	for _, g := range a.Grids {
		c.grid(g)
	}
	fmt.Fprintln(c)
	for _, piece := range a.Advice {
		fmt.Fprintf(c, "- **%s** %s\n", markdownText(brief(piece.Fact)), markdownText(piece.Action))
	}
	for _, note := range a.Notes {
		fmt.Fprintf(c, "- %s\n", markdownText(note))
	}
}

func (c *comment) grid(g Grid) {
	if len(g.Rows) == 0 {
		return
	}
	// In a table, a bar ends the cell even inside a code span.
	inCell := func(text string) string { return strings.ReplaceAll(code(brief(text)), "|", `\|`) }
	fmt.Fprintf(c, "\n| %s |\n|%s---|\n", strings.Join(g.Headings, " | "), strings.Repeat("--:|", len(g.Headings)-1))
	for _, row := range g.Rows {
		for _, cell := range row.Figures {
			fmt.Fprintf(c, "| %s ", markdownText(cell))
		}
		text := inCell(row.Subject)
		if row.Code != "" {
			text += " " + inCell(row.Code)
		}
		if row.Note != "" {
			text += "<br>" + markdownText(brief(row.Note))
		}
		fmt.Fprintf(c, "| %s |\n", text)
	}
	andMore(c, "\nand %d more\n", g.More)
}

package render

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/mattn/go-runewidth"
	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
	"github.com/spillstat/spillstat/internal/model/traffic"
)

// A Grid is a small table of figures, in which the last column says what each row is about.
type Grid struct {
	Title    string
	Headings []string
	Rows     []GridRow
	More     int    // rows that were left out
	Rest     string // what there is to say of those
	Titled   bool   // a terminal and a comment show the title too, as a sentence
	Named    bool   // the subjects are names, which a terminal shortens so that they stay distinct
	Left     bool   // the cells are words, and align to the left
}

// A GridRow is a row of a Grid.
type GridRow struct {
	Figures []string
	Subject string
	Code    string // the text of its source line, or ""
	Note    string
	Level   int           // how many rows of a tree it lies under
	At      traffic.Place // the line that it is about, if any
}

// Branch returns what goes before the subject, to show its level.
func (r GridRow) Branch() string { return strings.Repeat("· ", r.Level) }

// MoreText counts the rows that were left out.
func (g Grid) MoreText() string { return joined(", ", fmt.Sprintf("and %d more", g.More), g.Rest) }

func (g *Grid) add(most int, row GridRow) {
	if len(g.Rows) < most {
		g.Rows = append(g.Rows, row)
	} else {
		g.More++
	}
}

// Write writes the grid alone, with no limit on its width.
func (g Grid) Write(w io.Writer) error {
	return (&Document{Blocks: []Block{g}, compact: true}).Body(w, Style{})
}

func (g Grid) text(t *sheet) {
	t.grid(g)
	t.gap()
}

func (t *sheet) grid(g Grid) {
	const gap = 2
	if len(g.Rows) == 0 {
		return
	}
	if g.Titled {
		t.style.hang(t.out, span{}, span{text: Text(g.Title) + ":"})
	}
	last, indent := len(g.Headings)-1, 0
	var columns []column
	for i, heading := range g.Headings[:last] {
		columns = append(columns, newColumn(heading, mapped(g.Rows, func(row GridRow) string { return Text(row.Figures[i]) })))
		columns[i].left = g.Left
		indent += columns[i].width + gap
	}
	fit := func(text string) string {
		if t.style.Width == 0 {
			return text
		}
		return runewidth.Truncate(text, max(t.style.Width-indent, leastNameRoom), ellipsis)
	}
	cells := mapped(g.Rows, func(row GridRow) string { return row.Branch() + Text(row.Subject) })
	if g.Named {
		cells = Shorten(cells, t.style.nameRoom(indent))
	}
	subjects := newColumn("", cells)
	subjects.heading = g.Headings[last]
	for i, row := range g.Rows {
		if row.Code != "" {
			subjects.cells[i] = runewidth.FillRight(subjects.cells[i], subjects.width) + "  " + Text(row.Code)
		}
		subjects.cells[i] = fit(subjects.cells[i])
	}
	var drawn strings.Builder
	if err := drawTable(&drawn, append(columns, subjects), gap); err != nil {
		t.err = err
	}
	t.open = true
	row := -1 // the headings
	for line := range strings.Lines(drawn.String()) {
		fmt.Fprint(t.out, line)
		if row >= 0 && g.Rows[row].Note != "" {
			t.style.hang(t.out, span{text: strings.Repeat(" ", indent+gap)}, span{Text(g.Rows[row].Note), faint})
		}
		row++
	}
	if g.More > 0 {
		fmt.Fprintf(t.out, "%*s%s\n", indent, "", g.MoreText())
	}
}

type column struct {
	heading string
	cells   []string
	width   int
	left    bool // the last column always aligns to the left
}

func newColumn(heading string, cells []string) column {
	c := column{heading: heading, cells: cells, width: len(heading)}
	for _, cell := range cells {
		c.width = max(c.width, runewidth.StringWidth(cell))
	}
	return c
}

// cell returns the heading for row -1.
func (c *column) cell(row int) string {
	if row < 0 {
		return c.heading
	}
	return strings.TrimSpace(c.cells[row])
}

// drawTable draws columns with no borders.
//
// tablewriter takes microseconds for each cell, and a library's table has a million cells. So it
// draws only tables of a size that people read.
func drawTable(w io.Writer, columns []column, gap int) error {
	const mostRead = 1000
	if len(columns[0].cells) > mostRead {
		return drawLongTable(w, columns, gap)
	}
	return drawPage(w, columns, gap)
}

// drawPage draws a table with tablewriter.
func drawPage(w io.Writer, columns []column, gap int) error {
	alignments := mapped(columns, func(c column) tw.Align { return map[bool]tw.Align{true: tw.AlignLeft, false: tw.AlignRight}[c.left] })
	alignments[len(columns)-1] = tw.AlignLeft
	var drawn, page strings.Builder
	table := tablewriter.NewTable(&drawn,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
			Borders:  tw.BorderNone,
			Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone},
		})),
		tablewriter.WithPadding(tw.Padding{Right: strings.Repeat(" ", gap), Overwrite: true}),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithRowAlignmentConfig(tw.CellAlignment{PerColumn: alignments}),
	)
	for row := -1; row < len(columns[0].cells); row++ {
		if err := table.Append(mapped(columns, func(c column) string { return c.cell(row) })); err != nil {
			return err
		}
	}
	if err := table.Render(); err != nil {
		return err
	}
	for line := range strings.Lines(drawn.String()) {
		page.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	_, err := io.WriteString(w, page.String())
	return err
}

// drawLongTable writes the same text as drawPage.
func drawLongTable(w io.Writer, columns []column, gap int) error {
	var line []byte
	for row := -1; row < len(columns[0].cells); row++ {
		line = line[:0]
		for i := range columns {
			c := &columns[i]
			switch cell := c.cell(row); {
			case i == len(columns)-1:
				line = append(line, cell...)
			case c.left:
				line = appendSpaces(append(line, cell...), c.width-runewidth.StringWidth(cell)+gap)
			default:
				line = appendSpaces(line, c.width-runewidth.StringWidth(cell))
				line = appendSpaces(append(line, cell...), gap)
			}
		}
		line = append(bytes.TrimRight(line, " "), '\n')
		if _, err := w.Write(line); err != nil {
			return err
		}
	}
	return nil
}

func appendSpaces(line []byte, n int) []byte {
	for range n {
		line = append(line, ' ')
	}
	return line
}

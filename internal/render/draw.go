package render

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"
	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
)

// drawTable aligns every column but the last to the right, with no borders.
//
// tablewriter takes microseconds for each cell, and a library's table has a million cells. So it
// draws only tables of a size that people read.
func drawTable(w io.Writer, columns []column, gap int) error {
	const mostRead = 1000
	if len(columns[0].cells) > mostRead {
		return drawLongTable(w, columns, gap)
	}
	page, err := drawPage(columns, gap)
	if err == nil {
		_, err = io.WriteString(w, page)
	}
	return err
}

// drawLongTable writes the same text as drawPage.
func drawLongTable(w io.Writer, columns []column, gap int) error {
	var line []byte
	for row := -1; row < len(columns[0].cells); row++ {
		line = line[:0]
		for i := range columns {
			c := &columns[i]
			cell := c.heading
			if row >= 0 {
				cell = strings.TrimSpace(c.cells[row])
			}
			if i == len(columns)-1 {
				line = append(line, cell...)
				break
			}
			line = appendSpaces(line, c.width-runewidth.StringWidth(cell))
			line = appendSpaces(append(line, cell...), gap)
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

// drawPage draws a table with tablewriter. Above it goes a row that gives each column its
// width, and is dropped.
func drawPage(columns []column, gap int) (string, error) {
	last := len(columns) - 1
	var drawn, page strings.Builder
	table := tablewriter.NewTable(&drawn,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
			Borders:  tw.BorderNone,
			Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone},
		})),
		tablewriter.WithPadding(tw.Padding{Right: strings.Repeat(" ", gap), Overwrite: true}),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithRowAlignmentConfig(tw.CellAlignment{PerColumn: append(slices.Repeat([]tw.Align{tw.AlignRight}, last), tw.AlignLeft)}),
	)
	var rows [][]string
	addRow := func(cell func(c *column) string) {
		row := make([]string, len(columns))
		for j := range columns {
			row[j] = cell(&columns[j])
		}
		rows = append(rows, row)
	}
	addRow(func(c *column) string { return strings.Repeat("-", c.width) })
	rows[0][last] = "-"
	addRow(func(c *column) string { return c.heading })
	for i := range columns[0].cells {
		addRow(func(c *column) string { return c.cells[i] })
	}
	if err := table.Bulk(rows); err != nil {
		return "", err
	}
	err := table.Render()
	_, body, _ := strings.Cut(drawn.String(), "\n")
	for line := range strings.Lines(body) {
		page.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return page.String(), err
}

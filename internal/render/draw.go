package render

import (
	"io"
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
)

// drawTable aligns every column but the last to the right, with no borders.
//
// tablewriter holds hundreds of bytes for each cell, and a library's table has a
// million cells, so it gets a page at a time.
func drawTable(w io.Writer, columns []column, gap int) error {
	const pageSize = 250
	rows := len(columns[0].cells)
	for from := 0; from < rows; from += pageSize {
		page, err := drawPage(columns, from, min(from+pageSize, rows), gap)
		if err == nil {
			_, err = io.WriteString(w, page)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// drawPage draws some rows. Above them goes a row that gives each column its
// width, and is dropped; on the first page the headings follow it.
func drawPage(columns []column, from, to, gap int) (string, error) {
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
	if from == 0 {
		addRow(func(c *column) string { return c.heading })
	}
	for i := from; i < to; i++ {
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

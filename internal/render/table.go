package render

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"
	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
	"github.com/spillstat/spillstat/internal/listing"
	"github.com/spillstat/spillstat/internal/words"
	"github.com/spillstat/spillstat/metrics"
)

type column struct {
	heading string
	cells   []string
	width   int
}

// nameRoom is the width that names get before other columns are dropped, and
// leastNameRoom what they keep when the table overflows anyway.
const nameRoom, leastNameRoom = 30, 12

// dispensable lists the columns that a narrow terminal loses, in that order.
var dispensable = []metrics.Metric{metrics.SGPR, metrics.LDS, metrics.AGPR, metrics.SGPRSpill, metrics.Occupancy, metrics.Scratch}

// Table writes one row for each kernel, within style.Width if it can be done.
func Table(w io.Writer, l *listing.Listing, style Style) error {
	columns := figureColumns(l.Shown)
	names := newColumn("KERNEL", displayNames(l.Shown))
	gap := 2
	var hidden []string
	if style.Width > 0 {
		room := func() int {
			left := style.Width
			for _, c := range columns {
				left -= c.width + gap
			}
			return left
		}
		if room() < names.width {
			gap = 1
		}
		for _, m := range dispensable {
			i := slices.IndexFunc(columns, func(c column) bool { return c.heading == m.Info().Heading })
			if i >= 0 && room() < min(names.width, nameRoom) && !slices.Contains(l.Query.Order.Sum, m) {
				columns, hidden = slices.Delete(columns, i, i+1), append(hidden, m.Info().Heading)
			}
		}
		names = newColumn(names.heading, shorten(names.cells, max(room(), leastNameRoom)))
	}

	out := bufio.NewWriter(w)
	if err := drawTable(out, append(columns, names), gap); err != nil {
		return err
	}
	if len(l.Shown) < l.Total {
		fmt.Fprintf(out, "%d of ", len(l.Shown))
	}
	fmt.Fprintln(out, words.Count(l.Total, "kernel"))
	if hidden != nil {
		fmt.Fprintf(out, "no room for %s\n", strings.Join(hidden, ", "))
	}
	return out.Flush()
}

// figureColumns leaves out columns in which nothing is known. A dynamic stack
// shows as a plus after the scratch figure.
func figureColumns(kernels []metrics.Kernel) []column {
	var columns []column
	add := func(heading string, cell func(k *metrics.Kernel) string) {
		cells := make([]string, len(kernels))
		for i := range kernels {
			cells[i] = cell(&kernels[i])
		}
		if slices.ContainsFunc(cells, func(cell string) bool { return cell != unknownFigure }) {
			columns = append(columns, newColumn(heading, cells))
		}
	}
	for _, m := range metrics.All() {
		if m != metrics.DynamicStack {
			add(m.Info().Heading, func(k *metrics.Kernel) string { return figureOf(k, m) })
		}
	}
	add("TARGET", func(k *metrics.Kernel) string {
		if k.Target == "" {
			return unknownFigure
		}
		return Text(k.Target)
	})
	return columns
}

func newColumn(heading string, cells []string) column {
	c := column{heading: heading, cells: cells, width: len(heading)}
	for _, cell := range cells {
		c.width = max(c.width, runewidth.StringWidth(cell))
	}
	return c
}

// drawTable aligns every column but the last to the right, with no borders.
func drawTable(w io.Writer, columns []column, gap int) error {
	last := len(columns) - 1
	alignment := append(slices.Repeat([]tw.Align{tw.AlignRight}, last), tw.AlignLeft)
	var drawn strings.Builder
	table := tablewriter.NewTable(&drawn,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
			Borders:  tw.BorderNone,
			Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone},
		})),
		tablewriter.WithPadding(tw.Padding{Right: strings.Repeat(" ", gap), Overwrite: true}),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithRowAlignmentConfig(tw.CellAlignment{PerColumn: alignment}),
	)
	for i := -1; i < len(columns[last].cells); i++ {
		row := make([]string, len(columns))
		for j, c := range columns {
			if row[j] = c.heading; i >= 0 {
				row[j] = c.cells[i]
			}
		}
		if err := table.Append(row); err != nil {
			return err
		}
	}
	if err := table.Render(); err != nil {
		return err
	}
	for line := range strings.Lines(drawn.String()) {
		if _, err := fmt.Fprintln(w, strings.TrimRight(line, " \n")); err != nil {
			return err
		}
	}
	return nil
}

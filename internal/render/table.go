package render

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/base/parallel"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/listing"
	"github.com/spillstat/spillstat/internal/judge/testsummary"
	"github.com/spillstat/spillstat/metrics"
)

// nameRoom is the width that names get before other columns are dropped, and
// leastNameRoom what they keep when the table overflows anyway.
const nameRoom, leastNameRoom = 30, 12

// dispensable lists the columns that a narrow terminal loses, in that order.
var dispensable = func() (headings []string) {
	for _, m := range metrics.All()[metrics.DynamicStack+1:] {
		if m != metrics.LoopScratchOps {
			headings = append(headings, heading(m))
		}
	}
	return append(headings, heading(metrics.SGPR), heading(metrics.LDS), heading(metrics.AGPR), nextWaveHeading,
		heading(metrics.SGPRSpill), heading(metrics.Occupancy), heading(metrics.Scratch))
}()

const nextWaveHeading, targetHeading = "NEXT-WAVE", "TARGET"

// dropOrder puts first the columns that are the same in every row, since a footnote can stand for them.
func dropOrder(columns []column) (headings []string) {
	for _, h := range append([]string{targetHeading}, dispensable...) {
		if slices.ContainsFunc(columns, func(c column) bool { return c.heading == h && c.isConstant() }) {
			headings = append(headings, h)
		}
	}
	return append(headings, dispensable...)
}

func (c *column) isConstant() bool {
	return !slices.ContainsFunc(c.cells, func(cell string) bool { return cell != c.cells[0] })
}

func heading(m metrics.Metric) string { return m.Info().Heading }

// Table writes one row for each kernel, within style.Width if it can be done,
// and the counts of any tests.
func Table(w io.Writer, l *listing.Listing, style Style) error {
	if len(l.Shown) > 0 {
		if err := kernelTable(w, l, style); err != nil {
			return err
		}
	}
	if len(l.Tests) == 0 {
		return nil
	}
	counts := testsummary.Count(l.Tests)
	_, err := fmt.Fprintln(w, TestCounts(counts))
	return err
}

func kernelTable(w io.Writer, l *listing.Listing, style Style) error {
	columns := figureColumns(l.Shown, l.Query.Order.Sum)
	names := newColumn("KERNEL", displayNames(l.Shown, l.Enums))
	gap := 2
	var hidden, constant []string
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
		for _, h := range dropOrder(columns) {
			i := slices.IndexFunc(columns, func(c column) bool { return c.heading == h })
			sortedBy := slices.ContainsFunc(l.Query.Order.Sum, func(m metrics.Metric) bool { return heading(m) == h })
			if i < 0 || room() >= min(names.width, nameRoom) || sortedBy {
				continue
			}
			if columns[i].isConstant() {
				constant = append(constant, h+" is "+columns[i].cells[0])
			} else {
				hidden = append(hidden, h)
			}
			columns = slices.Delete(columns, i, i+1)
		}
		names = newColumn(names.heading, Shorten(names.cells, max(room(), leastNameRoom)))
	}

	out := bufio.NewWriter(w)
	if err := drawTable(out, append(columns, names), gap); err != nil {
		return err
	}
	if len(l.Shown) < l.Total {
		fmt.Fprintf(out, "%d of ", len(l.Shown))
	}
	fmt.Fprintln(out, phrase.Count(l.Total, "kernel"))
	if slices.ContainsFunc(l.Shown, func(k metrics.Kernel) bool { return k.OccupancyEstimated && !k.OccupancyIsMost() }) && !slices.Contains(hidden, heading(metrics.Occupancy)) {
		fmt.Fprintln(out, "~ marks an estimate")
	}
	if slices.ContainsFunc(l.Shown, func(k metrics.Kernel) bool { return k.OccupancyIsMost() }) && !slices.Contains(hidden, heading(metrics.Occupancy)) {
		style.hang(out, span{}, span{text: "<= under OCC: shared memory is given at launch; state it with --dynamic-shared"})
	}
	if constant != nil {
		style.hang(out, span{text: "in every row, "}, span{text: strings.Join(constant, ", ")})
	}
	if hidden != nil {
		fmt.Fprintf(out, "no room for %s\n", strings.Join(hidden, ", "))
	}
	return out.Flush()
}

// figureColumns leaves out columns in which nothing is known. A dynamic stack
// shows as a plus after the scratch figure.
func figureColumns(kernels []metrics.Kernel, sortedBy []metrics.Metric) []column {
	var columns []column
	add := func(heading string, cell func(k *metrics.Kernel) string) {
		cells := parallel.Map(len(kernels), func(i int) string { return cell(&kernels[i]) })
		if slices.ContainsFunc(cells, func(cell string) bool { return cell != unknownFigure }) {
			columns = append(columns, newColumn(heading, cells))
		}
	}
	for _, m := range metrics.All() {
		hasSome := func(k metrics.Kernel) bool {
			least, _ := k.Bounds(m)
			return least > 0
		}
		isMinor := (m == metrics.NarrowOps || m == metrics.LoopScratchBytes) && !slices.Contains(sortedBy, m)
		if m != metrics.DynamicStack && !isMinor && (!m.Info().Rare || slices.ContainsFunc(kernels, hasSome)) {
			add(m.Info().Heading, func(k *metrics.Kernel) string { return FigureOf(k, m) })
		}
	}
	add(nextWaveHeading, NextWave)
	add(targetHeading, func(k *metrics.Kernel) string {
		if k.Target == "" {
			return unknownFigure
		}
		return Text(k.Target)
	})
	return columns
}

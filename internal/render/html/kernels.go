package html

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/base/parallel"
	"github.com/spillstat/spillstat/internal/judge/pairing"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/metrics"
)

// A kernelRow is a kernel with what a command has to say of it.
type kernelRow struct {
	*metrics.Kernel
	before *metrics.Kernel // nil if there is nothing to compare with
	gone   bool            // the figures are those of the base, so plots leave it out
	target string
	count  int // of equal kernels
	status cell
	gate   cell
	note   string
}

func kernelTable(title, statusHeading string, rows []kernelRow, enums *demangle.Enums) *table {
	t := &table{ID: "kernels", Title: title, Noun: "kernels", Rows: len(rows)}
	t.Compares = slices.ContainsFunc(rows, func(r kernelRow) bool { return r.before != nil })
	names := namesOf(rows, enums)
	t.add(column{Key: "status", Role: asBadge, Heading: statusHeading}, func(i int) cell { return rows[i].status })
	t.add(column{Key: "gate", Role: asBadge, Heading: "Gate"}, func(i int) cell { return rows[i].gate })
	t.add(column{Key: "name", Role: asName, Heading: "Kernel"}, func(i int) cell {
		name := names[rows[i].Name]
		name.Text = render.WithVariant(name.Text, rows[i].Variant)
		return name
	})
	t.addText("target", asChoice, "Target", func(i int) string { return cmp.Or(rows[i].target, unknown) })
	for _, m := range metrics.All() {
		info := m.Info()
		c := column{Key: info.Name, Role: asFigure, Heading: info.Heading, Meaning: info.Meaning, Unit: info.Unit, LowerIsWorse: info.LowerIsWorse}
		if info.Boolean && !slices.ContainsFunc(rows, func(r kernelRow) bool { return mayBeTrue(r.Kernel, m) || mayBeTrue(r.before, m) }) {
			continue
		}
		t.add(c, func(i int) cell { return figureCell(&rows[i], m) })
	}
	t.addText("note", asNote, "Note", func(i int) string { return rows[i].note })
	t.addText("source", asDetail, "Source", func(i int) string { return rows[i].Source })
	t.addText("renamed", asDetail, "Symbol before", func(i int) string {
		if r := &rows[i]; r.before != nil && r.before.Name != r.Name {
			return r.before.Name
		}
		return ""
	})
	t.addText("count", asData, "", func(i int) string { return strconv.Itoa(rows[i].count) })
	t.addFits(rows)
	return t
}

// mayBeTrue reports whether true is k's figure for m, or one of its candidates. k may be nil.
func mayBeTrue(k *metrics.Kernel, m metrics.Metric) bool {
	if k == nil {
		return false
	}
	figure, _ := k.Get(m)
	return figure == 1 || slices.Contains(k.Candidates(m), 1)
}

// namesOf demangles each symbol once.
func namesOf(rows []kernelRow, enums *demangle.Enums) map[string]cell {
	names := map[string]cell{}
	var symbols []string
	for i := range rows {
		if _, seen := names[rows[i].Name]; !seen {
			names[rows[i].Name], symbols = cell{}, append(symbols, rows[i].Name)
		}
	}
	for _, name := range parallel.Map(len(symbols), func(i int) cell {
		short := enums.Short(symbols[i])
		_, parameters, _ := strings.Cut(enums.Full(symbols[i]), short)
		return cell{Text: short, Symbol: symbols[i], Parameters: parameters}
	}) {
		names[name.Symbol] = name
	}
	return names
}

func figureCell(r *kernelRow, m metrics.Metric) cell {
	c := cell{Text: render.FigureOf(r.Kernel, m)}
	figure, exact := r.Get(m)
	switch least, most := r.Bounds(m); {
	case exact:
		c.Value, c.Exact = known(figure), true
	case c.Text == unknown:
	case most == metrics.Unbounded || m.Info().LowerIsWorse:
		c.Value = known(least)
	default:
		c.Value = known(most)
	}
	if r.before == nil {
		return c
	}
	sign, sure := pairing.Direction(r.before, r.Kernel, m)
	if was, ok := r.before.Get(m); ok && exact && sure {
		c.Was = c.Value
		if sign != 0 {
			c.Was = known(was)
		}
	}
	before := render.FigureOf(r.before, m)
	if sign != 0 {
		c.Before, c.Tone = before, moveTone(m, sign > 0)
	} else if !sure && before != c.Text { // not known to have moved, nor to have stayed
		c.Before, c.Tone = before, plain
	}
	return c
}

func moveTone(m metrics.Metric, rose bool) tone {
	switch {
	case !diff.CanHarm(m):
		return notable
	case rose != m.Info().LowerIsWorse:
		return bad
	}
	return good
}

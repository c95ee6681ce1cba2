package html

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/judge/pairing"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/metrics"
)

// A kernelRow is a kernel with what a command has to say of it.
type kernelRow struct {
	*metrics.Kernel
	before     *metrics.Kernel // nil if there is nothing to compare with
	added      bool            // the base does not have it
	gone       bool            // the figures are those of the base, so plots leave it out
	target     string
	count      int          // of equal kernels
	otherFiles []string     // that hold those
	card       *render.Card // nil if a check or a diff has nothing to say of it
	status     cell
	gate       cell
	note       string
}

func kernelTable(title, statusHeading string, rows []kernelRow, enums *demangle.Enums) *table {
	rows = joinEqual(rows)
	t := &table{ID: "kernels", Title: title, Noun: "kernels", Rows: len(rows)}
	t.Compares = slices.ContainsFunc(rows, func(r kernelRow) bool { return r.before != nil })
	nameOf := namesOf(len(rows), func(i int) string { return rows[i].Name }, enums)
	t.add(column{Key: "status", Role: asBadge, Heading: statusHeading}, func(i int) cell { return rows[i].status })
	t.add(column{Key: "gate", Role: asBadge, Heading: "Gate"}, func(i int) cell { return rows[i].gate })
	t.add(column{Key: "name", Role: asName, Heading: "Kernel"}, func(i int) cell {
		name := nameOf(i)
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
		if m == metrics.Occupancy && !t.Compares { // with two figures in each column, there is no room
			t.addNextWave(rows)
		}
	}
	t.addText("note", asNote, "Note", func(i int) string { return rows[i].note })
	t.addPlaces(rows)
	t.addTwins(rows, nameOf)
	t.addAdvice(rows)
	t.addText("hint", asAdvice, "Next wave", func(i int) string {
		if rows[i].gone || rows[i].card != nil && rows[i].card.Rank != gate.Harmless { // that has its own advice
			return ""
		}
		return render.OccupancyHint(rows[i].Kernel)
	})
	t.addText("spills_more", asData, "", func(i int) string { return strconv.FormatBool(rows[i].spillsMore()) })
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

// addNextWave adds what must go for occupancy to rise. The smallest cut sorts first.
func (t *table) addNextWave(rows []kernelRow) {
	c := column{Key: "next_wave", Role: asFigure, Heading: "NEXT-WAVE", Meaning: "what must go for occupancy to rise", LowerIsWorse: true, OfOneKernel: true}
	t.add(c, func(i int) cell {
		v := cell{Text: strings.ReplaceAll(render.NextWave(rows[i].Kernel), ",", ", ")}
		limiters, _ := rows[i].Limiters()
		if len(limiters) == 0 && v.Text != unknown {
			v.Tone = plain
		}
		if len(limiters) == 1 && limiters[0].Cut > 0 {
			v.Value = known(limiters[0].Cut)
		}
		return v
	})
}

// spillsMore reports whether the kernel spills more than it did, or is new and spills.
func (r *kernelRow) spillsMore() bool {
	return slices.ContainsFunc(spillMetrics, func(m metrics.Metric) bool { return figureCell(r, m).Tone == bad })
}

var spillMetrics = slices.DeleteFunc(metrics.All(), func(m metrics.Metric) bool {
	return m.Info().Harm != string(diff.MoreSpills) && m.Info().Harm != string(diff.MoreInLoops)
})

func figureCell(r *kernelRow, m metrics.Metric) cell {
	c := cell{Text: render.FigureOf(r.Kernel, m)}
	figure, exact := r.Get(m)
	least, most := r.Bounds(m)
	switch {
	case exact:
		c.Value, c.Exact = known(figure), true
	case c.Text == unknown:
	case most == metrics.Unbounded || m.Info().LowerIsWorse:
		c.Value = known(least)
	default:
		c.Value = known(most)
	}
	if !exact {
		c.Least = least
	}
	if r.added && least > 0 && slices.Contains(spillMetrics, m) {
		c.Tone = bad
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

func moveTone(m metrics.Metric, rose bool) render.Tone {
	switch {
	case !diff.CanHarm(m):
		return notable
	case rose != m.Info().LowerIsWorse:
		return bad
	}
	return good
}

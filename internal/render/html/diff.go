package html

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/render"
)

// addDiff adds the totals, and what changed.
func (d *document) addDiff(j *render.Judged) {
	changes := j.Diff
	if changes.BaseName != "" || changes.HeadName != "" {
		d.Inputs = changes.BaseName + " → " + changes.HeadName
	}
	if len(changes.Changes)+changes.Unchanged > 0 {
		for _, kind := range diff.Kinds() {
			if kind == diff.Removed && changes.Partial {
				d.addTile(changes.Count(kind), "missing", doubt)
			} else {
				d.addTile(changes.Count(kind), string(kind), render.KindTones[kind])
			}
		}
		d.addTile(changes.Unchanged, "unchanged", plain)
	}
	if changes.TestsUnchanged > 0 {
		d.addTile(changes.TestsUnchanged, "tests unchanged", plain)
	}
	if changes.TimingsUnchanged > 0 {
		d.addTile(changes.TimingsUnchanged, "timings within noise", plain)
	}
	moves := panel{Title: "Built from", Headings: []string{"What moved", "Base", "Head"}}
	for _, m := range changes.Moves {
		moves.add(m.What, cmp.Or(m.Base, "none"), cmp.Or(m.Head, "none"))
	}
	d.Panels = []panel{totals(render.ShownTotals(changes)), moves}

	kernels := kernelTable("Changed kernels", "Change", diffRows(j), changes.Enums)
	kernels.StartsFolded, kernels.LeftOut = true, "Unchanged kernels are not on this page."
	d.Tables = []*table{kernels, testChangeTable(changes, j.Asides), timingChangeTable(changes, j.Asides[len(changes.Tests):])}
	if changes.Verdict == rule.Fail && d.Findings == nil { // a test or a timing fails it
		d.Tables = append(d.Tables[1:], kernels)
	}
}

func diffRows(j *render.Judged) []kernelRow {
	rows := make([]kernelRow, len(j.Findings))
	for i, f := range j.Findings {
		card, c := &render.Card{Finding: f, Of: j}, f.Change
		rows[i] = kernelRow{
			Kernel: c.Kernel(), card: card, added: c.Base == nil, gone: c.Head == nil, target: c.Target(), count: c.Count,
			status: badge(string(c.Kind), c.Kind, diff.Kinds(), render.KindTones), gate: rankBadges[card.Rank], note: noteOf(card),
		}
		if c.Head != nil {
			rows[i].before = c.Base
		}
	}
	return rows
}

// noteOf says what became of a kernel. It leaves the lesser moves to the columns, unless the
// kernel's name or variant is among them.
func noteOf(card *render.Card) string {
	lines, c := card.Figures(), card.Change
	if c.Effects != nil && !c.Renamed() && c.Base.Variant == c.Head.Variant {
		lines = lines[:1]
	}
	return strings.Join(append(lines, card.Loops(1)...), "; ")
}

func totals(all []diff.Total) panel {
	p := panel{Title: "Totals over the kernels on both sides", Headings: []string{"Metric", "Before", "After", "Change", "Helped", "Hurt", "Kernels"}, Numeric: true}
	for _, t := range all {
		count := func(n int, colour render.Tone) cell {
			if n == 0 {
				colour = plain
			}
			return cell{Text: strconv.Itoa(n), Tone: colour}
		}
		change := cell{Text: strconv.FormatInt(t.After-t.Before, 10), Tone: plain}
		if t.After > t.Before {
			change.Text = "+" + change.Text
		}
		if t.After != t.Before {
			change.Tone = moveTone(t.Metric, t.After > t.Before)
		}
		if t.BeforeIsLeast || t.AfterIsLeast { // the difference of two lower bounds says nothing
			change = cell{Text: unknown, Tone: plain}
		}
		before, after := render.Sums(t)
		p.Rows = append(p.Rows, []cell{
			{Text: t.Metric.String()}, {Text: before}, {Text: after},
			change, count(t.Helped, good), count(t.Hurt, bad), count(t.Kernels, plain),
		})
	}
	return p
}

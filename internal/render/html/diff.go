package html

import (
	"cmp"
	"io"
	"slices"
	"strconv"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/render"
)

var kindTones = map[diff.Kind]tone{diff.Regressed: bad, diff.Added: notable, diff.Improved: good, diff.Changed: plain, diff.Removed: plain}

// Diff writes the verdict of a diff, its totals, and what changed.
func Diff(w io.Writer, d *gate.Diff) error {
	doc := &document{Command: "diff", Tone: statusTones[d.Verdict], Gaps: d.Gaps, Warnings: d.Warnings}
	doc.Word, doc.Rest = render.DiffVerdict(d)
	if d.BaseName != "" || d.HeadName != "" {
		doc.Subject = d.BaseName + " → " + d.HeadName
	}
	if len(d.Changes)+d.Unchanged > 0 {
		for _, kind := range diff.Kinds() {
			if kind == diff.Removed && d.Partial {
				doc.addTile(d.Count(kind), "missing", doubt)
			} else {
				doc.addTile(d.Count(kind), string(kind), kindTones[kind])
			}
		}
		doc.addTile(d.Unchanged, "unchanged", plain)
	}
	if d.TestsUnchanged > 0 {
		doc.addTile(d.TestsUnchanged, "tests unchanged", plain)
	}
	if d.TimingsUnchanged > 0 {
		doc.addTile(d.TimingsUnchanged, "timings within noise", plain)
	}
	moves := panel{Title: "Built from", Headings: []string{"What moved", "Base", "Head"}}
	for _, m := range d.Moves {
		moves.add(m.What, cmp.Or(m.Base, "none"), cmp.Or(m.Head, "none"))
	}
	doc.Panels = []panel{totals(render.ShownTotals(d)), moves}

	kernels := kernelTable("Changed kernels", "Change", diffRows(d), d.Enums)
	kernels.StartsFolded, kernels.LeftOut = true, "Unchanged kernels are not on this page."
	doc.Tables = []*table{kernels, testChangeTable(d), timingChangeTable(d)}
	return doc.write(w)
}

// diffRows keeps the order of the changes, but puts those that fail first.
func diffRows(d *gate.Diff) []kernelRow {
	var failing, others []kernelRow
	for i := range d.Changes {
		c := &d.Changes[i]
		row := kernelRow{
			Kernel: c.Kernel(), added: c.Base == nil, gone: c.Head == nil, target: c.Target(), count: c.Count,
			status: badge(string(c.Kind), c.Kind, diff.Kinds(), kindTones), gate: kernelGate(d, c), note: render.ChangeText(d, c),
		}
		if c.Head != nil {
			row.before = c.Base
		}
		if d.Fails(c) {
			failing = append(failing, row)
		} else {
			others = append(others, row)
		}
	}
	return slices.Concat(failing, others)
}

// kernelGate tells a kernel that newly breaks a rule from one that fails the diff otherwise.
func kernelGate(d *gate.Diff, c *diff.Change) cell {
	f := d.Broken[c.Head]
	breaks := f != nil && f.Status == rule.Fail
	switch {
	case breaks && d.Fails(c):
		return cell{Text: "fails a rule", Tone: bad, Grave: true, Value: known(-1)}
	case d.Fails(c):
		return gateCell(true)
	case d.Doubts(c):
		return cell{Text: "cannot tell", Tone: doubt, Value: known(1)}
	case breaks: // the triggers let it pass
		return cell{Text: "over a limit", Tone: doubt, Value: known(2)}
	}
	return cell{}
}

func gateCell(fails bool) cell {
	if fails {
		return cell{Text: "fails", Tone: bad, Value: known(0)}
	}
	return cell{}
}

func totals(all []diff.Total) panel {
	p := panel{Title: "Totals over the kernels on both sides", Headings: []string{"Metric", "Before", "After", "Change", "Helped", "Hurt", "Kernels"}, Numeric: true}
	for _, t := range all {
		count := func(n int, colour tone) cell {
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

package html

import (
	"cmp"
	"io"
	"strconv"
	"strings"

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

	cards := render.DiffCards(d)
	doc.addFindings(cards)
	kernels := kernelTable("Changed kernels", "Change", diffRows(cards), d.Enums)
	kernels.StartsFolded, kernels.LeftOut = true, "Unchanged kernels are not on this page."
	doc.Tables = []*table{kernels, testChangeTable(d), timingChangeTable(d)}
	if d.Verdict == rule.Fail && doc.Findings == nil { // a test or a timing fails it
		doc.Tables = append(doc.Tables[1:], kernels)
	}
	return doc.write(w)
}

func diffRows(cards []*render.Card) []kernelRow {
	rows := make([]kernelRow, len(cards))
	for i, card := range cards {
		c := card.Change
		rows[i] = kernelRow{
			Kernel: c.Kernel(), card: card, added: c.Base == nil, gone: c.Head == nil, target: c.Target(), count: c.Count,
			status: badge(string(c.Kind), c.Kind, diff.Kinds(), kindTones), gate: rankBadges[card.Rank], note: noteOf(card),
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
		return lines[0]
	}
	return strings.Join(lines, "; ")
}

func gateCell(fails bool) cell {
	if fails {
		return rankBadges[gate.FailsAnyway]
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

package html

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/trend"
	"github.com/spillstat/spillstat/internal/render"
)

// Trend writes plots of the figures over the commits, and a table of every change.
func Trend(w io.Writer, t *trend.Trend) error {
	doc := &document{Document: render.Trend(t, false), Command: "history", Inputs: t.Range}
	doc.Word, doc.Tone = "HISTORY", notable
	spilling := t.Spilling()
	for _, name := range slices.Sorted(maps.Keys(spilling)) {
		var samples []sample
		for _, count := range spilling[name] {
			samples = append(samples, sample{at: count.At, value: count.Kernels, text: phrase.Count(count.Kernels, "kernel")})
		}
		doc.Timelines = append(doc.Timelines, newTimeline(t, "Kernels known to spill", cmp.Or(name, "unknown target"), samples))
	}
	const mostPlots = 12
	moving := t.Moving()
	for _, track := range moving[:min(len(moving), mostPlots)] {
		doc.Timelines = append(doc.Timelines, trackTimeline(t, track))
	}
	if len(moving) > mostPlots {
		doc.Warnings = append(slices.Clip(doc.Warnings), fmt.Sprintf("%d of the %d kernels that moved have a plot; --filter chooses others", mostPlots, len(moving)))
	}
	doc.Tables = []*table{stepTable(t)}
	return doc.write(w)
}

func trackTimeline(t *trend.Trend, track *trend.Track) timeline {
	m, k := track.Gravest(), track.Kernel()
	var samples []sample
	for _, p := range track.Points {
		s := sample{at: p.At, absent: true}
		if worst := p.Worst(m); worst != nil {
			s.value, _ = worst.Bounds(m)
			s.text = render.FigureOf(worst, m)
			s.absent = s.text == unknown
		}
		if last := len(samples) - 1; last < 0 || samples[last].text != s.text {
			samples = append(samples, s)
		}
	}
	caption := strings.TrimSuffix(m.Info().Unit+" on "+k.Target, " on ")
	return newTimeline(t, render.WithVariant(t.Enums.Short(k.Name), k.Variant), caption, samples)
}

// A sample is a figure that holds from one commit until the next sample.
type sample struct {
	at, value int
	text      string
	absent    bool // the kernel is gone, or the figure unknown
}

// A timeline is a plot with the commits in their order across. It is plain SVG, so it needs no script.
type timeline struct {
	Title, Caption    string
	Path              string
	Marks, Compilers  []mark
	Most, First, Last string
}

type mark struct {
	X, Y  float64
	Title string
}

// The corners of a timeline's axes, which page.html draws too.
const plotLeft, plotRight, plotTop, plotBottom = 44.0, 388.0, 10.0, 130.0

func newTimeline(t *trend.Trend, title, caption string, samples []sample) timeline {
	end := len(t.Commits) - 1
	most := max(slices.MaxFunc(samples, func(a, b sample) int { return cmp.Compare(a.value, b.value) }).value, 1)
	scale := func(from, to float64, value, whole int) float64 {
		return float64(int(10*(from+(to-from)*float64(value)/float64(max(whole, 1))))) / 10
	}
	x := func(at int) float64 { return scale(plotLeft, plotRight, at-t.First(), end-t.First()) }
	describe := func(at int) string { return phrase.Commit(t.Commits[at].ID) + " " + t.Commits[at].Subject }

	line := timeline{
		Title: title, Caption: caption, Most: strconv.Itoa(most),
		First: t.Commits[t.First()].Date.Format(time.DateOnly), Last: t.Commits[end].Date.Format(time.DateOnly),
	}
	var path strings.Builder
	for i, s := range samples {
		if s.absent {
			continue
		}
		y, until := scale(plotBottom, plotTop, s.value, most), end
		if i+1 < len(samples) {
			until = samples[i+1].at
		}
		if i == 0 || samples[i-1].absent {
			fmt.Fprintf(&path, "M%g %g", x(s.at), y)
		}
		fmt.Fprintf(&path, "V%gH%g", y, x(until))
		line.Marks = append(line.Marks, mark{x(s.at), y, s.text + " from " + describe(s.at)})
	}
	line.Path = path.String()
	for _, s := range t.Steps {
		for _, m := range s.Compilers {
			line.Compilers = append(line.Compilers, mark{X: x(s.At), Title: m.Head + " from " + describe(s.At)})
		}
	}
	return line
}

func stepTable(t *trend.Trend) *table {
	type row struct {
		step   *trend.Step
		change *diff.Change // nil if only the compiler changed
	}
	var rows []row
	for i := range t.Steps {
		s := &t.Steps[i]
		if s.Changes == nil {
			rows = append(rows, row{step: s})
		}
		for j := range s.Changes {
			rows = append(rows, row{s, &s.Changes[j]})
		}
	}
	ofChange := func(cellOf func(c *diff.Change) cell) func(int) cell {
		return func(i int) cell {
			if rows[i].change == nil {
				return cell{}
			}
			return cellOf(rows[i].change)
		}
	}
	tab := &table{ID: "steps", Title: "What moved, newest first", Noun: "changes", Rows: len(rows)}
	tab.add(column{Key: "status", Role: asBadge, Heading: "Change"}, ofChange(func(c *diff.Change) cell { return badge(string(c.Kind), c.Kind, diff.Kinds(), render.KindTones) }))
	tab.add(column{Key: "name", Role: asName, Heading: "Kernel"}, func(i int) cell {
		if rows[i].change == nil {
			return cell{Text: "no kernel moved"}
		}
		k := rows[i].change.Kernel()
		return cell{Text: render.WithVariant(t.Enums.Short(k.Name), k.Variant), Symbol: k.Name}
	})
	tab.addText("note", asNote, "What moved", func(i int) string {
		notes := render.StepNotes(t, rows[i].step)
		if rows[i].change != nil {
			notes = slices.Insert(notes, 0, render.MoveText(rows[i].change, nil, t.Enums))
		}
		return "“" + t.Commits[rows[i].step.At].Subject + "”: " + strings.Join(notes, "; ")
	})
	tab.add(column{Key: "target", Role: asChoice, Heading: "Target"}, ofChange(func(c *diff.Change) cell { return cell{Text: c.Target()} }))
	tab.addText("commit", asChoice, "Commit", func(i int) string { return phrase.Commit(t.Commits[rows[i].step.At].ID) })
	tab.addText("author", asChoice, "Author", func(i int) string { return t.Commits[rows[i].step.At].Author })
	tab.addText("date", asChoice, "Date", func(i int) string { return t.Commits[rows[i].step.At].Date.Format(time.DateOnly) })
	return tab
}

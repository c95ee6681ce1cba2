package html

import (
	"cmp"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/trend"
	"github.com/spillstat/spillstat/internal/render"
)

// A gallery is a row of timelines under one heading.
type gallery struct {
	ID, Title, Note string
	Timelines       []timeline
}

const (
	mostPlots    = 12
	longestTitle = 160
	plotsLegend  = "A diamond is a harm. Over shaded stretches nothing is recorded, and a dashed upright line is a change of compiler."
)

// Trend writes plots of the figures over the commits, and a table of every change.
func Trend(w io.Writer, t *trend.Trend) error {
	doc := &document{Document: render.Trend(t, false), Command: "history", Inputs: t.Range}
	doc.Word, doc.Tone = "HISTORY", notable
	doc.Galleries = slices.DeleteFunc([]gallery{movingKernels(t), spillingKernels(t)}, func(g gallery) bool { return g.Timelines == nil })
	if len(doc.Galleries) > 0 {
		doc.Galleries[0].Note += plotsLegend
	}
	doc.Tables = []*table{stepTable(t)}
	return doc.write(w)
}

func movingKernels(t *trend.Trend) gallery {
	g := gallery{ID: "moving", Title: "Kernels that moved, the worst first"}
	courses, total := t.Moving(mostPlots)
	if total > len(courses) {
		g.Note = fmt.Sprintf("%d of the %d kernels that moved have a plot; --filter chooses others. ", len(courses), total)
	}
	nameOf := render.TrendNames(t)
	var names []string
	for _, c := range courses {
		names = append(names, nameOf(c.Kernel))
	}
	for i, name := range render.Shorten(names, longestTitle) {
		c := &courses[i]
		line := newTimeline(t, c)
		line.Title, line.Badge = name, standingBadges[c.Standing]
		line.Caption = render.UnitOf(c.Kernel, c.Metric) + render.TargetAndJob(c.Name, c.Job)
		g.Timelines = append(g.Timelines, line)
	}
	return g
}

func spillingKernels(t *trend.Trend) gallery {
	g := gallery{ID: "spilling", Title: "How many kernels are known to spill"}
	for _, c := range t.Spilling() {
		line := newTimeline(t, &c)
		line.Title = cmp.Or(c.Name, "unknown target") + render.TargetAndJob("", c.Job)
		line.Caption = phrase.Count(c.Levels[len(c.Levels)-1].Figure, "kernel") + " in the last record"
		g.Timelines = append(g.Timelines, line)
	}
	return g
}

// noJob stands in the column of jobs, if only some records name theirs.
const noJob = "no job"

// linkToRows returns the address of the rows of stepTable that led from one level to the next.
func linkToRows(t *trend.Trend, c *trend.Course, from, to trend.Level) string {
	view := url.Values{"steps.commit": {phrase.Commit(t.Commits[to.At].ID)}, "steps.target": {c.Name}, "steps.job": {cmp.Or(c.Job, noJob)}}
	if k := cmp.Or(to.Kernel, from.Kernel); k != nil {
		view.Set("steps.search", strings.TrimSpace(k.Name+" "+k.Variant))
	}
	return "#" + view.Encode()
}

func stepTable(t *trend.Trend) *table {
	type row struct {
		step   *trend.Step
		change *trend.Change // nil if only the compiler changed
	}
	var rows []row
	for i := range t.Steps {
		s := &t.Steps[i]
		if len(s.Changes) == 0 {
			rows = append(rows, row{step: s})
		}
		for j := range s.Changes {
			rows = append(rows, row{s, &s.Changes[j]})
		}
	}
	ofChange := func(cellOf func(c *trend.Change) cell) func(int) cell {
		return func(i int) cell {
			if rows[i].change == nil {
				return cell{}
			}
			return cellOf(rows[i].change)
		}
	}
	tab := &table{ID: "steps", Title: "What moved, newest first", Noun: "changes", Rows: len(rows)}
	tab.add(column{Key: "status", Role: asBadge, Heading: "Change"}, ofChange(func(c *trend.Change) cell {
		return cell{Text: string(c.Kind), Tone: render.ChangeTone(c), Value: known(slices.Index(diff.Kinds(), c.Kind))}
	}))
	nameOf := namesOf(len(rows), func(i int) string {
		if rows[i].change == nil {
			return ""
		}
		return rows[i].change.Kernel().Name
	}, t.Enums)
	tab.add(column{Key: "name", Role: asName, Heading: "Kernel"}, func(i int) cell {
		if rows[i].change == nil {
			return cell{Text: "no kernel moved"}
		}
		name := nameOf(i)
		name.Text = render.WithVariant(name.Text, rows[i].change.Kernel().Variant)
		return name
	})
	tab.addText("note", asNote, "What moved", func(i int) string {
		notes := render.StepNotes(t, rows[i].step)
		if rows[i].change != nil {
			notes = slices.Insert(notes, 0, render.MoveText(&rows[i].change.Change, nil, t.Enums))
		}
		return "“" + t.Commits[rows[i].step.At].Subject + "”: " + strings.Join(notes, "; ")
	})
	tab.add(column{Key: "target", Role: asChoice, Heading: "Target"}, ofChange(func(c *trend.Change) cell { return cell{Text: c.Target()} }))
	if slices.ContainsFunc(rows, func(r row) bool { return r.change != nil && r.change.Job != "" }) {
		tab.add(column{Key: "job", Role: asChoice, Heading: "Job"}, ofChange(func(c *trend.Change) cell { return cell{Text: cmp.Or(c.Job, noJob)} }))
	}
	tab.addText("commit", asChoice, "Commit", func(i int) string { return phrase.Commit(t.Commits[rows[i].step.At].ID) })
	tab.addText("author", asChoice, "Author", func(i int) string { return t.Commits[rows[i].step.At].Author })
	tab.addText("date", asChoice, "Date", func(i int) string { return t.Commits[rows[i].step.At].Date.Format(time.DateOnly) })
	return tab
}

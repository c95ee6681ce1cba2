package render

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/finding"
	"github.com/spillstat/spillstat/internal/judge/listing"
	"github.com/spillstat/spillstat/internal/judge/trend"
	"github.com/spillstat/spillstat/internal/model/jsondoc"
	"github.com/spillstat/spillstat/internal/repo/history"
	"github.com/spillstat/spillstat/metrics"
)

// This file holds what the history commands print.

// trendSummary says in one line how much of a range is recorded, and how much of that moved.
func trendSummary(t *trend.Trend) string {
	moved := 0
	for _, s := range t.Steps {
		if len(s.Changes) > 0 {
			moved++
		}
	}
	return fmt.Sprintf("figures moved at %s; %d of %s recorded", phrase.Count(moved, "commit"), t.Recorded, phrase.Count(len(t.Commits)-t.Start, "{commit is|commits are}"))
}

// StepNotes returns what else than a step's own commit may have moved the figures.
func StepNotes(t *trend.Trend, s *trend.Step) (notes []string) {
	for _, m := range s.Compilers {
		notes = append(notes, "the compiler changed: "+moveOf(m))
	}
	if n := s.Unrecorded(); n > 0 {
		notes = append(notes, fmt.Sprintf("compared with %s; %s between may be the cause", phrase.Commit(t.Commits[s.Since].ID), phrase.Count(n, "unrecorded commit")))
	}
	if s.Dirty {
		notes = append(notes, "it was built with uncommitted changes")
	}
	return notes
}

// Trend lists the commits at which figures moved, newest first. Unless expand is set, a terminal shows
// the gravest changes of each.
func Trend(t *trend.Trend, expand bool) *Document {
	d := &Document{Title: "History of", Subject: t.Range, Summary: trendSummary(t), Gaps: t.Gaps, Warnings: t.Warnings}
	nameOf := TrendNames(t)
	d.add(&list{title: "Commits, newest first", count: len(t.Steps), most: len(t.Steps), mixed: true, indent: 2, item: func(i int) Item {
		s := &t.Steps[i]
		changes := &list{count: len(s.Changes), most: mostListed, item: func(i int) Item {
			c := &s.Changes[i]
			name := nameOf(c.Kernel()) + TargetAndJob(c.Target(), c.Job)
			return Item{Label: fmt.Sprintf("%-11s", c.Kind), Tone: ChangeTone(c), Name: name, Text: MoveText(&c.Change, nil, t.Enums)}
		}}
		changes.more = func(shown int) string { return fmt.Sprintf("and %d more; --expand lists them", changes.count-shown) }
		if expand {
			changes.most = changes.count
		}
		commit := t.Commits[s.At]
		return Item{
			Label: phrase.Commit(commit.ID), Tone: bold, Text: joined("  ", commit.Date.Format(time.DateOnly), commit.Author, commit.Subject),
			Details: mapped(StepNotes(t, s), func(note string) Item { return Item{Text: note, Tone: Doubt} }), parts: changes,
		}
	}})
	return d
}

// TrendNames returns a function that names the kernels of a trend's changes, so that overloads differ.
func TrendNames(t *trend.Trend) func(*metrics.Kernel) string {
	var symbols []string
	for _, s := range t.Steps {
		for i := range s.Changes {
			symbols = append(symbols, s.Changes[i].Latest().Name) // a kernel is no overload of its former self
		}
	}
	all, _ := listing.Names(len(symbols), func(i int) string { return symbols[i] }, t.Enums)
	overloaded := map[string]bool{}
	for _, name := range all {
		overloaded[name.Short] = name.Overloaded
	}
	return func(k *metrics.Kernel) string {
		short := t.Enums.Short(k.Name)
		return displayName(listing.Name{Symbol: k.Name, Short: short, Overloaded: overloaded[short]}, k.Variant, t.Enums)
	}
}

// TargetAndJob follows a kernel's name, as in " on gfx942 in the job blas". Either may be empty.
func TargetAndJob(target, job string) string {
	return prefixed(" on ", target) + prefixed(" in the job ", job)
}

// ChangeTone gives the tone of a change in history, where a new kernel that spills is a harm too.
func ChangeTone(c *trend.Change) Tone {
	if c.IsHarm() {
		return Bad
	}
	return KindTones[c.Kind]
}

// KindTones gives the tone of each kind of change.
var KindTones = map[diff.Kind]Tone{diff.Regressed: Bad, diff.Added: Notable, diff.Improved: Good, diff.Changed: Plain, diff.Removed: Plain}

type stepJSON struct {
	Commit     string          `json:"commit"`
	Subject    string          `json:"subject"`
	Author     string          `json:"author"`
	Date       string          `json:"date"`
	Since      string          `json:"since"`
	Unrecorded int             `json:"unrecorded"`
	Dirty      bool            `json:"dirty"`
	Moves      []moveJSON      `json:"moves"`
	Changes    []jobChangeJSON `json:"changes"`
}

type jobChangeJSON struct {
	kernelChangeJSON
	Job string `json:"job,omitempty"`
}

// TrendJSON writes every step, newest first.
func TrendJSON(w io.Writer, t *trend.Trend) error {
	doc := jsondoc.New(w)
	doc.Field("summary", map[string]any{"range": t.Range, "commits": len(t.Commits) - t.Start, "recorded": t.Recorded})
	doc.Array("commits", len(t.Steps), func(i int) any {
		s := &t.Steps[i]
		commit := t.Commits[s.At]
		return stepJSON{
			commit.ID, commit.Subject, commit.Author, commit.Date.Format(time.RFC3339), t.Commits[s.Since].ID, s.Unrecorded(), s.Dirty,
			mapped(s.Compilers, func(m diff.Move) moveJSON { return moveJSON{m.What, &m.Base, &m.Head} }),
			mapped(s.Changes, func(c trend.Change) jobChangeJSON {
				return jobChangeJSON{newKernelChangeJSON(finding.OfChange(&c.Change), t.Enums), c.Job}
			}),
		}
	})
	return doc.Close(t.Gaps, t.Warnings)
}

// Recorded says what was stored for a commit. replaced names the parts that it had before.
func Recorded(w io.Writer, commit string, parts history.Record, replaced []string) error {
	out := bufio.NewWriter(w)
	for _, p := range parts {
		text := phrase.Count(len(p.Kernels), "kernel")
		if p.Name != history.NoTarget && p.Name != history.OnlyTests {
			text += " for " + p.Name
		}
		if p.Job != "" {
			text += " in the job " + p.Job
		}
		if len(p.Tests) > 0 {
			text += " and " + phrase.Count(len(p.Tests), "test")
		}
		if slices.Contains(replaced, p.Name) {
			text += ", in place of the earlier record"
		}
		fmt.Fprintf(out, "%s: recorded %s\n", phrase.Commit(commit), Text(text))
	}
	return out.Flush()
}

// RecordedJSON is like Recorded.
func RecordedJSON(w io.Writer, commit string, parts history.Record, replaced, warnings []string) error {
	type partJSON struct {
		Part     string `json:"part"`
		Job      string `json:"job,omitempty"`
		Kernels  int    `json:"kernels"`
		Tests    int    `json:"tests"`
		Dirty    bool   `json:"dirty"`
		Replaced bool   `json:"replaced"`
	}
	doc := jsondoc.New(w)
	doc.Field("commit", commit)
	doc.Array("parts", len(parts), func(i int) any {
		p := parts[i]
		return partJSON{p.Name, p.Job, len(p.Kernels), len(p.Tests), p.Dirty, slices.Contains(replaced, p.Name)}
	})
	return doc.Close(nil, warnings)
}

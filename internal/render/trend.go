package render

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/judge/trend"
	"github.com/spillstat/spillstat/internal/model/jsondoc"
)

// TrendSummary says in one line how much of a range is recorded, and how much of that moved.
func TrendSummary(t *trend.Trend) string {
	moved := 0
	for _, s := range t.Steps {
		if s.Changes != nil {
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

// TrendChange says what became of a kernel at a step.
func TrendChange(t *trend.Trend, c *diff.Change) string { return ChangeText(ruleless(t), c) }

// ruleless returns a diff that only words changes, and judges none.
func ruleless(t *trend.Trend) *gate.Diff {
	return &gate.Diff{Result: &diff.Result{}, Background: gate.Background{Enums: t.Enums}}
}

func trendName(t *trend.Trend, c *diff.Change) string {
	name := WithVariant(t.Enums.Short(c.Kernel().Name), c.Kernel().Variant)
	if c.Target() != "" {
		name += " on " + c.Target()
	}
	return name
}

// Trend lists the commits at which figures moved, newest first. Unless expand is set, it shows the
// gravest changes of each.
func Trend(w io.Writer, t *trend.Trend, style Style, expand bool) error {
	const mostChanges = 10
	colours := map[diff.Kind]string{diff.Regressed: red, diff.Improved: green}
	out := bufio.NewWriter(w)
	for i := range t.Steps {
		s := &t.Steps[i]
		commit := t.Commits[s.At]
		fmt.Fprintln(out, style.paint(bold, phrase.Commit(commit.ID))+"  "+Text(fmt.Sprintf("%s  %s  %s", commit.Date.Format(time.DateOnly), commit.Author, commit.Subject)))
		for _, note := range StepNotes(t, s) {
			fmt.Fprintln(out, "  "+style.paint(yellow, Text(note)))
		}
		shown := s.Changes
		if !expand {
			shown = shown[:min(len(shown), mostChanges)]
		}
		for j := range shown {
			c := &shown[j]
			fmt.Fprintf(out, "  %s  %s\n", style.paint(colours[c.Kind], fmt.Sprintf("%-9s", c.Kind)), Text(trendName(t, c)+": "+TrendChange(t, c)))
		}
		andMore(out, "  and %d more; --expand lists them\n", len(s.Changes)-len(shown))
		fmt.Fprintln(out)
	}
	fmt.Fprintln(out, TrendSummary(t))
	return out.Flush()
}

// TrendMarkdown is like Trend, in the size of a comment.
func TrendMarkdown(w io.Writer, t *trend.Trend) error {
	return writeComment(w, func(c *comment) {
		c.opening("History of "+code(brief(t.Range)), TrendSummary(t), t.Gaps, t.Warnings)
		c.WriteString("\n")
		c.list(len(t.Steps), false, func(i int) {
			s := &t.Steps[i]
			commit := t.Commits[s.At]
			fmt.Fprintf(c, "- %s **%s** (%s, %s)\n", phrase.Commit(commit.ID), markdownText(brief(cmp.Or(strings.TrimSpace(commit.Subject), "no subject"))),
				markdownText(brief(commit.Author)), commit.Date.Format(time.DateOnly))
			for _, note := range StepNotes(t, s) {
				fmt.Fprintf(c, "  - _%s_\n", markdownText(brief(note)))
			}
			shown := min(len(s.Changes), max(c.most/4, 3))
			for j := range shown {
				change := &s.Changes[j]
				fmt.Fprintf(c, "  - %s %s: %s\n", change.Kind, code(brief(trendName(t, change))), markdownText(brief(TrendChange(t, change))))
			}
			c.cut += len(s.Changes) - shown
			andMore(c, "  - and %d more\n", len(s.Changes)-shown)
		})
	})
}

type stepJSON struct {
	Commit     string             `json:"commit"`
	Subject    string             `json:"subject"`
	Author     string             `json:"author"`
	Date       string             `json:"date"`
	Since      string             `json:"since"`
	Unrecorded int                `json:"unrecorded"`
	Dirty      bool               `json:"dirty"`
	Moves      []moveJSON         `json:"moves"`
	Changes    []kernelChangeJSON `json:"changes"`
}

// TrendJSON writes every step, newest first.
func TrendJSON(w io.Writer, t *trend.Trend) error {
	doc := jsondoc.New(w)
	doc.Field("summary", map[string]any{"range": t.Range, "commits": len(t.Commits) - t.Start, "recorded": t.Recorded})
	doc.Array("commits", len(t.Steps), func(i int) any {
		s := &t.Steps[i]
		commit := t.Commits[s.At]
		j := stepJSON{commit.ID, commit.Subject, commit.Author, commit.Date.Format(time.RFC3339), t.Commits[s.Since].ID, s.Unrecorded(), s.Dirty, []moveJSON{}, []kernelChangeJSON{}}
		for _, m := range s.Compilers {
			j.Moves = append(j.Moves, moveJSON{m.What, &m.Base, &m.Head})
		}
		d := ruleless(t)
		d.Changes = s.Changes
		for _, card := range DiffCards(d) {
			j.Changes = append(j.Changes, newKernelChangeJSON(card))
		}
		return j
	})
	return doc.Close(t.Gaps, t.Warnings)
}

package render

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/listedit"
	"github.com/spillstat/spillstat/internal/model/jsondoc"
	"github.com/spillstat/spillstat/metrics"
)

// editSummary returns a sentence such as "3 added, 83 removed; 85 entries, now 5".
func editSummary(o *listedit.Outcome) string {
	var counts []string
	for _, action := range listedit.Actions {
		if n := o.Count(action); n > 0 && action == listedit.Conflict {
			counts = append(counts, phrase.Count(n, "conflict"))
		} else if n > 0 {
			counts = append(counts, fmt.Sprint(n, " ", action))
		}
	}
	size := phrase.Count(o.Before.Len(), "{entry|entries}")
	if o.Changed() {
		size += fmt.Sprint(", now ", o.After.Len())
	} else {
		counts = append([]string{"no change"}, counts...)
	}
	return strings.Join(counts, ", ") + "; " + size
}

// edits tells what an editing command did, one line for each entry.
func edits(o *listedit.Outcome) *Document {
	d := &Document{Word: o.Before.Name(), Title: "Ignore list", Subject: o.Before.Name(), Summary: editSummary(o), Warnings: o.Warnings, compact: true}
	if o.Source != "" {
		d.add(note(o.Source))
	}
	for _, action := range listedit.Actions {
		changes := slices.DeleteFunc(slices.Clone(o.Changes), func(c listedit.Change) bool { return c.Action != action })
		l := &list{title: fmt.Sprint(len(changes), " ", action), count: len(changes), most: len(changes), indent: len("conflict  ")}
		l.minor = len(changes) > mostListed && action != listedit.Conflict && action != listedit.Failing
		l.item = func(i int) Item {
			c := &changes[i]
			it := Item{Label: string(action), Name: joined("  ", c.Entry.Readable(o.Enums), listedit.Conditions(&c.Entry))}
			if c.Why != "" {
				it.Text = "(" + c.Why + ")"
			}
			return it
		}
		d.add(l)
	}
	return d
}

// Changes writes what an editing command did.
func Changes(w io.Writer, o *listedit.Outcome) error { return edits(o).Text(w, Style{}) }

// ChangesMarkdown is like Changes, for a pull request.
func ChangesMarkdown(w io.Writer, o *listedit.Outcome) error { return edits(o).Markdown(w) }

type changeJSON struct {
	Action     listedit.Action `json:"action"`
	Name       string          `json:"name"`
	Readable   string          `json:"readable"`
	Conditions *string         `json:"conditions"`
	Why        *string         `json:"why"`
}

// ChangesJSON is like Changes, for programs.
func ChangesJSON(w io.Writer, o *listedit.Outcome) error {
	doc := jsondoc.New(w)
	doc.Field("list", o.Before.Name())
	doc.Field("changed", o.Changed())
	doc.Field("entries", o.After.Len())
	doc.Array("changes", len(o.Changes), func(i int) any {
		c := &o.Changes[i]
		return changeJSON{c.Action, c.Entry.Name, c.Entry.Readable(o.Enums), jsondoc.OrNull(listedit.Conditions(&c.Entry)), jsondoc.OrNull(c.Why)}
	})
	return doc.Close(nil, o.Warnings)
}

// Patch writes the change to a file's text as a unified diff.
func Patch(w io.Writer, name, before, after string, style Style) error {
	out := bufio.NewWriter(w)
	for line := range strings.Lines(udiff.Unified(name, name, before, after)) {
		text := strings.TrimRight(line, "\r\n")
		safe := strings.Join(mapped(strings.Split(text, "\t"), Text), "\t") // a patch needs its tabs and line ends
		fmt.Fprint(out, style.paint(map[byte]Tone{'+': Good, '-': Bad}[line[0]], safe), line[len(text):])
	}
	return out.Flush()
}

// Lint writes a list's problems, one a line.
func Lint(w io.Writer, list string, entries int, problems []listedit.Problem) error {
	out := bufio.NewWriter(w)
	for _, p := range problems {
		fmt.Fprintln(out, Text(fmt.Sprintf("%s:%d: %s: %s", list, p.Line, p.Kind, p.Message)))
	}
	fmt.Fprintln(out, Text(list+": "+phrase.Count(len(problems), "problem")+" in "+phrase.Count(entries, "{entry|entries}")))
	return out.Flush()
}

// LintJSON is like Lint, for programs.
func LintJSON(w io.Writer, list string, entries int, problems []listedit.Problem, gaps []metrics.Gap, warnings []string) error {
	doc := jsondoc.New(w)
	doc.Field("list", list)
	doc.Field("entries", entries)
	doc.Array("problems", len(problems), func(i int) any { return problems[i] })
	return doc.Close(gaps, warnings)
}

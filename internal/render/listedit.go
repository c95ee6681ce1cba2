package render

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/listedit"
	"github.com/spillstat/spillstat/internal/model/jsondoc"
	"github.com/spillstat/spillstat/metrics"
)

// tally returns a sentence such as "list.txt: 3 added, 83 removed; 85 entries, now 5".
func tally(o *listedit.Outcome) string {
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

// Changes writes what an editing command did, one line for each entry.
func Changes(w io.Writer, o *listedit.Outcome) error {
	out := bufio.NewWriter(w)
	if o.Source != "" {
		fmt.Fprintln(out, Text(o.Source))
	}
	for _, c := range o.Changes {
		line := fmt.Sprintf("%-8s  %s", c.Action, c.Entry.Readable(o.Enums))
		if conditions := listedit.Conditions(&c.Entry); conditions != "" {
			line += "  " + conditions
		}
		if c.Why != "" {
			line += "  (" + c.Why + ")"
		}
		fmt.Fprintln(out, Text(line))
	}
	fmt.Fprintln(out, Text(o.Before.Name()+": "+tally(o)))
	return out.Flush()
}

// ChangesMarkdown is like Changes, for a pull request. Long sections are folded.
func ChangesMarkdown(w io.Writer, o *listedit.Outcome) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "### Ignore list %s\n\n%s.\n", code(o.Before.Name()), tally(o))
	if o.Source != "" {
		fmt.Fprintf(out, "%s%s.\n", strings.ToUpper(o.Source[:1]), markdownText(o.Source[1:]))
	}
	for _, action := range listedit.Actions {
		n := o.Count(action)
		if n == 0 {
			continue
		}
		heading, end := fmt.Sprintf("%s%s (%d)", strings.ToUpper(string(action[:1])), action[1:], n), ""
		if n > mostListed && action != listedit.Conflict && action != listedit.Failing {
			heading, end = "<details><summary>"+heading+"</summary>", "\n</details>\n"
		} else {
			heading = "**" + heading + "**"
		}
		fmt.Fprintf(out, "\n%s\n\n", heading)
		for _, c := range o.Changes {
			if c.Action != action {
				continue
			}
			line := "- " + code(strings.TrimSpace(c.Entry.Readable(o.Enums)+" "+listedit.Conditions(&c.Entry)))
			if c.Why != "" {
				line += ": " + markdownText(c.Why)
			}
			fmt.Fprintln(out, line)
		}
		fmt.Fprint(out, end)
	}
	for _, warning := range o.Warnings {
		fmt.Fprintf(out, "\n> Warning: %s\n", markdownText(warning))
	}
	return out.Flush()
}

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
		cells := strings.Split(text, "\t") // a patch needs its tabs and line ends
		for i := range cells {
			cells[i] = Text(cells[i])
		}
		safe := strings.Join(cells, "\t")
		if colour := map[byte]string{'+': green, '-': red}[line[0]]; colour != "" {
			safe = style.paint(colour, safe)
		}
		fmt.Fprint(out, safe, line[len(text):])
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

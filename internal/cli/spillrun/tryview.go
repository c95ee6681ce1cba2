//go:build linux

package spillrun

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/model/jsondoc"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/internal/run/whatif"
	"github.com/spillstat/spillstat/metrics"
)

// mostNamed is how many kernels or files one note lists.
const mostNamed = 5

// harmsOf words only what a change made worse.
func harmsOf(c diff.Change) string {
	if c.Base == nil {
		return "it is new, and fails a check"
	}
	c.Effects = slices.DeleteFunc(slices.Clone(c.Effects), func(e diff.Effect) bool { return !e.Worse })
	if len(c.Effects) == 0 {
		return ""
	}
	effects, _ := render.ChangeParts(&c, nil, nil)
	return effects
}

// costOf says what a trial that gains made worse in its own kernel, or "".
func costOf(t *whatif.Trial) string {
	if t.Own == nil || !t.Outcome.IsGain() {
		return ""
	}
	return harmsOf(*t.Own)
}

// worsened says what a trial did to each other kernel, and on each other target, that got worse.
func worsened(t *whatif.Trial) []string {
	lines := []string{}
	for _, c := range t.Hurt {
		line := fmt.Sprintf("%s on %s: %s", demangle.Short(c.Head.Name), c.Head.Target, cmp.Or(harmsOf(c), "it now fails a check"))
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// uncured returns the other targets on which the kernel still fails.
func uncured(t *whatif.Trial) []string {
	targets := []string{}
	for _, k := range t.Left {
		targets = append(targets, k.Target)
	}
	slices.Sort(targets)
	return slices.Compact(targets)
}

// launchChange says how the launches must change with a trial, or "".
func launchChange(t *whatif.Trial) string {
	var sizes []int
	names, before := map[int][]string{}, 0
	for _, n := range t.Narrowed {
		if names[n.After] == nil {
			sizes = append(sizes, n.After)
		}
		if name := demangle.Short(n.Kernel.Name); !slices.Contains(names[n.After], name) {
			names[n.After] = append(names[n.After], name)
		}
		before = max(before, n.Before)
	}
	var parts []string
	for _, size := range sizes {
		parts = append(parts, fmt.Sprintf("%s with at most %d threads a block", strings.Join(abridged(names[size]), ", "), size))
	}
	if parts == nil {
		return ""
	}
	return fmt.Sprintf("launch %s, where %d were allowed", strings.Join(parts, ", and "), before)
}

func abridged(items []string) []string {
	if len(items) <= mostNamed {
		return items
	}
	return append(items[:mostNamed:mostNamed], fmt.Sprint(len(items)-mostNamed, " more"))
}

// outcomeOf is a trial's cell in the table.
func outcomeOf(t *whatif.Trial) string {
	word := strings.ReplaceAll(string(t.Outcome), "-", " ")
	switch isGain := t.Outcome.IsGain(); {
	case t.Outcome == whatif.AsItIs:
		return "-"
	case t.Breaks != nil:
		return string(whatif.Fails)
	case isGain && t.Hurt == nil && t.Doubts != nil:
		return word + ", in doubt"
	case isGain && t.Harms():
		return word + ", harms"
	case t.Outcome == whatif.Cures && t.Left != nil:
		return "cures here"
	}
	return word
}

// writeTrials writes one row for each trial, then what there is to say of each, by its number, and the best patch.
func writeTrials(w io.Writer, res *whatif.Result) error {
	k := res.Trials[0].Kernel
	var text strings.Builder
	var notes []string
	rowsOf := map[string][]string{} // a note that several rows share is printed once
	fmt.Fprintf(&text, "%s for %s, in %s\n", render.Text(demangle.Short(k.Name)), render.Text(k.Target), render.Text(shortPath(res.Unit.Source)))
	if res.Need != nil {
		fmt.Fprintln(&text, render.Text(res.Need.Sentence(func(at traffic.Place) string { return at.Base().String() })))
	}
	text.WriteString("\n")
	headings := []string{"#", "SPILLED-VGPRS", "SPILLED-SGPRS"}
	columns := []metrics.Metric{metrics.VGPRSpill, metrics.SGPRSpill}
	if k.IsNVIDIA() {
		headings, columns = []string{"#", "SPILLED-BYTES"}, []metrics.Metric{rule.SpillMetric(k)}
	}
	columns = append(columns, metrics.Scratch, metrics.LoopScratchOps, metrics.VGPRCount, metrics.Occupancy)
	table := render.Grid{Headings: append(headings, "SCRATCH", "IN-LOOPS", "REGS", "OCC", "RESULT", "TRIAL")}
	for i, t := range res.Trials {
		cells := []string{map[bool]string{true: "* "}[t.Unbeaten] + strconv.Itoa(i+1)}
		for _, m := range columns {
			if t.Kernel == nil {
				cells = append(cells, "-")
			} else {
				cells = append(cells, render.FigureOf(t.Kernel, m))
			}
		}
		table.Rows = append(table.Rows, render.GridRow{Figures: append(cells, outcomeOf(t)), Subject: t.Name()})
		for _, note := range notesOn(t) {
			if rowsOf[note] == nil {
				notes = append(notes, note)
			}
			rowsOf[note] = append(rowsOf[note], strconv.Itoa(i+1))
		}
	}
	if err := table.Write(&text); err != nil {
		return err
	}
	text.WriteString("\n* No other trial beats it. IN-LOOPS counts the scratch instructions inside loops.\n")
	for _, note := range notes {
		fmt.Fprintf(&text, "%s: %s\n", strings.Join(rowsOf[note], ", "), render.Text(note))
	}
	for _, edit := range res.Untried {
		fmt.Fprintf(&text, "not tried: %s\n", render.Text(edit))
	}
	text.WriteString("\n")
	for _, line := range conclusion(res) {
		fmt.Fprintln(&text, render.Text(line))
	}
	if res.Best != nil {
		text.WriteString("\n" + printable(res.Best.Patch))
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func notesOn(t *whatif.Trial) (notes []string) {
	add := func(label string, texts ...string) {
		for _, text := range abridged(texts) {
			if text != "" {
				notes = append(notes, label+text)
			}
		}
	}
	add("failed: ", t.Error)
	add("", t.Unapplied)
	if t.Error == "" && t.Unapplied == "" && t.Patch == "" {
		add("in the source, ", t.InSource)
	}
	add("not ranked: ", t.Caveat)
	if !t.Outcome.IsGain() && t.Patch != "" && t.PatchFile == "" {
		return notes
	}
	add("costs: ", costOf(t))
	add("", launchChange(t))
	add("breaks: ", t.Breaks...)
	add("also worse: ", worsened(t)...)
	add("still fails on ", strings.Join(uncured(t), ", "))
	add("cannot be judged: ", t.Doubts...)
	if t.Kernel != nil && t.Outcome != whatif.AsItIs && !t.IsWhole {
		add("", "not judged on the build's other files")
	}
	return notes
}

// conclusion says what the best patch does, and what else its user must do.
func conclusion(res *whatif.Result) (lines []string) {
	t := res.Best
	if t == nil {
		lines = []string{"No edit that was tried cures or helps the kernel."}
		if res.WasSound {
			lines = []string{"The kernel has nothing to cure."}
		}
		return lines
	}
	verdict := "cures the kernel"
	if t.Outcome == whatif.Helps {
		verdict = "helps the kernel"
		if !res.WasSound {
			verdict += " and does NOT cure it"
		}
	} else if t.Left != nil {
		verdict += " on " + t.Kernel.Target + ", and NOT on " + strings.Join(uncured(t), ", ")
	}
	if t.Harms() {
		verdict += ", but does or may do harm, as its notes say"
	}
	lines = []string{
		fmt.Sprintf("Trial %d is the best patch. It %s.", 1+slices.Index(res.Trials, t), verdict),
		fmt.Sprintf("It was judged on %s, for %s.", phrase.Count(len(t.Files), "file"), strings.Join(slices.Sorted(slices.Values(t.Targets)), ", ")),
	}
	if change := launchChange(t); change != "" {
		lines = append(lines, "With it you must "+change+".", "A larger launch fails, and code that relies on the size of a block must change with it.")
		if res.Launches != nil {
			lines = append(lines, "It is launched at "+strings.Join(abridged(res.Launches), ", ")+", and perhaps in other files.")
		}
	}
	if here, _ := os.Getwd(); here != res.Root {
		lines = append(lines, "Apply it in "+res.Root+".")
	}
	if printable(t.Patch) != t.Patch {
		lines = append(lines, "Some of its characters are escaped here; -o cure.patch stores it as it is.")
	}
	return lines
}

// printable escapes only those lines of a patch in which a terminal or a CI runner would find a command.
func printable(patch string) string {
	var text strings.Builder
	for line := range strings.Lines(patch) {
		plain := strings.ReplaceAll(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"), "\t", " ")
		if safe := render.Text(plain); safe != plain {
			line = safe + "\n"
		}
		text.WriteString(line)
	}
	return text.String()
}

// writePatch writes the best patch alone, or nothing if there is none.
func writePatch(w io.Writer, res *whatif.Result) error {
	if res.Best == nil {
		return nil
	}
	_, err := io.WriteString(w, res.Best.Patch)
	return err
}

// shortPath names a file from the working folder, if it is under that.
func shortPath(path string) string {
	here, _ := os.Getwd() // without it, the path stays whole
	return strings.TrimPrefix(path, here+"/")
}

// writeTrialsJSON writes the document of docs/schema/try.schema.json.
func writeTrialsJSON(w io.Writer, res *whatif.Result) error {
	k := res.Trials[0].Kernel
	list := func(items []string) []string { return append([]string{}, items...) }
	doc := jsondoc.New(w)
	doc.Field("name", k.Name)
	doc.Field("demangled", demangle.Full(k.Name))
	doc.Field("target", jsondoc.OrNull(k.Target))
	doc.Field("file", res.Unit.Source)
	doc.Field("directory", res.Unit.Dir)
	doc.Field("root", res.Root)
	doc.Field("not_tried", list(res.Untried))
	doc.Array("trials", len(res.Trials), func(i int) any {
		t := res.Trials[i]
		all := map[string]any{
			"flags": list(t.Flags), "compiler": jsondoc.OrNull(t.Compiler), "command": list(t.Command), "error": jsondoc.OrNull(t.Error),
			"result": t.Outcome, "best": t == res.Best, "harms": t.Harms(), "unbeaten": t.Unbeaten, "caveat": jsondoc.OrNull(t.Caveat),
			"unapplied": jsondoc.OrNull(t.Unapplied), "source_change": jsondoc.OrNull(t.InSource), "patch_file": jsondoc.OrNull(t.PatchFile),
			"cost": jsondoc.OrNull(costOf(t)), "launch_change": jsondoc.OrNull(launchChange(t)),
			"also_worse": worsened(t), "still_fails_on": uncured(t), "breaks": list(t.Breaks), "doubts": list(t.Doubts),
			"judged_files": list(t.Files), "judged_targets": list(t.Targets), "judged_whole": t.IsWhole,
		}
		if t.Patch != "" {
			all["patch"] = t.Patch
		}
		fields, _ := jsondoc.Marshal(all) // strings and booleans cannot fail
		return render.JoinObjects(fields, render.FiguresJSON(cmp.Or(t.Kernel, new(metrics.Kernel))))
	})
	return doc.Close(nil, res.Warnings)
}

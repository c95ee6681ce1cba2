//go:build linux

package spillrun

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/internal/model/jsondoc"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/internal/run/whatif"
	"github.com/spillstat/spillstat/metrics"
)

func trialName(t *whatif.Trial) string {
	return cmp.Or(strings.TrimSpace(t.Compiler+" "+strings.Join(t.Flags, " ")), "the build as it is")
}

// worsened says what a trial did to each other kernel that got worse.
func worsened(t *whatif.Trial) []string {
	lines := []string{}
	if t.Others == nil {
		return lines
	}
	for _, c := range t.Others.Changes {
		effects, _ := render.ChangeParts(&c, nil, nil)
		lines = append(lines, demangle.Short(c.Head.Name)+": "+effects)
	}
	return lines
}

// writeTrials writes one row for each trial, and then what there is to say of each, by its number.
func writeTrials(w io.Writer, res *whatif.Result) error {
	k := res.Trials[0].Kernel
	var text strings.Builder
	var notes []string
	rowsOf := map[string][]string{} // a note that several rows share is printed once
	fmt.Fprintf(&text, "%s for %s, in %s\n\n", render.Text(demangle.Short(k.Name)), render.Text(k.Target), render.Text(shortPath(res.Unit.Source)))
	headings := []string{"#", "SPILLED-VGPRS", "SPILLED-SGPRS"}
	columns := []metrics.Metric{metrics.VGPRSpill, metrics.SGPRSpill}
	if k.IsNVIDIA() {
		headings, columns = []string{"#", "SPILLED-BYTES"}, []metrics.Metric{rule.SpillMetric(k)}
	}
	columns = append(columns, metrics.Scratch, metrics.LoopScratchOps, metrics.VGPRCount, metrics.Occupancy)
	table := render.Grid{Headings: append(headings, "SCRATCH", "IN-LOOPS", "REGS", "OCC", "TRIAL")}
	for i := range res.Trials {
		t := &res.Trials[i]
		cells := []string{map[bool]string{true: "* "}[t.Unbeaten] + strconv.Itoa(i+1)}
		for _, m := range columns {
			if t.Kernel == nil {
				cells = append(cells, "-")
			} else {
				cells = append(cells, render.FigureOf(t.Kernel, m))
			}
		}
		table.Rows = append(table.Rows, render.GridRow{Figures: cells, Subject: trialName(t)})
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
	_, err := io.WriteString(w, text.String())
	return err
}

func notesOn(t *whatif.Trial) (notes []string) {
	const mostOthers = 5
	switch {
	case t.Error != "":
		return []string{"failed: " + t.Error}
	case t.Unapplied != "":
		notes = append(notes, t.Unapplied)
	case t.InSource != "":
		notes = append(notes, "in the source, "+t.InSource)
	}
	if t.Caveat != "" {
		notes = append(notes, "not ranked: "+t.Caveat)
	}
	others := worsened(t)
	for _, line := range others[:min(len(others), mostOthers)] {
		notes = append(notes, "also worse: "+line)
	}
	if len(others) > mostOthers {
		notes = append(notes, fmt.Sprintf("also worse: %d more", len(others)-mostOthers))
	}
	return notes
}

// shortPath names a file from the working folder, if it is under that.
func shortPath(path string) string {
	here, _ := os.Getwd() // without it, the path stays whole
	return strings.TrimPrefix(path, here+"/")
}

// writeTrialsJSON writes the document of docs/schema/try.schema.json.
func writeTrialsJSON(w io.Writer, res *whatif.Result) error {
	k := res.Trials[0].Kernel
	doc := jsondoc.New(w)
	doc.Field("name", k.Name)
	doc.Field("demangled", demangle.Full(k.Name))
	doc.Field("target", jsondoc.OrNull(k.Target))
	doc.Field("file", res.Unit.Source)
	doc.Field("directory", res.Unit.Dir)
	doc.Array("trials", len(res.Trials), func(i int) any {
		t := &res.Trials[i]
		fields, _ := jsondoc.Marshal(map[string]any{ // strings and a boolean cannot fail
			"flags": append([]string{}, t.Flags...), "compiler": jsondoc.OrNull(t.Compiler), "command": t.Command, "error": jsondoc.OrNull(t.Error),
			"unbeaten": t.Unbeaten, "caveat": jsondoc.OrNull(t.Caveat),
			"unapplied": jsondoc.OrNull(t.Unapplied), "source_change": jsondoc.OrNull(t.InSource), "also_worse": worsened(t),
		})
		return render.JoinObjects(fields, render.FiguresJSON(cmp.Or(t.Kernel, new(metrics.Kernel))))
	})
	return doc.Close(nil, res.Warnings)
}

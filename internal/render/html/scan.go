package html

import (
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/listing"
	"github.com/spillstat/spillstat/internal/judge/testsummary"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// Scan writes the kernels that a listing shows, with its tests and timings.
func Scan(w io.Writer, l *listing.Listing) error {
	r := l.Printed()
	d := &document{Command: "scan", Word: "LISTED", Tone: notable, Gaps: r.Gaps, Warnings: r.Warnings}
	if len(r.Gaps) > 0 {
		d.Word, d.Tone = "INCOMPLETE", doubt
	}
	var counts []string
	if len(r.Kernels) > 0 || l.IsEmpty() {
		counts = append(counts, phrase.Count(len(r.Kernels), "kernel"))
	}
	if tests := testsummary.Count(r.Tests); tests.Total() > 0 {
		counts = append(counts, phrase.Count(tests.Total(), "test"))
	}
	if len(r.Timings) > 0 {
		counts = append(counts, phrase.Count(len(r.Timings), "timing"))
	}
	d.Rest = strings.Join(counts, ", ")

	rows := make([]kernelRow, len(r.Kernels))
	byStatus := map[string]int{}
	for i := range r.Kernels {
		k := &r.Kernels[i]
		rows[i] = kernelRow{Kernel: k, target: k.Target, count: 1, status: spillStatus(k)}
		byStatus[rows[i].status.Text]++
	}
	if len(rows) > 0 {
		d.addTile(byStatus["spills"], "spill vector registers", bad)
		d.addTile(byStatus["unknown"], "may spill", doubt)
		d.addTile(byStatus["none"], "spill none", good)
	}
	d.Tables = []*table{kernelTable("Kernels", "Spill", rows, r.Enums)}
	d.addBuild(r)
	return d.write(w)
}

func spillStatus(k *metrics.Kernel) cell {
	switch {
	case rule.Spills(k):
		return cell{Text: "spills", Tone: bad, Value: known(0)}
	case rule.MaySpill(k):
		return cell{Text: "unknown", Tone: doubt, Value: known(1)}
	}
	return cell{Text: "none", Value: known(2)}
}

// addBuild adds all of a report but its kernels.
func (d *document) addBuild(r *report.Report) {
	if tests := testsummary.Count(r.Tests); tests.Total() > 0 {
		d.addTile(tests.Red(), "of "+phrase.Count(tests.Total(), "test")+" failed or errored", bad)
	}
	d.Tables = append(d.Tables, testTable(r.Tests), timingTable(r.Timings))

	p := panel{Title: "Built from"}
	list := func(what string, values []string) {
		if len(values) > 0 {
			p.add(what, strings.Join(values, ", "))
		} else if len(r.Kernels) > 0 {
			p.add(what, "unknown")
		}
	}
	list("compiler", r.Provenance.Compilers)
	list("targets", r.Targets())
	if s := r.Provenance.Source; s != nil {
		commit := s.Commit
		if s.Dirty {
			commit += " (dirty)"
		}
		p.add("commit", commit)
		for _, m := range s.Submodules {
			p.add("submodule "+m.Path, m.Commit)
		}
		for _, patch := range s.Patches {
			p.add("patch "+patch.Name, patch.ID)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(r.Provenance.Labels)) {
		p.add("label "+key, r.Provenance.Labels[key])
	}
	d.Panels = append(d.Panels, p)
}

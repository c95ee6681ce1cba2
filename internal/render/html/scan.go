package html

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/listing"
	"github.com/spillstat/spillstat/internal/judge/testsummary"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// Scan writes the kernels that a listing shows, with its tests and timings. The counts are of
// all that match its filters, also where only the top of them has a row.
func Scan(w io.Writer, l *listing.Listing, inputs []string) error {
	r := l.Printed()
	r.Kernels, r.Gaps = l.Kernels, l.Gaps // a page is never read back, so --top is no gap in it
	d := &document{Document: &render.Document{Word: "LISTED", Tone: notable, Gaps: r.Gaps, Warnings: r.Warnings}, Command: "scan", Inputs: subjectOf(inputs)}
	if len(r.Gaps) > 0 {
		d.Word, d.Tone = "INCOMPLETE", doubt
	}
	var counts []string
	if len(l.Shown) < l.Total {
		counts = append(counts, fmt.Sprintf("%d of %s", len(l.Shown), phrase.Count(l.Total, "kernel")))
	} else if l.Total > 0 || l.IsEmpty() {
		counts = append(counts, phrase.Count(l.Total, "kernel"))
	}
	if tests := testsummary.Count(r.Tests); tests.Total() > 0 {
		counts = append(counts, phrase.Count(tests.Total(), "test"))
	}
	if len(r.Timings) > 0 {
		counts = append(counts, phrase.Count(len(r.Timings), "timing"))
	}
	d.Summary = strings.Join(counts, ", ")

	rows := make([]kernelRow, len(l.Shown))
	for i := range l.Shown {
		k := &l.Shown[i]
		rows[i] = kernelRow{Kernel: k, target: k.Target, count: 1, status: spillStatus(k)}
	}
	kernels := kernelTable("Kernels", "Spill", rows, r.Enums)
	whole := ""
	if more := len(l.Kernels) - len(l.Shown); more > 0 {
		whole = fmt.Sprintf("of %d ", len(l.Kernels))
		kernels.Title = fmt.Sprintf("The first %d of %d kernels", len(l.Shown), len(l.Kernels))
		kernels.LeftOut = "--top leaves " + phrase.Count(more, "kernel") + " off this page."
	}
	d.addSpillTiles(l.Kernels, whole)
	d.Tables = []*table{kernels}
	d.addBuild(r)
	return d.write(w)
}

var (
	spillsVector  = cell{Text: "spills", Tone: bad, Value: known(0)}
	spillsUnknown = cell{Text: "unknown", Tone: doubt, Value: known(1)}
	spillsScalar  = cell{Text: "scalar only", Tone: notable, Value: known(2)}
	usesScratch   = cell{Text: "scratch only", Value: known(3)} // for arrays or callees, which may spill
	spillsNothing = cell{Text: "none", Value: known(4)}
)

func spillStatus(k *metrics.Kernel) cell {
	leastScalar, mostScalar := k.Bounds(metrics.SGPRSpill)
	scratch, _ := k.Bounds(metrics.Scratch)
	switch {
	case rule.Spills(k):
		return spillsVector
	case rule.MaySpill(k):
		return spillsUnknown
	case leastScalar > 0:
		return spillsScalar
	case mostScalar > 0 && !k.IsNVIDIA():
		return spillsUnknown
	case scratch > 0:
		return usesScratch
	}
	return spillsNothing
}

// addSpillTiles counts kernels by their spills. Each label starts with whole.
func (d *document) addSpillTiles(kernels []metrics.Kernel, whole string) {
	if len(kernels) == 0 {
		return
	}
	counts := map[cell]int{}
	for i := range kernels {
		counts[spillStatus(&kernels[i])]++
	}
	d.addTile(counts[spillsVector], whole+"spill vector registers", bad)
	d.addTile(counts[spillsUnknown], whole+"may spill", doubt)
	if counts[spillsScalar] > 0 {
		d.addTile(counts[spillsScalar], whole+"spill only scalar registers", notable)
	}
	if counts[usesScratch] > 0 {
		d.addTile(counts[usesScratch], whole+"use scratch for arrays or calls", plain)
	}
	d.addTile(counts[spillsNothing], whole+"do not spill", good)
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

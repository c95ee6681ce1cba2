package html

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/metrics"
)

var statuses = []rule.Status{rule.Fail, rule.Unknown, rule.Ignored, rule.Pass}

// addCheck adds the stale entries, and every kernel with its status.
func (d *document) addCheck(j *render.Judged) {
	res := j.Check
	if res.BaselineName != "" {
		d.Inputs += " against " + res.BaselineName
	}
	for _, s := range statuses {
		d.addTile(res.ByStatus[s], s.String(), render.StatusTones[s])
	}
	stale := panel{Title: "Stale entries"}
	for _, a := range j.Asides {
		stale.add(a.Stale.Where(), a.Stale.Readable(res.Enums)+" "+a.Stale.WhyStale(res.Enums))
	}
	d.Panels = []panel{stale}
	d.Tables = []*table{kernelTable("Kernels", "Status", checkRows(j), res.Enums)}
	d.addBuild(res.Build)
}

// checkRows puts the kernels with cards in the order of those, and the rest after
// them, worst first.
func checkRows(of *render.Judged) []kernelRow {
	res, cards := of.Check, of.Findings
	places := map[string][]int{} // by symbol; one card stands for all equal kernels
	for i, c := range cards {
		places[c.Kernel.Name] = append(places[c.Kernel.Name], i)
	}
	type ranked struct {
		*kernelRow
		keys [6]int
	}
	all := make([]ranked, len(res.Build.Kernels))
	for i := range all {
		k, status := &res.Build.Kernels[i], res.Statuses[i]
		row := &kernelRow{Kernel: k, target: k.Target, count: 1, status: badge(status.String(), status, statuses, render.StatusTones)}
		first := len(cards)
		for _, j := range places[k.Name] {
			if metrics.Compare(cards[j].Kernel, k) == 0 {
				first = j
				row.takeCard(&render.Card{Finding: cards[j], Of: of}, status)
			}
		}
		all[i] = ranked{row, [6]int{-int(status), first}}
		for j, m := range []metrics.Metric{metrics.VGPRSpill, metrics.SpillBytes, metrics.VGPR, metrics.VGPRCount} {
			least, _ := k.Bounds(m)
			all[i].keys[2+j] = -least
		}
	}
	slices.SortFunc(all, func(a, b ranked) int {
		if c := slices.Compare(a.keys[:], b.keys[:]); c != 0 {
			return c
		}
		return metrics.Compare(a.Kernel, b.Kernel)
	})
	rows := make([]kernelRow, len(all))
	for i := range all {
		rows[i] = *all[i].kernelRow
	}
	return rows
}

// takeCard gives a row its kernel's card. A baseline can excuse one of two equal kernels, and
// that one is told nothing of the other's failure.
func (r *kernelRow) takeCard(c *render.Card, status rule.Status) {
	var notes []string
	for _, f := range c.Breaches {
		if f.Status <= status {
			r.before = cmp.Or(r.before, f.Before)
			notes = append(notes, render.FindingStory(c.Of.Check, f))
		}
	}
	if len(notes) == len(c.Breaches) {
		r.card, notes = c, c.Figures()
	}
	r.note = strings.Join(notes, "; ")
}

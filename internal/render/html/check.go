package html

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/metrics"
)

var (
	statuses    = []rule.Status{rule.Fail, rule.Unknown, rule.Ignored, rule.Pass}
	statusTones = map[rule.Status]tone{rule.Fail: bad, rule.Unknown: doubt, rule.Ignored: notable, rule.Pass: good}
)

// Check writes the verdict of a check, and every kernel with its status.
func Check(w io.Writer, res *gate.Result, inputs []string) error {
	d := &document{Command: "check", Subject: subjectOf(inputs), Tone: statusTones[res.Verdict], Gaps: res.Gaps, Warnings: res.Warnings}
	d.Word, d.Rest = render.CheckVerdict(res)
	if res.BaselineName != "" {
		d.Subject += " against " + res.BaselineName
	}
	for _, s := range statuses {
		d.addTile(res.ByStatus[s], s.String(), statusTones[s])
	}
	stale := panel{Title: "Stale entries"}
	for i := 0; i < len(res.Stale) && res.Kernels > 0; i++ { // with no kernels, every entry seems stale
		u := res.Stale[i]
		stale.add(u.Where(), u.Readable(res.Enums)+" "+u.WhyStale(res.Enums))
	}
	d.Panels = []panel{stale}
	cards := render.CheckCards(res)
	d.addFindings(cards)
	d.Tables = []*table{kernelTable("Kernels", "Status", checkRows(res, cards), res.Enums)}
	d.addBuild(res.Build)
	return d.write(w)
}

// checkRows puts the kernels with cards in the order of those, and the rest after
// them, worst first.
func checkRows(res *gate.Result, cards []*render.Card) []kernelRow {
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
		row := &kernelRow{Kernel: k, target: k.Target, count: 1, status: badge(status.String(), status, statuses, statusTones)}
		first := len(cards)
		for _, j := range places[k.Name] {
			if metrics.Compare(cards[j].Kernel, k) == 0 {
				first = j
				row.takeCard(res, cards[j], status)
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
func (r *kernelRow) takeCard(res *gate.Result, c *render.Card, status rule.Status) {
	var notes []string
	for _, f := range c.Findings {
		if f.Status <= status {
			r.before = cmp.Or(r.before, f.Before)
			notes = append(notes, render.FindingStory(res, f))
		}
	}
	if len(notes) == len(c.Findings) {
		r.card, notes = c, c.Figures()
	}
	r.note = strings.Join(notes, "; ")
}

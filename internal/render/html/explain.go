package html

import (
	"fmt"
	"io"
	"strings"

	"github.com/spillstat/spillstat/internal/judge/finding"
	"github.com/spillstat/spillstat/internal/render"
)

// MostRanked is how many families the page tells of, unless --top or --expand asks for more.
const MostRanked = 200

// An account is what the page says of a family: all about its worst kernel, and the figures of the others.
type account struct {
	render.Account
	ID       string
	Search   string // the ways to name its kernel
	Holders  []grid
	Listings []sourceListing
	Grids    []grid
	Members  grid
}

// A grid is a [render.Grid] whose rows may be links, and may be searched.
type grid struct {
	render.Grid
	Rows []gridRow
}

type gridRow struct {
	render.GridRow
	Link, Search string // the id to which it leads; the ways to name its kernel
}

func newGrid(g render.Grid, complete func(i int, row *gridRow)) grid {
	rows := make([]gridRow, len(g.Rows))
	for i, row := range g.Rows {
		rows[i].GridRow = row
		complete(i, &rows[i])
	}
	return grid{g, rows}
}

// Explain writes an explanation: a ranking, whose rows lead to an account of each.
func Explain(w io.Writer, e *finding.Explanation, subject string) error {
	const mostRows = 50
	heading := &render.Document{Summary: render.ExplainSummary(e), Gaps: e.Gaps, Warnings: e.Warnings}
	d := &document{Document: heading, Command: "explain", Inputs: subject}
	families := e.Shown(MostRanked)
	for i, a := range render.Accounts(e, families, mostRows) {
		d.Accounts = append(d.Accounts, newAccount(e, families[i], a, fmt.Sprint("k", i+1)))
	}
	d.Ranking = newGrid(render.Ranking(e, families), func(i int, row *gridRow) { row.Link = d.Accounts[i].ID })
	d.Ranking.Rest = "which this page leaves out: name one, or use --top"
	return d.write(w)
}

func newAccount(e *finding.Explanation, f finding.Family, worded render.Account, id string) account {
	search := func(f *finding.Finding) string {
		return strings.Join([]string{f.Signature(e.Enums), f.Kernel.Name, f.Kernel.Variant, f.Target}, "|")
	}
	a := account{Account: worded, ID: id, Search: search(f.Lead())}
	lines := annotate(worded.Explained, id)
	a.Listings = lines.listings()
	linked := func(all []render.Grid) (grids []grid) {
		for _, g := range all {
			grids = append(grids, newGrid(g, func(_ int, row *gridRow) { row.Link = lines.idOf(row.At) }))
		}
		return grids
	}
	a.Holders, a.Grids = linked(worded.Holders), linked(worded.Grids)
	others := f.Members[1:]
	a.Members = newGrid(render.KernelGrid(e, others), func(i int, row *gridRow) { row.Search = search(others[i]) })
	return a
}

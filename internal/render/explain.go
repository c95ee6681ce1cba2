package render

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/finding"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
)

// So much of an explanation fits on one screen, unless --top or --expand asks for more.
const (
	MostRanked   = 20
	mostDetailed = 3
	mostGridRows = 6
)

// Explain writes an explanation for a terminal: an account of each kernel that was named, or
// else a ranking.
func Explain(w io.Writer, e *finding.Explanation, style Style) error {
	d := &Document{}
	if e.IsNamed() {
		shown := e.Shown(mostDetailed)
		d.add(accounts(Accounts(e, shown, mostGridRows)))
		if more := e.Matched - finding.Kernels(shown...); more > 0 {
			d.add(note(phrase.Count(more, "more {kernel matches|kernels match}") + "; narrow the name, or use --target or --top"))
		}
		return d.Text(w, style)
	}
	ranking := Ranking(e, e.Shown(MostRanked))
	d.Blocks, d.Summary, d.compact = []Block{ranking}, ExplainSummary(e), true
	if len(ranking.Rows) > 0 {
		d.Summary += "; name a kernel to see where, and what to do"
	}
	return d.Text(w, style)
}

// ExplainMarkdown writes both the ranking and the accounts, as a comment for a pull request.
func ExplainMarkdown(w io.Writer, e *finding.Explanation) error {
	d := &Document{Title: "Scratch traffic", Summary: ExplainSummary(e), Gaps: e.Gaps, Warnings: e.Warnings}
	detailed := e.Shown(mostDetailed)
	d.add(Ranking(e, e.Shown(MostRanked)), accounts(Accounts(e, detailed, 2*mostGridRows)))
	if len(detailed) < len(e.Families) {
		d.add(note("For an account of another kernel, give its name to spillstat explain."))
	}
	return d.Markdown(w)
}

// ExplainSummary counts the kernels that may have traffic.
func ExplainSummary(e *finding.Explanation) string {
	if e.IsNamed() && (e.Matched == 1 || e.Suspects == 0) {
		return phrase.Count(e.Matched, "{kernel matches|kernels match}")
	}
	summary := fmt.Sprintf("spills or scratch in %d of %s", e.Suspects, phrase.Count(e.Matched, "kernel"))
	if e.InLoops > 0 {
		summary += fmt.Sprintf("; in the loops of %d", e.InLoops)
	}
	return summary
}

// Accounts words the worst kernel of each family, with at most so many rows in a grid.
func Accounts(e *finding.Explanation, families []finding.Family, mostRows int) []Account {
	if e.Expand {
		mostRows = math.MaxInt
	}
	return mapped(families, func(f finding.Family) Account {
		a := newAccount(e.Explained[f.Lead()], e.Enums, mostRows)
		a.Others = Others(f)
		return a
	})
}

// Ranking has a row for each of some families, with the figures of its worst kernel. It has none if
// only one kernel was named.
func Ranking(e *finding.Explanation, families []finding.Family) Grid {
	if e.IsNamed() && e.Matched == 1 {
		return Grid{}
	}
	g := KernelGrid(e, mapped(families, finding.Family.Lead))
	g.Title, g.More = "Kernels, worst first", finding.Kernels(e.Families[len(families):]...)
	g.insert(len(g.Headings)-2, "ADVICE", func(i int) string {
		if advice := e.Explained[families[i].Lead()].Advice; len(advice) > 0 {
			return string(advice[0].Kind)
		}
		return "-"
	})
	if finding.Kernels(families...) > len(families) {
		g.insert(len(g.Headings)-1, "WORST-OF", func(i int) string { return strconv.Itoa(len(families[i].Members)) })
	}
	if !slices.IsSortedFunc(families, func(a, b finding.Family) int { return inLoops(b) - inLoops(a) }) { // so show what orders them
		g.insert(0, heading(metrics.LoopScratchBytes), func(i int) string { return FigureOf(families[i].Lead().Kernel, metrics.LoopScratchBytes) })
	}
	for i, f := range families {
		g.Rows[i].Subject = cmp.Or(f.Function, g.Rows[i].Subject)
	}
	return g
}

func inLoops(f finding.Family) int {
	least, _ := f.Lead().Kernel.Bounds(metrics.LoopScratchOps)
	return least
}

// KernelGrid has a row of figures for each of some kernels. A spill has its unit, which differs by vendor.
func KernelGrid(e *finding.Explanation, kernels []*finding.Finding) Grid {
	return Grid{Headings: []string{"IN-LOOP", "OPS", "SPILL", "SCRATCH", "TARGET", "KERNEL"}, Named: true, Rows: mapped(kernels, func(f *finding.Finding) GridRow {
		k := f.Kernel
		return GridRow{Subject: joined(" ", e.Enums.Short(k.Name), k.Variant), Figures: []string{
			FigureOf(k, metrics.LoopScratchOps), FigureOf(k, metrics.ScratchOps), amountOf(k, rule.SpillMetric(k)), amountOf(k, metrics.Scratch),
			cmp.Or(k.Target, unknownFigure),
		}}
	})}
}

// amountOf returns a figure of bytes or registers, with its unit if it needs one.
func amountOf(k *metrics.Kernel, m metrics.Metric) string {
	switch text := FigureOf(k, m); {
	case text == "0" || text == unknownFigure:
		return text
	case m == metrics.VGPRSpill:
		return withUnit(text, "VGPRs")
	default:
		return text + " B"
	}
}

// insert adds a column of figures.
func (g *Grid) insert(at int, heading string, cell func(row int) string) {
	g.Headings = slices.Insert(g.Headings, at, heading)
	for i := range g.Rows {
		g.Rows[i].Figures = slices.Insert(g.Rows[i].Figures, at, cell(i))
	}
}

package render

import (
	"cmp"
	"fmt"
	"io"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/advice"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
)

// So much of an explanation fits on one screen, unless --top asks for more kernels.
const (
	MostRanked   = 20
	mostDetailed = 3
	mostGridRows = 6
)

// Explain writes an explanation for a terminal: an account of each kernel that was named, or
// else a ranking.
func Explain(w io.Writer, e *advice.Explanation, style Style) error {
	d := &Document{}
	if e.InDetail {
		shown := Accounts(e, mostDetailed, mostGridRows)
		d.add(accounts(shown))
		if more := len(e.Kernels) - len(shown); more > 0 {
			d.add(note(phrase.Count(more, "more {kernel matches|kernels match}") + "; narrow the name, or use --target or --top"))
		}
		return d.Text(w, style)
	}
	ranking, summary := Ranking(e, MostRanked)
	if len(ranking.Rows) > 0 {
		summary += "; name a kernel to see where, and what to do"
	}
	d.Blocks, d.Summary, d.compact = []Block{ranking}, summary, true
	return d.Text(w, style)
}

// ExplainMarkdown writes both the ranking and the accounts, as a comment for a pull request.
func ExplainMarkdown(w io.Writer, e *advice.Explanation) error {
	ranking, summary := Ranking(e, MostRanked)
	d := &Document{Title: "Scratch traffic", Summary: summary, Gaps: e.Gaps, Warnings: e.Warnings}
	d.add(ranking, accounts(Accounts(e, mostDetailed, 2*mostGridRows)))
	return d.Markdown(w)
}

// Accounts words the kernels that were named, or else those that may have traffic: the worst so many,
// unless --top says otherwise.
func Accounts(e *advice.Explanation, most, mostRows int) (all []Account) {
	for i := 0; i < len(e.Explained) && len(all) < cmp.Or(e.Query.Top, most); i++ {
		if x := &e.Explained[i]; e.InDetail || x.Suspect {
			all = append(all, newAccount(x, e.Enums, mostRows))
		}
	}
	return all
}

// Ranking returns the worst of the kernels that may have traffic, and a sentence on them all. It has
// no rows if only one kernel was named.
func Ranking(e *advice.Explanation, most int) (g Grid, summary string) {
	summary = fmt.Sprintf("spills or scratch in %d of %s", e.Suspects, phrase.Count(len(e.Kernels), "kernel"))
	if e.InLoops > 0 {
		summary += fmt.Sprintf("; in the loops of %d", e.InLoops)
	}
	if e.InDetail && len(e.Kernels) == 1 {
		return g, summary
	}
	g = Grid{Title: "Kernels, worst first", Headings: []string{"IN-LOOP", "OPS", "SPILL", "SCRATCH", "ADVICE", "TARGET", "KERNEL"}}
	for _, x := range e.Explained {
		k, kind := x.Kernel, advice.Kind("-")
		if !x.Suspect {
			continue
		}
		if len(x.Advice) > 0 {
			kind = x.Advice[0].Kind
		}
		g.add(cmp.Or(e.Query.Top, most), GridRow{Subject: joined(" ", e.Enums.Short(k.Name), k.Variant), Figures: []string{
			FigureOf(k, metrics.LoopScratchOps), FigureOf(k, metrics.ScratchOps), FigureOf(k, rule.SpillMetric(k)), FigureOf(k, metrics.Scratch),
			string(kind), cmp.Or(k.Target, unknownFigure),
		}})
	}
	g.More = e.Suspects - len(g.Rows)
	return g, summary
}

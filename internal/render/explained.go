package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/advice"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/metrics"
)

// This file words what explain says of one kernel, for every format.

// A SourceFunc finds a file that a compiler named. It returns the path to show, and the file's
// lines if it is there.
type SourceFunc func(file string) (path string, lines []string)

// Place returns "path:line", or "" if the place is unknown.
func (find SourceFunc) Place(at traffic.Place) string {
	if at.Line != 0 {
		at.File, _ = find(at.File)
	}
	return at.String()
}

func (find SourceFunc) text(at traffic.Place) string {
	if at.Line <= 0 {
		return ""
	}
	if _, lines := find(at.File); at.Line <= len(lines) {
		return brief(strings.TrimSpace(lines[at.Line-1]))
	}
	return ""
}

// A Grid is a small table of figures, in which the last column says what each row is about.
type Grid struct {
	Title    string
	Headings []string
	Rows     []GridRow
	More     int // rows that were left out
}

// A GridRow is a row of a Grid.
type GridRow struct {
	Figures []string
	Subject string
	Code    string // the text of its source line, or ""
	Note    string
}

func (g *Grid) add(most int, row GridRow) {
	if len(g.Rows) < most {
		g.Rows = append(g.Rows, row)
	} else {
		g.More++
	}
}

func numbers(figures ...int) (cells []string) {
	for _, n := range figures {
		cells = append(cells, strconv.Itoa(n))
	}
	return cells
}

// An Account is all that explain says of a kernel.
type Account struct {
	Name, Where       string
	Headline, Figures string
	Grids             []Grid
	Notes             []string
	Advice            []advice.Advice
}

// NewAccount words a kernel's explanation, with at most so many rows in each grid.
func NewAccount(e *advice.Explained, enums *demangle.Enums, find SourceFunc, mostRows int) Account {
	k := e.Kernel
	source := k.Source
	if e.Start.Line != 0 {
		source = find.Place(e.Start)
	}
	a := Account{
		Name: enums.Short(k.Name), Where: strings.Join(whereabouts(k.Variant, source, k.Target, 1), ", "),
		Headline: headlineOf(k), Figures: figuresOf(k), Notes: notesOf(e), Advice: e.Advice,
	}
	w := wording{e, enums, find, mostRows}
	a.Grids = slices.DeleteFunc([]Grid{w.loops(), w.sites(), w.callees(), w.allocations()}, func(g Grid) bool { return g.Rows == nil })
	return a
}

func headlineOf(k *metrics.Kernel) string {
	all, most := k.Bounds(metrics.ScratchOps)
	inLoops, _ := k.Bounds(metrics.LoopScratchOps)
	_, scratch := k.Bounds(metrics.Scratch)
	accesses := phrase.Count(all, "{scratch access|scratch accesses}")
	switch {
	case most == 0 || scratch+all == 0 && !k.HasRange(metrics.ScratchOps):
		return "no scratch accesses"
	case all == most && inLoops == 0:
		return accesses + ", none in a loop"
	case all == most:
		return fmt.Sprintf("%s, %d in loops", accesses, inLoops)
	case all > 0:
		return fmt.Sprintf("at least %s, at least %d in loops", accesses, inLoops)
	}
	return "its scratch accesses are unknown"
}

func figuresOf(k *metrics.Kernel) string {
	var figures []string
	for _, m := range []metrics.Metric{metrics.VGPRCount, rule.SpillMetric(k), metrics.SGPRSpill, metrics.Scratch, metrics.LDS, metrics.Occupancy, metrics.CodeSize} {
		if _, known := k.Get(m); m == metrics.VGPRCount && !known {
			m = metrics.VGPR
		}
		text := FigureOf(k, m)
		switch {
		case text == unknownFigure, text == "0" && (m == metrics.SGPRSpill || m == metrics.LDS):
		case m == metrics.Occupancy:
			figures = append(figures, "occupancy "+text)
		default:
			figures = append(figures, text+" "+UnitOf(k, m))
		}
	}
	return strings.Join(figures, ", ")
}

func notesOf(e *advice.Explained) (notes []string) {
	if e.AGPRMoves > 0 {
		notes = append(notes, phrase.Count(e.AGPRMoves, "more {instruction spills|instructions spill} to AGPRs or reload from them, which touches no memory."))
	}
	unexplained := slices.ContainsFunc(e.Sites, func(s traffic.Site) bool { return s.Cause == traffic.Unexplained })
	switch {
	case !e.Decoded && advice.IsSuspect(e.Kernel):
		notes = append(notes, "No instructions of it could be read. For loops and source lines, give a binary or clang's assembly for gfx9 to gfx12, or sm_70 and later.")
	case len(e.Sites) > 0 && e.Start.Line == 0 && e.Kernel.IsNVIDIA():
		notes = append(notes, "For source lines, compile with -lineinfo.")
	case len(e.Sites) > 0 && e.Start.Line == 0:
		notes = append(notes, "For source lines, compile with -gline-tables-only.")
	case unexplained && !e.Kernel.IsNVIDIA():
		notes = append(notes, "To tell spills from private arrays, give the assembly (-S or --save-temps).")
	}
	return notes
}

// Ranking returns the kernels that may have traffic, worst first, and a sentence on the rest.
func Ranking(e *advice.Explanation, most int) (_ Grid, summary string) {
	g := Grid{Title: "Kernels, worst first", Headings: []string{"IN-LOOP", "OPS", "SPILL", "SCRATCH", "ADVICE", "TARGET", "KERNEL"}}
	suspects, inLoops := 0, 0
	for i := range e.Kernels {
		if advice.IsSuspect(&e.Kernels[i]) {
			suspects++
		}
		if n, _ := e.Kernels[i].Bounds(metrics.LoopScratchOps); n > 0 {
			inLoops++
		}
	}
	for _, x := range e.Explained {
		k, kind := x.Kernel, advice.Kind("-")
		if !advice.IsSuspect(k) {
			continue
		}
		if len(x.Advice) > 0 {
			kind = x.Advice[0].Kind
		}
		g.add(most, GridRow{Subject: strings.TrimSpace(e.Enums.Short(k.Name) + " " + k.Variant), Figures: []string{
			FigureOf(k, metrics.LoopScratchOps), FigureOf(k, metrics.ScratchOps), FigureOf(k, rule.SpillMetric(k)), FigureOf(k, metrics.Scratch),
			string(kind), cmp.Or(k.Target, unknownFigure),
		}})
	}
	g.More = suspects - len(g.Rows)
	summary = fmt.Sprintf("spills or scratch in %d of %s", suspects, phrase.Count(len(e.Kernels), "kernel"))
	if inLoops > 0 {
		summary += fmt.Sprintf("; in the loops of %d", inLoops)
	}
	return g, summary
}

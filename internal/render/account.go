package render

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/advice"
	"github.com/spillstat/spillstat/internal/judge/finding"
	"github.com/spillstat/spillstat/internal/model/mix"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/metrics"
)

// This file words what explain says of one kernel, for every format.

// An Account is all that explain says of a kernel.
type Account struct {
	Name, Where       string
	Headline, Figures string
	Holders           []Grid // one for each peak of live values
	Grids             []Grid // the rest
	Notes             []string
	Others            string // the kernels for which it stands
	*finding.Explained
}

type accounts []Account

// newAccount words a kernel's explanation, with at most so many rows in each grid.
func newAccount(e *finding.Explained, enums *demangle.Enums, mostRows int) Account {
	k := e.Kernel
	source := k.Source
	if e.Start.Line != 0 {
		source = e.Show(e.Start)
	}
	a := Account{
		Name: enums.Short(k.Name), Where: joined(", ", whereabouts(k.Variant, source, k.Target)...),
		Headline: headlineOf(k), Figures: figuresOf(k), Notes: notesOf(e), Explained: e,
	}
	w := wording{e, enums, mostRows}
	a.Holders = w.pressures()
	a.Grids = slices.DeleteFunc([]Grid{w.loops(), w.sites(), w.copies(), w.callees(), w.allocations()}, func(g Grid) bool { return g.Rows == nil })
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
	case most != metrics.Unbounded:
		_, mostInLoops := k.Bounds(metrics.LoopScratchOps)
		return fmt.Sprintf("%d to %d scratch accesses, up to %d in loops", all, most, mostInLoops)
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

func notesOf(e *finding.Explained) (notes []string) {
	switch limiters, known := e.Kernel.Limiters(); {
	case rule.Spills(e.Kernel) || !known: // one that spills needs more registers, not fewer
	case len(limiters) > 0:
		notes = append(notes, "It has "+OccupancyHint(e.Kernel)+".")
	case !e.Suspect:
		notes = append(notes, "Fewer registers would not raise its occupancy, which is the most there can be.")
	}
	if e.Decoded && e.Peaks == nil && rule.Spills(e.Kernel) {
		notes = append(notes, "To see what holds its registers, give the binary.")
	}
	unexplained := slices.ContainsFunc(e.Sites, func(s traffic.Site) bool { return s.Cause == traffic.Unexplained })
	switch {
	case !e.Decoded && e.Suspect:
		notes = append(notes, "No instructions of it could be read. For loops and source lines, give a binary or clang's assembly for gfx8 to gfx12, or sm_70 and later.")
	case e.Decoded && e.Start.Line == 0 && e.Kernel.IsNVIDIA():
		notes = append(notes, "For source lines, compile with -lineinfo.")
	case e.Decoded && e.Start.Line == 0:
		notes = append(notes, "For source lines, compile with -gline-tables-only.")
	case unexplained && !e.Kernel.IsNVIDIA():
		notes = append(notes, "To tell spills from private arrays, give the assembly (-S or --save-temps).")
	}
	var absent []string
	for _, at := range e.Places() {
		if why := e.Sources[at.File].Absence; why != "" && !slices.Contains(absent, why) {
			absent = append(absent, why)
		}
	}
	if len(absent) > 1 {
		absent[0] += " The text of " + phrase.Count(len(absent)-1, "more file") + " is missing too."
	}
	return append(notes, absent[:min(len(absent), 1)]...)
}

func numbers(figures ...int) []string { return mapped(figures, strconv.Itoa) }

// unitPrefix is what nvcc puts before the name of a static function.
var unitPrefix = regexp.MustCompile(`^_INTERNAL_\w+::`)

// A wording makes the grids of one kernel's account.
type wording struct {
	*finding.Explained
	enums *demangle.Enums
	most  int
}

// name returns a function's name, short enough for a note.
func (w wording) name(function string) string {
	const room = 80
	return Shorten([]string{unitPrefix.ReplaceAllString(w.enums.Short(function), "")}, room)[0]
}

// row describes a place in a function. Without a line, fallback names it.
func (w wording) row(function string, at traffic.Place, fallback string, figures []string) GridRow {
	row := GridRow{Figures: figures, Subject: cmp.Or(w.Show(at), fallback), Code: brief(w.Text(at)), At: at}
	if function != w.Kernel.Name && at.Line != 0 {
		row.Note = "in " + w.name(function)
	}
	return row
}

// pressures has a grid for each peak of live values. A role that needs little has none.
func (w wording) pressures() (grids []Grid) {
	peaks := slices.Clone(w.Peaks)
	if w.ScalarPeak != nil {
		peaks = append(peaks, *w.ScalarPeak)
	}
	for i, p := range peaks {
		if i > 0 && p.Budget == 0 && !p.Scalar || len(p.Holders) == 0 {
			continue
		}
		g := Grid{Title: p.Need(w.Show), Headings: []string{"REGS", "KIND", "MADE AT"}, Titled: true}
		for _, h := range p.Holders {
			g.add(w.most, w.row(w.Kernel.Name, h.Place, advice.Holding(h), []string{strconv.Itoa(h.Registers), string(h.Kind)}))
		}
		rest := 0
		for _, h := range p.Holders[len(g.Rows):] {
			rest += h.Registers
		}
		g.Rest = fmt.Sprint("with ", rest, " in all")
		if p.Line == 0 {
			g.Headings[2] = "WHAT"
		}
		grids = append(grids, g)
	}
	return grids
}

// loops is a tree, in which the hottest of a loop's inner ones comes first. A kernel with no loop has
// one row for all its code.
func (w wording) loops() Grid {
	g := Grid{Title: "Loops, hottest first", Headings: []string{"DEPTH", "INSTS", "LOOP"}}
	if len(w.Sites) > 0 {
		g.Title, g.Titled = g.Title+", with their LOADS and STORES of scratch", true
		g.Headings = slices.Insert(g.Headings, 2, "LOADS", "STORES")
	}
	var around []traffic.Loop
	for _, loop := range w.HottestLoops() {
		around = slices.DeleteFunc(around, func(l traffic.Loop) bool { return l.Depth >= loop.Depth || l.Function != loop.Function })
		own := w.Profile.Mix.Regions[loop.Region].Mix
		offset := fmt.Sprintf("at offset %#x", loop.Offset)
		if loop.Function != w.Kernel.Name {
			offset += " of " + w.name(loop.Function)
		}
		row := w.row(loop.Function, loop.Place, offset, numbers(loop.Depth, own.Instructions, loop.Loads, loop.Stores)[:len(g.Headings)-1])
		own.Counts = slices.DeleteFunc(slices.Clone(own.Counts), func(c mix.Count) bool { return c.Space == mix.Scratch }) // which have columns
		row.Level, row.Note = len(around), joined("; ", row.Note, turnsText(loop.Turns), mixText(own))
		g.add(w.most, row)
		around = append(around, loop)
	}
	if len(w.Loops) > 0 || w.Mix == nil {
		return g
	}
	all := w.Mix.Sum(0)
	row := GridRow{Figures: numbers(all.Instructions), Subject: "the whole kernel, which has no loop", Note: mixText(all)}
	return Grid{Title: "Instructions", Headings: []string{"INSTS", "CODE"}, Rows: []GridRow{row}}
}

func turnsText(turns int) string {
	if turns == 0 {
		return ""
	}
	return "about " + phrase.Count(turns, "turn")
}

var copyTargets = map[mix.Work]string{mix.AGPRCopy: "agpr", mix.LaneCopy: "lane", mix.SharedCopy: "shared"}

// copies leaves out moves of AGPRs outside loops, with which any matrix kernel fetches its result.
func (w wording) copies() Grid {
	g := Grid{Title: "Copies to AGPRs, lanes and shared memory, hottest first", Headings: []string{"DEPTH", "MOVES", "TO", "LINE"}}
	for _, c := range w.Copies {
		if c.Depth > 0 || c.Work != mix.AGPRCopy || rule.Spills(w.Kernel) {
			g.add(w.most, w.row(w.Kernel.Name, c.Place, unknownFigure, append(numbers(c.Depth, c.Moves), copyTargets[c.Work])))
		}
	}
	return g
}

func (w wording) sites() Grid {
	g := Grid{Title: "Scratch accesses, hottest first", Headings: []string{"DEPTH", "LOADS", "STORES", "CAUSE", "LINE"}}
	if !slices.ContainsFunc(w.Sites, func(s traffic.Site) bool { return s.Cause != traffic.Unexplained }) {
		g.Headings = slices.Delete(g.Headings, 3, 4)
	}
	if w.Start.Line == 0 {
		g.Headings[len(g.Headings)-1] = "FUNCTION"
	}
	for _, s := range w.Sites {
		figures := append(numbers(s.Depth, s.Loads, s.Stores), cmp.Or(s.Cause.String(), unknownFigure))[:len(g.Headings)-1]
		row := w.row(s.Function, s.Place, w.name(s.Function), figures)
		var path []string
		for _, frame := range s.Inlined {
			text := "inlined at " + cmp.Or(w.Show(frame.CalledAt), "an unknown line")
			if frame.Function != "" {
				text = "in " + w.name(frame.Function) + ", " + text
			}
			path = append(path, text)
		}
		row.Note = joined("; ", append(path, row.Note)...)
		g.add(w.most, row)
	}
	return g
}

// callees leaves out the compiler's own helpers, as for a division, unless they use scratch.
func (w wording) callees() Grid {
	g := Grid{Title: "Callees", Headings: []string{"DEPTH", "IN-LOOP", "OPS", "CALLEE"}}
	for _, c := range w.Callees {
		if c.Ops == 0 && strings.HasPrefix(c.Function, "__") {
			continue
		}
		row := GridRow{Figures: numbers(c.Depth, c.LoopOps, c.Ops), Subject: w.name(c.Function)}
		if c.CalledAt.Line != 0 {
			row.Note = "called at " + w.Show(c.CalledAt)
		}
		g.add(w.most, row)
	}
	return g
}

func (w wording) allocations() Grid {
	g := Grid{Title: "What the register allocator reports", Headings: []string{"SPILLS", "RELOADS", "ALLOCATOR'S REMARK"}}
	family := target.FamilyOf(w.Kernel.Target)
	hasAGPRs := family != nil && family.AGPRs != target.NoAGPRs
	for _, a := range w.Allocations {
		row := w.row(w.Kernel.Name, a.Place, "", numbers(a.Spills, a.Reloads))
		row.Note = "in this loop"
		if !a.InLoop {
			row.Note = "in the whole kernel"
		}
		if inMemory := w.ownOps(); !a.InLoop && w.Decoded && hasAGPRs && inMemory < a.Spills+a.Reloads {
			row.Note += fmt.Sprintf("; only %d instructions touch memory, so the rest go to AGPRs", inMemory)
		}
		g.add(w.most, row)
	}
	return g
}

func (w wording) ownOps() (n int) {
	for _, s := range w.Sites {
		if s.Function == w.Kernel.Name && s.Cause != traffic.Private {
			n += s.Ops()
		}
	}
	return n
}

package render

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/internal/judge/advice"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/model/traffic"
)

// unitPrefix is what nvcc puts before the name of a static function.
var unitPrefix = regexp.MustCompile(`^_INTERNAL_\w+::`)

// A wording makes the grids of one kernel's account.
type wording struct {
	*advice.Explained
	enums *demangle.Enums
	find  SourceFunc
	most  int
}

// row describes a place in a function. Without a line, fallback names it.
func (w wording) row(function string, at traffic.Place, fallback string, figures []string) GridRow {
	row := GridRow{Figures: figures, Subject: cmp.Or(w.find.Place(at), fallback), Code: w.find.text(at)}
	if function != w.Kernel.Name && at.Line != 0 {
		row.Note = "in " + w.enums.Short(function)
	}
	return row
}

func (w wording) loops() Grid {
	g := Grid{Title: "Loops", Headings: []string{"DEPTH", "LOADS", "STORES", "LOOP"}}
	if w.AGPRMoves > 0 {
		g.Headings = slices.Insert(g.Headings, 3, "AGPR")
	}
	loops := w.Loops
	if len(loops) > w.most { // they no longer fit in the order of the code
		loops = slices.SortedStableFunc(slices.Values(loops), func(a, b traffic.Loop) int { return b.Ops() - a.Ops() })
	}
	for _, loop := range loops {
		figures := numbers(loop.Depth, loop.Loads, loop.Stores, loop.AGPRMoves)[:len(g.Headings)-1]
		offset := fmt.Sprintf("at offset %#x", loop.Offset)
		if loop.Function != w.Kernel.Name {
			offset += " of " + w.enums.Short(loop.Function)
		}
		g.add(w.most, w.row(loop.Function, loop.Place, offset, figures))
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
		row := w.row(s.Function, s.Place, w.enums.Short(s.Function), figures)
		var path []string
		for _, frame := range s.Inlined {
			text := "inlined at " + cmp.Or(w.find.Place(frame.CalledAt), "an unknown line")
			if frame.Function != "" {
				text = "in " + unitPrefix.ReplaceAllString(w.enums.Short(frame.Function), "") + ", " + text
			}
			path = append(path, text)
		}
		row.Note = strings.Trim(strings.Join(append(path, row.Note), "; "), "; ")
		g.add(w.most, row)
	}
	return g
}

func (w wording) callees() Grid {
	g := Grid{Title: "Callees", Headings: []string{"DEPTH", "IN-LOOP", "OPS", "CALLEE"}}
	for _, c := range w.Callees {
		row := GridRow{Figures: numbers(c.Depth, c.LoopOps, c.Ops), Subject: w.enums.Short(c.Function)}
		if c.CalledAt.Line != 0 {
			row.Note = "called at " + w.find.Place(c.CalledAt)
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

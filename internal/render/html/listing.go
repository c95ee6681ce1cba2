package html

// This file lays a kernel's need for registers, and its scratch traffic, along its source.

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/advice"
	"github.com/spillstat/spillstat/internal/judge/finding"
	"github.com/spillstat/spillstat/internal/model/traffic"
)

// A sourceListing is the parts of a file that matter to a kernel.
type sourceListing struct {
	Path  string
	Lines []sourceLine
	// These say which columns it has.
	HasVectors, HasScalars, HasTraffic bool
	Limit, ScalarLimit                 int // Limit is 0 unless it holds for every line
}

type sourceLine struct {
	Number           int // 0 stands for lines that are left out
	ID, Text         string
	Vectors, Scalars *bar
	InLoops, Outside int // its own accesses, without those of the functions that it calls
	Heat             int // from 0 to hottest
	Tags             []tag
}

const (
	hottest = 5
	// mostLines is how many lines of a kernel are shown, without those around them.
	mostLines = 120
)

// A bar draws a need against a limit, which is 0 if that is unknown.
type bar struct {
	Need, Limit int
	scale       int // the registers that its full width stands for
}

// At returns where so many registers lie, as a length in SVG.
func (b *bar) At(registers int) string {
	return fmt.Sprintf("%.1f%%", 100*float64(registers)/float64(b.scale))
}

// Over returns the part of the need that lies beyond the limit.
func (b *bar) Over() int {
	if b.Limit == 0 {
		return 0
	}
	return max(b.Need-b.Limit, 0)
}

// A tag says what happens at a line.
type tag struct{ Text, Class string }

// annotations are the lines of which something is to be said.
type annotations struct {
	*finding.Explained
	id     string
	count  int      // of the lines
	files  []string // their paths, the most telling first
	lines  map[string]map[int]*sourceLine
	source map[string]traffic.Source
}

// annotate marks the lines of a kernel, the most telling first. Their ids start with that of its account.
func annotate(x *finding.Explained, id string) *annotations {
	a := &annotations{Explained: x, id: id, lines: map[string]map[int]*sourceLine{}, source: map[string]traffic.Source{}}
	for i, p := range x.Peaks {
		if i == 0 || p.Budget > 0 {
			a.markPeak(p, "register")
		}
	}
	if x.ScalarPeak != nil {
		a.markPeak(*x.ScalarPeak, "scalar register")
	}
	a.markTraffic()
	for _, loop := range x.HottestLoops() {
		a.tag(loop.Place, tag{Text: "loop"})
	}
	for _, c := range x.Copies {
		a.line(c.Place)
	}
	a.markNeeds()
	return a
}

func (a *annotations) pathOf(at traffic.Place) string {
	return cmp.Or(a.Sources[at.File].Path, at.File)
}

// line returns the line at a place, which is shown from then on if the place is known and there is room.
func (a *annotations) line(at traffic.Place) *sourceLine {
	if at.Line <= 0 || a.count == mostLines && a.idOf(at) == "" {
		return &sourceLine{}
	}
	path := a.pathOf(at)
	if a.lines[path] == nil {
		a.files, a.lines[path], a.source[path] = append(a.files, path), map[int]*sourceLine{}, a.Sources[at.File]
	}
	if a.lines[path][at.Line] == nil {
		a.lines[path][at.Line] = &sourceLine{ID: fmt.Sprintf("%s-%d-%d", a.id, slices.Index(a.files, path)+1, at.Line)}
		a.count++
	}
	return a.lines[path][at.Line]
}

// idOf returns the id of the row that shows a place, or "".
func (a *annotations) idOf(at traffic.Place) string {
	if line := a.lines[a.pathOf(at)][at.Line]; line != nil {
		return line.ID
	}
	return ""
}

func (a *annotations) tag(at traffic.Place, t tag) {
	if line := a.line(at); !slices.Contains(line.Tags, t) {
		line.Tags = append(line.Tags, t)
	}
}

func (a *annotations) markPeak(p advice.Pressure, unit string) {
	a.tag(p.Place, tag{"peak: " + phrase.Count(p.Peak, unit), "peak"})
	const leastShare = 20 // a smaller part of the peak only gets its line shown
	for _, h := range p.Holders {
		a.line(h.Place)
		if h.Registers*leastShare >= p.Peak {
			a.tag(h.Place, tag{phrase.Count(h.Registers, unit) + ": " + advice.Holding(h), "holder"})
		}
	}
}

// markTraffic shades the lines that hold accesses. Any traffic in a loop is hotter than all outside one.
func (a *annotations) markTraffic() {
	most := 1
	for _, s := range a.Sites {
		line := a.line(s.Place)
		if s.Depth > 0 {
			line.InLoops += s.Ops()
		} else {
			line.Outside += s.Ops()
		}
		most = max(most, line.InLoops)
		for _, frame := range s.Inlined {
			a.line(frame.CalledAt)
		}
	}
	for _, s := range a.Sites {
		line := a.line(s.Place)
		line.Heat = 1
		if line.InLoops > 0 {
			line.Heat = 2 + (hottest-2)*line.InLoops/most
		}
	}
}

// markNeeds gives bars to the lines that are shown. It adds the lines that need most, if they have text.
func (a *annotations) markNeeds() {
	if len(a.Peaks) == 0 {
		return
	}
	places := slices.SortedFunc(maps.Keys(a.Needs), func(p, q traffic.Place) int {
		return cmp.Or(a.Needs[q].Vectors-a.Needs[p].Vectors, p.Compare(q))
	})
	vectors, scalars, limit := 1, 1, a.Peaks[0].Limit
	for _, p := range a.Peaks {
		vectors = max(vectors, p.Limit)
		if p.Budget == 0 {
			limit = p.Limit
		}
	}
	for _, need := range a.Needs {
		vectors, scalars = max(vectors, need.Vectors), max(scalars, need.Scalars)
	}
	for _, at := range places {
		if a.idOf(at) == "" && a.Text(at) == "" {
			continue
		}
		line, need := a.line(at), a.Needs[at]
		if line.Vectors != nil { // the line table spells the file in two ways
			continue
		}
		line.Vectors = &bar{need.Vectors, cmp.Or(need.Budget, limit), vectors}
		if p := a.ScalarPeak; p != nil {
			line.Scalars = &bar{need.Scalars, p.Limit, max(scalars, p.Limit)}
		}
	}
}

func (a *annotations) listings() (all []sourceListing) {
	for _, path := range a.files {
		l := sourceListing{Path: path, Lines: excerpt(a.source[path].Lines, a.lines[path])}
		l.HasVectors, l.HasScalars, l.HasTraffic = len(a.Needs) > 0, len(a.Needs) > 0 && a.ScalarPeak != nil, len(a.Sites) > 0
		if len(a.Peaks) == 1 {
			l.Limit = a.Peaks[0].Limit
		}
		if l.HasScalars {
			l.ScalarLimit = a.ScalarPeak.Limit
		}
		all = append(all, l)
	}
	return all
}

// excerpt returns the marked lines of a file, and some around each if there is text.
func excerpt(text []string, marked map[int]*sourceLine) (lines []sourceLine) {
	const context = 2
	next := 1
	for _, center := range slices.Sorted(maps.Keys(marked)) {
		first, last := center, center
		if center <= len(text) {
			first, last = center-context, min(center+context, len(text))
		}
		if first > next && lines != nil && text != nil {
			lines = append(lines, sourceLine{})
		}
		for next = max(next, first); next <= last; next++ {
			line := *cmp.Or(marked[next], &sourceLine{})
			line.Number = next
			if next <= len(text) {
				line.Text = strings.ReplaceAll(text[next-1], "\t", "    ")
			}
			lines = append(lines, line)
		}
	}
	return lines
}

package html

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/trend"
	"github.com/spillstat/spillstat/internal/render"
)

// A timeline is the plot of a course. It is plain SVG, so it needs no script. The records are evenly
// spaced across it, however many commits lie between two.
type timeline struct {
	Title, Caption string
	Badge          cell
	Most           int
	First, Last    string // the ends of the axis

	Known     string // a path through the records of neighbouring commits
	Unknown   string // a path over the commits that have none
	Bands     string // a path around the same stretches
	Moves     []move // newest first
	Compilers []compilerMark
}

// mostRecent is how many moves are listed under a plot before a reader asks for the rest.
const mostRecent = 3

// Recent returns the moves that are listed at first.
func (t timeline) Recent() []move { return t.Moves[:min(len(t.Moves), mostRecent)] }

// Earlier returns the others.
func (t timeline) Earlier() []move { return t.Moves[len(t.Recent()):] }

// A move is a step of a timeline.
type move struct {
	X, Y    float64
	Riser   string // a path from the figure before, or empty
	Tone    render.Tone
	IsHarm  bool
	Commit  string // or the range of those that may be the cause
	Figures string
	Subject string
	Link    string  // to its rows, or empty
	Label   string  // the commit, or the number of those
	LabelX  float64 // 0 if the plot has no room for its label

	size int
}

type compilerMark struct {
	X     float64
	Title string
}

// The corners of a timeline's axes, which timeline.html draws too.
const plotLeft, plotRight, plotTop, plotBottom, plotWidth = 44.0, 388.0, 40.0, 140.0, 400.0

var standingBadges = map[trend.Standing]cell{
	trend.Harm: {Text: "worse", Tone: bad}, trend.Undone: {Text: "was worse", Tone: doubt},
	trend.Gain: {Text: "better", Tone: good}, trend.Neutral: {Text: "moved", Tone: notable},
}

// A plotter draws one course.
type plotter struct {
	*trend.Course
	of   *trend.Trend
	most int
}

func newTimeline(t *trend.Trend, c *trend.Course) timeline {
	p := plotter{Course: c, of: t, most: 1}
	for _, l := range c.Levels {
		p.most = max(p.most, l.Figure)
	}
	first, last := c.Records[0], c.Records[len(c.Records)-1]
	end := func(at int) string { return p.commit(at) + " " + t.Commits[at].Date.Format(time.DateOnly) }
	line := timeline{Most: p.most, First: end(first), Last: end(last)}
	line.Known, line.Unknown, line.Bands = p.paths()
	for i := len(c.Levels) - 1; i > 0; i-- {
		line.Moves = append(line.Moves, p.move(c.Levels[i-1], c.Levels[i]))
	}
	placeLabels(line.Moves)
	for _, s := range t.Steps {
		i, isRecord := slices.BinarySearch(c.Records, s.At)
		if isRecord && s.Compilers != nil {
			line.Compilers = append(line.Compilers, compilerMark{p.x(i), s.Compilers[0].Head + " from " + p.commit(s.At)})
		}
	}
	return line
}

// commit abbreviates an id as far as git does, since a plot has little room.
func (p plotter) commit(at int) string { return p.of.Commits[at].ID[:7] }

func scale(from, to float64, value, whole int) float64 {
	return math.Round(10*(from+(to-from)*float64(value)/float64(max(whole, 1)))) / 10
}

// x places the record with an index.
func (p plotter) x(i int) float64 { return scale(plotLeft, plotRight, i, len(p.Records)-1) }

func (p plotter) y(l trend.Level) float64 { return scale(plotBottom, plotTop, l.Figure, p.most) }

// followsGap reports whether the commit before the record with an index has none.
func (p plotter) followsGap(i int) bool { return i > 0 && p.Records[i]-p.Records[i-1] > 1 }

func (p plotter) text(l trend.Level) string {
	switch {
	case p.Kernel == nil:
		return fmt.Sprint(l.Figure)
	case l.Kernel == nil:
		return absent
	}
	return render.FigureOf(l.Kernel, p.Metric)
}

const absent = "absent"

func (p plotter) isDrawn(l trend.Level) bool { return p.text(l) != absent && p.text(l) != unknown }

// paths returns those of a [timeline]. A record that stands alone is a line of no length, which its
// round ends make a dot.
func (p plotter) paths() (known, unrecorded, bands string) {
	var solid, dotted, shaded strings.Builder
	levels, before := p.Levels, trend.Level{}
	for i, at := range p.Records {
		if len(levels) > 1 && levels[1].At == at {
			levels = levels[1:]
		}
		l, x := levels[0], p.x(i)
		isJoined := i > 0 && p.isDrawn(before)
		goesOn := i+1 < len(p.Records) && !p.followsGap(i+1) && (len(levels) == 1 || levels[1].At != p.Records[i+1])
		if p.followsGap(i) {
			fmt.Fprintf(&shaded, "M%g %gH%gV%gH%gz", p.x(i-1), plotTop, x, plotBottom, p.x(i-1))
		}
		switch {
		case !p.isDrawn(l):
		case isJoined && p.followsGap(i):
			fmt.Fprintf(&dotted, "M%g %gL%g %g", p.x(i-1), p.y(before), x, p.y(l))
			fallthrough
		case !isJoined:
			fmt.Fprintf(&solid, "M%g %gh0", x, p.y(l))
		case l.At == at:
			fmt.Fprintf(&solid, "H%gV%g", x, p.y(l))
		case !goesOn:
			fmt.Fprintf(&solid, "H%g", x)
		}
		before = l
	}
	return solid.String(), dotted.String(), shaded.String()
}

func (p plotter) move(from, to trend.Level) move {
	i, _ := slices.BinarySearch(p.Records, to.At)
	m := move{
		X: p.x(i), Y: p.y(to), Tone: standingBadges[to.Move].Tone, IsHarm: to.Move == trend.Harm,
		Commit: p.commit(to.At), Figures: p.text(from) + " → " + p.text(to), Subject: p.of.Commits[to.At].Subject,
		size: max(from.Figure, to.Figure) - min(from.Figure, to.Figure),
	}
	m.Label = m.Commit
	if since := p.Records[i-1]; p.followsGap(i) {
		m.Commit = p.commit(since) + ".." + m.Commit
		m.Label = phrase.Count(to.At-since, "commit")
		m.Subject = "any of " + m.Label
	} else if p.isDrawn(from) && p.isDrawn(to) {
		m.Riser = fmt.Sprintf("M%g %gV%g", m.X, p.y(from), m.Y)
	}
	if to.Listed {
		m.Link = linkToRows(p.of, p.Course, from, to)
	}
	return m
}

// placeLabels puts a label over each move that has room: first the harms, and of those the largest.
func placeLabels(moves []move) {
	const letter = 7.4 // the width of one
	byWeight := make([]*move, len(moves))
	for i := range moves {
		byWeight[i] = &moves[i]
	}
	weight := func(m *move) int {
		if m.IsHarm {
			return m.size + math.MaxInt32/2
		}
		return m.size
	}
	slices.SortStableFunc(byWeight, func(a, b *move) int { return weight(b) - weight(a) })
	var taken [][2]float64
	for _, m := range byWeight {
		half := letter * float64(max(len(m.Label), len([]rune(m.Figures)))+1) / 2
		x := math.Round(min(max(m.X, half), plotWidth-half))
		if !slices.ContainsFunc(taken, func(t [2]float64) bool { return x-half < t[1] && t[0] < x+half }) {
			m.LabelX = x
			taken = append(taken, [2]float64{x - half, x + half})
		}
	}
}

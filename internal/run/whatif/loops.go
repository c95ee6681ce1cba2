//go:build linux

package whatif

// This file chooses the loops whose unrolling is changed.

import (
	"slices"

	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/internal/run/whatif/srcedit"
)

// mostLoops is how many loops are tried, in each direction.
const mostLoops = 4

// An unrolling is a loop with the count that it is to get.
type unrolling struct {
	srcedit.Loop
	count int
}

func unroll(u unrolling) Change {
	return Change{InSource: srcedit.Pragma(u.count) + " at " + u.Place(), edits: []srcedit.Edit{u.Unroll(u.count)}, loops: []unrolling{u}}
}

// A blame adds up what speaks against each loop.
type blame struct {
	loops  []srcedit.Loop
	weight map[srcedit.Loop]int
}

func (p *planner) blame(b *blame, at traffic.Place, weight int) {
	if at.Line == 0 || p.project == nil {
		return
	}
	f := p.project.File(p.nameOf(at.File))
	if f == nil {
		return
	}
	for _, l := range f.LoopsAround(at.Line) {
		if b.weight[l] == 0 {
			b.loops = append(b.loops, l)
		}
		b.weight[l] += max(weight, 1)
	}
}

// blameSite blames the loops around an access, and around the calls that were inlined for it.
func (p *planner) blameSite(b *blame, site traffic.Site, weight int) {
	p.blame(b, site.Place, weight)
	for _, frame := range site.Inlined {
		p.blame(b, frame.CalledAt, weight)
	}
}

// worst returns the most blamed loops that do not have a count yet, with that count.
func (b *blame) worst(count int) (worst []unrolling) {
	slices.SortStableFunc(b.loops, func(x, y srcedit.Loop) int { return b.weight[y] - b.weight[x] })
	for _, l := range b.loops {
		if l.Count != count && len(worst) < mostLoops {
			worst = append(worst, unrolling{l, count})
		}
	}
	return worst
}

// blamedLoops returns the loops to roll up, since their unrolling keeps many values under way, and those to
// unroll whole, since their counter indexes an array in scratch.
func (p *planner) blamedLoops() []unrolling {
	const mostSites = 12
	crowded, indexing := blame{weight: map[srcedit.Loop]int{}}, blame{weight: map[srcedit.Loop]int{}}
	if p.isShort && p.peaks != nil {
		peak := p.peaks[0]
		movable := 0 // values that are state stay however the loops are unrolled
		for _, h := range peak.Holders {
			if h.Kind != traffic.Carried && h.Kind != traffic.Accumulator && h.Kind != traffic.Idle {
				p.blame(&crowded, h.Place, h.Registers)
				movable += h.Registers
			}
		}
		p.blame(&crowded, peak.Place, movable/2)
		p.blame(&crowded, peak.Loop, movable/2)
		for _, site := range p.profile.Sites[:min(len(p.profile.Sites), mostSites)] {
			p.blameSite(&crowded, site, movable/mostSites)
		}
		if movable < (peak.Peak-peak.Limit)/2 {
			crowded.loops = nil
		}
	}
	for _, site := range p.profile.Sites {
		if site.Cause == traffic.Private && site.Indexed {
			p.blameSite(&indexing, site, site.Ops())
		}
	}
	return append(crowded.worst(1), indexing.worst(srcedit.Whole)...)
}

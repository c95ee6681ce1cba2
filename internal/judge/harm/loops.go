package harm

// This file tells which loop of the head was which of the base.

import (
	"cmp"
	"math"
	"slices"

	"github.com/spillstat/spillstat/internal/model/mix"
)

// Partners returns, for each region of the head, its region in the base, or -1. It keeps their
// order, and pairs those that are most alike.
func (c Comparison) Partners() []int {
	const mostCompared = 1 << 16
	base, head := c.Base.Regions, c.Head.Regions
	partners := slices.Repeat([]int{-1}, len(head))
	if slices.EqualFunc(base, head, isPlacedAlike) || len(base)*len(head) > mostCompared {
		for i := range min(len(base), len(head)) {
			if isPlacedAlike(base[i], head[i]) {
				partners[i] = i
			}
		}
		return partners
	}
	// best[b][h] is the greatest sum of likenesses among the regions from b and h on.
	best := make([][]float64, len(base)+1)
	for b := len(base); b >= 0; b-- {
		best[b] = make([]float64, len(head)+1)
		for h := len(head) - 1; h >= 0 && b < len(base); h-- {
			best[b][h] = max(best[b+1][h], best[b][h+1], best[b+1][h+1]+likeness(base[b], head[h]))
		}
	}
	for b, h := 0, 0; b < len(base) && h < len(head); {
		switch like := likeness(base[b], head[h]); {
		case like > 0 && best[b][h] == best[b+1][h+1]+like:
			partners[h] = b
			b, h = b+1, h+1
		case best[b][h] == best[b+1][h]:
			b++
		default:
			h++
		}
	}
	return partners
}

func isPlacedAlike(a, b mix.Region) bool { return a.Depth == b.Depth && a.IsLoop == b.IsLoop }

// likeness is above 0 for two regions that can pair, and greatest for equal ones.
func likeness(a, b mix.Region) float64 {
	if a.IsLoop != b.IsLoop {
		return 0
	}
	shared := min(a.Instructions, b.Instructions)
	size := float64(shared) / float64(max(a.Instructions, b.Instructions, 1))
	both, either := 1.0, 1.0
	for _, c := range a.Counts {
		other := b.Count(func(k mix.Kind) bool { return k == c.Kind })
		both, either = both+float64(min(c.N, other)), either+float64(c.N-min(c.N, other))
	}
	either += float64(b.Count(func(mix.Kind) bool { return true }))
	return (0.1 + size + both/either) * math.Sqrt(float64(1+shared)) / float64(1+max(a.Depth-b.Depth, b.Depth-a.Depth))
}

// A Move is a region whose mix differs. A side that lacks it has the index -1, and an empty mix.
type Move struct {
	BaseRegion, HeadRegion int
	Before, After          mix.Region
}

// size is how many instructions came or went, at least.
func (m Move) size() int {
	var moved mix.Mix
	moved.Add(m.After.Mix)
	for _, c := range m.Before.Counts {
		moved.Note(c.Kind, -c.N)
	}
	kinds := 0
	for _, c := range moved.Counts {
		kinds += max(c.N, -c.N)
	}
	return max(kinds, m.After.Instructions-m.Before.Instructions, m.Before.Instructions-m.After.Instructions)
}

// Moves returns the regions that moved most. An instruction counts four times for each loop around it.
func (c Comparison) Moves(most int) (moves []Move) {
	if c.Head == nil {
		return nil
	}
	taken := make([]bool, len(c.Base.Regions))
	for h, b := range c.Partners() {
		m := Move{BaseRegion: b, HeadRegion: h, After: c.Head.Regions[h]}
		if b >= 0 {
			m.Before, taken[b] = c.Base.Regions[b], true
		}
		moves = append(moves, m)
	}
	for b, r := range c.Base.Regions {
		if !taken[b] {
			moves = append(moves, Move{BaseRegion: b, HeadRegion: -1, Before: r})
		}
	}
	moves = slices.DeleteFunc(moves, func(m Move) bool { return m.size() == 0 })
	weight := func(m Move) int { return m.size() << min(2*max(m.Before.Depth, m.After.Depth), 8) }
	slices.SortStableFunc(moves, func(a, b Move) int { return cmp.Compare(weight(b), weight(a)) })
	return moves[:min(len(moves), most)]
}

// A place is a region that both sides have, with the regions inside it that only one has.
type place struct {
	base, head mix.Mix
	region     int // of the head
	inLoop     bool
}

// byPlace returns the places. A kind of work has taken that of another only if both happened in one.
func (p *pair) byPlace() []place {
	if p.places != nil {
		return p.places
	}
	partners := p.Partners()
	partners[0] = 0
	baseOwners, headOwners := map[int]int{}, map[int]int{}
	for h, b := range partners {
		if _, taken := baseOwners[b]; b >= 0 && !taken {
			baseOwners[b], headOwners[h] = len(p.places), len(p.places)
			p.places = append(p.places, place{region: h, inLoop: p.Head.Regions[h].Depth > 0})
		}
	}
	distribute(p.Base, baseOwners, func(at int, m mix.Mix) { p.places[at].base.Add(m) })
	distribute(p.Head, headOwners, func(at int, m mix.Mix) { p.places[at].head.Add(m) })
	return p.places
}

// distribute gives each region to its place, or else to that of the nearest region around it.
func distribute(k *mix.Kernel, owners map[int]int, give func(place int, m mix.Mix)) {
	type open struct{ depth, place int }
	var around []open
	for i, r := range k.Regions {
		for len(around) > 0 && (!r.IsLoop || around[len(around)-1].depth >= r.Depth) {
			around = around[:len(around)-1]
		}
		at, hasOwn := owners[i]
		if !hasOwn && len(around) > 0 {
			at = around[len(around)-1].place
		}
		around = append(around, open{r.Depth, at})
		give(at, r.Mix)
	}
}

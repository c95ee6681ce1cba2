package trend

import (
	"cmp"
	"slices"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
)

// A Track is one kernel of one target through the commits, under whatever names.
type Track struct {
	Points []Point
	// Moved holds the metrics that moved, once for each time.
	Moved []metrics.Metric
}

// A Point is a kernel as it was from one commit until the next point.
type Point struct {
	At      int              // the index of the commit
	Kernels []metrics.Kernel // one for each unit that emitted it; none once it is removed
}

// Kernel returns the kernel as it last was.
func (t *Track) Kernel() *metrics.Kernel {
	for _, p := range slices.Backward(t.Points) {
		if len(p.Kernels) > 0 {
			return &p.Kernels[0]
		}
	}
	return nil
}

// Gravest returns the metric that matters most among those that moved. Some must have.
func (t *Track) Gravest() metrics.Metric {
	return slices.MaxFunc(t.Moved, func(a, b metrics.Metric) int { return cmp.Compare(weight(a), weight(b)) })
}

// weight puts spills first, since they are what most people look for.
func weight(m metrics.Metric) int {
	if m.Info().SpillOf != "" {
		return 1000
	}
	return m.Info().Gravity
}

func (t *Track) note(c *diff.Change) { t.Moved = append(t.Moved, c.Moved...) }

// Worst returns the one of the point's kernels that has the worst figure for m. It is nil if the
// kernel is removed.
func (p *Point) Worst(m metrics.Metric) (worst *metrics.Kernel) {
	for i := range p.Kernels {
		figure, _ := p.Kernels[i].Bounds(m)
		other, _ := cmp.Or(worst, &p.Kernels[i]).Bounds(m)
		if worst == nil || figure != other && figure < other == m.Info().LowerIsWorse {
			worst = &p.Kernels[i]
		}
	}
	return worst
}

// Moving returns the tracks whose figures moved: by the gravest metric, and then the most often.
func (t *Trend) Moving() []*Track {
	moving := slices.DeleteFunc(slices.Clone(t.Tracks), func(track *Track) bool { return track.Moved == nil })
	slices.SortStableFunc(moving, func(a, b *Track) int {
		return cmp.Or(cmp.Compare(weight(b.Gravest()), weight(a.Gravest())), cmp.Compare(len(b.Moved), len(a.Moved)))
	})
	return moving
}

// A Count is a number of kernels, from one commit on.
type Count struct{ At, Kernels int }

// Spilling returns, for each target, how the number of kernels that are known to spill moved.
func (t *Trend) Spilling() map[string][]Count {
	moves := map[string][]Count{}
	for _, track := range t.Tracks {
		name, before := track.Kernel().Target, 0
		for _, p := range track.Points {
			now := 0
			if slices.ContainsFunc(p.Kernels, func(k metrics.Kernel) bool { return rule.Spills(&k) }) {
				now = 1
			}
			moves[name] = append(moves[name], Count{p.At, now - before})
			before = now
		}
	}
	for name, all := range moves {
		slices.SortStableFunc(all, func(a, b Count) int { return cmp.Compare(a.At, b.At) })
		sums := []Count{{At: all[0].At}}
		for _, move := range all {
			last := sums[len(sums)-1]
			if move.At != last.At && move.Kernels != 0 {
				sums = append(sums, Count{move.At, last.Kernels})
			}
			sums[len(sums)-1].Kernels += move.Kernels
		}
		moves[name] = sums
	}
	return moves
}

type trackKey struct{ name, variant string }

func keyOf(k *metrics.Kernel) trackKey {
	if k == nil {
		return trackKey{}
	}
	return trackKey{k.Name, k.Variant}
}

// extend gives a point to the track of each kernel that differs from the last record.
func (t *Trend) extend(last *lastRecord, at int, before, after []metrics.Kernel) {
	pointOf := func(track *Track) *Point {
		if len(track.Points) == 0 || track.Points[len(track.Points)-1].At != at {
			track.Points = append(track.Points, Point{At: at})
		}
		return &track.Points[len(track.Points)-1]
	}
	for i := range before {
		if track := last.tracks[keyOf(&before[i])]; track != nil {
			pointOf(track)
		}
	}
	for i := range after {
		key := keyOf(&after[i])
		if last.tracks[key] == nil {
			last.tracks[key] = &Track{}
			t.Tracks = append(t.Tracks, last.tracks[key])
		}
		p := pointOf(last.tracks[key])
		p.Kernels = append(p.Kernels, after[i])
	}
}

package trend

import (
	"cmp"
	"slices"

	"github.com/spillstat/spillstat/metrics"
)

// A Track is one kernel of one target and job through the commits, under whatever names.
type Track struct {
	Points []Point

	series  *series
	changes []Change
}

// A Point is a kernel as it was from one commit until the next point.
type Point struct {
	At      int              // the index of the commit
	Kernels []metrics.Kernel // one for each unit that emitted it; none once it is removed
}

// kernel returns the kernel as it last was.
func (t *Track) kernel() *metrics.Kernel {
	for _, p := range slices.Backward(t.Points) {
		if len(p.Kernels) > 0 {
			return &p.Kernels[0]
		}
	}
	return nil
}

// worst returns the one of the point's kernels that has the worst figure for m. It is nil if the
// kernel is removed.
func (p *Point) worst(m metrics.Metric) (worst *metrics.Kernel) {
	for i := range p.Kernels {
		figure, _ := p.Kernels[i].Bounds(m)
		other, _ := cmp.Or(worst, &p.Kernels[i]).Bounds(m)
		if worst == nil || figure != other && figure < other == m.Info().LowerIsWorse {
			worst = &p.Kernels[i]
		}
	}
	return worst
}

type trackKey struct{ name, variant string }

func keyOf(k *metrics.Kernel) trackKey {
	if k == nil {
		return trackKey{}
	}
	return trackKey{k.Name, k.Variant}
}

// extend gives a point to the track of each kernel that differs from the last record.
func (t *Trend) extend(last *series, at int, before, after []metrics.Kernel) {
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
			last.tracks[key] = &Track{series: last}
			t.Tracks = append(t.Tracks, last.tracks[key])
		}
		p := pointOf(last.tracks[key])
		p.Kernels = append(p.Kernels, after[i])
	}
}

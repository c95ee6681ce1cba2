package trend

import (
	"maps"
	"slices"

	"github.com/spillstat/spillstat/internal/judge/pairing"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/symbol"
	"github.com/spillstat/spillstat/internal/repo/history"
	"github.com/spillstat/spillstat/metrics"
)

// A Course is one figure through the records of one target and job.
type Course struct {
	history.Key
	Records []int   // the indices of the recorded commits; nothing is known of those between
	Levels  []Level // the first is at the first record

	// These are for the course of a kernel.
	Kernel   *metrics.Kernel // as it last was
	Metric   metrics.Metric
	Standing Standing
}

// A Level is a figure that the records have from one commit until the next level.
type Level struct {
	At     int
	Figure int             // or its lower bound
	Kernel *metrics.Kernel // in the course of a kernel, nil while the build lacks it
	Move   Standing        // from the level before
	Listed bool            // a step has the change that led to it
}

// Moving returns the courses of the most kernels whose moves matter most, and counts all that moved.
// Harms that still stand are first, and a new kernel that spills is one. Within a standing, the first
// few instances of each template go before the rest, so that one template cannot crowd out the others.
func (t *Trend) Moving(most int) (courses []Course, total int) {
	type ranked struct {
		track  *Track
		metric metrics.Metric
		keys   []int // the standing, 1 for a surplus instance, and the severity
	}
	order := func(a, b ranked) int { return slices.Compare(a.keys, b.keys) }
	var all []ranked
	for _, track := range t.Tracks {
		var moves []ranked
		for _, c := range track.changes {
			if m, ok := c.metric(); ok {
				moves = append(moves, ranked{track, m, append([]int{int(c.standing(m)), 0}, c.severity()...)})
			}
		}
		if moves != nil {
			all = append(all, slices.MinFunc(moves, order))
		}
	}
	slices.SortStableFunc(all, order)
	const mostInstances = 2
	instances := map[string]int{}
	for _, r := range all {
		function, _ := symbol.Split(t.Enums.Short(r.track.kernel().Name))
		instances[function]++
		if instances[function] > mostInstances {
			r.keys[1] = 1
		}
	}
	slices.SortStableFunc(all, order)
	for _, r := range all[:min(len(all), most)] {
		course := r.track.course(r.metric)
		course.Standing = Standing(r.keys[0])
		courses = append(courses, course)
	}
	return courses, len(all)
}

func (t *Track) course(m metrics.Metric) Course {
	c := Course{Key: t.series.key, Records: t.series.records, Kernel: t.kernel(), Metric: m}
	if t.Points[0].At != c.Records[0] {
		c.Levels = []Level{{At: c.Records[0], Move: Neutral}}
	}
	for _, p := range t.Points {
		l := Level{At: p.At, Kernel: p.worst(m), Move: Neutral}
		if l.Kernel != nil {
			l.Figure, _ = l.Kernel.Bounds(m)
		}
		if c.Levels != nil {
			before := c.Levels[len(c.Levels)-1].Kernel
			if haveOneFigure(before, l.Kernel, m) {
				continue
			}
			l.Move = moveBetween(before, l.Kernel, m)
			l.Listed = slices.ContainsFunc(t.changes, func(c Change) bool { return c.At == p.At })
		}
		c.Levels = append(c.Levels, l)
	}
	return c
}

// haveOneFigure reports whether two kernels have the same bounds for m, or are both nil.
func haveOneFigure(a, b *metrics.Kernel, m metrics.Metric) bool {
	if a == nil || b == nil {
		return a == b
	}
	aLeast, aMost := a.Bounds(m)
	bLeast, bMost := b.Bounds(m)
	return aLeast == bLeast && aMost == bMost
}

// moveBetween judges the move of m. One of the kernels may be nil.
func moveBetween(before, after *metrics.Kernel, m metrics.Metric) Standing {
	switch {
	case before == nil && m == rule.SpillMetric(after) && rule.Spills(after):
		return Harm
	case before == nil || after == nil:
		return Neutral
	case m.Info().Mixed && harms(before, after, m):
		return Harm
	case m.Info().Mixed && harms(after, before, m):
		return Gain
	}
	sign, _ := pairing.Direction(before, after, m)
	return standingOf(m, sign)
}

// Spilling returns, for each target and job, the course of how many kernels are known to spill.
func (t *Trend) Spilling() (courses []Course) {
	moves := map[*series]map[int]int{} // by commit
	for _, track := range t.Tracks {
		if moves[track.series] == nil {
			moves[track.series] = map[int]int{}
		}
		before := 0
		for _, p := range track.Points {
			now := 0
			if slices.ContainsFunc(p.Kernels, func(k metrics.Kernel) bool { return rule.Spills(&k) }) {
				now = 1
			}
			moves[track.series][p.At] += now - before
			before = now
		}
	}
	byKey := func(a, b *series) int { return a.key.Compare(b.key) }
	for _, s := range slices.SortedFunc(maps.Keys(moves), byKey) {
		count := moves[s][s.records[0]]
		c := Course{Key: s.key, Records: s.records, Levels: []Level{{At: s.records[0], Figure: count, Move: Neutral}}}
		for _, at := range s.records[1:] {
			if move := moves[s][at]; move != 0 {
				count += move
				c.Levels = append(c.Levels, Level{At: at, Figure: count, Move: standingOf(metrics.VGPRSpill, move), Listed: true})
			}
		}
		courses = append(courses, c)
	}
	return courses
}

package scan

import (
	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/internal/read/walk"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// joinNamed is like join, and first gives the kernels of each file their origin.
func (s *Scanner) joinNamed(at walk.Place, shape walk.Shape, parts []*walk.Part[result]) result {
	for _, part := range parts {
		if s.Origins && shape.HoldsFiles() {
			part.Result.setOrigin(part.Place.Name, shape == walk.Folder)
		}
	}
	return join(at, shape, parts)
}

// finish returns the report for the result of a whole input.
func (s *Scanner) finish(r result, name string) *report.Report {
	if s.Origins {
		r.setOrigin(name, true)
	}
	out := r.report(name)
	if s.Origins && len(r.unnamed) > 0 {
		last := &metrics.Origin{Find: findAllocations(func(p *traffic.Profile) []traffic.Allocation { return r.unnamed.At(p.Start) })}
		for i := range out.Kernels {
			out.Kernels[i].Origin = chained(out.Kernels[i].Origin, last)
		}
	}
	return out
}

// setOrigin names a file that is around the kernels of r. The innermost such file holds them, and the
// innermost one on disk leads to them.
func (r *result) setOrigin(name string, onDisk bool) {
	for _, g := range r.groups {
		origin := &metrics.Origin{File: name, HasCode: g.source <= fromBinary}
		for _, run := range g.runs {
			for i := range run {
				k := &run[i]
				if k.Origin == nil {
					k.Origin = origin
				}
				if k.Origin.File == "" {
					k.Origin.File = name
				}
				if onDisk && k.Origin.Path == "" {
					k.Origin.Path = name
				}
			}
		}
	}
	for i := range r.stored {
		r.stored[i].result.setOrigin(name, onDisk)
	}
}

// chained returns the origins of first, and then those of next. It changes neither.
func chained(first, next *metrics.Origin) *metrics.Origin {
	if first == nil {
		return next
	}
	if next == nil || next.Find == nil && next.Next == nil {
		return first
	}
	joined := *first
	joined.Next = chained(first.Next, next)
	return &joined
}

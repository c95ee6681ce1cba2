package scan

import (
	"github.com/spillstat/spillstat/internal/read/walk"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// joinNamed is like join, and first gives the kernels of each file their origin.
func (s *Scanner) joinNamed(at walk.Place, shape walk.Shape, parts []*walk.Part[result]) result {
	if s.Origins && shape.HoldsFiles() {
		for _, part := range parts {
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
	return r.report(name)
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

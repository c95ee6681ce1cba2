package scan

import (
	"github.com/spillstat/spillstat/internal/read/walk"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// joinNamed is like join, and first gives the kernels of each file their origin.
func (s *Scanner) joinNamed(at walk.Place, shape walk.Shape, parts []*walk.Part[result]) result {
	for _, part := range parts {
		switch {
		case !s.Origins:
		case shape.HoldsFiles():
			part.Result.setOrigin(part.Place.Name, shape == walk.Folder)
		default:
			part.Result.setPart(part.Place.Name)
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

// setPart names a part of a binary that is around the kernels of r, unless a part inside it has done so.
func (r *result) setPart(name string) {
	for _, g := range r.groups {
		for _, run := range g.runs {
			if g.source != fromBinary || run[0].Origin != nil {
				continue
			}
			origin := &metrics.Origin{Part: name, HasCode: true}
			for i := range run {
				run[i].Origin = origin
			}
		}
	}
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

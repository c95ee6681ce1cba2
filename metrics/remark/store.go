package remark

import (
	"github.com/spillstat/spillstat/internal/base/memory"
	"github.com/spillstat/spillstat/metrics"
)

// A kernelStore holds kernels so that growing it copies nothing: in one slice as far
// as their number could be foreseen, and then in pages. Touching fresh memory is a
// large part of the time of a scan.
type kernelStore struct {
	foreseen []metrics.Kernel
	pages    []*[pageSize]metrics.Kernel
	count    int
}

const pageSize = 256

// reserve makes room in an empty store. What stays unused is never written to.
func (s *kernelStore) reserve(kernels int) {
	const most = 1 << 21 // the rest of the log may be about something else
	if s.count == 0 {
		s.foreseen = memory.Make[metrics.Kernel](min(kernels, most))
	}
}

func (s *kernelStore) add(name string) int {
	if beyond := s.count - len(s.foreseen); beyond >= 0 && beyond%pageSize == 0 {
		s.pages = append(s.pages, new([pageSize]metrics.Kernel))
	}
	s.at(s.count).Name = name
	s.count++
	return s.count - 1
}

func (s *kernelStore) at(i int) *metrics.Kernel {
	if i < len(s.foreseen) {
		return &s.foreseen[i]
	}
	i -= len(s.foreseen)
	return &s.pages[i/pageSize][i%pageSize]
}

// all returns every block, with those of device functions.
func (s *kernelStore) all() []metrics.Kernel {
	all := s.foreseen
	if s.pages != nil {
		// No spare room: the scan of a folder holds the results of thousands of logs.
		all = append(make([]metrics.Kernel, 0, s.count), all...)
		for _, page := range s.pages {
			all = append(all, page[:min(pageSize, s.count-len(all))]...)
		}
	}
	return all[:s.count]
}

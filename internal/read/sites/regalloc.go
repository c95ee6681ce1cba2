package sites

import (
	"io"

	"github.com/spillstat/spillstat/internal/read/buildlog"
)

// log finds the allocator's remarks for the wanted kernels.
func (w wanted) log(text io.Reader) (matches []Match) {
	log := buildlog.Read(text, "", 0)
	for i, pass := range log.Allocated {
		for _, k := range w.like(&log.Forms[0][i]) {
			matches = append(matches, Match{kernel: k, Profile: pass})
		}
	}
	for _, pass := range log.Unnamed {
		matches = append(matches, Match{Profile: pass})
	}
	return matches
}

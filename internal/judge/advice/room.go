package advice

import (
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/metrics"
)

// A Room is the registers that would end a kernel's spills, and what gives a thread so many.
type Room struct {
	Least  int // with fewer, it is sure to go on spilling
	Enough int // with the margin that an allocator takes

	Allows func(threads int) int   // the registers of a thread, if so many must be resident at once
	Waves  func(registers int) int // that a SIMD can hold; nil on NVIDIA
}

// RoomFor reports false unless the kernel lacks registers, on a target that is known. The profile may be nil.
func RoomFor(k *metrics.Kernel, p *traffic.Profile) (Room, bool) {
	if p == nil {
		p = &traffic.Profile{}
	}
	f := facts{k, withoutBuiltIns(*p)}
	l, known := limitOf(k)
	if !known || !f.lacksRegisters() {
		return Room{}, false
	}
	n, bounded := f.needOf()
	r := Room{Least: f.least(metrics.VGPRCount) + 1, Enough: n.all, Allows: l.allows, Waves: l.waves}
	if family := target.FamilyOf(k.Target); !bounded {
		r.Enough = l.most()
	} else if family != nil && family.AGPRs == target.SeparateAGPRs {
		r.Enough = max(n.computed, n.all-n.computed)
	}
	if n.isMeasured() { // with more room, a compiler may also order the code so that less is live
		margin := n.all - n.peak
		r.Least = max(r.Least, r.Enough-2*margin)
	}
	r.Enough = max(r.Enough, r.Least)
	return r, true
}

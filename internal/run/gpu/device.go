//go:build linux

package gpu

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spillstat/spillstat/internal/run/gpu/telemetry"
)

// A State is the verdict on a device.
type State string

// The states. The first four rest on readings.
const (
	Idle     State = "idle"
	Busy     State = "busy"
	Held     State = "held"     // too much VRAM is in use
	Full     State = "full"     // too little is free
	Unknown  State = "unknown"  // it could not be read
	Hidden   State = "hidden"   // by a visibility variable
	Excluded State = "excluded" // by the options
	Unusable State = "unusable"
)

// A Basis says what a claim of idleness rests on.
type Basis string

// The bases.
const (
	ActivityAndVRAM Basis = "activity+vram"
	VRAMOnly        Basis = "vram-only"
)

// A Device is a GPU, what was measured of it, and the verdict.
type Device struct {
	telemetry.Device
	Index *int // the runtime's index under this process's masks; nil if it has none

	Activity    *Activity // nil if no sample answered
	Used, Total *uint64   // bytes of VRAM at the peak of use; both nil if unknown

	State  State
	Reason string // empty if idle
	Locked bool   // by another job
}

// Activity sums up the samples that answered. Figures are in percent.
type Activity struct {
	Peak    float64 `json:"peak"`
	Mean    float64 `json:"mean"`
	Samples int     `json:"samples"`
}

// String returns such as "amd 3 (AMD Instinct MI300X, 0000:45:00.0)".
func (d *Device) String() string {
	name := string(d.Vendor)
	if d.Index != nil {
		name += fmt.Sprint(" ", *d.Index)
	}
	if details := strings.Trim(cmp.Or(d.Model, d.Target)+", "+d.PCI, ", "); details != "" {
		name += " (" + details + ")"
	}
	return name
}

func (d *Device) basis() Basis {
	if d.Activity == nil {
		return VRAMOnly
	}
	return ActivityAndVRAM
}

func (d *Device) add(r telemetry.Reading) {
	if r.Busy != nil {
		a := *cmp.Or(d.Activity, &Activity{})
		d.Activity = &Activity{max(a.Peak, *r.Busy), a.Mean + (*r.Busy-a.Mean)/float64(a.Samples+1), a.Samples + 1}
	}
	if r.Used != nil && (d.Used == nil || *r.Used > *d.Used) {
		d.Used, d.Total = r.Used, r.Total
	}
}

func (d *Device) judge(o *Options) (State, string) {
	if d.Total == nil {
		return Unknown, "its VRAM could not be read"
	}
	maxBusy, maxUsed, minFree := o.limits(d)
	switch used, total := GiB(*d.Used), GiB(*d.Total); {
	case d.Activity != nil && d.Activity.Peak > maxBusy:
		return Busy, fmt.Sprintf("%g%% is over --max-busy %g", d.Activity.Peak, maxBusy)
	case total < minFree:
		return Full, fmt.Sprintf("its size of %.4g GiB can never meet --min-free-gib %.4g", total, minFree)
	case used > maxUsed:
		return Held, fmt.Sprintf("%.4g GiB in use is over --max-used-gib %g", used, maxUsed)
	case total-used < minFree:
		return Full, fmt.Sprintf("%.4g GiB free is under --min-free-gib %.4g", total-used, minFree)
	}
	return Idle, ""
}

// compare ranks two idle devices.
func compare(a, b *Device) int {
	unmeasured := &Activity{Peak: 101} // after any that was measured
	x, y := cmp.Or(a.Activity, unmeasured), cmp.Or(b.Activity, unmeasured)
	return cmp.Or(cmp.Compare(x.Peak, y.Peak), cmp.Compare(x.Mean, y.Mean),
		cmp.Compare(*a.Used, *b.Used), cmp.Compare(*b.Total, *a.Total), cmp.Compare(*a.Index, *b.Index))
}

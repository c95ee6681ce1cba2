//go:build linux

package gpu

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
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
	Index *int // the runtime's index under this process's masks; nil if it has none, as a MIG instance

	Activity    *Activity // nil if no sample answered
	Used, Total *uint64   // bytes of its memory at the peak of use; both nil if unknown
	hostFree    *uint64   // the least that the host had to give an integrated device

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

// Selector returns what names the device in a visibility variable: its runtime index, or the UUID
// of a MIG instance.
func (d *Device) Selector() string {
	if d.Index == nil {
		return d.UUID
	}
	return strconv.Itoa(*d.Index)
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
	if r.HostFree != nil && (d.hostFree == nil || *r.HostFree < *d.hostFree) {
		d.hostFree = r.HostFree
	}
}

func (d *Device) judge(o *Options) (State, string) {
	if d.Total == nil {
		return Unknown, "its VRAM could not be read"
	}
	maxBusy, maxUsed, minFree := o.limits(d)
	used, total := GiB(*d.Used), GiB(*d.Total)
	free := total - used
	if d.hostFree != nil {
		free = min(free, GiB(*d.hostFree+d.CarveOut))
	}
	switch {
	case d.Activity != nil && d.Activity.Peak > maxBusy:
		return Busy, fmt.Sprintf("%g%% is over --max-busy %g", d.Activity.Peak, maxBusy)
	case total < minFree:
		return Full, fmt.Sprintf("its size of %.4g GiB can never meet --min-free-gib %.4g", total, minFree)
	case used > maxUsed:
		return Held, fmt.Sprintf("%.4g GiB in use is over --max-used-gib %g", used, maxUsed)
	case free < minFree:
		return Full, fmt.Sprintf("%.4g GiB free is under --min-free-gib %.4g", free, minFree)
	}
	return Idle, ""
}

// isTooSmall reports whether the device is not idle however long one waits.
func (d *Device) isTooSmall(o *Options) bool {
	if d.Total == nil {
		return false
	}
	_, _, minFree := o.limits(d)
	return GiB(*d.Total) < minFree
}

// compare ranks two idle devices. A card comes before an integrated GPU.
func compare(a, b *Device) int {
	if a.Integrated != b.Integrated && a.Integrated {
		return 1
	} else if a.Integrated != b.Integrated {
		return -1
	}
	unmeasured := &Activity{Peak: 101} // after any that was measured
	x, y := cmp.Or(a.Activity, unmeasured), cmp.Or(b.Activity, unmeasured)
	unnumbered := new(math.MaxInt)
	return cmp.Or(cmp.Compare(x.Peak, y.Peak), cmp.Compare(x.Mean, y.Mean), cmp.Compare(*a.Used, *b.Used), cmp.Compare(*b.Total, *a.Total),
		cmp.Compare(*cmp.Or(a.Index, unnumbered), *cmp.Or(b.Index, unnumbered)))
}

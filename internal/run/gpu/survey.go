//go:build linux

package gpu

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/spillstat/spillstat/internal/run/gpu/telemetry"
)

// A Machine is the result of a survey.
type Machine struct {
	Devices  []*Device
	Sources  []string // "sysfs", and the paths of the tools that answered
	Gaps     []string // why there may be more devices
	Warnings []string

	options    Options
	host       *telemetry.Host
	candidates []*Device // those that are left to sample
}

// Survey lists, samples and judges every device. It reserves none.
func Survey(ctx context.Context, o Options) (*Machine, error) {
	m, err := open(ctx, o)
	if err != nil {
		return nil, err
	}
	return m, m.survey(ctx)
}

func open(ctx context.Context, o Options) (*Machine, error) {
	if err := o.resolve(); err != nil {
		return nil, &Error{Kind: CannotQuery, Details: []string{err.Error()}}
	}
	host := telemetry.Open(ctx, o.Sysroot, o.ROCm, o.Vendor)
	m := &Machine{Sources: host.Sources, Gaps: host.Gaps, options: o, host: host}
	for _, found := range host.Devices {
		d := &Device{Device: found}
		if d.Unusable != "" {
			d.rule(Unusable, d.Unusable)
		}
		m.Devices = append(m.Devices, d)
	}
	m.maskAMD()
	m.maskNVIDIA()
	for _, d := range m.Devices {
		if i := slices.IndexFunc(o.Exclude, func(name string) bool { return d.isNamed(name) || m.parentOf(d).isNamed(name) }); i >= 0 {
			d.rule(Excluded, "by --exclude "+o.Exclude[i])
		}
		if d.Unreadable != "" {
			d.rule(Unknown, d.Unreadable)
		}
		if o.Fits != nil && !o.Fits(d) {
			d.rule(Excluded, "the job cannot use it")
		}
		if d.State == "" {
			m.candidates = append(m.candidates, d)
		}
	}
	m.leaveOutDesktopGPUs()
	return m, ctx.Err()
}

// parentOf returns the GPU of a MIG instance, and any other device itself.
func (m *Machine) parentOf(d *Device) *Device {
	if i := slices.IndexFunc(m.Devices, func(g *Device) bool { return d.Parent != "" && g.UUID == d.Parent }); i >= 0 {
		return m.Devices[i]
	}
	return d
}

// leaveOutDesktopGPUs keeps a job from landing on a processor's small GPU while the card beside it
// is busy. --min-free-gib, if given, decides instead.
func (m *Machine) leaveOutDesktopGPUs() {
	if m.options.MinFreeGiB != nil || !slices.ContainsFunc(m.candidates, func(d *Device) bool { return !d.Integrated }) {
		return
	}
	for _, d := range m.candidates {
		if d.Integrated && GiB(d.CarveOut) < leastGiB {
			d.rule(Excluded, "it is integrated, and the machine has a card")
		}
	}
	m.candidates = slices.DeleteFunc(m.candidates, func(d *Device) bool { return d.State != "" })
}

func (d *Device) isNamed(name string) bool {
	return d.Index != nil && name == strconv.Itoa(*d.Index) || d.PCI != "" && telemetry.PCI(name) == d.PCI || d.uuidStartsWith(name)
}

// survey forgets what was measured, and samples all candidates in the same rounds.
func (m *Machine) survey(ctx context.Context) error {
	for _, d := range m.candidates {
		d.Activity, d.Used, d.Total, d.hostFree = nil, nil, nil, nil
	}
	for round := 0; len(m.candidates) > 0 && round < max(m.options.Samples, 1); round++ {
		if round > 0 {
			if err := sleep(ctx, m.options.Interval); err != nil {
				return err
			}
		}
		m.sample(ctx, m.candidates...)
	}
	for _, d := range m.candidates {
		var err error
		if d.Locked, err = isLocked(m.lockPath(d)); err != nil {
			d.State, d.Reason = Unknown, lockFailure+err.Error()
		}
	}
	for _, failure := range m.host.Failed {
		if !slices.Contains(m.Gaps, failure) && !slices.Contains(m.Warnings, failure) {
			m.Warnings = append(m.Warnings, failure)
		}
	}
	return ctx.Err()
}

// sample adds one reading to each device, and judges it anew.
func (m *Machine) sample(ctx context.Context, devices ...*Device) {
	asked := make([]*telemetry.Device, len(devices))
	for i, d := range devices {
		asked[i] = &d.Device
	}
	for i, reading := range m.host.Read(ctx, asked) {
		devices[i].add(reading)
		devices[i].State, devices[i].Reason = devices[i].judge(&m.options)
	}
}

// ranking returns the devices that are idle and not locked, best first.
func (m *Machine) ranking() []*Device {
	free := slices.DeleteFunc(slices.Clone(m.candidates), func(d *Device) bool { return d.State != Idle || d.Locked })
	slices.SortStableFunc(free, compare)
	return free
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

//go:build linux

package gpu

import (
	"context"
	"os"
	"slices"
	"time"
)

// A Claim is a GPU that was found idle.
type Claim struct {
	Device   Device
	Basis    Basis
	Before   *Activity // nil on the basis VRAMOnly
	Warnings []string

	// Lock keeps other jobs off the device until it is closed here and in every child
	// that inherited it. It is nil in the results of [Pick].
	Lock *os.File

	machine *Machine
}

// Acquire locks the best idle GPU. Inside a job that holds a claim, it returns that claim.
// An error is an [*Error], or ctx's.
func Acquire(ctx context.Context, o Options) (*Claim, error) {
	m, err := open(ctx, o)
	if err != nil {
		return nil, err
	}
	if c := m.inherited(); c != nil {
		return c, nil
	}
	var c *Claim
	err = m.until(ctx, func() bool { c = m.lockBest(ctx); return c != nil })
	return c, err
}

// Pick is like [Acquire], but reserves nothing and returns all that it could take, best first.
func Pick(ctx context.Context, o Options) (ranking []*Claim, err error) {
	m, err := open(ctx, o)
	if err != nil {
		return nil, err
	}
	if c := m.inherited(); c != nil {
		err := c.Close()
		c.Lock = nil
		return []*Claim{c}, err
	}
	err = m.until(ctx, func() bool {
		for _, d := range m.ranking() {
			ranking = append(ranking, m.claim(d, nil))
		}
		return ranking != nil
	})
	return ranking, err
}

// until surveys the machine until take succeeds, waiting cannot help, or the wait is over.
func (m *Machine) until(ctx context.Context, take func() bool) error {
	deadline := time.Now().Add(m.options.Wait)
	for first := true; ; first = false {
		if err := m.survey(ctx); err != nil || take() {
			return err
		}
		refusal := m.Refusal()
		if refusal.Status() != 1 || refusal.tooSmall || time.Until(deadline) <= 0 {
			return refusal
		}
		if first && m.options.Waiting != nil {
			m.options.Waiting(refusal)
		}
		if err := sleep(ctx, min(max(m.options.Interval, 100*time.Millisecond), time.Until(deadline))); err != nil {
			return err
		}
	}
}

// lockBest walks the ranking. Each device that it passes over leaves the ranking.
func (m *Machine) lockBest(ctx context.Context) *Claim {
	for _, d := range m.ranking() {
		switch f, err := lock(m.lockPath(d)); {
		case err != nil:
			d.State, d.Reason = Unknown, lockFailure+err.Error()
		case f == nil:
			d.Locked = true
		default:
			// Work may have begun since the last round.
			m.sample(ctx, d)
			if d.State == Idle {
				return m.claim(d, f)
			}
			_ = f.Close() // nothing was written
		}
	}
	return nil
}

func (m *Machine) claim(d *Device, lock *os.File) *Claim {
	return &Claim{Device: *d, Basis: d.basis(), Before: d.Activity, Warnings: slices.Concat(m.Gaps, m.Warnings), Lock: lock, machine: m}
}

// After samples the device's activity now, in percent, or returns nil if it is unknown. Locks
// bind only those who ask for them, so activity after a job may be a stranger's. A driver
// averages over as much as a second, in which the job's own work still shows.
func (c *Claim) After(ctx context.Context) *float64 {
	d := Device{Device: c.Device.Device}
	c.machine.sample(ctx, &d)
	if d.Activity == nil {
		return nil
	}
	return &d.Activity.Peak
}

// Close gives up this process's share of the lock.
func (c *Claim) Close() error {
	if c.Lock == nil {
		return nil
	}
	return c.Lock.Close()
}

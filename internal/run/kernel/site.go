//go:build linux

package kernel

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/run/backend"
	"github.com/spillstat/spillstat/internal/run/gpu"
	"github.com/spillstat/spillstat/internal/run/gpu/telemetry"
	"github.com/spillstat/spillstat/internal/run/manifest"
	"github.com/spillstat/spillstat/metrics"
)

// A site is the machine as children see it: whole, or narrowed to a claimed GPU.
type site struct {
	env     []string
	locks   []*os.File
	claim   *gpu.Claim // or nil
	devices map[backend.Name]inventory
}

func newSite(env []string, locks []*os.File) *site {
	return &site{env: env, locks: locks, devices: map[backend.Name]inventory{}}
}

// siteFor returns where a case runs. If that is on a GPU, it is the one already claimed if that
// fits, or else a new one. An error has been noted as a gap.
func (r *run) siteFor(ctx context.Context, c *manifest.Case, built builtCode) (*site, error) {
	if r.GPU == nil {
		return r.host, nil
	}
	fitting := func(at *site) []backend.DeviceInfo {
		devices, _ := r.devices(ctx, at, c)
		return slices.DeleteFunc(devices, func(d backend.DeviceInfo) bool { return !d.IsGPU || unfit(c, built, d) != "" })
	}
	gpus := fitting(r.host)
	if len(gpus) == 0 {
		return r.host, nil
	}
	if r.claimed != nil && isAmong(&r.claimed.claim.Device, gpus) && len(fitting(r.claimed)) > 0 {
		return r.claimed, nil
	}
	key := fmt.Sprint(gpus)
	err, asked := r.refused[key]
	if asked {
		return r.host, err
	}
	if err = r.acquire(ctx, gpus); err == nil {
		if len(fitting(r.claimed)) > 0 {
			return r.claimed, nil
		}
		err = fmt.Errorf("%s was claimed, and the runtime does not offer it alone", &r.claimed.claim.Device)
	}
	r.refused[key] = r.judge(ctx, err)
	return r.host, r.refused[key]
}

// acquire first gives up the GPU that is held, so that two runs cannot wait for each other's.
func (r *run) acquire(ctx context.Context, gpus []backend.DeviceInfo) error {
	r.release()
	o := *r.GPU
	o.Fits = func(d *gpu.Device) bool { return isAmong(d, gpus) }
	claim, err := gpu.Acquire(ctx, o)
	if err != nil {
		return err
	}
	env := r.Env
	if env == nil {
		env = os.Environ()
	}
	r.claimed = newSite(claim.Environ(env), append(slices.Clone(r.Locks), claim.Lock))
	r.claimed.claim = claim
	if r.Claimed != nil {
		r.Claimed(claim)
	}
	return nil
}

func (r *run) release() {
	if r.claimed != nil {
		_ = r.claimed.claim.Close() // nothing was written
		r.claimed = nil
	}
}

// judge returns nil, after a warning, if cases may run with no claim: telemetry knows nothing of
// the GPUs, and the user ruled none out.
func (r *run) judge(ctx context.Context, err error) error {
	gap := metrics.Gap{Cause: err.Error()}
	if refusal, ok := errors.AsType[*gpu.Error](err); ok {
		gap.Cure = "--no-lock takes the first GPU that fits, idle or not"
		if refusal.Kind == gpu.NoneIdle || refusal.Kind == gpu.AllLocked {
			gap.Cure = "--wait 10m waits for one; " + gap.Cure
		} else if r.GPU.Exclude == nil && r.GPU.Vendor == "" {
			if refusal.Kind == gpu.NoGPU { // the runtime has just listed one
				err = errors.New(strings.Join(append([]string{"telemetry does not know the runtime's GPU"}, refusal.Details...), "; "))
			}
			r.Warnings = append(r.Warnings, "no GPU was locked, so other work may have shared it: "+err.Error())
			return nil
		}
	}
	if ctx.Err() == nil {
		r.Gaps = append(r.Gaps, gap)
	}
	return err
}

// isAmong goes by PCI address, or by target for an OpenCL driver that gives none.
func isAmong(d *gpu.Device, gpus []backend.DeviceInfo) bool {
	return slices.ContainsFunc(gpus, func(g backend.DeviceInfo) bool {
		if g.PCI == "" {
			return d.Target != "" && d.Target == strings.Split(g.Target, ":")[0]
		}
		return telemetry.Slot(g.PCI) == telemetry.Slot(d.PCI)
	})
}

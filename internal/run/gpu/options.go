//go:build linux

// Package gpu picks an idle GPU and keeps other jobs off it.
//
// [Survey] samples and judges every device. [Pick] ranks the idle ones, and [Acquire] also
// locks the best. Unknown is never zero: a GPU measured idle ranks before one whose
// activity is unknown, and one whose memory is unknown is never picked.
package gpu

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/spillstat/spillstat/internal/run/gpu/telemetry"
	"github.com/spillstat/spillstat/internal/run/toolchain"
)

// A Vendor is a maker of GPUs.
type Vendor = telemetry.Vendor

// The vendors.
const (
	AMD    = telemetry.AMD
	NVIDIA = telemetry.NVIDIA
)

// Options say which GPUs to consider, and what counts as idle. The zero value takes one
// sample of every GPU and applies the default limits.
type Options struct {
	Vendor  Vendor   // empty for all
	Exclude []string // runtime indices, PCI addresses and UUIDs
	// Fits, if not nil, is false for a device that the job cannot use.
	Fits func(*Device) bool

	Samples  int
	Interval time.Duration
	Wait     time.Duration // how long to try again while no GPU is idle and unlocked

	// The limits are inclusive. nil is the default, which depends on the device.
	MaxBusy, MaxUsedGiB, MinFreeGiB *float64

	LockDir string // default: $SPILLRUN_LOCK_DIR, then /tmp/spillrun-locks under the sysroot
	ROCm    string // the first installation to try
	Sysroot string // stands for "/"; default: $SPILLRUN_SYSROOT

	// Waiting, if not nil, is told why a wait begins.
	Waiting func(*Error)
}

// resolve fills in the folders.
func (o *Options) resolve() (err error) {
	o.Sysroot = cmp.Or(o.Sysroot, os.Getenv("SPILLRUN_SYSROOT"))
	for _, dir := range []string{o.Sysroot, o.ROCm} {
		if info, err := os.Stat(dir); dir != "" && (err != nil || !info.IsDir()) {
			return fmt.Errorf("%s is not a folder", dir)
		}
	}
	if o.ROCm != "" && !toolchain.ROCmHolds(o.ROCm, "bin/amd-smi") {
		if err := toolchain.CheckROCm(o.ROCm); err != nil {
			return err
		}
	}
	// Not $TMPDIR, which schedulers make private to a job.
	shared := filepath.Join(cmp.Or(o.Sysroot, "/"), "tmp/spillrun-locks")
	o.LockDir, err = filepath.Abs(cmp.Or(o.LockDir, os.Getenv("SPILLRUN_LOCK_DIR"), shared))
	return err
}

// limits returns the limits for a device whose size is known.
func (o *Options) limits(d *Device) (maxBusy, maxUsedGiB, minFreeGiB float64) {
	or := func(given *float64, usual float64) float64 { return *cmp.Or(given, &usual) }
	busy := 2.0
	if d.Display { // a desktop draws now and then
		busy = 15
	}
	used := 2.0
	if d.Integrated && d.Vendor == NVIDIA { // its figure includes all that the host's own programs use
		used = max(math.Round(GiB(*d.Total)/4), used)
	}
	free := min(max(GiB(*d.Total)/2, leastGiB), 16)
	return or(o.MaxBusy, busy), or(o.MaxUsedGiB, used), or(o.MinFreeGiB, free)
}

// leastGiB is the size below which a GPU is taken for one that only drives a desktop.
const leastGiB = 2

// GiB converts bytes.
func GiB(bytes uint64) float64 { return float64(bytes) / (1 << 30) }

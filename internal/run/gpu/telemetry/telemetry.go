//go:build linux

// Package telemetry lists a machine's GPUs and reads their activity and memory, from sysfs,
// amd-smi and nvidia-smi. It judges nothing. A figure that cannot be read is nil, and a
// device that cannot be read is listed with the reason and affects no other.
package telemetry

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Vendor is a maker of GPUs.
type Vendor string

// The vendors.
const (
	AMD    Vendor = "amd"
	NVIDIA Vendor = "nvidia"
)

// A Device is a GPU, or a partition of one. A string that is not known is empty.
type Device struct {
	Vendor   Vendor
	Ordinal  *int // the runtime's index before any mask
	SMIIndex *int
	Model    string
	Target   string // such as gfx942 or sm_90
	PCI      string // dddd:bb:dd.f in lower case
	UUID     string // as a visibility variable spells it
	Display  bool   // it drives a monitor
	Parent   string // of a MIG instance: the UUID of its GPU

	// Integrated says that the device works in the host's memory, and CarveOut how many bytes of
	// that the firmware keeps for it alone.
	Integrated bool
	CarveOut   uint64

	// Key is a file name that is the same for the device under every mask and in every
	// container of the host.
	Key string
	// Unusable says why no job of this process can have the device, and Unreadable why
	// that is not known.
	Unusable, Unreadable string

	node        string // KFD's number
	render      string // such as renderD128
	partitioned bool
	instance    int // a MIG instance's number within its GPU
}

// A Reading is one sample of a device.
type Reading struct {
	Busy        *float64 // in percent
	Used, Total *uint64  // bytes of the memory that the device works in
	HostFree    *uint64  // of an integrated device: the bytes that the host can still give
}

// A Host is a machine's GPUs.
type Host struct {
	Devices []Device
	Sources []string // "sysfs", and the paths of the tools that answered
	Gaps    []string // why there may be more devices
	Failed  []string // the queries that failed, each once

	root              string
	amdSMI, nvidiaSMI string
}

// Open lists the devices of a vendor, or of all if it is empty. rocm, if not empty, is the
// first installation to try. sysroot, if not empty, stands for "/", and its usr/bin for PATH.
func Open(ctx context.Context, sysroot, rocm string, vendor Vendor) *Host {
	h := &Host{root: cmp.Or(sysroot, "/")}
	if vendor != NVIDIA {
		h.listAMD(ctx, rocm)
	}
	if vendor != AMD {
		h.listNVIDIA(ctx)
	}
	return h
}

// Read samples the given devices once. It runs each tool for all of them together.
func (h *Host) Read(ctx context.Context, devices []*Device) []Reading {
	readings := make([]Reading, len(devices))
	h.readAMD(ctx, devices, readings)
	h.readNVIDIA(ctx, devices, readings)
	h.readInstances(ctx, devices, readings)
	for i, r := range readings {
		if r.Used == nil || r.Total == nil || *r.Total == 0 || *r.Used > *r.Total {
			readings[i].Used, readings[i].Total = nil, nil
		}
	}
	return readings
}

// HasDriver reports whether a vendor's runtime could find a device here.
func (h *Host) HasDriver(vendor Vendor) bool {
	_, err := os.Stat(h.path(map[Vendor]string{AMD: "dev/kfd", NVIDIA: "dev/nvidiactl"}[vendor]))
	return err == nil
}

func (h *Host) path(parts ...string) string { return filepath.Join(h.root, filepath.Join(parts...)) }

func (h *Host) fail(err error) {
	if err != nil && !slices.Contains(h.Failed, err.Error()) {
		h.Failed = append(h.Failed, err.Error())
	}
}

// checkBus is for a vendor with no driver and no tool. Only the bus can then prove that it
// has no GPU here.
func (h *Host) checkBus(name, id, lacking string) {
	if addresses, err := h.onBus(id); err != nil {
		h.Gaps = append(h.Gaps, fmt.Sprintf("%s, and /%s cannot be read", lacking, bus))
	} else if len(addresses) > 0 {
		h.Gaps = append(h.Gaps, fmt.Sprintf("%s is an %s GPU, but %s", addresses[0], name, lacking))
	}
}

const bus = "sys/bus/pci/devices"

// onBus returns the addresses of the GPUs with a vendor's PCI ID.
func (h *Host) onBus(id string) (addresses []string, err error) {
	entries, err := os.ReadDir(h.path(bus))
	for _, e := range entries {
		class := readText(h.path(bus, e.Name(), "class"))
		if readText(h.path(bus, e.Name(), "vendor")) == id && (strings.HasPrefix(class, "0x03") || strings.HasPrefix(class, "0x12")) {
			addresses = append(addresses, e.Name())
		}
	}
	return addresses, err
}

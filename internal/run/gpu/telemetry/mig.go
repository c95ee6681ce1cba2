//go:build linux

package telemetry

import (
	"context"
	"encoding/xml"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// This file reads the instances of an NVIDIA GPU that MIG has split. It only asks, and changes no
// setting. nvidia-smi gives their UUIDs with -L, their memory with -q -x, and no activity.

const migIsOn = "MIG is on, so only its instances can be used"

// The lines of nvidia-smi -L:
//
//	GPU 0: NVIDIA H100 80GB HBM3 (UUID: GPU-6faf0136-...)
//	  MIG 1g.10gb     Device  0: (UUID: MIG-56679450-...)
//
// Drivers before 470 name an instance MIG-GPU-6faf0136-.../1/0.
var (
	gpuLine      = regexp.MustCompile(`^GPU \d+: .*\(UUID: (\S+)\)`)
	instanceLine = regexp.MustCompile(`^\s+MIG (\S+)\s+Device\s+(\d{1,4}): \(UUID: (MIG-[\w/-]{1,80})\)`)
)

func (h *Host) listInstances(ctx context.Context) {
	if !slices.ContainsFunc(h.Devices, func(d Device) bool { return d.Unusable == migIsOn }) {
		return
	}
	listing, err := run(ctx, h.nvidiaSMI, "-L")
	h.fail(err)
	h.Devices = append(h.Devices, parseInstances(listing, h.Devices)...)
}

// parseInstances returns the instances that a listing shows for the given GPUs.
func parseInstances(listing string, gpus []Device) (instances []Device) {
	parent := -1
	for line := range strings.Lines(listing) {
		if m := gpuLine.FindStringSubmatch(line); m != nil {
			parent = slices.IndexFunc(gpus, func(d Device) bool { return d.UUID == m[1] })
		} else if m := instanceLine.FindStringSubmatch(line); m != nil && parent >= 0 {
			g := &gpus[parent]
			instances = append(instances, Device{
				Vendor: NVIDIA, SMIIndex: g.SMIIndex, Model: strings.TrimSpace(g.Model + " MIG " + m[1]), Target: g.Target, PCI: g.PCI,
				UUID: m[3], Parent: g.UUID, Key: "nvidia-" + strings.ReplaceAll(m[3], "/", "-"), instance: *index(m[2]),
			})
		}
	}
	return instances
}

// An smiLog is what is needed of the output of nvidia-smi -q -x.
type smiLog struct {
	GPUs []struct {
		UUID      string `xml:"uuid"`
		Instances []struct {
			Index int    `xml:"index"`
			Used  string `xml:"fb_memory_usage>used"`
			Total string `xml:"fb_memory_usage>total"`
		} `xml:"mig_devices>mig_device"`
	} `xml:"gpu"`
}

func (h *Host) readInstances(ctx context.Context, devices []*Device, readings []Reading) {
	if !slices.ContainsFunc(devices, func(d *Device) bool { return d.Parent != "" }) {
		return
	}
	out, err := run(ctx, h.nvidiaSMI, "-q", "-x")
	if err != nil {
		h.fail(err)
		return
	}
	var log smiLog
	if err := xml.Unmarshal([]byte(out), &log); err != nil {
		h.fail(fmt.Errorf("%s -q -x: %w", h.nvidiaSMI, err))
		return
	}
	for _, g := range log.GPUs {
		for _, in := range g.Instances {
			if i := slices.IndexFunc(devices, func(d *Device) bool { return d.Parent != "" && d.Parent == g.UUID && d.instance == in.Index }); i >= 0 {
				readings[i] = Reading{Used: size(in.Used), Total: size(in.Total)}
			}
		}
	}
}

//go:build linux

package gpu

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

const (
	rocrMask   = "ROCR_VISIBLE_DEVICES"
	hipMask    = "HIP_VISIBLE_DEVICES"
	cudaMask   = "CUDA_VISIBLE_DEVICES"
	openCLMask = "GPU_DEVICE_ORDINAL"
)

// applyMasks gives each device its runtime index, or hides it. Where runtimes or their
// versions read a mask differently, it takes the reading that shows the least.
func (m *Machine) applyMasks() {
	amd := mask(rocrMask, m.numbered(AMD))
	variable := cudaMask
	if _, set := os.LookupEnv(hipMask); set {
		variable = hipMask
	}
	number(mask(variable, amd))
	mask(openCLMask, amd) // HIP does not renumber for it, but it must not be widened

	nvidia := m.numbered(NVIDIA)
	visible := mask(cudaMask, nvidia)
	number(visible)

	// CUDA puts the fastest GPU first, and does not say which it takes that to be.
	mixed := slices.ContainsFunc(nvidia, func(d *Device) bool { return d.Model != "" && d.Model != nvidia[0].Model })
	value := os.Getenv(cudaMask)
	byUUID := len(visible) > 0 && strings.Count(value, "GPU-") > strings.Count(value, ",")
	if !mixed || byUUID || os.Getenv("CUDA_DEVICE_ORDER") == "PCI_BUS_ID" {
		return
	}
	if len(visible) == len(nvidia) {
		m.Warnings = append(m.Warnings, "the NVIDIA GPUs differ, so their indices hold only with CUDA_DEVICE_ORDER=PCI_BUS_ID")
		return
	}
	for _, d := range visible {
		d.Index = nil
		d.rule(Unknown, fmt.Sprintf("the GPUs differ, so %s=%s may mean another; use UUIDs or set CUDA_DEVICE_ORDER=PCI_BUS_ID", cudaMask, value))
	}
}

// numbered returns a vendor's devices in the order of its runtime, before any mask.
func (m *Machine) numbered(vendor Vendor) []*Device {
	devices := slices.DeleteFunc(slices.Clone(m.Devices), func(d *Device) bool { return d.Vendor != vendor || d.Ordinal == nil })
	slices.SortStableFunc(devices, func(a, b *Device) int { return cmp.Compare(*a.Ordinal, *b.Ordinal) })
	return devices
}

func number(devices []*Device) {
	for i, d := range devices {
		d.Index = new(i)
	}
}

// mask returns the devices that a variable lists, in its order, and hides the rest. An entry
// that names no device, or one for the second time, ends the list.
func mask(variable string, devices []*Device) (visible []*Device) {
	value, set := os.LookupEnv(variable)
	if !set {
		return devices
	}
	for entry := range strings.SplitSeq(value, ",") {
		d := lookUp(strings.TrimSpace(entry), devices)
		if d == nil || slices.Contains(visible, d) {
			break
		}
		visible = append(visible, d)
	}
	for _, d := range devices {
		if !slices.Contains(visible, d) {
			d.rule(Hidden, "by "+variable+"="+value)
		}
	}
	return visible
}

// lookUp finds a device by its place, or by a start of its UUID that no other has.
func lookUp(entry string, devices []*Device) (found *Device) {
	for i, d := range devices {
		if entry == strconv.Itoa(i) || d.uuidStartsWith(entry) {
			if found != nil {
				return nil
			}
			found = d
		}
	}
	return found
}

func (d *Device) uuidStartsWith(entry string) bool {
	return len(entry) > len("GPU-") && strings.HasPrefix(strings.ToLower(d.UUID), strings.ToLower(entry))
}

// rule takes a device out of the running. The first reason stands.
func (d *Device) rule(state State, reason string) {
	if d.State == "" {
		d.State, d.Reason = state, reason
	}
}

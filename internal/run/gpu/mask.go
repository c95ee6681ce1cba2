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

// This file gives each device its runtime index, or hides it.

// maskAMD follows ROCr, and then HIP, which numbers what ROCr leaves.
func (m *Machine) maskAMD() {
	amd := m.numbered(AMD)
	variable := cudaMask
	if _, set := os.LookupEnv(hipMask); set {
		variable = hipMask
	}
	visible := mask(variable, mask(rocrMask, amd, endsList), isSkipped)
	number(visible)
	if os.Getenv(openCLMask) != "" && len(amd) > 1 && len(visible) == len(amd) {
		m.Warnings = append(m.Warnings, fmt.Sprintf("%s hides no GPU, since HIP ignores it; %s does", openCLMask, rocrMask))
	}
}

func (m *Machine) maskNVIDIA() {
	nvidia := m.numbered(NVIDIA)
	instances := slices.DeleteFunc(slices.Clone(m.Devices), func(d *Device) bool { return d.Parent == "" })
	all := slices.Concat(nvidia, instances)
	visible := mask(cudaMask, all, endsList)
	number(visible)

	// CUDA puts the fastest GPU first, and does not say which it takes that to be.
	mixed := slices.ContainsFunc(nvidia, func(d *Device) bool { return d.Model != "" && d.Model != nvidia[0].Model })
	value := os.Getenv(cudaMask)
	byUUID := len(visible) > 0 && value != "" && !slices.ContainsFunc(strings.Split(value, ","), func(entry string) bool { return !strings.Contains(entry, "-") })
	if !mixed || byUUID || os.Getenv("CUDA_DEVICE_ORDER") == "PCI_BUS_ID" {
		return
	}
	if len(visible) == len(all) {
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
		if d.Parent == "" { // CUDA gives a MIG instance no index that lasts
			d.Index = new(i)
		}
	}
}

// A repeatRule says what a runtime makes of an entry that names a device for the second time.
type repeatRule uint8

const (
	endsList repeatRule = iota
	isSkipped
)

// mask returns the devices that a variable lists, in its order, and hides the rest. An entry
// that names no device ends the list.
func mask(variable string, devices []*Device, repeat repeatRule) (visible []*Device) {
	value, set := os.LookupEnv(variable)
	if !set {
		return devices
	}
	for entry := range strings.SplitSeq(value, ",") {
		d := lookUp(strings.TrimSpace(entry), devices)
		isRepeat := slices.Contains(visible, d)
		if d == nil || isRepeat && repeat == endsList {
			break
		} else if !isRepeat {
			visible = append(visible, d)
		}
	}
	for _, d := range devices {
		if !slices.Contains(visible, d) {
			d.rule(Hidden, "by "+variable+"="+value)
		}
	}
	return visible
}

// lookUp finds a device by its place, or by a start of its UUID that no other has. A GPU that MIG
// has split stands for its first instance.
func lookUp(entry string, devices []*Device) (found *Device) {
	for i, d := range devices {
		if entry == strconv.Itoa(i) && d.Parent == "" || d.uuidStartsWith(entry) {
			if found != nil {
				return nil
			}
			found = d
		}
	}
	if i := slices.IndexFunc(devices, func(d *Device) bool { return found != nil && d.Parent != "" && d.Parent == found.UUID }); i >= 0 {
		return devices[i]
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

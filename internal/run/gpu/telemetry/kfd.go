//go:build linux

package telemetry

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

const topology = "sys/class/kfd/kfd/topology/nodes"

// listKFD numbers the GPUs as ROCr does: in the order of their nodes, and only those that
// this process may open. ok is false if there is no topology.
func (h *Host) listKFD() (devices []Device, ok bool) {
	entries, err := os.ReadDir(h.path(topology))
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return index(e.Name()) == nil })
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return cmp.Compare(*index(a.Name()), *index(b.Name())) })
	next := 0
	for _, e := range entries {
		text, err := os.ReadFile(h.path(topology, e.Name(), "properties"))
		d, isGPU := parseNode(string(text))
		switch {
		case errors.Is(err, fs.ErrPermission): // outside the device cgroup
			continue
		case err != nil:
			d.Unreadable = err.Error()
		case !isGPU:
			continue
		case d.Unreadable == "":
			d.Unusable = h.denied("dev/kfd", "dev/dri/"+d.render)
			if d.Unusable == "" {
				d.Ordinal = new(next)
				next++
			}
			d.Model = readText(h.sysfs(&d, "product_name"))
			d.Display = h.hasDisplay(&d)
		}
		d.node = e.Name()
		devices = append(devices, d)
	}
	// Partitions differ at most in the function digit of their address.
	for i, d := range devices {
		devices[i].partitioned = slices.ContainsFunc(devices, func(other Device) bool { return other.node != d.node && Slot(other.PCI) == Slot(d.PCI) })
	}
	return devices, err == nil && len(entries) > 0
}

// parseNode reads a node's properties. Only a node that says so is a CPU.
func parseNode(text string) (d Device, isGPU bool) {
	d.Vendor = AMD
	values := map[string]uint64{}
	for line := range strings.Lines(text) {
		if fields := strings.Fields(line); len(fields) == 2 {
			if n, err := strconv.ParseUint(fields[1], 10, 64); err == nil {
				values[fields[0]] = n
			}
		}
	}
	if simds, ok := values["simd_count"]; ok && simds == 0 {
		return d, false
	}
	for _, key := range []string{"simd_count", "location_id", "drm_render_minor"} {
		if _, ok := values[key]; !ok {
			d.Unreadable = "its KFD node has no " + key
			return d, true
		}
	}
	location := values["location_id"]
	d.PCI = fmt.Sprintf("%04x:%02x:%02x.%d", uint32(values["domain"]), location>>8&0xff, location>>3&0x1f, location&7)
	d.render = fmt.Sprint("renderD", values["drm_render_minor"])
	d.Key = amdKey(d.PCI, d.render)
	if v := values["gfx_target_version"]; v != 0 {
		d.Target = fmt.Sprintf("gfx%d%x%x", v/10000, v/100%100, v%100)
	}
	if id := values["unique_id"]; id != 0 {
		d.UUID = fmt.Sprintf("GPU-%016x", id)
	}
	return d, true
}

// amdKey rests on the render node, because partitions can share an address and a UUID.
func amdKey(pci, render string) string {
	return "amd-" + strings.ReplaceAll(Slot(pci), ":", "-") + "-" + render
}

// denied names the first of the device files that this process cannot use.
func (h *Host) denied(files ...string) string {
	for _, file := range files {
		if err := unix.Access(h.path(file), unix.R_OK|unix.W_OK); err != nil {
			return fmt.Sprintf("/%s: %v", file, err)
		}
	}
	return ""
}

func (h *Host) sysfs(d *Device, file string) string {
	return h.path("sys/class/drm", d.render, "device", file)
}

func (h *Host) hasDisplay(d *Device) bool {
	drm := os.DirFS(h.sysfs(d, "drm"))
	connectors, _ := fs.Glob(drm, "card*/card*-*/status")
	return slices.ContainsFunc(connectors, func(status string) bool { return readText(h.sysfs(d, "drm/"+status)) == "connected" })
}

func (h *Host) readSysfs(d *Device) (r Reading) {
	if !d.partitioned { // the file counts the work of all partitions
		r.Busy = percent(readText(h.sysfs(d, "gpu_busy_percent")))
	}
	r.Used, r.Total = h.sysfsBytes(d, "mem_info_vram_used"), h.sysfsBytes(d, "mem_info_vram_total")
	return r
}

func (h *Host) sysfsBytes(d *Device, file string) *uint64 {
	return size(readText(h.sysfs(d, file)) + " B")
}

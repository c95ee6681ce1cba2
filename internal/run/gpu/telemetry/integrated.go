//go:build linux

package telemetry

import (
	"cmp"
	"slices"
	"strings"
)

// This file reads the memory of integrated GPUs, which work in the host's.

// The targets of integrated GPUs: AMD's APUs, and NVIDIA's Jetsons and GB10.
var (
	amdAPUs          = strings.Fields("gfx902 gfx909 gfx90c gfx1013 gfx1033 gfx1035 gfx1036 gfx1037 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153 gfx1154")
	nvidiaIntegrated = strings.Fields("sm_72 sm_87 sm_101 sm_110 sm_121")
)

func (h *Host) markAPU(d *Device) {
	d.Integrated = slices.Contains(amdAPUs, d.Target)
	if own := h.sysfsBytes(d, "mem_info_vram_total"); d.Integrated && own != nil {
		d.CarveOut = *own
	}
}

// addGTT completes the reading of an APU. Its VRAM is only a carve-out, often of the least size. If
// the host's memory that it may map (GTT) is larger, the driver puts a job's buffers there.
func (h *Host) addGTT(d *Device, r *Reading) {
	used, total := h.sysfsBytes(d, "mem_info_gtt_used"), h.sysfsBytes(d, "mem_info_gtt_total")
	if total == nil || r.Used == nil || r.Total == nil || *total <= *r.Total {
		return
	}
	if used == nil {
		r.Used = nil
		return
	}
	r.Used, r.Total = new(*r.Used+*used), new(*r.Total+*total)
	// Some kernels leave a job's buffers out of the GTT figure. The host's own figure shows them.
	r.HostFree = meminfoField(readText(h.path(meminfo)), "MemAvailable")
}

// readHostMemory is for an integrated NVIDIA GPU, whose memory nvidia-smi does not report.
func (h *Host) readHostMemory(r *Reading) {
	text := cmp.Or(readText(h.path(meminfo)), readText("/"+meminfo)) // a sysroot need not have proc
	total, free := meminfoField(text, "MemTotal"), meminfoField(text, "MemAvailable")
	if total != nil && free != nil && *free <= *total {
		r.Used, r.Total = new(*total-*free), total
	}
}

const meminfo = "proc/meminfo"

// meminfoField reads a line such as "MemTotal:  125511968 kB", and returns bytes.
func meminfoField(text, name string) *uint64 {
	for line := range strings.Lines(text) {
		if figure, ok := strings.CutPrefix(line, name+":"); ok {
			return size(strings.ToUpper(strings.TrimSpace(figure)))
		}
	}
	return nil
}

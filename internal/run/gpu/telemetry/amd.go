//go:build linux

package telemetry

import (
	"cmp"
	"context"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/run/toolchain"
)

// listAMD takes the devices from KFD, and from amd-smi only what KFD lacks.
func (h *Host) listAMD(ctx context.Context, explicit string) {
	devices, hasKFD := h.listKFD()
	if hasKFD {
		h.Sources = append(h.Sources, "sysfs")
	}
	tools := h.amdTools(explicit)
	listed := h.chooseAMDTool(ctx, tools)
	switch {
	case hasKFD:
		for i := range devices {
			devices[i].SMIIndex = smiIndex(&devices[i], listed)
		}
	case h.amdSMI != "":
		for _, r := range listed {
			devices = append(devices, h.deviceOf(r))
		}
	case len(tools) > 0:
		h.Gaps = append(h.Gaps, h.Failed...)
	default:
		h.checkBus("AMD", "0x1002", "there is neither /sys/class/kfd nor amd-smi")
	}
	if slices.ContainsFunc(devices, func(d Device) bool { return d.SMIIndex != nil && (d.Model == "" || d.Target == "") }) {
		asics := h.askAMD(ctx, "static", "--asic")
		for i := range devices {
			d := &devices[i]
			d.Model = cmp.Or(d.Model, asics.of(d).text("asic", "market_name"))
			d.Target = cmp.Or(d.Target, strings.ToLower(asics.of(d).text("asic", "target_graphics_version")))
		}
	}
	for i := range devices {
		h.markAPU(&devices[i])
	}
	h.Devices = append(h.Devices, devices...)
}

// amdTools returns each amd-smi, best first. PATH ranks after what the user named.
func (h *Host) amdTools(explicit string) (tools []string) {
	var named, found []string
	for _, root := range toolchain.ROCmRoots(explicit, h.root) {
		if slices.Contains(toolchain.ROCmFolders(explicit, os.Getenv("ROCM_PATH")), root) {
			named = append(named, h.find("amd-smi", root, "bin"))
		} else {
			found = append(found, h.find("amd-smi", root, "bin"))
		}
	}
	for _, tool := range slices.Concat(named, []string{h.find("amd-smi")}, found) {
		if tool != "" && !slices.Contains(tools, tool) {
			tools = append(tools, tool)
		}
	}
	return tools
}

// chooseAMDTool settles on the first tool that lists the devices.
func (h *Host) chooseAMDTool(ctx context.Context, tools []string) records {
	for _, tool := range tools {
		listed, err := queryAMD(ctx, tool, "list", "-e")
		if err != nil { // old versions lack -e
			listed, err = queryAMD(ctx, tool, "list")
		}
		h.fail(err)
		if err == nil {
			h.amdSMI, h.Sources = tool, append(h.Sources, tool)
			return listed
		}
	}
	return nil
}

// smiIndex finds a KFD device in amd-smi's list, if exactly one entry fits.
func smiIndex(d *Device, listed records) *int {
	fits := slices.DeleteFunc(slices.Clone(listed), func(r record) bool {
		if node := r.text("node_id"); node != "" {
			return node != d.node
		}
		return d.PCI == "" || PCI(r.text("bdf")) != d.PCI
	})
	if len(fits) != 1 {
		return nil
	}
	return index(fits[0].text("gpu"))
}

var renderNode = regexp.MustCompile(`^renderD\d{1,9}$`)

// deviceOf is for a machine whose KFD topology cannot be read.
func (h *Host) deviceOf(r record) Device {
	d := Device{
		Vendor: AMD, Ordinal: index(r.text("hip_id")), SMIIndex: index(r.text("gpu")),
		PCI: PCI(r.text("bdf")), render: renderNode.FindString(r.text("render")),
	}
	if uuid := UUID(r.text("hip_uuid")); strings.Trim(uuid, "GPU-0") != "" {
		d.UUID = uuid
	}
	if d.Ordinal == nil || d.PCI == "" || d.render == "" {
		d.Ordinal, d.Unreadable = nil, "amd-smi does not say which HIP device it is"
		return d
	}
	d.Key, d.Unusable = amdKey(d.PCI, d.render), h.denied("dev/kfd", "dev/dri/"+d.render)
	return d
}

// readAMD asks amd-smi for activity and memory apart, since the first can fail alone.
func (h *Host) readAMD(ctx context.Context, devices []*Device, readings []Reading) {
	asked := map[string]records{}
	metric := func(d *Device, flag string) record {
		if _, ok := asked[flag]; !ok && d.SMIIndex != nil {
			asked[flag] = h.askAMD(ctx, "metric", flag)
		}
		return asked[flag].of(d)
	}
	for i, d := range devices {
		if d.Vendor != AMD {
			continue
		}
		r := h.readSysfs(d)
		if r.Busy == nil {
			usage := metric(d, "--usage")
			r.Busy = percent(cmp.Or(usage.text("usage", "gfx_activity"), usage.text("usage", "gfx_usage"))) // the second up to ROCm 6.0
		}
		if r.Used == nil || r.Total == nil {
			memory := metric(d, "--mem-usage")
			r.Used, r.Total = size(memory.text("mem_usage", "used_vram")), size(memory.text("mem_usage", "total_vram"))
		}
		if d.Integrated {
			h.addGTT(d, &r)
		}
		readings[i] = r
	}
}

func (h *Host) askAMD(ctx context.Context, args ...string) records {
	answer, err := queryAMD(ctx, h.amdSMI, args...)
	h.fail(err)
	return answer
}

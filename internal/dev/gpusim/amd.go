//go:build linux

package gpusim

import (
	"encoding/json"
	"fmt"
	"path"
	"strconv"
)

func (m *machine) layAMD(gpus []settings) {
	const nodes = "sys/class/kfd/kfd/topology/nodes/"
	hip := 0
	for i, g := range gpus {
		var domain, bus, device, function int
		_, _ = fmt.Sscanf(g["pci"], "%x:%x:%x.%x", &domain, &bus, &device, &function) // what is missing is 0
		id, _ := strconv.ParseUint(g["uuid"], 16, 64)
		g["node"], g["render"], g["hip"] = strconv.Itoa(i+1), fmt.Sprint("renderD", 128+i), "N/A"
		g["uuid"] = fmt.Sprintf("GPU-%016x", id)
		properties := fmt.Sprintf("cpu_cores_count 0\nsimd_count 1216\ngfx_target_version %s\nlocation_id %d\ndomain %d\ndrm_render_minor %d\nunique_id %d",
			g["target"], bus<<8|device<<3|function, domain, 128+i, id)
		if g.has("broken") {
			properties = "simd_count lots"
		} else if !g.has("denied") {
			m.write("dev/dri/"+g["render"], "")
			g["hip"] = strconv.Itoa(hip)
			hip++
		}
		m.write("dev/kfd", "")
		m.onBus(g["pci"], "0x1002", "0x120000")
		if !m.has("nokfd") {
			m.write(nodes+"0/properties", "cpu_cores_count 64\nsimd_count 0")
			m.write(nodes+g["node"]+"/properties", properties)
		}
		dir := "sys/class/drm/" + g["render"] + "/device/"
		if !g.has("nosysfs") {
			m.write(dir+"product_name", g["model"])
			m.write(dir+"gpu_busy_percent", g["busy"])
			gttUsed, gttTotal := path.Split(g["gtt"])
			for file, figure := range map[string]string{"vram_used": g["used"], "vram_total": g["total"], "gtt_used": path.Clean(gttUsed), "gtt_total": gttTotal} {
				if mib, err := strconv.ParseInt(figure, 10, 64); err == nil {
					m.write(dir+"mem_info_"+file, fmt.Sprint(mib<<20))
				}
			}
		}
		if g.has("display") {
			m.write(fmt.Sprintf("%sdrm/card%d/card%[2]d-DP-1/status", dir, i), "connected")
		}
	}
	if m.has("amd-smi") {
		m.layAMDSMI(m.inToolOrder(gpus), m.settings["amd-smi"])
	}
}

func (m *machine) layAMDSMI(gpus []settings, version string) {
	type object = map[string]any
	figure := func(text, unit string) any {
		if n, err := strconv.Atoi(text); err == nil {
			return object{"value": n, "unit": unit}
		}
		return text
	}
	each := func(args string, wrapped bool, fields func(g settings) object) answer {
		list := []object{}
		for i, g := range gpus {
			list = append(list, fields(g))
			list[i]["gpu"] = i
		}
		var document any = list
		if wrapped && version != "6" && version != "old" {
			document = object{"gpu_data": list}
		}
		text, _ := json.MarshalIndent(document, "", "    ")
		return answer{args: args + " --json", text: string(text)}
	}
	answers := []answer{
		each("list", false, func(g settings) object { return object{"bdf": g["pci"]} }),
		each("static --asic", true, func(g settings) object {
			v, _ := strconv.Atoi(g["target"])
			return object{"asic": object{"market_name": g["model"], "target_graphics_version": fmt.Sprintf("GFX%d%X%X", v/10000, v/100%100, v%100)}}
		}),
		each("metric --mem-usage", true, func(g settings) object {
			return object{"mem_usage": object{"used_vram": figure(g["used"], "MB"), "total_vram": figure(g["total"], "MB")}}
		}),
	}
	if version != "old" {
		answers = append(answers, each("list -e", false, func(g settings) object {
			return object{"bdf": g["pci"], "node_id": json.Number(g["node"]), "hip_id": g["hip"], "hip_uuid": g["uuid"], "render": g["render"]}
		}))
	}
	if version != "noactivity" {
		answers = append(answers, each("metric --usage", true, func(g settings) object {
			if version == "old" {
				return object{"usage": object{"gfx_usage": g["busy"]}}
			}
			return object{"usage": object{"gfx_activity": figure(g["busy"], "%")}}
		}))
	}
	if version == "broken" {
		answers = nil
	}
	m.tool("opt/rocm/bin/amd-smi", "Traceback (most recent call last):\n  File \"amd-smi\", line 1\nAMDSMI_STATUS_UNEXPECTED_DATA", answers...)
}

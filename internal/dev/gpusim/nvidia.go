//go:build linux

package gpusim

import (
	"fmt"
	"strings"
)

func (m *machine) layNVIDIA(gpus []settings) {
	for _, g := range gpus {
		m.write("dev/nvidiactl", "")
		m.onBus(g["pci"], "0x10de", "0x030200")
		g["uuid"] = fmt.Sprintf("GPU-%08s-0000-4000-8000-000000000000", g["uuid"])
	}
	version := m.settings["nvidia-smi"]
	if version == "absent" || version == "" && len(gpus) == 0 {
		return
	}
	var singles []answer
	each := func(fields string, row func(i int, g settings) string) answer {
		a := answer{args: "--query-gpu=" + fields + " --format=csv,noheader,nounits"}
		var lines []string
		lost := ""
		for i, g := range m.inToolOrder(gpus) {
			line := row(i, g)
			if g.has("broken") {
				line, a.status = "Unable to determine the device handle for GPU"+g["pci"]+": Unknown Error", 15
				lost = line
			} else {
				singles = append(singles, answer{args: a.args + " --id=" + g["pci"], text: line})
			}
			lines = append(lines, line)
		}
		a.text = strings.Join(lines, "\n")
		switch {
		case version == "broken":
			a.text, a.status = "NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver.", 9
		case version == "brittle" && lost != "":
			a.text = lost
		case len(gpus) == 0:
			a.text, a.status = "No devices were found", 6
		}
		return a
	}
	mode := func(key string) func(int, settings) string {
		return func(_ int, g settings) string {
			return g["uuid"] + map[bool]string{true: ", Enabled", false: ", Disabled"}[g.has(key)]
		}
	}
	answers := []answer{
		each("index,uuid,pci.bus_id,utilization.gpu,memory.used,memory.total,name", func(i int, g settings) string {
			return strings.Join([]string{fmt.Sprint(i), g["uuid"], "0000" + strings.ToUpper(g["pci"]), g["busy"], g["used"], g["total"], g["model"]}, ", ")
		}),
		each("uuid,display_active", mode("display")),
	}
	if version != "old" {
		answers = append(answers, migAnswers(m.inToolOrder(gpus))...)
		answers = append(answers, each("uuid,mig.mode.current", mode("mig")),
			each("uuid,compute_cap", func(_ int, g settings) string { return g["uuid"] + ", " + g["target"] }))
	}
	m.tool("usr/bin/nvidia-smi", "Field is not a valid field to query.", append(answers, singles...)...)
}

// migAnswers returns the two outputs that show MIG instances.
func migAnswers(gpus []settings) []answer {
	var listing, log strings.Builder
	log.WriteString("<?xml version=\"1.0\" ?>\n<!DOCTYPE nvidia_smi_log SYSTEM \"nvsmi_device_v12.dtd\">\n<nvidia_smi_log>\n")
	for i, g := range gpus {
		fmt.Fprintf(&listing, "GPU %d: %s (UUID: %s)\n", i, g["model"], g["uuid"])
		fmt.Fprintf(&log, "<gpu id=%q><uuid>%s</uuid><mig_devices>\n", g["pci"], g["uuid"])
		for n, used := range strings.FieldsFunc(g["mig"], func(r rune) bool { return r == '+' }) {
			fmt.Fprintf(&listing, "  MIG 1g.10gb     Device  %d: (UUID: MIG-%s-%[1]d)\n", n, g["uuid"][4:12])
			fmt.Fprintf(&log, "<mig_device><index>%d</index><fb_memory_usage><total>9984 MiB</total><used>%s MiB</used></fb_memory_usage></mig_device>\n", n, used)
		}
		log.WriteString("</mig_devices></gpu>\n")
	}
	return []answer{{args: "-L", text: listing.String()}, {args: "-q -x", text: log.String() + "</nvidia_smi_log>"}}
}

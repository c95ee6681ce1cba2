//go:build linux

package telemetry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

// The name is last, so that a comma in it does no harm.
const nvidiaFields = "index,uuid,pci.bus_id,utilization.gpu,memory.used,memory.total,name"

type nvidiaRow struct {
	Device
	Reading
}

const nvidiaID = "0x10de"

// queryNVIDIA asks for each GPU apart if one is lost, for which many drivers fail the whole query.
func (h *Host) queryNVIDIA(ctx context.Context, fields string) (string, error) {
	args := []string{"--query-gpu=" + fields, "--format=csv,noheader,nounits"}
	out, err := run(ctx, h.nvidiaSMI, args...)
	if err == nil || strings.Contains(out, "GPU-") || !strings.Contains(out+err.Error(), "device handle") {
		return out, err
	}
	addresses, _ := h.onBus(nvidiaID) // without them, the failure stands
	for _, address := range addresses {
		if row, err := run(ctx, h.nvidiaSMI, append(args, "--id="+address)...); err == nil {
			out += "\n" + row
		}
	}
	return out, err
}

// listNVIDIA numbers the GPUs as CUDA does under CUDA_DEVICE_ORDER=PCI_BUS_ID.
func (h *Host) listNVIDIA(ctx context.Context) {
	h.nvidiaSMI = h.find("nvidia-smi")
	if h.nvidiaSMI == "" {
		if h.HasDriver(NVIDIA) {
			h.Gaps = append(h.Gaps, "/dev/nvidiactl exists, but nvidia-smi is not on PATH")
		} else {
			h.checkBus("NVIDIA", nvidiaID, "nvidia-smi is not on PATH")
		}
		return
	}
	out, err := h.queryNVIDIA(ctx, nvidiaFields)
	rows, strays := parseNVIDIA(out)
	exit, _ := errors.AsType[*exec.ExitError](err)
	switch {
	case len(rows) == 0 && exit != nil && exit.ExitCode() == 6 && strings.Contains(err.Error(), "No devices were found"):
		return
	case len(strays) > 0 && (err == nil || len(rows) > 0):
		h.Gaps = append(h.Gaps, fmt.Sprintf("%s: %.200s", h.nvidiaSMI, strays[0]))
	case err != nil:
		h.Gaps = append(h.Gaps, err.Error())
	case len(rows) == 0:
		h.Gaps = append(h.Gaps, h.nvidiaSMI+" printed nothing")
	}
	if len(rows) == 0 {
		return
	}
	h.Sources = append(h.Sources, h.nvidiaSMI)
	capability, mig, display := h.column(ctx, "compute_cap"), h.column(ctx, "mig.mode.current"), h.column(ctx, "display_active")
	slices.SortStableFunc(rows, func(a, b nvidiaRow) int {
		if a.PCI == "" || b.PCI == "" {
			return cmp.Compare(*a.SMIIndex, *b.SMIIndex)
		}
		return cmp.Or(cmp.Compare(len(a.PCI), len(b.PCI)), strings.Compare(a.PCI, b.PCI))
	})
	for i, row := range rows {
		d := row.Device
		d.Ordinal, d.Display = new(i), display[d.UUID] == "Enabled"
		if version := computeCapability.FindStringSubmatch(capability[d.UUID]); version != nil {
			d.Target = "sm_" + version[1] + version[2]
		}
		d.Integrated = slices.Contains(nvidiaIntegrated, d.Target) || strings.HasSuffix(d.Model, "GB10")
		if mig[d.UUID] == "Enabled" {
			d.Unusable = migIsOn
		}
		h.Devices = append(h.Devices, d)
	}
	h.listInstances(ctx)
}

var computeCapability = regexp.MustCompile(`^(\d+)\.(\d)$`)

// column returns one field by UUID. An old driver fails a whole query for one field that it
// lacks, which leaves that field unknown.
func (h *Host) column(ctx context.Context, field string) map[string]string {
	out, _ := h.queryNVIDIA(ctx, "uuid,"+field)
	values := map[string]string{}
	for line := range strings.Lines(out) {
		if uuid, value, _ := strings.Cut(line, ","); UUID(uuid) != "" {
			values[uuid] = strings.TrimSpace(value)
		}
	}
	return values
}

// parseNVIDIA reads rows of nvidiaFields, and returns the other lines apart.
func parseNVIDIA(text string) (rows []nvidiaRow, strays []string) {
	for line := range strings.Lines(text) {
		fields := strings.SplitN(line, ",", 7)
		for i := range fields {
			fields[i] = strings.TrimSpace(fields[i])
		}
		if len(fields) < 7 || index(fields[0]) == nil {
			line = strings.TrimSpace(line)
			if line != "" {
				strays = append(strays, line)
			}
			continue
		}
		d := Device{Vendor: NVIDIA, SMIIndex: index(fields[0]), UUID: UUID(fields[1]), PCI: PCI(fields[2]), Model: known(fields[6])}
		if d.UUID == "" || d.PCI == "" {
			d.Unreadable = "nvidia-smi gives no UUID or no PCI address for it"
		} else {
			d.Key = "nvidia-" + d.UUID
		}
		rows = append(rows, nvidiaRow{d, Reading{Busy: percent(fields[3]), Used: size(fields[4]), Total: size(fields[5])}})
	}
	return rows, strays
}

func (h *Host) readNVIDIA(ctx context.Context, devices []*Device, readings []Reading) {
	if !slices.ContainsFunc(devices, func(d *Device) bool { return d.Vendor == NVIDIA && d.Parent == "" }) {
		return
	}
	out, err := h.queryNVIDIA(ctx, nvidiaFields)
	rows, _ := parseNVIDIA(out)
	if len(rows) == 0 {
		h.fail(err)
	}
	for _, row := range rows {
		if i := slices.IndexFunc(devices, func(d *Device) bool { return d.Key == row.Key }); i >= 0 {
			readings[i] = row.Reading
			if devices[i].Integrated && row.Used == nil {
				h.readHostMemory(&readings[i])
			}
		}
	}
}

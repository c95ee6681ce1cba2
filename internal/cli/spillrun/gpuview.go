//go:build linux

package spillrun

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/model/jsondoc"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/internal/run/gpu"
	"github.com/spillstat/spillstat/metrics"
)

const unknown = "n/a"

// writeGPUs writes one row for each device, and then the reasons.
func writeGPUs(w io.Writer, m *gpu.Machine) error {
	if len(m.Devices) == 0 {
		return nil
	}
	var reasons strings.Builder
	table := render.Grid{Headings: []string{"GPU", "PCI", "TARGET", "BUSY", "VRAM-GIB", "STATE", "MODEL"}, Left: true}
	for _, d := range m.Devices {
		index, busy, vram := "-", unknown, unknown
		if d.Index != nil {
			index = fmt.Sprint(*d.Index)
		} else if d.Parent != "" {
			index = "MIG"
		}
		if d.Activity != nil {
			busy = fmt.Sprintf("%g%%", d.Activity.Peak)
		}
		if d.Used != nil {
			vram = fmt.Sprintf("%.1f/%.1f", gpu.GiB(*d.Used), gpu.GiB(*d.Total))
		}
		cells := []string{fmt.Sprint(d.Vendor, " ", index), cell(d.PCI), cell(d.Target), busy, vram, fmt.Sprint(d.Verdict())}
		table.Rows = append(table.Rows, render.GridRow{Figures: cells, Subject: cell(d.Model)})
		if d.Reason != "" {
			fmt.Fprintf(&reasons, "%s is %s: %s\n", cmp.Or(d.PCI, "a GPU"), d.State, render.Text(d.Reason))
		}
	}
	if err := table.Write(w); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, "\n%sread from %s\n", &reasons, render.Text(strings.Join(m.Sources, ", ")))
	return err
}

func cell(text string) string {
	return cmp.Or(strings.Join(strings.Fields(text), " "), unknown)
}

// writePick names the best device, or all, one a line.
func writePick(w io.Writer, ranking []*gpu.Claim, all bool) error {
	for _, c := range ranking {
		if _, err := fmt.Fprintln(w, c.Device.Selector()); err != nil || !all {
			return err
		}
	}
	return nil
}

// writeGPUsJSON is like writeGPUs, for programs.
func writeGPUsJSON(w io.Writer, m *gpu.Machine) error {
	doc := jsondoc.New(w)
	doc.Array("sources", len(m.Sources), func(i int) any { return m.Sources[i] })
	doc.Array("gpus", len(m.Devices), func(i int) any { return deviceOf(m.Devices[i]) })
	var gaps []metrics.Gap
	for _, cause := range m.Gaps {
		gaps = append(gaps, metrics.Gap{Cause: cause})
	}
	return doc.Close(gaps, m.Warnings)
}

// writePickJSON writes a ranking, or the reason that there is none.
func writePickJSON(w io.Writer, ranking []*gpu.Claim, refusal *gpu.Error) error {
	var (
		outcome, reason = "picked", ""
		best            gpu.Claim
		gaps            []metrics.Gap
	)
	if refusal == nil {
		best = *ranking[0]
	} else {
		outcome, reason = string(refusal.Kind), refusal.Error()
		if refusal.Kind == gpu.CannotQuery {
			gaps = []metrics.Gap{{Cause: reason}}
		}
	}
	doc := jsondoc.New(w)
	doc.Field("outcome", outcome)
	doc.Field("reason", jsondoc.OrNull(reason))
	doc.Field("index", best.Device.Index)
	doc.Field("idleness_basis", jsondoc.OrNull(best.Basis))
	doc.Field("activity", best.Before)
	doc.Array("ranking", len(ranking), func(i int) any { return deviceOf(&ranking[i].Device) })
	return doc.Close(gaps, best.Warnings)
}

type device struct {
	Vendor   gpu.Vendor    `json:"vendor"`
	Index    *int          `json:"index"`
	SMIIndex *int          `json:"smi_index"`
	Model    *string       `json:"model"`
	Target   *string       `json:"target"`
	PCI      *string       `json:"pci"`
	UUID     *string       `json:"uuid"`
	Display  bool          `json:"display"`
	Activity *gpu.Activity `json:"activity"`
	Used     *uint64       `json:"vram_used_bytes"`
	Total    *uint64       `json:"vram_total_bytes"`
	State    gpu.State     `json:"state"`
	Reason   *string       `json:"reason"`
	Locked   *bool         `json:"locked"`
}

func deviceOf(d *gpu.Device) device {
	text := jsondoc.OrNull[string]
	out := device{d.Vendor, d.Index, d.SMIIndex, text(d.Model), text(d.Target), text(d.PCI), text(d.UUID), d.Display, d.Activity, d.Used, d.Total, d.State, text(d.Reason), nil}
	if slices.Contains([]gpu.State{gpu.Idle, gpu.Busy, gpu.Held, gpu.Full}, d.State) {
		out.Locked = &d.Locked
	}
	return out
}

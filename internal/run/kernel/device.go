//go:build linux

package kernel

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/run/backend"
	"github.com/spillstat/spillstat/internal/run/gpu"
	"github.com/spillstat/spillstat/internal/run/gpu/telemetry"
	"github.com/spillstat/spillstat/internal/run/manifest"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics"
)

// An inventory is the devices of a back end, or why it has none.
type inventory struct {
	devices []backend.DeviceInfo
	lack    string
}

// devices returns those of a case's back ends, GPUs first, and why a back end has none.
func (r *run) devices(ctx context.Context, at *site, c *manifest.Case) (devices []backend.DeviceInfo, lacks []string) {
	for _, name := range c.Backends {
		found := r.inventory(ctx, at, name)
		devices = append(devices, found.devices...)
		if found.lack != "" {
			lacks = append(lacks, found.lack)
		}
	}
	slices.SortStableFunc(devices, func(a, b backend.DeviceInfo) int { return cmp.Compare(rank(a), rank(b)) })
	return devices, lacks
}

// inventory asks a child once. A runtime that is absent skips its cases. One that is there
// and fails, or that the user named and does not start, is a gap.
func (r *run) inventory(ctx context.Context, at *site, name backend.Name) inventory {
	found, known := at.devices[name]
	if known {
		return found
	}
	s := r.ask(ctx, at, request{Device: backend.DeviceInfo{Backend: name}})
	found.devices = s.Devices
	if s.Outcome != junit.Passed {
		found.lack = s.Message
	} else if len(s.Devices) == 0 {
		found.lack = fmt.Sprintf("%s finds no device", name)
	}
	named := r.Options.Libraries.Paths[string(name)] != ""
	if (s.Outcome.IsRed() || named && s.Outcome != junit.Passed) && ctx.Err() == nil {
		r.Gaps = append(r.Gaps, metrics.Gap{Cause: fmt.Sprintf("cannot list the devices of %s: %s", name, s.Message)})
	}
	at.devices[name] = found
	return found
}

// rank puts GPUs first.
func rank(d backend.DeviceInfo) int {
	if d.IsGPU {
		return 0
	}
	return 1
}

// label names a device in results. Only with several in play does it give the index, so
// that runs on different cards of one model compare.
func (r *run) label(d backend.DeviceInfo) string {
	notes := []string{string(d.Backend)}
	if r.AllDevices {
		notes[0] = fmt.Sprint(d.Backend, ":", d.Index)
	}
	if t := targetOf(d); t != "" && t != d.Name {
		notes = append(notes, t)
	}
	return strings.TrimSpace(d.Name + " (" + strings.Join(notes, ", ") + ")")
}

func targetOf(d backend.DeviceInfo) string {
	if !d.IsGPU && d.Target == "" && d.Problem == "" {
		return target.CPU
	}
	return d.Target
}

// unfit returns why a case cannot run on a device, or "". What is unknown of a device
// meets no requirement, and breaks no limit.
func unfit(c *manifest.Case, built builtCode, d backend.DeviceInfo) string {
	needs, block := c.Requires, c.Shape.Block
	threads := float64(block[0]) * float64(block[1]) * float64(block[2])
	memory := needs.MemoryGiB * (1 << 30)
	buffers := 0.0
	for _, a := range c.Args {
		if a.Count > 0 {
			buffers += float64(a.Count * a.Type.Size())
		}
	}
	lacking := slices.IndexFunc(needs.Extensions, func(e string) bool { return !slices.Contains(d.Extensions, e) })
	switch {
	case d.Problem != "":
		return d.Problem
	case needs.GPU && !d.IsGPU:
		return "it needs a GPU"
	case memory > float64(d.Memory) || d.Memory > 0 && buffers > float64(d.Memory):
		return fmt.Sprintf("it needs %.3g GiB, and the device has %.3g", max(memory, buffers)/(1<<30), float64(d.Memory)/(1<<30))
	case needs.WaveSize != 0 && needs.WaveSize != d.WaveSize:
		return fmt.Sprintf("it needs waves of %d", needs.WaveSize)
	case lacking >= 0:
		return "it needs the extension " + needs.Extensions[lacking]
	case d.MaxThreads > 0 && threads > float64(d.MaxThreads):
		return fmt.Sprintf("its block has %.0f threads, and the device allows %d", threads, d.MaxThreads)
	case d.SharedBytes > 0 && c.Shape.SharedBytes > d.SharedBytes:
		return fmt.Sprintf("it needs %d bytes of shared memory, and the device allows %d", c.Shape.SharedBytes, d.SharedBytes)
	}
	return unfitTarget(c, built, d.Target)
}

func unfitTarget(c *manifest.Case, built builtCode, name string) string {
	if _, ok := targetFor(c, name); !ok {
		return "it needs " + strings.Join(c.Requires.Targets, " or ")
	}
	return built.unfit(name)
}

// checkClaim refuses a GPU other than the claimed one, which another job may hold.
func checkClaim(d backend.DeviceInfo) error {
	claimed := os.Getenv(gpu.PCIVariable)
	if claimed != "" && d.PCI != "" && telemetry.Slot(claimed) != telemetry.Slot(d.PCI) {
		return fmt.Errorf("the GPU at %s was claimed, and this is the one at %s", claimed, d.PCI)
	}
	return nil
}

package diff

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/scan"
	"github.com/spillstat/spillstat/report"
)

func TestNVIDIAsLogsCubinsAndOldReports(t *testing.T) {
	read := func(format string, args ...any) *report.Report {
		return scan.Read(strings.NewReader(fmt.Sprintf(format, args...)), "input")
	}
	log := func(registers, shared int) *report.Report {
		return read("ptxas info    : Compiling entry function 'k' for 'sm_90'\nptxas info    : Function properties for k\n"+
			"    0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads\nptxas info    : Used %d registers, %d bytes smem\n", registers, shared)
	}
	// This is how a cubin's kernel was stored when it had no occupancy.
	stored := func(registers, shared int) *report.Report {
		return read(`{"schema":"spillstat/v1","kernels":[{"name":"k","target":"sm_90","vgpr_count":%d,"scratch":0,"lds":%d,"ranges":{"spill_bytes":[0,0]}}]}`, registers, shared)
	}
	cubin := func(registers, shared, threads int) *report.Report {
		r := build(fmt.Sprintf("k sm_90 vgpr_count=%d lds=%d scratch=0 spill_bytes=0", registers, shared))
		r.Kernels[0].ReservedLDS, r.Kernels[0].Launch.MaxWorkgroup = 1024, uint16(threads)
		r.Kernels[0].Derive()
		return r
	}
	for _, c := range []struct {
		name       string
		base, head *report.Report
		want       string
	}{
		{"over a step", log(64, 0), log(255, 0), "regressed k sm_90 occupancy"},
		{"within a step", log(25, 0), log(30, 0), "changed k sm_90"},
		{"a log and its cubin", log(72, 64), cubin(72, 1088, 256), ""},
		{"an old report and its cubin", stored(72, 1088), cubin(72, 1088, 256), ""},
		{"an old report and its log", stored(72, 1088), log(72, 64), ""},
		{"a step at the cubin's size", log(80, 64), cubin(81, 1088, 256), "regressed k sm_90 occupancy"},
		{"a KiB more in a cubin", cubin(32, 1088, 256), cubin(32, 2112, 256), "changed k sm_90"},
		{"another bound", cubin(72, 1088, 128), cubin(72, 1088, 512), "regressed k sm_90 occupancy"},
	} {
		result := Compare(c.base, c.head)
		if got := describe(result); got != c.want || result.Warnings != nil {
			t.Errorf("%s: got %q and %q, want %q", c.name, got, result.Warnings, c.want)
		}
	}
}

func TestSpillStoresAndLoadsCountTogether(t *testing.T) {
	kernel := func(stores, loads int, more string) *report.Report {
		return build(fmt.Sprintf("k sm_90 spill_bytes=%d spill_load_bytes=%d %s", stores, loads, more))
	}
	for _, c := range []struct {
		name       string
		base, head *report.Report
		want       string
	}{
		{"more loads alone", kernel(64, 128, ""), kernel(64, 132, ""), "regressed k sm_90 spills"},
		{"fewer loads alone", kernel(64, 128, ""), kernel(64, 64, ""), "improved k sm_90 spills"},
		{"fewer stores and far more loads", kernel(64, 128, ""), kernel(60, 208, ""), "regressed k sm_90 spills"},
		{"far fewer stores and more loads", kernel(64, 128, ""), kernel(8, 132, ""), "changed k sm_90"},
		{"and a smaller frame", kernel(64, 128, "scratch=64"), kernel(8, 132, "scratch=8"), "changed k sm_90 scratch"},
		{"more stores and far fewer loads", kernel(60, 208, ""), kernel(64, 128, ""), "changed k sm_90"},
		{"a wave for more loads", kernel(64, 128, "occupancy=16"), kernel(64, 200, "occupancy=32"), "regressed k sm_90 spills"},
		{"an older report", build("k sm_90 spill_bytes=64"), kernel(64, 128, ""), ""},
		{"and fewer stores", build("k sm_90 spill_bytes=64"), kernel(60, 208, ""), "improved k sm_90 spills"},
	} {
		result := Compare(c.base, c.head)
		if got := describe(result); got != c.want || result.Warnings != nil {
			t.Errorf("%s: got %q and %q, want %q", c.name, got, result.Warnings, c.want)
		}
	}
	o := Options{Thresholds: map[metrics.Metric]Threshold{metrics.SpillBytes: {Amount: 8}}}
	if got := describe(o.Compare(kernel(64, 128, ""), kernel(68, 136, ""))); got != "changed k sm_90" {
		t.Errorf("within the threshold of the stores: got %q", got)
	}
}

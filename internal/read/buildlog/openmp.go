package buildlog

import (
	"strings"

	"github.com/spillstat/spillstat/internal/read/buildlog/dialect"
	"github.com/spillstat/spillstat/metrics"
)

// This file reads the line that AMD's OpenMP runtime prints for each launch when
// LIBOMPTARGET_KERNEL_TRACE is set. Its fields depend on the release.
//
//	DEVID: 0 ... teamsXthrds:( 416X 256) ... lds_usage:68B sgpr_count:44 vgpr_count:64 ... n:NAME

const openMPCue = " teamsXthrds:"

var openMPFields = []struct {
	key    string
	metric metrics.Metric
}{
	{"vgpr_count", metrics.VGPRCount}, {"agpr_count", metrics.AGPR}, {"sgpr_count", metrics.SGPR},
	{"vgpr_spill_count", metrics.VGPRSpill}, {"sgpr_spill_count", metrics.SGPRSpill},
	{"scratch", metrics.Scratch}, {"lds_usage", metrics.LDS},
}

type openMPReader struct {
	*dialect.Findings
	launched map[string]bool // by name and figures, so that a kernel counts once
}

func newOpenMPReader(f *dialect.Findings) dialect.Reader { return openMPReader{f, map[string]bool{}} }

func (r openMPReader) Take(line dialect.Line) bool {
	// The ranks of an MPI job can put several launches on one line.
	rest, found := line.After(openMPCue)
	for found {
		var launch string
		launch, rest, found = strings.Cut(rest, openMPCue)
		launch, _, _ = strings.Cut(launch, "DEVID:")
		r.addLaunch(line, dialect.Fields(launch))
	}
	return false
}

func (r openMPReader) addLaunch(line dialect.Line, fields map[string]string) {
	r.Seen = true
	k := metrics.Kernel{Name: strings.Clone(strings.TrimSuffix(fields["n"], ".kd"))}
	if k.Name == "" {
		r.Gaps.Add(dialect.CutShort, line.Number, "a line of OpenMP's kernel trace is cut or garbled: "+dialect.Excerpt(line.Text))
		return
	}
	identity := k.Name
	for _, f := range openMPFields {
		k.Set(f.metric, dialect.Figure(strings.TrimSuffix(fields[f.key], "B")))
		identity += " " + fields[f.key]
	}
	if r.launched[identity] {
		return
	}
	r.launched[identity] = true

	// The count includes AGPRs, in a way that depends on the target.
	count, hasCount := k.Get(metrics.VGPRCount)
	if agprs, _ := k.Get(metrics.AGPR); agprs == 0 {
		k.Set(metrics.VGPR, count)
	} else if hasCount {
		k.SetRange(metrics.VGPR, 0, count)
	}
	r.Kernels = append(r.Kernels, k)
}

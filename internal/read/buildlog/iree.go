package buildlog

import (
	"regexp"
	"strings"

	"github.com/spillstat/spillstat/internal/base/logline"
	"github.com/spillstat/spillstat/internal/read/buildlog/dialect"
	"github.com/spillstat/spillstat/metrics"
)

// This file reads the warning that IREE gives for a dispatch that spills on an AMD GPU.
//
//	model.mlir:7:8: warning: Register spill: VGPRSpillCount: 34 / SGPRSpillCount: 0 / Dispatch: blur

const ireeCue = "Register spill: VGPRSpillCount:"

var (
	ireeFigures  = regexp.MustCompile(`^ (\d+) / SGPRSpillCount: (\d+) / Dispatch: (\S+)`)
	ireeLocation = regexp.MustCompile(`([^\s<>]+:\d+):\d+: \w+: $`)
)

type ireeReader struct{ *dialect.Findings }

func newIREEReader(f *dialect.Findings) dialect.Reader { return ireeReader{f} }

func (r ireeReader) Take(line dialect.Line) bool {
	before, after, found := strings.Cut(string(line.Text), ireeCue)
	head := logline.TrimPrefixes([]byte(before))
	if !found || logline.IsSourceText(head) {
		return false
	}
	r.Seen = true
	figures := ireeFigures.FindStringSubmatch(after)
	if figures == nil {
		r.Gaps.Add(dialect.CutShort, line.Number, "a warning of IREE is cut or garbled: "+dialect.Excerpt(line.Text))
		return false
	}
	k := metrics.Kernel{Name: figures[3]}
	k.Set(metrics.VGPRSpill, dialect.Figure(figures[1]))
	k.Set(metrics.SGPRSpill, dialect.Figure(figures[2]))
	if location := ireeLocation.FindSubmatch(head); location != nil {
		k.Source = string(location[1])
	}
	r.Kernels = append(r.Kernels, k)
	return false
}

// Package ptxas turns the messages of ptxas -v and nvlink -v into kernels.
//
//	ptxas info    : Compiling entry function 'axpy' for 'sm_90'
//	ptxas info    : Function properties for axpy
//	    256 bytes stack frame, 296 bytes spill stores, 296 bytes spill loads
//	ptxas info    : Used 64 registers, used 0 barriers, 1024 bytes smem
//
// The lines with figures name no function, and have no location. So where
// compilers overlap, each kernel keeps every figure that it could have had.
package ptxas

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/spillstat/spillstat/internal/base/logline"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/read/buildlog/dialect"
	"github.com/spillstat/spillstat/metrics"
)

// A parser takes a log's messages in order.
type parser struct {
	*dialect.Findings

	// An episode lasts until no line is awaited. In a serial build it is one function.
	episode []message
	count   [numKinds]int

	linker    linker
	spilling  map[string]bool // device functions
	unbounded map[string]bool // kernels with a dynamic stack
}

// Cues are the texts by which a line may be of this dialect.
var Cues = []string{"ptxas info", "ptxas warning", "nvlink info", "nvlink warning", " bytes stack frame, "}

// New returns a reader of this dialect.
func New(f *dialect.Findings) dialect.Reader { return &parser{Findings: f} }

func (p *parser) Take(line dialect.Line) bool {
	if logline.IsSourceText(logline.TrimPrefixes(line.Text)) {
		return false
	}
	for _, tool := range Cues[:4] {
		_, rest, found := bytes.Cut(line.Text, []byte(tool))
		padding, text, hasColon := bytes.Cut(rest, []byte(" :"))
		if found && hasColon && len(logline.TrimEnd(padding)) == 0 {
			p.add(line.Number, string(text), line.Unended)
			return false
		}
	}
	if logline.HasSuffix(line.Text, " bytes spill loads") {
		p.add(line.Number, string(line.Text), line.Unended)
	}
	return false
}

// maxEpisode ends an episode that a lost line would keep open for ever.
const maxEpisode = 1 << 16

// add takes the text after "ptxas info    : " and its like, or a line that gives a
// stack frame. unended says that the log ends in it, perhaps too early.
func (p *parser) add(line int, text string, unended bool) {
	m, ok := parse(text)
	if m.line = line; unended && !ok && !strings.Contains(text, "Compile time") && !strings.Contains(text, " bytes ") {
		m.kind = kindDamaged
	} else if !ok {
		return
	}
	if unended && m.shared == 0 {
		m.shared = metrics.Unknown // its item may be what is lost
	}
	switch {
	case m.kind == kindUnbounded:
		if p.unbounded == nil {
			p.unbounded = map[string]bool{}
		}
		p.unbounded[m.name] = true
		return
	case m.kind == kindLinkedName || m.kind == kindLinked:
		p.linker.add(&m, p.Kernels)
		return
	case m.kind == kindDamaged:
		p.fault(line, "a line of ptxas is cut or garbled: %.200s", text)
		return
	case m.kind == kindUsed && p.count[kindUsed] == p.count[kindEntry],
		m.kind == kindFrame && p.count[kindFrame] == p.count[kindProperties]:
		p.fault(line, "these figures of ptxas belong to no function: %.200s", text)
		return
	case m.kind == kindEntry:
		m.kernel = len(p.Kernels)
		p.Kernels = append(p.Kernels, metrics.Kernel{Name: m.name, Target: m.target})
	}
	p.episode = append(p.episode, m)
	if p.count[m.kind]++; p.balanced() || len(p.episode) == maxEpisode {
		p.endEpisode()
	}
}

func (p *parser) Finish() {
	p.endEpisode()
	for i := range p.Kernels {
		if k := &p.Kernels[i]; p.unbounded[k.Name] {
			k.Set(metrics.DynamicStack, 1)
		}
	}
	if n := len(p.spilling); n > 0 {
		p.Warnings = append(p.Warnings, phrase.Count(n, "device {function spills|functions spill}")+", and no kernel's spill_bytes includes that")
	}
}

func (p *parser) balanced() bool {
	return p.count[kindUsed] == p.count[kindEntry] && p.count[kindFrame] == p.count[kindProperties]
}

func (p *parser) fault(line int, format string, args ...any) {
	p.Gaps.Add(dialect.CutShort, line, fmt.Sprintf(format, args...))
}

// Package ptxas turns the messages of ptxas -v and nvlink -v into kernels.
//
//	ptxas info    : Compiling entry function 'axpy' for 'sm_90'
//	ptxas info    : Function properties for axpy
//	    256 bytes stack frame, 296 bytes spill stores, 296 bytes spill loads
//	ptxas info    : Used 64 registers, used 0 barriers, 1024 bytes smem
//
// The lines with figures name no function, and have no location. So where
// compilers overlap, each kernel keeps every figure that it could have had.
// Package remark finds the messages in a log.
package ptxas

import (
	"fmt"
	"strings"

	"github.com/spillstat/spillstat/metrics"
)

// A Parser takes a log's messages in order. The zero value is ready.
type Parser struct {
	kernels []metrics.Kernel
	faults  []Fault

	// An episode lasts until no line is awaited. In a serial build it is one function.
	episode []message
	count   [numKinds]int

	linker    linker
	spilling  map[string]bool // device functions
	unbounded map[string]bool // kernels with a dynamic stack
}

// A Fault is a sign that lines are missing.
type Fault struct {
	Line  int
	Cause string
}

// A Log is what the messages say.
type Log struct {
	Kernels           []metrics.Kernel
	Faults            []Fault
	SpillingFunctions int // device functions, whose spills are in no kernel's figure
}

// maxEpisode ends an episode that a lost line would keep open for ever.
const maxEpisode = 1 << 16

// Add takes the text after "ptxas info    : " and its like, or a line that gives a
// stack frame. unended says that the log ends in it, perhaps too early.
func (p *Parser) Add(line int, text string, unended bool) {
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
		p.linker.add(&m, p.kernels)
		return
	case m.kind == kindDamaged:
		p.fault(line, "a line of ptxas is cut or garbled: %.200s", text)
		return
	case m.kind == kindUsed && p.count[kindUsed] == p.count[kindEntry],
		m.kind == kindFrame && p.count[kindFrame] == p.count[kindProperties]:
		p.fault(line, "these figures of ptxas belong to no function: %.200s", text)
		return
	case m.kind == kindEntry:
		m.kernel = len(p.kernels)
		p.kernels = append(p.kernels, metrics.Kernel{Name: m.name, Target: m.target})
	}
	p.episode = append(p.episode, m)
	if p.count[m.kind]++; p.balanced() || len(p.episode) == maxEpisode {
		p.endEpisode()
	}
}

// Kernels returns how many kernels there are so far.
func (p *Parser) Kernels() int { return len(p.kernels) }

// Finish returns the result. The parser cannot be used again.
func (p *Parser) Finish() Log {
	p.endEpisode()
	for i := range p.kernels {
		if k := &p.kernels[i]; p.unbounded[k.Name] {
			k.Set(metrics.DynamicStack, 1)
		}
	}
	return Log{p.kernels, p.faults, len(p.spilling)}
}

func (p *Parser) balanced() bool {
	return p.count[kindUsed] == p.count[kindEntry] && p.count[kindFrame] == p.count[kindProperties]
}

func (p *Parser) fault(line int, format string, args ...any) {
	const most = 100
	if len(p.faults) < most {
		p.faults = append(p.faults, Fault{line, fmt.Sprintf(format, args...)})
	}
}

// Package ptxas reads the messages of ptxas -v and -warn-spills, of nvlink -v, and of the
// JIT linker, which are nvlink's without its name.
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
	"fmt"

	"github.com/spillstat/spillstat/internal/base/logline"
	"github.com/spillstat/spillstat/internal/read/buildlog/dialect"
	"github.com/spillstat/spillstat/metrics"
)

// Cues are the texts by which a line may be of this dialect.
var Cues = []string{
	"ptxas info", "nvlink info", "info  ", "info :", "ptxas warning", "warning :", "Registers are spilled", frameCue,
}

// New returns a reader of this dialect.
func New(f *dialect.Findings) dialect.Reader {
	return &parser{Findings: f, streams: map[logline.Stream]*stream{}, announced: map[string]int{}, unbounded: map[string]bool{}}
}

// A parser takes a log's messages in order.
type parser struct {
	*dialect.Findings
	compiles []compile // one for each of the kernels that ptxas -v gave, which come first

	// An episode lasts until no line is awaited. In a serial build it is one function.
	episode []message
	count   tally
	mixed   bool // the lines of several compilers have mixed, and nothing tells them apart

	streams   map[logline.Stream]*stream
	announced map[string]int // kernels whose properties are yet to come
	callees   []*callee      // those with a frame or spills
	strays    strays         // those of relocatable code
	linker    linker
	warned    []message       // by -warn-spills and -warn-lmem-usage
	unbounded map[string]bool // kernels with a dynamic stack
	slow      []string        // notes on lost performance
}

// maxEpisode ends an episode that a lost line would keep open for ever.
const maxEpisode = 1 << 16

func (p *parser) Take(line dialect.Line) bool {
	m, ok := parseLine(line)
	if !ok {
		return false
	}
	switch m.kind {
	case kindDamaged:
		p.Seen = true
		p.fault(m.line, "a line of ptxas is cut or garbled: %s", dialect.Excerpt(line.Text))
	case kindUnbounded:
		p.unbounded[m.name] = true
	case kindSlow:
		p.slow = append(p.slow, m.name)
	case kindSpillWarning, kindStackWarning:
		p.warned = append(p.warned, m)
	case kindUnit, kindTime:
		p.follow(&m)
	default:
		p.Seen = true
		if p.count.isUnasked(m.kind) {
			p.Gaps.Add(dialect.Orphan, m.line, "these figures of ptxas belong to no function: "+dialect.Excerpt(line.Text))
			break
		}
		p.follow(&m)
		p.episode = append(p.episode, m)
		p.count[m.kind]++
		if p.count.balanced() || len(p.episode) == maxEpisode {
			p.endEpisode()
		}
	}
	p.Held = len(p.callees) + len(p.linker.unmatched) + len(p.warned) + len(p.slow)
	return false
}

func (p *parser) Finish() {
	p.endEpisode()
	p.finishLinks()
	p.finishWarned()
	for i := range p.Kernels {
		if k := &p.Kernels[i]; p.unbounded[k.Name] {
			k.Set(metrics.DynamicStack, 1)
		}
	}
	p.chargeCallees()
	p.markSerialized()
	p.warnOfSlowCode()
}

func (p *parser) fault(line int, format string, args ...any) {
	p.Gaps.Add(dialect.CutShort, line, fmt.Sprintf(format, args...))
}

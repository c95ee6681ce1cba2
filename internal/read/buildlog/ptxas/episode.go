package ptxas

import (
	"slices"

	"github.com/spillstat/spillstat/internal/read/buildlog/dialect"
	"github.com/spillstat/spillstat/metrics"
)

// replies holds the candidates that one kind of line gives for each figure.
type replies struct{ registers, stack, spills, shared dialect.Candidates }

func (r replies) with(m *message) replies {
	return replies{r.registers.With(m.registers), r.stack.With(m.stack), r.spills.With(m.spills), r.shared.With(m.shared)}
}

var lost = message{registers: metrics.Unknown, stack: metrics.Unknown, spills: metrics.Unknown, shared: metrics.Unknown}

// pair visits each message of the asking kind with the replies that can be its
// own: those from it until the next time that none is awaited.
func (p *parser) pair(asking, replying kind, visit func(asker *message, r replies)) {
	var r replies
	awaited := p.count[asking] - p.count[replying]
	if awaited > 0 {
		r = r.with(&lost)
	}
	for i := range slices.Backward(p.episode) {
		switch m := &p.episode[i]; m.kind {
		case replying:
			if awaited == 0 {
				r = replies{}
			}
			r = r.with(m)
			awaited++
		case asking:
			visit(m, r)
			awaited--
		}
	}
}

func (p *parser) endEpisode() {
	if !p.balanced() {
		first := &p.episode[0]
		p.fault(first.line, "the ptxas block of %.200s, or one that follows it, is cut short", first.name)
	}

	// Several targets can compile one name at once, so its frames are pooled.
	frames := map[string]replies{}
	unclaimed := map[string]int{}
	p.pair(kindProperties, kindFrame, func(m *message, r replies) {
		frames[m.name] = replies{stack: frames[m.name].stack.With(r.stack...), spills: frames[m.name].spills.With(r.spills...)}
		unclaimed[m.name]++
	})
	p.pair(kindEntry, kindUsed, func(m *message, used replies) {
		frame := frames[m.name]
		if unclaimed[m.name]--; unclaimed[m.name] < 0 {
			p.fault(m.line, "the ptxas block of %.200s is cut short: it has no stack frame line", m.name)
			frame = frame.with(&lost)
		}
		k := &p.Kernels[m.kernel]
		k.SetCandidates(metrics.VGPRCount, used.registers)
		k.SetCandidates(metrics.LDS, used.shared)
		k.SetCandidates(metrics.SpillBytes, frame.spills)
		// The cumulative stack includes callees. Without one, the frame is all there is.
		if stack := used.stack; stack[0] == metrics.Unknown {
			k.SetCandidates(metrics.Scratch, frame.stack.With(stack[1:]...))
		} else {
			k.SetCandidates(metrics.Scratch, stack)
		}
	})
	for name, n := range unclaimed {
		if n > 0 && frames[name].spills[0] > 0 {
			if p.spilling == nil {
				p.spilling = map[string]bool{}
			}
			p.spilling[name] = true
		}
	}
	p.episode, p.count = p.episode[:0], [numKinds]int{}
}

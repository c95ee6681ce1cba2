package ptxas

import (
	"slices"

	"github.com/spillstat/spillstat/internal/base/logline"
	"github.com/spillstat/spillstat/internal/read/buildlog/dialect"
	"github.com/spillstat/spillstat/metrics"
)

// exchanges lists the lines that name a function, each with the line that then gives figures.
var exchanges = [...]struct{ asking, replying kind }{
	{kindEntry, kindUsed}, {kindProperties, kindFrame}, {kindLinkedName, kindLinked},
}

// A tally counts messages by kind.
type tally [numKinds]int

// mostAwaited returns the most replies of one kind that are yet to come.
func (t *tally) mostAwaited() int {
	most := 0
	for _, e := range exchanges {
		most = max(most, t[e.asking]-t[e.replying])
	}
	return most
}

func (t *tally) balanced() bool { return t.mostAwaited() == 0 }

// isUnasked reports whether a message of kind k would be a reply that nothing awaits.
func (t *tally) isUnasked(k kind) bool {
	for _, e := range exchanges {
		if k == e.replying {
			return t[k] == t[e.asking]
		}
	}
	return false
}

// replies holds the candidates that one kind of line gives for each figure.
type replies struct{ registers, stack, spills, loads, shared dialect.Candidates }

func (r replies) with(m *message) replies {
	return replies{r.registers.With(m.registers), r.stack.With(m.stack), r.spills.With(m.spills), r.loads.With(m.loads), r.shared.With(m.shared)}
}

var lost = message{registers: metrics.Unknown, stack: metrics.Unknown, spills: metrics.Unknown, loads: metrics.Unknown, shared: metrics.Unknown}

// pair visits each message of the asking kind with the replies that can be its
// own: those from it until the next time that none is awaited. t is the episode's tally.
func pair(episode []message, t *tally, asking, replying kind, visit func(asker *message, r replies)) {
	var r replies
	awaited := t[asking] - t[replying]
	if awaited > 0 {
		r = r.with(&lost)
	}
	for i := range slices.Backward(episode) {
		switch m := &episode[i]; m.kind {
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
	if !p.count.balanced() {
		first := &p.episode[0]
		p.fault(first.line, "the ptxas block of %.200s, or one that follows it, is cut short", first.name)
	}
	for _, part := range byStream(p.episode) {
		p.settle(part)
	}
	p.episode, p.count = p.episode[:0], tally{}
}

// byStream splits an episode into those of its streams. If some stream does not have whole
// ones, then the prefixes do not say whose a line is, and the episode stays in one piece.
func byStream(episode []message) (parts [][]message) {
	whole := [][]message{episode}
	if !slices.ContainsFunc(episode, func(m message) bool { return m.stream != episode[0].stream }) {
		return whole
	}
	type part struct {
		messages []message
		count    tally
	}
	open := map[logline.Stream]part{}
	for _, m := range episode {
		part := open[m.stream]
		if part.count.isUnasked(m.kind) {
			return whole
		}
		part.messages = append(part.messages, m)
		part.count[m.kind]++
		open[m.stream] = part
		if part.count.balanced() {
			parts = append(parts, part.messages)
			delete(open, m.stream)
		}
	}
	if len(open) > 0 {
		return whole
	}
	return parts
}

// settle gives the functions of an episode their figures.
func (p *parser) settle(episode []message) {
	var t tally
	for i := range episode {
		t[episode[i].kind]++
		p.mixed = p.mixed || t.mostAwaited() > 1
	}

	// Several targets can compile one name at once, so its frames are pooled.
	frames := map[string]replies{}
	unclaimed := map[string]int{}
	pair(episode, &t, kindProperties, kindFrame, func(m *message, r replies) {
		if m.callee != nil {
			p.addCallee(m.callee, r)
			return
		}
		pool := frames[m.name]
		frames[m.name] = replies{stack: pool.stack.With(r.stack...), spills: pool.spills.With(r.spills...), loads: pool.loads.With(r.loads...)}
		unclaimed[m.name]++
	})
	pair(episode, &t, kindEntry, kindUsed, func(m *message, used replies) {
		frame := frames[m.name]
		unclaimed[m.name]--
		if unclaimed[m.name] < 0 {
			frame = frame.with(&lost)
			if printsFrames(m.target) {
				p.fault(m.line, "the ptxas block of %.200s is cut short: it has no stack frame line", m.name)
			}
		}
		p.setFigures(m.kernel, frame, used)
	})
	var links []link
	pair(episode, &t, kindLinkedName, kindLinked, func(m *message, r replies) {
		links = append(links, link{m.name, m.target, r})
	})
	for _, l := range slices.Backward(links) {
		p.addLink(l)
	}
}

// printsFrames reports whether ptxas gives a frame for the target's kernels. The first
// GPUs had no stack.
func printsFrames(target string) bool {
	return !slices.Contains([]string{"sm_10", "sm_11", "sm_12", "sm_13"}, target)
}

func (p *parser) setFigures(kernel int, frame, used replies) {
	k, c := &p.Kernels[kernel], &p.compiles[kernel]
	k.SetCandidates(metrics.VGPRCount, used.registers)
	k.SetCandidates(metrics.LDS, used.shared)
	k.SetCandidates(metrics.SpillBytes, frame.spills)
	k.SetCandidates(metrics.SpillLoadBytes, frame.loads)
	// The cumulative stack includes callees. Without one, the frame is all there is.
	if stack := used.stack; stack[0] == metrics.Unknown {
		k.SetCandidates(metrics.Scratch, frame.stack.With(stack[1:]...))
	} else {
		k.SetCandidates(metrics.Scratch, stack)
		c.unit.cumulative = true
		c.unit.deep = c.unit.deep || stack[0] > frame.stack[0]
	}
	c.frame = max(frame.stack[0], 0)
}

package ptxas

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/spillstat/spillstat/metrics"
)

// This file handles the warnings of ptxas. Those of -warn-spills and -warn-lmem-usage repeat
// figures of -v, and are all that a log has of a file that was compiled without it.

// finishWarned makes a kernel of each warning that -v does not repeat. A warning does not
// say whether its function is a kernel, and a spill must fail either way.
func (p *parser) finishWarned() {
	if len(p.warned) == 0 {
		return
	}
	spills, stacks := p.described()
	linkOnly := map[string][]int{}
	for i := len(p.compiles); i < len(p.Kernels); i++ {
		linkOnly[p.Kernels[i].Name] = append(linkOnly[p.Kernels[i].Name], i)
	}
	latest := map[string]int{} // by name, the kernel of a stack warning, which the spill warning follows
	for _, m := range p.warned {
		if m.kind == kindStackWarning {
			if m.stack > stacks[m.name] && linkOnly[m.name] == nil {
				latest[m.name] = p.addWarned(m.name)
				p.Kernels[latest[m.name]].SetRange(metrics.Scratch, m.stack, metrics.Unbounded)
			}
			continue
		}
		if spills[spill{m.name, m.spills}] {
			continue
		}
		i, isFramed := latest[m.name]
		delete(latest, m.name)
		if linked := linkOnly[m.name]; len(linked) > 0 {
			i, linkOnly[m.name] = linked[0], linked[1:]
		} else if !isFramed {
			i = p.addWarned(m.name)
		}
		if m.spills == metrics.Unknown {
			p.Kernels[i].SetRange(metrics.SpillBytes, 1, metrics.Unbounded)
		} else {
			p.Kernels[i].Set(metrics.SpillBytes, m.spills)
			p.Kernels[i].Set(metrics.SpillLoadBytes, m.loads)
		}
	}
}

// addWarned returns the index of a new kernel of which nothing is known.
func (p *parser) addWarned(name string) int {
	k := metrics.Kernel{Name: name}
	k.SetRange(metrics.SpillBytes, 0, metrics.Unbounded)
	p.Kernels = append(p.Kernels, k)
	return len(p.Kernels) - 1
}

// A spill is what -warn-spills says. An old ptxas leaves the bytes unknown.
type spill struct {
	name  string
	bytes int
}

// described returns the spills that -v gave, and the largest stack that it gave for each name.
func (p *parser) described() (spills map[spill]bool, stacks map[string]int) {
	spills, stacks = map[spill]bool{}, map[string]int{}
	note := func(name string, stack int, figures ...int) {
		stacks[name] = max(stacks[name], stack)
		for _, bytes := range figures {
			if bytes > 0 {
				spills[spill{name, bytes}], spills[spill{name, metrics.Unknown}] = true, true
			}
		}
	}
	for i := range p.compiles {
		k := &p.Kernels[i]
		exact, _ := k.Get(metrics.SpillBytes)
		note(k.Name, p.stackOf(i), append(k.Candidates(metrics.SpillBytes), exact)...)
	}
	for _, c := range p.callees {
		note(c.name, c.frame, c.spills)
	}
	return spills, stacks
}

var serializedIn = regexp.MustCompile(`instructions are serialized .* function '([^']+)'`)

// markSerialized sets the metric for each kernel of the one target that has wgmma.
func (p *parser) markSerialized() {
	serialized := map[string]int{}
	for _, note := range p.slow {
		if match := serializedIn.FindStringSubmatch(note); match != nil {
			serialized[match[1]] = 1
		}
	}
	for i := range p.Kernels {
		if k := &p.Kernels[i]; k.Target == "sm_90a" {
			k.Set(metrics.Serialized, serialized[k.Name])
		}
	}
}

// warnOfSlowCode shows the notes on lost performance, which can come with no spill at all.
func (p *parser) warnOfSlowCode() {
	const most = 5
	seen := map[string]bool{}
	for _, note := range p.slow {
		if !seen[note] && len(seen) < most {
			p.Warnings = append(p.Warnings, fmt.Sprintf("ptxas says: %.500s", strings.ToValidUTF8(note, "?")))
		}
		seen[note] = true
	}
	if more := len(seen) - most; more > 0 {
		p.Warnings[len(p.Warnings)-1] += fmt.Sprintf(" (and %d more like it)", more)
	}
}

package ptxas

import (
	"slices"

	"github.com/spillstat/spillstat/internal/read/buildlog/dialect"
	"github.com/spillstat/spillstat/metrics"
)

// This file applies the messages of nvlink. With -rdc, ptxas counts a kernel without its
// callees, and only the link knows the registers and stack that it runs with. Those replace
// the earlier figures where they are larger.

// A link is what the linker says of one kernel. It names the target only if it links several.
type link struct {
	name, target string
	replies
}

type linker struct {
	unlinked  map[string][]int // the indexes of kernels, by name
	indexed   int
	unmatched []link // those that no unlinked kernel preceded
}

// addLink applies l to the compiles before it that no link has taken.
func (p *parser) addLink(l link) {
	ln := &p.linker
	if ln.unlinked == nil {
		ln.unlinked = map[string][]int{}
	}
	for ; ln.indexed < len(p.Kernels); ln.indexed++ {
		name := p.Kernels[ln.indexed].Name
		ln.unlinked[name] = append(ln.unlinked[name], ln.indexed)
	}
	matched := false
	ln.unlinked[l.name] = slices.DeleteFunc(ln.unlinked[l.name], func(i int) bool {
		// A compile whose block is still open is not the one that was linked.
		isCompiled := p.Kernels[i].Ambiguous() || knows(&p.Kernels[i], metrics.VGPRCount)
		if !isCompiled || l.target != "" && l.target != p.Kernels[i].Target {
			return false
		}
		p.apply(l.replies, i)
		matched = true
		return true
	})
	if !matched {
		ln.unmatched = append(ln.unmatched, l)
	}
}

func knows(k *metrics.Kernel, m metrics.Metric) bool {
	_, known := k.Get(m)
	return known
}

func (p *parser) apply(linked replies, kernel int) {
	k := &p.Kernels[kernel]
	raise(k, metrics.VGPRCount, linked.registers)
	raise(k, metrics.Scratch, linked.stack)
	if raise(k, metrics.LDS, linked.shared) {
		dialect.NoteReserve(k)
	}
	p.compiles[kernel].linked = true
}

// raise reports whether it replaced k's figure.
func raise(k *metrics.Kernel, m metrics.Metric, linked dialect.Candidates) bool {
	least, _ := k.Bounds(m)
	if linked[len(linked)-1] <= least {
		return false
	}
	k.SetCandidates(m, linked)
	return true
}

// finishLinks handles the unmatched links. One is of a kernel that is linked again, or is
// compiled further down the log, or else of one that was built earlier.
func (p *parser) finishLinks() {
	if len(p.linker.unmatched) == 0 {
		return
	}
	type key struct{ name, target string }
	largest := map[key]replies{}
	for _, l := range p.linker.unmatched {
		old := largest[key{l.name, l.target}]
		largest[key{l.name, l.target}] = replies{
			registers: larger(old.registers, l.registers), stack: larger(old.stack, l.stack), shared: larger(old.shared, l.shared),
		}
	}
	compiled := map[key]bool{}
	for i := range p.Kernels {
		k := &p.Kernels[i]
		for _, key := range []key{{k.Name, k.Target}, {k.Name, ""}} {
			if linked, ok := largest[key]; ok {
				p.apply(linked, i)
				compiled[key] = true
			}
		}
	}
	for _, l := range p.linker.unmatched {
		if !compiled[key{l.name, l.target}] {
			p.Kernels = append(p.Kernels, l.kernel(p.unbounded[l.name]))
		}
	}
}

func larger(a, b dialect.Candidates) dialect.Candidates {
	if a == nil || b[len(b)-1] > a[len(a)-1] {
		return b
	}
	return a
}

// kernel returns a kernel that only the linker describes. The linker gives no spills, but
// a kernel with no stack has none.
func (l link) kernel(isUnbounded bool) metrics.Kernel {
	k := metrics.Kernel{Name: l.name, Target: l.target}
	k.SetCandidates(metrics.VGPRCount, l.registers)
	k.SetCandidates(metrics.Scratch, l.stack)
	k.SetCandidates(metrics.LDS, l.shared)
	dialect.NoteReserve(&k)
	k.SetRange(metrics.SpillBytes, 0, metrics.Unbounded)
	if _, stack := k.Bounds(metrics.Scratch); stack == 0 && !isUnbounded {
		k.SetRange(metrics.SpillBytes, 0, 0)
	}
	return k
}

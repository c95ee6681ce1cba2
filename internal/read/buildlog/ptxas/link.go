package ptxas

import (
	"slices"

	"github.com/spillstat/spillstat/internal/read/buildlog/dialect"
	"github.com/spillstat/spillstat/metrics"
)

// A linker applies the messages of nvlink. With -rdc, ptxas counts a kernel
// without its callees, and only the link knows the registers and stack that it
// runs with. Those replace the earlier figures where they are larger.
type linker struct {
	named   []*message // await their figures
	replies replies
	count   int // of replies

	byName  map[string][]int // indexes of kernels
	indexed int
}

func (l *linker) add(m *message, kernels []metrics.Kernel) {
	if m.kind == kindLinkedName {
		if len(l.named) < maxEpisode {
			l.named = append(l.named, m)
		}
		return
	}
	if l.replies, l.count = l.replies.with(m), l.count+1; l.count < len(l.named) {
		return
	}

	if l.byName == nil {
		l.byName = map[string][]int{}
	}
	for ; l.indexed < len(kernels); l.indexed++ {
		name := kernels[l.indexed].Name
		l.byName[name] = append(l.byName[name], l.indexed)
	}
	for _, named := range l.named {
		// Each compile is linked once, which also keeps a long log linear.
		l.byName[named.name] = slices.DeleteFunc(l.byName[named.name], func(i int) bool {
			k := &kernels[i]
			if named.target != "" && named.target != k.Target {
				return false
			}
			raise(k, metrics.VGPRCount, l.replies.registers)
			raise(k, metrics.Scratch, l.replies.stack)
			raise(k, metrics.LDS, l.replies.shared)
			return true
		})
	}
	l.named, l.replies, l.count = l.named[:0], replies{}, 0
}

func raise(k *metrics.Kernel, m metrics.Metric, linked dialect.Candidates) {
	if least, _ := k.Bounds(m); linked[len(linked)-1] > least {
		k.SetCandidates(m, linked)
	}
}

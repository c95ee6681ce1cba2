package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
)

// rank returns the keys by which changes sort, lowest first.
func (c *Change) rank() (keys [5]int) {
	least := func(k *metrics.Kernel, m metrics.Metric) int {
		figure, _ := k.Bounds(m)
		return figure
	}
	k := c.Kernel()
	keys[0] = slices.Index(Kinds(), c.Kind)
	keys[4] = -least(k, rule.SpillMetric(k))
	keys[3] = -rule.LoopTraffic(k)
	if c.Effects != nil {
		e := c.Effects[0]
		before, after := least(c.Base, e.Metric), least(c.Head, e.Metric)
		keys[1] = slices.Index(Harms(), e.Harm)
		keys[2] = slices.IndexFunc(harmful, func(h Effect) bool { return h.Metric == e.Metric })
		keys[3] = min(before, after) - max(before, after)
		if e.Harm == MoreInLoops {
			before, after = rule.LoopTraffic(c.Base), rule.LoopTraffic(c.Head)
			keys[2], keys[3] = 0, min(before, after)-max(before, after)
		}
		if e.Harm == LostOccupancy {
			low, high := c.extent(e.Metric)
			keys[3] = 1000 * low / max(high, 1) // 2 to 1 is worse than 10 to 8
		}
		return keys
	}
	// With no effect, the largest move of registers goes first.
	for _, m := range []metrics.Metric{metrics.VGPR, metrics.AGPR, metrics.VGPRCount, metrics.SGPR} {
		if slices.Contains(c.Moved, m) {
			move := least(c.Head, m) - least(c.Base, m)
			keys[2] = min(keys[2], move, -move)
		}
	}
	return keys
}

// fold sorts changes in an order that does not depend on the inputs', and joins equal ones.
func fold(changes []Change) []Change {
	type ranked struct {
		*Change
		keys [5]int
		name int
	}
	order := func(a, b ranked) int {
		if c := slices.Compare(a.keys[:], b.keys[:]); c != 0 {
			return c
		}
		if a.name != b.name {
			return cmp.Compare(a.name, b.name)
		}
		if c := metrics.Compare(a.Kernel(), b.Kernel()); c != 0 {
			return c
		}
		return metrics.Compare(cmp.Or(a.Base, a.Head), cmp.Or(b.Base, b.Head))
	}
	all := make([]ranked, len(changes))
	for i, name := range nameRanks(changes) {
		all[i] = ranked{&changes[i], changes[i].rank(), name}
	}
	slices.SortFunc(all, order)
	folded := slices.Grow([]Change(nil), len(all))
	for i, c := range all {
		if i > 0 && order(all[i-1], c) == 0 {
			folded[len(folded)-1].Count++
		} else {
			folded = append(folded, *c.Change)
		}
	}
	return folded
}

// nameRanks numbers the changes in the order of their kernels' names. Namesakes lie
// together, so this compares far fewer strings than sorting the changes by name would.
func nameRanks(changes []Change) []int {
	type stretch struct {
		name     string
		from, to int
	}
	var stretches []stretch
	for i := range changes {
		if name := changes[i].Kernel().Name; i == 0 || stretches[len(stretches)-1].name != name {
			stretches = append(stretches, stretch{name: name, from: i})
		}
		stretches[len(stretches)-1].to = i + 1
	}
	slices.SortFunc(stretches, func(a, b stretch) int { return strings.Compare(a.name, b.name) })
	ranks, rank := make([]int, len(changes)), 0
	for i, s := range stretches {
		if i > 0 && s.name != stretches[i-1].name {
			rank++
		}
		for j := s.from; j < s.to; j++ {
			ranks[j] = rank
		}
	}
	return ranks
}

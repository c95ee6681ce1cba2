package pairing

import (
	"cmp"
	"maps"
	"slices"

	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/trait"
	"github.com/spillstat/spillstat/internal/model/variant"
	"github.com/spillstat/spillstat/metrics"
)

// This file pairs the variants of a Triton kernel. An edit changes the code of all of them, and
// can change their block sizes and types too. Where that leaves a doubt, the head's worse kernels
// are paired first, so that what counts as added is never a regression.

func isJIT(all kernels) bool {
	return len(all) > 0 && !slices.ContainsFunc(all, func(k *metrics.Kernel) bool { return !variant.IsJIT(k.Variant) })
}

// matchJIT pairs equal configurations, and then each that vanished with the likest that appeared.
func (r *Result) matchJIT(base, head kernels) {
	var vanished, fresh []kernels
	for _, sides := range groupBy(base, head, func(k *metrics.Kernel) string { return variant.Configuration(k.Variant) }) {
		switch {
		case sides[1] == nil:
			vanished = append(vanished, sides[0])
		case sides[0] == nil:
			fresh = append(fresh, sides[1])
		default:
			r.matchCode(sides[0], sides[1])
		}
	}
	for _, l := range likestFirst(vanished, fresh) {
		if vanished[l.base] != nil && fresh[l.head] != nil {
			r.matchInDoubt(vanished[l.base], fresh[l.head])
			vanished[l.base], fresh[l.head] = nil, nil
		}
	}
	r.matchInDoubt(slices.Concat(vanished...), slices.Concat(fresh...))
}

// groupBy returns the kernels of both sides for each key, in the order of the keys.
func groupBy(base, head kernels, key func(*metrics.Kernel) string) (groups [][2]kernels) {
	sides := map[string][2]kernels{}
	for side, all := range []kernels{base, head} {
		for _, k := range all {
			both := sides[key(k)]
			both[side] = append(both[side], k)
			sides[key(k)] = both
		}
	}
	for _, name := range slices.Sorted(maps.Keys(sides)) {
		groups = append(groups, sides[name])
	}
	return groups
}

// A link is a configuration of the base, one of the head, and how alike they are.
type link struct {
	base, head int
	likeness   float64
}

// likestFirst returns every link, or none if there are too many.
func likestFirst(base, head []kernels) (links []link) {
	if len(base)*len(head) > mostComparisons {
		return nil
	}
	for b := range base {
		for h := range head {
			links = append(links, link{b, h, variant.Likeness(variant.Configuration(base[b][0].Variant), variant.Configuration(head[h][0].Variant))})
		}
	}
	slices.SortStableFunc(links, func(x, y link) int {
		if x.likeness != y.likeness {
			return cmp.Compare(y.likeness, x.likeness)
		}
		return cmp.Or(compareHarm(worst(head[y.head]), worst(head[x.head])), compareHarm(worst(base[y.base]), worst(base[x.base])))
	})
	return links
}

// matchCode pairs the kernels of one configuration, first those whose code is the same.
func (r *Result) matchCode(base, head kernels) {
	var restOfBase, restOfHead kernels
	for _, sides := range groupBy(base, head, func(k *metrics.Kernel) string { return k.Name + " " + k.Variant }) {
		if len(sides[0]) == 1 && len(sides[1]) == 1 && isTheSame(sides[0][0], sides[1][0]) {
			r.Pairs = append(r.Pairs, Pair{Base: sides[0][0], Head: sides[1][0]})
			continue
		}
		restOfBase, restOfHead = append(restOfBase, sides[0]...), append(restOfHead, sides[1]...)
	}
	if len(restOfBase) > 0 {
		r.matchInDoubt(restOfBase, restOfHead)
		return
	}
	// All of the base is still there, as it is in a cache that was reused after an edit.
	bar := worst(base)
	for _, k := range restOfHead {
		if compareHarm(k, bar) > 0 {
			r.Pairs = append(r.Pairs, Pair{Base: bar, Head: k})
		} else {
			r.Pairs = append(r.Pairs, Pair{Head: k})
		}
	}
}

// isTheSame is for two kernels of one name and variant. Without a digest that is not enough, since
// torch.compile passes its numbered names on from one kernel to another.
func isTheSame(base, head *metrics.Kernel) bool {
	return base.Variant != variant.Configuration(base.Variant) || !differ(base, head)
}

// matchInDoubt compares two sets. If the head has more, its best kernels are the added ones.
func (r *Result) matchInDoubt(base, head kernels) {
	slices.SortFunc(head, func(a, b *metrics.Kernel) int { return cmp.Or(compareHarm(a, b), metrics.Compare(a, b)) })
	surplus := max(len(head)-len(base), 0)
	for _, k := range head[:surplus] {
		r.Pairs = append(r.Pairs, Pair{Head: k})
	}
	r.matchFigures(base, head[surplus:])
}

func worst(all kernels) *metrics.Kernel {
	return slices.MaxFunc(all, func(a, b *metrics.Kernel) int { return cmp.Or(compareHarm(a, b), metrics.Compare(a, b)) })
}

// harmOrder has the metrics that can do harm, spills first.
var harmOrder = slices.DeleteFunc(rule.Preferring(metrics.VGPRSpill, metrics.SpillBytes), func(m metrics.Metric) bool { return trait.Of(m).Harm == "" })

// compareHarm puts the better kernel first.
func compareHarm(a, b *metrics.Kernel) int {
	for _, m := range harmOrder {
		x, _ := a.Bounds(m)
		y, _ := b.Bounds(m)
		if m.Info().LowerIsWorse {
			x, y = y, x
		}
		if x != y {
			return cmp.Compare(x, y)
		}
	}
	return 0
}

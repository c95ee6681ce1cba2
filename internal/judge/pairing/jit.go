package pairing

import (
	"cmp"
	"maps"
	"slices"

	"github.com/spillstat/spillstat/internal/model/rule"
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
	for _, sides := range groupBy(base, head, func(k *metrics.Kernel) string { return k.Name + " " + variant.Code(k.Variant) }) {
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
	inStep := sortInStep(base, restOfHead)
	for i, k := range restOfHead {
		if inStep {
			r.matchNewcomer(k, base[i:i+1])
		} else {
			r.matchNewcomer(k, nearestInSize(base, k))
		}
	}
}

// isTheSame is for two kernels of one name and variant. Without a digest that is not enough, since
// torch.compile passes its numbered names on from one kernel to another.
func isTheSame(base, head *metrics.Kernel) bool {
	return base.Variant != variant.Configuration(base.Variant) || !differ(base, head)
}

// sortInStep orders both sides by the size of their IR, and reports whether that pairs them. A flag
// that selects more code still does so after an edit. Those of one size need a mark of their own.
func sortInStep(base, head kernels) bool {
	isOrdered := func(all kernels) bool {
		slices.SortFunc(all, func(a, b *metrics.Kernel) int {
			return cmp.Or(variant.Order(a.Variant, b.Variant), metrics.Compare(a, b))
		})
		for i, k := range all {
			if sizeOf(k) == 0 || i > 0 && variant.Order(all[i-1].Variant, k.Variant) == 0 {
				return false
			}
		}
		return true
	}
	if len(base) != len(head) || !isOrdered(base) || !isOrdered(head) {
		return false
	}
	for i := 1; i < len(base); i++ {
		isTied := sizeOf(base[i-1]) == sizeOf(base[i]) || sizeOf(head[i-1]) == sizeOf(head[i])
		if isTied && (!ownAlike(base[i-1], head[i-1]) || !ownAlike(base[i], head[i])) {
			return false
		}
	}
	return true
}

func ownAlike(a, b *metrics.Kernel) bool { return variant.Own(a.Variant) == variant.Own(b.Variant) }

func sizeOf(k *metrics.Kernel) int { return variant.Size(k.Variant) }

// nearestInSize returns the kernels whose IR is nearest in size to that of k.
func nearestInSize(all kernels, k *metrics.Kernel) kernels {
	gap := func(other *metrics.Kernel) int { return max(sizeOf(other)-sizeOf(k), sizeOf(k)-sizeOf(other)) }
	least := gap(slices.MinFunc(all, func(a, b *metrics.Kernel) int { return gap(a) - gap(b) }))
	return slices.DeleteFunc(slices.Clone(all), func(other *metrics.Kernel) bool { return gap(other) > least })
}

// matchNewcomer takes a kernel that may be an edit of any of some others, or one more beside them.
func (r *Result) matchNewcomer(k *metrics.Kernel, others kernels) {
	if bar := worst(others); compareHarm(k, bar) > 0 {
		r.Pairs = append(r.Pairs, Pair{Base: bar, Head: k})
		return
	}
	r.Pairs = append(r.Pairs, Pair{Head: k})
	isLike := slices.ContainsFunc(others, func(other *metrics.Kernel) bool { return compareHarm(k, other) == 0 })
	if !isLike && compareHarm(k, slices.MinFunc(others, bestFirst)) > 0 {
		r.Unsure = append(r.Unsure, k)
	}
}

// matchInDoubt pairs two sets by the size of their IR, or else by their figures. The added kernels
// are the head's best, and the removed ones are the base's worst whose figures are gone.
func (r *Result) matchInDoubt(base, head kernels) {
	if sortInStep(base, head) {
		for i := range base {
			r.Pairs = append(r.Pairs, Pair{Base: base[i], Head: head[i]})
		}
		return
	}
	slices.SortFunc(base, bestFirst)
	for i := len(base) - 1; i >= 0 && len(base) > len(head) && len(base)*len(head) <= mostComparisons; i-- {
		if k := base[i]; !slices.ContainsFunc(head, func(other *metrics.Kernel) bool { return !differ(k, other) }) {
			r.Pairs = append(r.Pairs, Pair{Base: k})
			base = slices.Delete(base, i, i+1)
		}
	}
	slices.SortFunc(head, bestFirst)
	surplus := max(len(head)-len(base), 0)
	for _, k := range head[:surplus] {
		r.Pairs = append(r.Pairs, Pair{Head: k})
	}
	if len(base) == 0 {
		return
	}
	best, first := base[0], len(r.Pairs)
	r.matchFigures(base, head[surplus:])
	r.doubtGains(r.Pairs[first:], best)
}

// doubtGains notes the pairs of a set that look like a gain, although the head's kernel is worse than
// the base's best. That one may have got worse, while another gained more. A set with a plain loss
// hides nothing.
func (r *Result) doubtGains(pairs []Pair, best *metrics.Kernel) {
	var unsure kernels
	for _, p := range pairs {
		if p.Base == nil || p.Head == nil {
			continue
		}
		switch change := compareHarm(p.Head, p.Base); {
		case change > 0:
			return
		case change < 0 && compareHarm(p.Head, best) > 0:
			unsure = append(unsure, p.Head)
		}
	}
	r.Unsure = append(r.Unsure, unsure...)
}

func worst(all kernels) *metrics.Kernel { return slices.MaxFunc(all, bestFirst) }

func bestFirst(a, b *metrics.Kernel) int { return cmp.Or(compareHarm(a, b), metrics.Compare(a, b)) }

// harmOrder has the metrics that can do harm, spills first.
var harmOrder = slices.DeleteFunc(rule.Preferring(metrics.VGPRSpill, metrics.SpillBytes, metrics.SpillLoadBytes), func(m metrics.Metric) bool { return m.Info().Harm == "" })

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

package pairing

import (
	"cmp"
	"slices"

	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
)

// Direction returns 1 if m is certainly higher in head than in base, -1 if it is
// certainly lower, and otherwise 0. sure is false if it may have moved all the same.
func Direction(base, head *metrics.Kernel, m metrics.Metric) (sign int, sure bool) {
	if m == metrics.Occupancy {
		base, head = atBlockSizeOf(head, base), atBlockSizeOf(base, head)
	}
	b, baseKnown := base.Get(m)
	h, headKnown := head.Get(m)
	switch {
	case baseKnown && headKnown && m == metrics.Occupancy:
		b, h, sure = Occupancies(base, head)
		if !sure {
			return 0, false
		}
		return cmp.Compare(h, b), true
	case baseKnown && headKnown && b == h:
		return 0, true
	case baseKnown && headKnown:
		if m == metrics.LDS && onlyReserves(base, head) {
			return 0, true
		}
		return cmp.Compare(h, b), true
	case base.Lacks(m) && head.Lacks(m), isUnknown(base, m) || isUnknown(head, m):
		return 0, false
	}
	baseLeast, baseMost := base.Implied(m)
	headLeast, headMost := head.Implied(m)
	switch {
	case baseMost < headLeast:
		return 1, true
	case headMost < baseLeast:
		return -1, true
	}
	return 0, baseLeast == headMost && headLeast == baseMost
}

// isUnknown reports whether nothing is known of m, even from the kernel's other figures.
func isUnknown(k *metrics.Kernel, m metrics.Metric) bool {
	_, most := k.Implied(m)
	return k.Lacks(m) && most == metrics.Unbounded
}

// sortOrder has every metric. It puts first those that both logs and binaries give exactly.
var sortOrder = rule.Preferring(metrics.VGPRSpill, metrics.Scratch, metrics.SGPRSpill, metrics.VGPR, metrics.VGPRCount, metrics.AGPR, metrics.SGPR, metrics.LDS)

// telling leaves out the size of the code and its mix. Not every reading has those, and all must pair alike.
var telling = slices.DeleteFunc(slices.Clone(sortOrder), func(m metrics.Metric) bool { return m == metrics.CodeSize || m.Info().Mixed })

func differ(a, b *metrics.Kernel) bool {
	return slices.ContainsFunc(telling, func(m metrics.Metric) bool {
		sign, _ := Direction(a, b, m)
		return sign != 0
	})
}

func compareFigures(a, b *metrics.Kernel) int {
	for _, m := range telling {
		aLeast, aMost := a.Bounds(m)
		bLeast, bMost := b.Bounds(m)
		if c := cmp.Or(cmp.Compare(aLeast, bLeast), cmp.Compare(aMost, bMost)); c != 0 {
			return c
		}
	}
	return 0
}

// distance sums the relative differences of the metrics that moved.
func distance(a, b *metrics.Kernel) (sum float64) {
	for _, m := range telling {
		if sign, _ := Direction(a, b, m); sign != 0 {
			x, _ := a.Bounds(m)
			y, _ := b.Bounds(m)
			sum += float64(max(x, y)-min(x, y)) / float64(max(x, y, 1))
		}
	}
	return sum
}

package pairing

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/metrics"
)

// mostComparisons keeps pairing linear. Past it, only equal figures cancel.
const mostComparisons = 1 << 16

// A form is the copies of a kernel that have the same figures, target and variant.
type form struct {
	left    kernels         // not paired yet
	partner *metrics.Kernel // of the last copy that was
}

func (v *form) take() *metrics.Kernel {
	k := v.left[0]
	v.left = v.left[1:]
	return k
}

// matchSets pairs namesakes. Of a manifest's variants, only equal ones pair.
func (r *Result) matchSets(base, head kernels) {
	hasVariant := func(k *metrics.Kernel) bool { return k.Variant != "" }
	if !slices.ContainsFunc(base, hasVariant) || !slices.ContainsFunc(head, hasVariant) {
		r.matchFigures(base, head)
		return
	}
	if isJIT(base) && isJIT(head) {
		r.matchJIT(base, head)
		return
	}
	for _, sides := range groupBy(base, head, func(k *metrics.Kernel) string { return k.Variant }) {
		r.matchFigures(sides[0], sides[1])
	}
}

// matchFigures pairs those that do not differ, then the rest in the order of their figures.
func (r *Result) matchFigures(base, head kernels) {
	if len(base) == 1 && len(head) == 1 {
		r.Pairs = append(r.Pairs, Pair{Base: base[0], Head: head[0]})
		return
	}
	bs, hs := forms(base), forms(head)
	r.cancel(bs, hs)

	b, h := unpaired(bs), unpaired(hs)
	if len(b) > 0 && len(h) > 0 && (!isOneTarget(firsts(b)) || !isOneTarget(firsts(h))) {
		for _, v := range slices.Concat(b, h) {
			r.Undecided = append(r.Undecided, v.take())
		}
		return
	}
	for len(b) > 0 && len(h) > 0 {
		switch {
		case len(b) > len(h) && nextIsNearer(b, h[0]):
			b = b[1:]
		case len(h) > len(b) && nextIsNearer(h, b[0]):
			h = h[1:]
		default:
			r.join(b[0], h[0])
			b, h = b[1:], h[1:]
		}
	}
	for _, v := range unpaired(bs) {
		r.Pairs = append(r.Pairs, Pair{v.take(), v.partner, v.partner != nil})
	}
	for _, v := range unpaired(hs) {
		r.Pairs = append(r.Pairs, Pair{v.partner, v.take(), v.partner != nil})
	}
}

func (r *Result) join(base, head *form) {
	head.partner, base.partner = base.take(), head.take()
	r.Pairs = append(r.Pairs, Pair{Base: head.partner, Head: base.partner})
}

// cancel pairs the forms that do not differ.
func (r *Result) cancel(base, head []*form) {
	for b, h := base, head; len(b) > 0 && len(h) > 0; {
		switch {
		case len(b[0].left) == 0 || len(h[0].left) > 0 && compareFigures(b[0].left[0], h[0].left[0]) < 0:
			b = b[1:]
		case len(h[0].left) == 0 || compareFigures(b[0].left[0], h[0].left[0]) > 0:
			h = h[1:]
		default:
			r.join(b[0], h[0])
		}
	}
	if len(base)*len(head) > mostComparisons {
		return
	}
	// A log and a binary know different metrics of the same kernel.
	for _, b := range base {
		for _, h := range head {
			for len(b.left) > 0 && len(h.left) > 0 && !differ(b.left[0], h.left[0]) {
				r.join(b, h)
			}
		}
	}
}

func forms(all kernels) (out []*form) {
	order := func(a, b *metrics.Kernel) int {
		return cmp.Or(compareFigures(a, b), strings.Compare(a.Target, b.Target), strings.Compare(a.Variant, b.Variant))
	}
	slices.SortFunc(all, func(a, b *metrics.Kernel) int { return cmp.Or(order(a, b), metrics.Compare(a, b)) })
	for from, to := 0, 1; from < len(all); to++ {
		if to == len(all) || order(all[from], all[to]) != 0 {
			out, from = append(out, &form{left: all[from:to]}), to
		}
	}
	return out
}

// unpaired lists each form once for every copy that it has left.
func unpaired(all []*form) (out []*form) {
	for _, v := range all {
		for range v.left {
			out = append(out, v)
		}
	}
	return out
}

func firsts(all []*form) (out kernels) {
	for _, v := range all {
		out = append(out, v.left[0])
	}
	return out
}

func nextIsNearer(longer []*form, to *form) bool {
	return distance(longer[1].left[0], to.left[0]) <= distance(longer[0].left[0], to.left[0])
}

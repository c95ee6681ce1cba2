package rule

import "github.com/spillstat/spillstat/metrics"

// MayBeWorse reports whether the rule's sum can be worse in head than base allowed.
func (r Rule) MayBeWorse(base, head *metrics.Kernel) bool {
	baseLeast, baseMost := r.Sum.Bounds(base)
	headLeast, headMost := r.Sum.Bounds(head)
	switch {
	case r.Min:
		return headLeast < baseLeast
	case baseMost == metrics.Unbounded:
		return headLeast > baseLeast
	case r.UsesUpperBound(head) && !r.UsesUpperBound(base) && headMost != metrics.Unbounded:
		return headLeast > baseMost // a binary gives the VGPRs of a log only to within their granule
	}
	return headMost > baseMost
}

// IsBetter reports whether the rule's sum is certainly better in head.
func (r Rule) IsBetter(base, head *metrics.Kernel) bool {
	baseLeast, baseMost := r.Sum.Bounds(base)
	headLeast, headMost := r.Sum.Bounds(head)
	if r.Min {
		return headLeast > baseMost
	}
	return headMost < baseLeast || headMost == metrics.Unbounded && baseMost == headMost && !head.Ambiguous() && headLeast < baseLeast && r.Judge(head) == Fail
}

// Package rule holds the limits that a build must meet: sums of metrics such as
// vgpr+vgpr_spill, the rules on them, and the status that a rule gives a kernel.
package rule

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/metrics"
)

// A Rule limits a sum of metrics. The limit itself passes.
type Rule struct {
	Sum   Sum
	Limit int
	Min   bool // the limit is the least allowed, not the most

	For []string // the vendors and targets that it is limited to; nil for all
	// Perhaps marks a rule that [For] gave to a kernel whose input names no target. It may not be
	// for that kernel, so it cannot fail it.
	Perhaps bool
	// Open marks a ceiling that is written "N+". It holds a sum with no upper bound by its lower one.
	Open bool
	// StandsIn marks the limit on scratch that takes the place of the rules on loops and callees.
	StandsIn bool

	Vendor string // like For, and not printed
}

// Parse reads the value of --max, or of --min: "SUM=N" or "default", and then "@SCOPE" for each vendor or
// target that the rule is limited to.
func Parse(text string, isMin bool) (Rule, error) {
	text, scopes, err := cutScope(text)
	if err != nil {
		return Rule{}, err
	}
	if text == defaultName && !isMin {
		return Rule{For: scopes}, nil
	}
	left, right, ok := strings.Cut(text, "=")
	if !ok || strings.ContainsAny(left, "<>") {
		return Rule{}, fmt.Errorf("a rule is METRIC=NUMBER, such as vgpr_spill=0, not %q", text)
	}
	terms, err := ParseSum(left)
	if err != nil {
		return Rule{}, err
	}
	right = strings.TrimSpace(right)
	limit, err := strconv.Atoi(right)
	if err != nil || limit < 0 || limit >= metrics.Unbounded {
		return Rule{}, fmt.Errorf("the limit must be a whole number from 0 to %d, not %q", metrics.Unbounded-1, right)
	}
	return Rule{Sum: terms, Limit: limit, Min: isMin, For: scopes}, nil
}

// Append adds the rules of a list with commas, but for those that are there already.
func Append(rules []Rule, list string, isMin bool) ([]Rule, error) {
	for text := range strings.SplitSeq(list, ",") {
		parsed, err := Parse(strings.TrimSpace(text), isMin)
		if err != nil {
			return rules, err
		}
		if !slices.ContainsFunc(rules, parsed.Same) {
			rules = append(rules, parsed)
		}
	}
	return rules, nil
}

// String returns the rule as an inequality, such as "occupancy>=2".
func (r Rule) String() string {
	switch {
	case r.IsDefault():
		return r.Flag()
	case r.Min:
		return fmt.Sprintf("%s>=%d%s", r.Sum, r.Limit, r.scope())
	case r.Open:
		return fmt.Sprintf("%s<=%d+", r.Sum, r.Limit)
	}
	return fmt.Sprintf("%s<=%d%s", r.Sum, r.Limit, r.scope())
}

// Flag returns the rule as --max or --min takes it.
func (r Rule) Flag() string {
	if r.IsDefault() {
		return defaultName + r.scope()
	}
	return fmt.Sprintf("%s=%d%s", r.Sum, r.Limit, r.scope())
}

// Same reports whether two rules are spelled alike.
func (r Rule) Same(other Rule) bool {
	return r.SameSubject(other) && r.Limit == other.Limit && slices.Equal(r.For, other.For)
}

// SameSubject reports whether two rules bound the same sum from the same side.
func (r Rule) SameSubject(other Rule) bool {
	return r.Min == other.Min && slices.Equal(r.Sum, other.Sum)
}

// Allows reports whether a figure is within the limit.
func (r Rule) Allows(figure int) bool { return figure == r.Limit || (figure < r.Limit) != r.Min }

// UsesUpperBound reports whether the rule takes the most that k's VGPRs can be
// for their number. A binary that only bounds them allocates that many. A minimum
// never does so, since it would pass what the true number fails.
func (r Rule) UsesUpperBound(k *metrics.Kernel) bool {
	if !k.HasRange(metrics.VGPR) || r.Min || !slices.Contains(r.Sum, metrics.VGPR) {
		return false
	}
	_, most := k.Bounds(metrics.VGPR)
	return most != metrics.Unbounded
}

// UsesEstimate reports whether the rule rests on an occupancy that was estimated for k.
func (r Rule) UsesEstimate(k *metrics.Kernel) bool {
	return k.OccupancyEstimated && slices.Contains(r.Sum, metrics.Occupancy)
}

// Bounds returns the least and the most that the rule takes its sum to be.
func (r Rule) Bounds(k *metrics.Kernel) (least, most int) {
	least, most = r.Sum.Bounds(k)
	if r.UsesUpperBound(k) {
		low, high := k.Bounds(metrics.VGPR)
		least += min(high-low, metrics.Unbounded-least)
	}
	return least, most
}

// Judge decides only if every value within the bounds gives the same answer.
func (r Rule) Judge(k *metrics.Kernel) Status {
	least, most := r.Bounds(k)
	if _, lacks := r.Sum.Lacking(k); r.Open && most == metrics.Unbounded && !lacks {
		most = least
	}
	fails, passes := least > r.Limit, most <= r.Limit
	if r.Min {
		_, lacks := r.Sum.Lacking(k)
		fails, passes = most < r.Limit, least >= r.Limit && !lacks
	}
	switch {
	case fails && !r.Perhaps:
		return Fail
	case passes:
		return Pass
	}
	return Unknown
}

package listedit

import (
	"slices"

	"github.com/spillstat/spillstat/ignorelist"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
)

// ceilingsFor returns a ceiling on what each rule judges, and on each subject of the earlier
// ceilings, that lets all the kernels through.
func ceilingsFor(kernels []*metrics.Kernel, earlier []ignorelist.Ceiling, given []rule.Rule) (ceilings []ignorelist.Ceiling) {
	rules := rulesOf(kernels, given)
	add := func(c ignorelist.Ceiling) {
		repeated := slices.ContainsFunc(ceilings, func(d ignorelist.Ceiling) bool { return sameSubject(c, d) })
		if tight, ok := tightest(c, kernels); ok && !repeated {
			ceilings = append(ceilings, noStricterThan(rules, tight))
		}
	}
	for _, c := range earlier {
		if !slices.ContainsFunc(rules, func(r rule.Rule) bool { return isTermByTerm(r, earlier) && slices.Contains(r.Sum, c.Metrics[0]) }) {
			add(c)
		}
	}
	for _, r := range rules {
		add(ceilingOf(r))
	}
	return ceilings
}

// rulesOf returns the rules that can become ceilings for the kernels.
func rulesOf(kernels []*metrics.Kernel, given []rule.Rule) (rules []rule.Rule) {
	for _, k := range kernels {
		for _, r := range gate.RulesFor(k, given) {
			rules = append(rules, boundable(r, k)...)
		}
	}
	return rules
}

// noStricterThan loosens c to the strictest rule on its subject. An entry must not fail a kernel
// for a figure that the rules allow.
func noStricterThan(rules []rule.Rule, c ignorelist.Ceiling) ignorelist.Ceiling {
	var limits []int
	for _, r := range rules {
		if sameSubject(c, ceilingOf(r)) {
			limits = append(limits, r.Limit)
		}
	}
	if limits != nil && c.Floor {
		c.Limit = min(c.Limit, slices.Max(limits))
	} else if limits != nil {
		c.Limit = max(c.Limit, slices.Min(limits))
	}
	return c
}

func ceilingOf(r rule.Rule) ignorelist.Ceiling {
	return ignorelist.Ceiling{Metrics: r.Sum, Limit: r.Limit, Floor: r.Min}
}

func sameSubject(a, b ignorelist.Ceiling) bool {
	return a.Floor == b.Floor && slices.Equal(a.Metrics, b.Metrics)
}

// boundable returns the rule if k's figures bound its sum. Otherwise it returns one for each term,
// so that what is known is still held.
func boundable(r rule.Rule, k *metrics.Kernel) (rules []rule.Rule) {
	if _, ok := tightest(ceilingOf(r), []*metrics.Kernel{k}); ok {
		return []rule.Rule{r}
	}
	for _, m := range r.Sum {
		if m == metrics.SpillBytes {
			m = metrics.Scratch // where a cubin's spills go
		}
		term := rule.Rule{Sum: rule.Sum{m}, Min: r.Min}
		if r.Min {
			term.Limit = metrics.Unbounded
		}
		rules = append(rules, term)
	}
	return rules
}

// isTermByTerm reports whether each term of a rule's sum has a ceiling of its own, as earlier
// releases wrote them. The sum's ceiling replaces those.
func isTermByTerm(r rule.Rule, ceilings []ignorelist.Ceiling) bool {
	return len(r.Sum) > 1 && !slices.ContainsFunc(r.Sum, func(m metrics.Metric) bool {
		own := ignorelist.Ceiling{Metrics: rule.Sum{m}, Floor: r.Min}
		return !slices.ContainsFunc(ceilings, func(c ignorelist.Ceiling) bool { return sameSubject(c, own) })
	})
}

// tightest returns c with the strictest limit that all the kernels certainly meet.
func tightest(c ignorelist.Ceiling, kernels []*metrics.Kernel) (_ ignorelist.Ceiling, ok bool) {
	rule := gate.RuleOf(c)
	for i, k := range kernels {
		least, most := rule.Bounds(k)
		if _, lacks := rule.Sum.Lacking(k); lacks || !c.Floor && most == metrics.Unbounded {
			return c, false
		}
		if c.Floor && (i == 0 || least < c.Limit) {
			c.Limit = least
		} else if !c.Floor && (i == 0 || most > c.Limit) {
			c.Limit = most
		}
	}
	return c, len(kernels) > 0
}

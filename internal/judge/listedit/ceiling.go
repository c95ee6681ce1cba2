package listedit

import (
	"slices"

	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
)

// ceilingsFor returns a ceiling on what each rule judges, and on each subject of the earlier
// ceilings, that lets all the kernels through.
func ceilingsFor(kernels []*metrics.Kernel, earlier []rule.Rule, given []rule.Rule) (ceilings []rule.Rule) {
	rules := rulesOf(kernels, given)
	add := func(c rule.Rule) {
		if tight, ok := tightest(c, kernels); ok && !slices.ContainsFunc(ceilings, c.SameSubject) {
			ceilings = append(ceilings, noStricterThan(rules, tight))
		}
	}
	for _, c := range earlier {
		if !slices.ContainsFunc(rules, func(r rule.Rule) bool { return isTermByTerm(r, earlier) && slices.Contains(r.Sum, c.Sum[0]) }) {
			add(c)
		}
	}
	for _, r := range rules {
		add(r)
	}
	return ceilings
}

// rulesOf returns the rules that can become ceilings for the kernels.
func rulesOf(kernels []*metrics.Kernel, given []rule.Rule) (rules []rule.Rule) {
	for _, k := range kernels {
		for _, r := range rule.For(k, given) {
			rules = append(rules, boundable(r, k)...)
		}
	}
	return rules
}

// noStricterThan loosens c to the strictest rule on its subject. An entry must not fail a kernel
// for a figure that the rules allow.
func noStricterThan(rules []rule.Rule, c rule.Rule) rule.Rule {
	var limits []int
	for _, r := range rules {
		if c.SameSubject(r) {
			limits = append(limits, r.Limit)
		}
	}
	if limits != nil && c.Min {
		c.Limit = min(c.Limit, slices.Max(limits))
	} else if limits != nil {
		c.Limit = max(c.Limit, slices.Min(limits))
	}
	return c
}

// boundable returns the rule if k's figures bound its sum. Otherwise it returns one for each term, and
// for each witness of the kernel's scratch, so that what is known is still held.
func boundable(r rule.Rule, k *metrics.Kernel) (rules []rule.Rule) {
	if c, ok := tightest(r, []*metrics.Kernel{k}); ok && !c.Open {
		return []rule.Rule{r}
	}
	terms := r.Sum
	if !r.Min && slices.ContainsFunc(terms, rule.IsOfScratch) {
		terms = slices.Concat(terms, rule.Witnesses)
	}
	for _, m := range terms {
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
func isTermByTerm(r rule.Rule, ceilings []rule.Rule) bool {
	return len(r.Sum) > 1 && !slices.ContainsFunc(r.Sum, func(m metrics.Metric) bool {
		return !slices.ContainsFunc(ceilings, rule.Rule{Sum: rule.Sum{m}, Min: r.Min}.SameSubject)
	})
}

// tightest returns the strictest ceiling on r's subject that all the kernels meet. It is open if the
// sum has no upper bound for some of them.
func tightest(r rule.Rule, kernels []*metrics.Kernel) (c rule.Rule, ok bool) {
	c = rule.Rule{Sum: r.Sum, Min: r.Min}
	for i, k := range kernels {
		if _, lacks := c.Sum.Lacking(k); lacks {
			return c, false
		}
		least, worst := c.Bounds(k)
		isOpen := !c.Min && worst == metrics.Unbounded
		if c.Min || isOpen {
			worst = least
		}
		if i == 0 || !c.Allows(worst) {
			c.Limit = worst
		}
		c.Open = c.Open || isOpen
	}
	return c, len(kernels) > 0
}

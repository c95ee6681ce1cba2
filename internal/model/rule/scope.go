package rule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/metrics"
)

// For returns the given rules that may be for k. If none certainly is, k gets the default rules as
// well, so that no kernel goes unjudged. One that cannot launch also gets [Launches], and if it is never
// run, no other. The result must not be changed.
func For(k *metrics.Kernel, given []Rule) []Rule {
	if k.Dropped {
		return []Rule{Launches}
	}
	rules := chosen(k, given)
	if k.CannotLaunch() && !slices.ContainsFunc(rules, Launches.SameSubject) {
		return slices.Concat([]Rule{Launches}, rules)
	}
	return rules
}

func chosen(k *metrics.Kernel, given []Rule) (rules []Rule) {
	if len(given) == 0 || len(given) == 1 && given[0].IsDefault() {
		return defaultFor(k)
	}
	if !slices.ContainsFunc(given, func(r Rule) bool { return r.For != nil || r.Vendor != "" || r.IsDefault() }) {
		return given
	}
	add := func(perhaps bool, more ...Rule) {
		for _, r := range more {
			r.Perhaps = perhaps
			if i := slices.IndexFunc(rules, r.Same); i < 0 {
				rules = append(rules, r)
			} else if !perhaps {
				rules[i] = r
			}
		}
	}
	for _, r := range given {
		switch does, may := r.isFor(k); {
		case may && r.IsDefault():
			add(!does, defaultFor(k)...)
		case may:
			add(!does, r)
		}
	}
	if !slices.ContainsFunc(rules, func(r Rule) bool { return !r.Perhaps }) {
		add(rules != nil, defaultFor(k)...)
	}
	return rules
}

// isFor reports whether the rule certainly is for k, and whether it may be. The two differ for
// a kernel whose input names no target.
func (r Rule) isFor(k *metrics.Kernel) (does, may bool) {
	if r.Vendor != "" && r.Vendor != VendorOf(k) {
		return false, false
	}
	for _, scope := range r.For {
		switch {
		case scope == VendorOf(k), target.Covers(scope, k.Target):
			return true, true
		case !isVendor(scope) && !target.IsNamed(k.Target) && target.IsNVIDIA(scope) == k.IsNVIDIA():
			may = true
		}
	}
	return r.For == nil, may || r.For == nil
}

func isVendor(scope string) bool { return scope == target.AMD || scope == target.NVIDIA }

// UnknownScope returns the first target that the rule is limited to and that spillstat does not know.
func (r Rule) UnknownScope() (name string, found bool) {
	for _, scope := range r.For {
		if !isVendor(scope) && target.FamilyOf(scope) == nil && target.SMOf(scope) == nil {
			return scope, true
		}
	}
	return "", false
}

// cutScope takes the "@SCOPE" parts off a rule.
func cutScope(text string) (rest string, scopes []string, _ error) {
	rest, list, found := strings.Cut(text, "@")
	if !found {
		return rest, nil, nil
	}
	for scope := range strings.SplitSeq(list, "@") {
		scope = strings.ToLower(strings.TrimSpace(scope))
		if !isVendor(scope) && target.CheckName(scope) != nil {
			return "", nil, fmt.Errorf("after @ comes amd, nvidia or a target such as gfx90a or sm_90, not %.80q", scope)
		}
		scopes = append(scopes, scope)
	}
	return rest, scopes, nil
}

// scope returns the "@SCOPE" parts of the rule.
func (r Rule) scope() string {
	if r.For == nil {
		return ""
	}
	return "@" + strings.Join(r.For, "@")
}

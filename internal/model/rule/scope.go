package rule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/metrics"
)

// The rules for a kernel that no given rule is for. The first is llama.cpp's.
var (
	amdDefault    = []Rule{{Sum: Sum{metrics.VGPR, metrics.VGPRSpill}, Limit: 256}}
	nvidiaDefault = []Rule{{Sum: Sum{metrics.SpillBytes}}}
	// A kernel can have more than 256 VGPRs only on a target such as gfx1250. It has used up
	// all that the usual default allows, and the rest are no spills.
	wideDefault = []Rule{{Sum: Sum{metrics.VGPRSpill}}}
)

// Defaults returns all the default rules.
func Defaults() []Rule { return slices.Concat(amdDefault, wideDefault, nvidiaDefault) }

func defaultFor(k *metrics.Kernel) []Rule {
	switch {
	case k.IsNVIDIA():
		return nvidiaDefault
	case isWide(k):
		return wideDefault
	}
	return amdDefault
}

// isWide reports whether k uses more than 256 VGPRs of a target that has them. A log names no
// target, and shows such a one by printing an occupancy for that many, and no AGPRs.
func isWide(k *metrics.Kernel) bool {
	if vgprs, _ := k.Bounds(metrics.VGPR); vgprs <= amdDefault[0].Limit {
		return false
	}
	if family := target.FamilyOf(k.Target); family != nil {
		return family.AGPRs == target.NoAGPRs && family.MostRegisters > amdDefault[0].Limit
	}
	_, hasAGPRs := k.Get(metrics.AGPR)
	_, hasOccupancy := k.Get(metrics.Occupancy)
	return !hasAGPRs && (hasOccupancy || k.Target != "")
}

// Strict returns rules that fail every vector spill of the kernels' vendors.
func Strict(kernels []metrics.Kernel) (rules []Rule) {
	for _, vendor := range []string{target.AMD, target.NVIDIA} {
		if slices.ContainsFunc(kernels, func(k metrics.Kernel) bool { return VendorOf(&k) == vendor }) {
			rules = append(rules, Rule{Sum: Sum{spillMetrics[vendor]}, For: []string{vendor}})
		}
	}
	if len(rules) == 1 {
		rules[0].For = nil
	}
	return rules
}

// For returns the given rules that may be for k. If none certainly is, k gets its vendor's
// default as well, so that no kernel goes unjudged. The result must not be changed.
func For(k *metrics.Kernel, given []Rule) (rules []Rule, hasDefault bool) {
	if len(given) == 0 {
		return defaultFor(k), true
	}
	if !slices.ContainsFunc(given, func(r Rule) bool { return r.For != nil }) {
		return given, false
	}
	for _, r := range given {
		if does, may := r.isFor(k); may {
			r.Perhaps = !does
			rules = append(rules, r)
		}
	}
	if slices.ContainsFunc(rules, func(r Rule) bool { return !r.Perhaps }) {
		return rules, false
	}
	fallback := defaultFor(k)[0]
	fallback.Perhaps = rules != nil
	return append(rules, fallback), true
}

// isFor reports whether the rule certainly is for k, and whether it may be. The two differ for
// a kernel whose input names no target.
func (r Rule) isFor(k *metrics.Kernel) (does, may bool) {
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

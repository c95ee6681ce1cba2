package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
)

// warnOfSpills names the kernels that spill and that the default rule lets pass. With a baseline,
// it also names those of them that are new or did not spill there.
func (res *Result) warnOfSpills() {
	if len(res.spilling) == 0 {
		return
	}
	slices.SortFunc(res.spilling, func(a, b *metrics.Kernel) int {
		return cmp.Or(cmp.Compare(spilled(b), spilled(a)), metrics.Compare(a, b))
	})
	res.Warnings = append(res.Warnings, fmt.Sprintf("%s the default rule; --max vgpr_spill=0 fails every spill: %s",
		phrase.Count(len(res.spilling), "{kernel spills yet passes|kernels spill yet pass}"), res.names(res.spilling)))
	if res.ancestry == nil {
		return
	}
	fresh := slices.DeleteFunc(slices.Clone(res.spilling), func(k *metrics.Kernel) bool {
		before := res.ancestry.before[k]
		return before != nil && rule.Spills(before)
	})
	if len(fresh) > 0 {
		res.Warnings = append(res.Warnings, fmt.Sprintf("%s since the baseline: %s",
			phrase.Count(len(fresh), "{kernel newly spills|kernels newly spill}"), res.names(fresh)))
	}
}

func spilled(k *metrics.Kernel) int {
	least, _ := k.Bounds(rule.SpillMetric(k))
	return least
}

// names lists the first of the kernels, each with its spills.
func (res *Result) names(kernels []*metrics.Kernel) string {
	const most = 10
	var names []string
	for i, k := range kernels {
		name := fmt.Sprintf("%s (%s)", res.Enums.Short(k.Name), strings.TrimSuffix(fmt.Sprint(spilled(k), " on ", k.Target), " on "))
		if slices.Contains(names, name) { // a kernel in a header recurs in every unit
			continue
		}
		if len(names) == most {
			return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(kernels)-i)
		}
		names = append(names, name)
	}
	return strings.Join(names, ", ")
}

package variant

import (
	"slices"
	"strings"
)

// An Index finds which of many wanted variants cover a name, without trying each. An autotuner
// leaves thousands of variants of one kernel, and a list can have an entry for every one.
type Index struct {
	wanted  func(id int) string
	always  []int            // those that want no field
	byField map[string][]int // each under its rarest field
}

// NewIndex takes ascending numbers, and a function that gives the variant that each wants.
func NewIndex(ids []int, wanted func(id int) string) Index {
	x := Index{wanted: wanted, always: ids}
	if !slices.ContainsFunc(ids, func(id int) bool { return wanted(id) != "" }) {
		return x
	}
	counts := map[string]int{}
	for _, id := range ids {
		for field := range strings.FieldsSeq(wanted(id)) {
			counts[field]++
		}
	}
	x.always, x.byField = nil, map[string][]int{}
	for _, id := range ids {
		fields := strings.Fields(wanted(id))
		if len(fields) == 0 {
			x.always = append(x.always, id)
			continue
		}
		rarest := slices.MinFunc(fields, func(a, b string) int { return counts[a] - counts[b] })
		x.byField[rarest] = append(x.byField[rarest], id)
	}
	return x
}

// Covering returns, in order, the numbers whose variant [Covers] a name. The caller must not change them.
func (x Index) Covering(name string) []int {
	found := slices.Clip(x.always)
	for field := range strings.FieldsSeq(name) {
		for _, id := range x.byField[field] {
			if Covers(x.wanted(id), name) {
				found = append(found, id)
			}
		}
	}
	if len(found) == len(x.always) {
		return found
	}
	slices.Sort(found)
	return slices.Compact(found)
}

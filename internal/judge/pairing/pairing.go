// Package pairing finds, for each kernel of one build, the same kernel in another.
// Diffs and baselines both rest on it.
//
// The result depends on no order of the kernels, and swapping the builds swaps the
// sides of every pair. Only Triton's variants are an exception: see jit.go.
package pairing

import (
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/base/parallel"
	"github.com/spillstat/spillstat/internal/model/symbol"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/model/variant"
	"github.com/spillstat/spillstat/metrics"
)

// A Pair is one kernel in two builds. A side that lacks it is nil.
type Pair struct {
	Base, Head *metrics.Kernel
	// Repeat marks one more copy of a kernel that is paired already. How often a
	// header's kernel is compiled says nothing about it.
	Repeat bool
}

// A Result has every kernel of both builds in a pair, or among the undecided.
type Result struct {
	Pairs []Pair
	// Undecided holds kernels of a log, which names no target, and the kernels of
	// several targets that each might be.
	Undecided []*metrics.Kernel
	// Unlike counts pairs of which only one side has AGPRs, so that their targets differ.
	Unlike int
	// Unsure has variants of the head that look like a gain, and may be another variant that got worse.
	Unsure []*metrics.Kernel
}

type kernels = []*metrics.Kernel

// Match pairs kernels by name and target, and those whose name is on one side only
// as renames: see kin.go. The result points into base and head.
func Match(base, head []metrics.Kernel) *Result {
	type group struct {
		name  string
		sides [2]kernels
	}
	var groups []group
	index := map[string]int{}
	groupOf := func(name string) int {
		at, seen := index[name]
		if !seen {
			at, index[name] = len(groups), len(groups)
			groups = append(groups, group{name: name})
		}
		return at
	}
	for side, all := range [][]metrics.Kernel{base, head} {
		at := 0
		for i := range all {
			if i == 0 || all[i].Name != all[i-1].Name { // a stored report has namesakes in a row
				at = groupOf(variant.Unnumbered(symbol.Stable(all[i].Name)))
			}
			groups[at].sides[side] = append(groups[at].sides[side], &all[i])
		}
	}

	var vanished, fresh []string
	for _, g := range groups {
		if g.sides[1] == nil {
			vanished = append(vanished, g.name)
		} else if g.sides[0] == nil {
			fresh = append(fresh, g.name)
		}
	}
	if vanished != nil && fresh != nil {
		for from, to := range renames(vanished, fresh) {
			old := &groups[index[from]]
			groups[index[to]].sides[0], old.sides[0] = old.sides[0], nil
		}
	}

	r := &Result{Pairs: make([]Pair, 0, max(len(base), len(head)))}
	parts := parallel.Map(len(groups), func(i int) (part Result) {
		sides := groups[i].sides
		part.Pairs = make([]Pair, 0, max(len(sides[0]), len(sides[1])))
		part.matchTargets(byTarget(sides[0]), byTarget(sides[1]))
		return part
	})
	for _, part := range parts {
		r.Pairs, r.Undecided = append(r.Pairs, part.Pairs...), append(r.Undecided, part.Undecided...)
		r.Unlike += part.Unlike
		r.Unsure = append(r.Unsure, part.Unsure...)
	}
	return r
}

// These stand for the target of a log's kernel. A log for several targets shows
// only which kernels have AGPRs, and which are NVIDIA's.
const withAGPRs, withoutAGPRs, anyNVIDIA = "\x00agpr", "\x00", "\x00nvidia"

func targetOf(k *metrics.Kernel) string {
	if k.Target != "" {
		return k.Target
	}
	_, hasVGPRs := k.Get(metrics.VGPR)
	switch {
	case k.IsNVIDIA():
		return anyNVIDIA
	case hasVGPRs && k.Lacks(metrics.AGPR):
		return withoutAGPRs
	}
	return withAGPRs
}

// showsKind reports whether it is known if the kernel's target has AGPRs.
func showsKind(k *metrics.Kernel) bool { return k.Target != "" || !k.Lacks(metrics.VGPR) }

// byTarget cuts namesakes into runs of one target.
func byTarget(all kernels) (runs []kernels) {
	slices.SortFunc(all, func(a, b *metrics.Kernel) int { return strings.Compare(targetOf(a), targetOf(b)) })
	runs = make([]kernels, 0, len(all))
	for from, to := 0, 1; from < len(all); to++ {
		if to == len(all) || targetOf(all[to]) != targetOf(all[from]) {
			runs, from = append(runs, all[from:to:to]), to
		}
	}
	return runs
}

// mayBeOneTarget is for kernels whose targets are not spelled alike.
func mayBeOneTarget(a, b *metrics.Kernel) bool {
	if a.Target != "" && b.Target != "" {
		return target.Fits(a.Target, b.Target)
	}
	if a.Target != "" {
		a, b = b, a
	}
	if a.IsNVIDIA() || b.IsNVIDIA() {
		return a.IsNVIDIA() == b.IsNVIDIA()
	}
	family := target.FamilyOf(b.Target)
	return b.Target != "" && (family == nil || (family.AGPRs == target.NoAGPRs) == (targetOf(a) == withoutAGPRs))
}

// matchTargets pairs the runs of one name.
func (r *Result) matchTargets(base, head []kernels) {
	var restOfBase, restOfHead []kernels
	for len(base) > 0 && len(head) > 0 {
		switch strings.Compare(targetOf(base[0][0]), targetOf(head[0][0])) {
		case 0:
			r.matchSets(base[0], head[0])
			base, head = base[1:], head[1:]
		case -1:
			restOfBase, base = append(restOfBase, base[0]), base[1:]
		default:
			restOfHead, head = append(restOfHead, head[0]), head[1:]
		}
	}
	base, head = append(restOfBase, base...), append(restOfHead, head...)

	if len(base)*len(head) <= mostComparisons {
		r.matchFitting(base, head, false)
		r.matchFitting(head, base, true)
	}
	b, h := slices.Concat(base...), slices.Concat(head...)
	if isOneTarget(b) && isOneTarget(h) && (b[0].Target == "" || h[0].Target == "") && !b[0].IsNVIDIA() && !h[0].IsNVIDIA() {
		if showsKind(b[0]) && showsKind(h[0]) {
			r.Unlike++
		}
		r.matchSets(b, h)
		return
	}
	for _, k := range b {
		r.Pairs = append(r.Pairs, Pair{Base: k})
	}
	for _, k := range h {
		r.Pairs = append(r.Pairs, Pair{Head: k})
	}
}

// matchFitting pairs each run of ours with the runs of theirs that fit it and no other,
// and empties the runs that it used.
func (r *Result) matchFitting(ours, theirs []kernels, oursIsHead bool) {
	fitting := func(run kernels, among []kernels) (found []int) {
		for i, other := range among {
			if run != nil && other != nil && mayBeOneTarget(run[0], other[0]) {
				found = append(found, i)
			}
		}
		return found
	}
	for i, run := range ours {
		found := fitting(run, theirs)
		if found == nil || slices.ContainsFunc(found, func(j int) bool { return len(fitting(theirs[j], ours)) > 1 }) {
			continue
		}
		var pool kernels
		for _, j := range found {
			pool, theirs[j] = append(pool, theirs[j]...), nil
		}
		ours[i] = nil
		if oursIsHead {
			run, pool = pool, run
		}
		r.matchSets(run, pool)
	}
}

func isOneTarget(all kernels) bool {
	return len(all) > 0 && !slices.ContainsFunc(all, func(k *metrics.Kernel) bool { return targetOf(k) != targetOf(all[0]) })
}

package advice

// This file is about local variables that live in scratch, which no number of registers helps.

import (
	"fmt"
	"slices"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/metrics"
)

const (
	cureArray = "Only an array whose every index is a constant can live in registers. " +
		"Unroll the loops that index it, choose among its elements with conditions, or move it to __shared__ memory."
	cureCopy = "The usual ones are a struct that is copied whole, such as a complex number or a union, an address that is passed on, and a call of printf. " +
		"Copy such a struct member by member."
)

func array(f facts) Advice {
	if f.isTriton() { // whose user declares no arrays
		return Advice{}
	}
	first := func(test func(traffic.Site) bool) (traffic.Place, bool) {
		i := slices.IndexFunc(f.Sites, func(s traffic.Site) bool { return s.Cause != traffic.Spill && test(s) })
		if i < 0 {
			return traffic.Place{}, false
		}
		return f.Sites[i].Place, true
	}
	if place, ok := first(func(s traffic.Site) bool { return s.Index == traffic.Computed && s.Cause == traffic.Private }); ok {
		return Advice{Kind: Array, Fact: fmt.Sprintf("An array is indexed at run time%s, so it lives in scratch. That is no spill, and more registers do not help it.", at(place)), Action: cureArray}
	}
	if place, ok := first(func(s traffic.Site) bool { return s.Index == traffic.Chosen }); ok {
		return Advice{
			Kind: LocalVariable, Fact: fmt.Sprintf("A condition chooses between the addresses of local variables%s, so they live in scratch. That is no spill.", at(place)),
			Action: "Look for `c ? a : b` between structs, or an index with two values. Choose each member by itself, or use if and else.",
		}
	}
	if place, ok := first(func(s traffic.Site) bool { return s.Index == traffic.Untraced && s.Indexed }); ok {
		return Advice{
			Kind: Array, Fact: fmt.Sprintf("A local variable is reached through a computed address%s, so it lives in scratch. That is no spill, and more registers do not help it.", at(place)),
			Action: cureArray + " A conditional between two structs has the same effect.",
		}
	}
	_, spilled := f.Bounds(rule.SpillMetric(f.Kernel))
	place, isLocal := first(f.isOwnPrivate)
	switch {
	case isLocal && !f.sharesLocals():
		return Advice{
			Kind: LocalVariable, Action: "The cause is unknown. " + cureCopy,
			Fact: fmt.Sprintf("It makes %s to local variables%s. They are no spills, and their addresses are fixed.", phrase.Count(f.accesses(f.isOwnPrivate), "{scratch access|scratch accesses}"), at(place)),
		}
	case !f.Decoded && spilled == 0 && f.least(metrics.Scratch) > 0:
		return Advice{
			Kind: Array, Fact: fmt.Sprintf("It has %d bytes of scratch and no spill of its own: a local variable lives there, or it calls a function.", f.least(metrics.Scratch)),
			Action: "The binary tells which. " + cureArray,
		}
	}
	return Advice{}
}

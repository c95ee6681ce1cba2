//go:build linux

package validate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/patchverdict"
	"github.com/spillstat/spillstat/internal/model/symbol"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/run/lane"
	"github.com/spillstat/spillstat/junit"
)

// This file says what launched, and so which architectures are covered.

// launched returns the kernels that the head was seen to launch on the claimed GPU.
func (v *run) launched() (names []string) {
	for _, r := range v.head.results {
		names = append(names, launchesOf(r)...)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// launchesOf leaves out a kernel that only skipped tests launched, since nothing checked its result.
func launchesOf(r *lane.Result) []string {
	unchecked := map[string]bool{}
	for _, skipped := range []bool{true, false} {
		for i := range r.Tests {
			for _, name := range r.Tests[i].Kernels {
				if (r.Tests[i].Outcome == junit.Skipped) == skipped {
					unchecked[name] = skipped
				}
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(r.Launched), func(name string) bool { return !r.OnGPU || unchecked[name] })
}

func (v *run) receipt() {
	const stage = patchverdict.Receipt
	launched := v.launched()
	unseen := slices.DeleteFunc(slices.Clone(v.Expected), func(pattern string) bool {
		patterns := []string{symbol.Bare(pattern), symbol.Bare(pattern) + "(*"}
		return slices.ContainsFunc(launched, func(name string) bool {
			return matchesAny(patterns, name) || matchesAny(patterns, symbol.Bare(demangle.Short(name)))
		})
	})
	switch {
	case v.claim == nil:
		v.Set(stage, patchverdict.Skip, "with no GPU, no kernel was launched on one")
	case launched == nil:
		v.Set(stage, patchverdict.Skip, "no test that ran was seen to launch a kernel; a lane of kernels shows its own, and launches = true those of HIP")
	case len(unseen) > 0:
		v.Set(stage, patchverdict.Fail, "not among the %s seen to launch: %s", phrase.Count(len(launched), "kernel"), strings.Join(unseen, ", "))
	default:
		v.Set(stage, patchverdict.Pass, "%s seen to launch", phrase.Count(len(launched), "kernel"))
	}
}

func (v *run) wantedTargets() []string {
	targets := slices.Clone(v.Host.Targets)
	for i := range v.Lanes {
		targets = append(targets, v.Lanes[i].Targets...)
	}
	return targets
}

// coverage lets no architecture vouch for another.
func (v *run) coverage() {
	cover := func(name, how, basis string) {
		for _, wanted := range v.wantedTargets() {
			if target.Covers(wanted, name) {
				name = wanted
			}
		}
		v.Coverage[name], v.CoverageBasis[name] = how, basis
	}
	for _, r := range v.head.results {
		kernels := map[string]int{}
		for i := range r.Kernels {
			kernels[r.Kernels[i].Target]++
		}
		delete(kernels, "")
		for name, n := range kernels {
			cover(name, patchverdict.Compiled, fmt.Sprintf("the lane %s gave %s", r.Lane.Name, phrase.Count(n, "kernel")))
		}
	}
	if launched := v.launched(); launched != nil {
		d := &v.claim.Device
		name := cmp.Or(d.Target, d.Model, "unknown")
		for other := range v.Coverage {
			if target.Covers(name, other) && !slices.Contains(v.wantedTargets(), other) {
				delete(v.Coverage, other)
				delete(v.CoverageBasis, other)
			}
		}
		cover(name, patchverdict.Ran, fmt.Sprintf("%s launched on %s", phrase.Count(len(launched), "kernel"), d))
	}
}

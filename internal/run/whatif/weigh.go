//go:build linux

package whatif

import (
	"fmt"
	"slices"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/judge/listing"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/symbol"
	"github.com/spillstat/spillstat/metrics"
)

// This file compares the trials.

// compareWith finds the kernel in a trial, and what the trial did to it and to the rest of the file.
func (t *Trial) compareWith(first *Trial, pattern string) {
	if t.Error != "" {
		return
	}
	res := diff.Options{Missing: 1}.Compare(first.build, t.build)
	t.Kernel = follow(first.Kernel, t.build.Kernels, res, pattern)
	if t.Kernel == nil {
		t.Error = "it compiles, and no longer gives the kernel"
		return
	}
	t.Unapplied = t.whyUnapplied(first.Kernel)
	if inLoops, _ := t.Kernel.Bounds(metrics.LoopScratchOps); t.rollsUp && t.Unapplied == "" && inLoops > 0 && !rule.Spills(t.Kernel) {
		t.Caveat = "arrays that unrolling kept in registers may now be in scratch, and each instruction in a loop runs more often; time it"
	}
	res.Changes = slices.DeleteFunc(res.Changes, func(c diff.Change) bool { return c.Kind != diff.Regressed || c.Head.Name == t.Kernel.Name })
	t.Others = res
}

// follow finds a kernel in another compilation. A macro that is a template argument changes its name.
func follow(k *metrics.Kernel, kernels []metrics.Kernel, res *diff.Result, pattern string) *metrics.Kernel {
	if same := named(kernels, k.Name); same != nil {
		return same
	}
	function, _ := symbol.Split(demangle.Short(k.Name))
	var added []metrics.Kernel
	for _, c := range res.Changes {
		if c.Base != nil && c.Head != nil && c.Base.Name == k.Name {
			return c.Head
		} else if c.Base == nil {
			added = append(added, *c.Head)
		}
	}
	if res.Disjoint {
		added = slices.Clone(kernels)
	}
	added = slices.DeleteFunc(added, func(other metrics.Kernel) bool {
		name, _ := symbol.Split(demangle.Short(other.Name))
		return name != function
	})
	if len(added) > 1 {
		added = listing.Filter(added, []string{pattern}, nil)
	}
	if len(added) != 1 {
		return nil
	}
	return &added[0]
}

func (t *Trial) whyUnapplied(before *metrics.Kernel) string {
	k := t.Kernel
	registers, _ := k.Bounds(metrics.VGPRCount)
	bound := int(k.Launch.MaxWorkgroup)
	switch {
	case !haveSame(before, k, metrics.All()):
		return ""
	case t.threads > 0 && bound != 0 && bound != t.threads, t.registers > 0 && bound != 0:
		return fmt.Sprintf("could not apply: the kernel has its own __launch_bounds__(%d); change that instead", bound)
	case t.registers > 0 && registers > t.registers:
		return "could not apply: the kernel has its own limit, such as __maxnreg__"
	}
	return "no effect on this kernel"
}

func haveSame(a, b *metrics.Kernel, figures []metrics.Metric) bool {
	return !slices.ContainsFunc(figures, func(m metrics.Metric) bool {
		aLeast, aMost := a.Bounds(m)
		bLeast, bMost := b.Bounds(m)
		return aLeast != bLeast || aMost != bMost
	})
}

// weighed returns the figures by which one trial beats another. Registers count only through them.
// Scratch is among them, since an array that is no longer unrolled moves there without a spill.
func weighed(k *metrics.Kernel) []metrics.Metric {
	return []metrics.Metric{rule.SpillMetric(k), metrics.SGPRSpill, metrics.Scratch, metrics.LoopScratchOps, metrics.Occupancy}
}

// beats reports whether a is certainly as good as b in every figure, and better in one. A figure that
// only one of them has, or that overlaps the other's, leaves both standing.
func beats(a, b *metrics.Kernel) (better bool) {
	for _, m := range weighed(a) {
		aLeast, aMost := a.Bounds(m)
		bLeast, bMost := b.Bounds(m)
		if aLeast == bLeast && aMost == bMost {
			continue
		}
		if m.Info().LowerIsWorse {
			aMost, bLeast = -aLeast, -bMost
		}
		if aMost > bLeast {
			return false
		}
		better = better || aMost < bLeast
	}
	return better
}

// markUnbeaten leaves out a trial that is no better than the build as it is, since it is not worth an edit.
// A trial with a caveat takes no part.
func markUnbeaten(trials []Trial) {
	first := trials[0].Kernel
	for i := range trials {
		t := &trials[i]
		if t.Kernel == nil || t.Caveat != "" || i > 0 && haveSame(t.Kernel, first, weighed(first)) {
			continue
		}
		t.Unbeaten = !slices.ContainsFunc(trials, func(other Trial) bool {
			return other.Kernel != nil && other.Caveat == "" && beats(other.Kernel, t.Kernel)
		})
	}
}

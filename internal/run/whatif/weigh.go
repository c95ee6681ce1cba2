//go:build linux

package whatif

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/judge/listing"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
)

// This file compares the trials.

// An Outcome is what a trial does to the kernel, on its own target.
type Outcome string

// The outcomes, as JSON spells them.
const (
	AsItIs   Outcome = "as-it-is"
	Cures    Outcome = "cures" // it now passes a check by the default rules
	Helps    Outcome = "helps" // it spills less, or a diff calls it improved
	NoBetter Outcome = "no-better"
	Worse    Outcome = "worse"
	Fails    Outcome = "fails" // to compile, or to give the kernel
)

// IsGain reports whether the kernel is better for it.
func (o Outcome) IsGain() bool { return o == Cures || o == Helps }

// Name says what a change is.
func (c *Change) Name() string {
	if c.edits != nil {
		return c.InSource
	}
	return cmp.Or(c.PatchFile, strings.TrimSpace(c.Compiler+" "+strings.Join(c.Flags, " ")), "the build as it is")
}

// Harms reports whether a trial does any harm, to its kernel or another, or may.
func (t *Trial) Harms() bool {
	return t.Hurt != nil || t.Breaks != nil || t.Doubts != nil || t.Own != nil && hurts(t.Own)
}

// passes reports whether a kernel certainly meets the default rules of a check.
func passes(k *metrics.Kernel) bool {
	return !slices.ContainsFunc(rule.For(k, nil), func(r rule.Rule) bool { return r.Judge(k) != rule.Pass })
}

// judge compiles a trial for the kernel's own target, and finds what it did to the kernel and to the rest of the file.
func (s *session) judge(ctx context.Context, t *Trial) {
	first := s.Trials[0]
	c, touched := s.compileChanged(ctx, s.main, &t.Change)
	t.Command, t.Error, t.Outcome = c.command, c.failure, Fails
	if !touched {
		t.Error = "it edits no file that " + s.shortName(s.Unit) + " reads"
	}
	if t.Error != "" {
		return
	}
	base := s.baseline(ctx, s.main)
	res := diff.Options{Missing: 1}.Compare(base.build, c.build)
	t.Kernel = follow(first.Kernel, c.build.Kernels, res, s.Kernel)
	if t.Kernel == nil {
		t.Error = "it compiles, and no longer gives the kernel"
		return
	}
	t.Own, t.Unapplied = compare(first.Kernel, t.Kernel), t.whyUnapplied(first.Kernel)
	s.add(t, s.main, base, c, res)
	inLoops, _ := t.Kernel.Bounds(metrics.LoopScratchOps)
	rollsUp := slices.ContainsFunc(t.loops, func(u unrolling) bool { return u.count > 0 })
	onlySpilled := len(t.loops) == len(t.edits) && rule.Spills(first.Kernel)
	if rollsUp && (grew(first.Kernel, t.Kernel, metrics.Scratch) || onlySpilled && inLoops > 0 && !rule.Spills(t.Kernel)) {
		t.Caveat = "arrays that unrolling kept in registers may now be in scratch"
	}
	t.Outcome = t.outcome(first.Kernel)
}

func (t *Trial) outcome(before *metrics.Kernel) Outcome {
	k := t.Kernel
	spillsLess := grew(k, before, rule.SpillMetric(k)) && !grew(before, k, metrics.Scratch) && rule.LoopTraffic(k) <= rule.LoopTraffic(before)
	switch {
	case t.Own == nil:
		return NoBetter
	case t.Caveat == "" && passes(k) && !passes(before):
		return Cures
	case t.Caveat == "" && (t.Own.Kind == diff.Improved || spillsLess):
		return Helps
	case t.Own.Kind == diff.Regressed:
		return Worse
	}
	return NoBetter
}

func grew(from, to *metrics.Kernel, m metrics.Metric) bool {
	before, _ := from.Bounds(m)
	after, _ := to.Bounds(m)
	return after > before
}

// ranked returns the trials that give the kernel, the best first.
func (s *session) ranked() []*Trial {
	trials := slices.DeleteFunc(slices.Clone(s.Trials[1:]), func(t *Trial) bool { return t.Kernel == nil })
	slices.SortStableFunc(trials, func(a, b *Trial) int { return slices.Compare(a.faults(), b.faults()) })
	return trials
}

// faults returns what speaks against a trial, the gravest first.
func (t *Trial) faults() []int {
	one := map[bool]int{true: 1}
	spills, _ := t.Kernel.Bounds(rule.SpillMetric(t.Kernel))
	occupancy, _ := t.Kernel.Bounds(metrics.Occupancy)
	regressed, unrolled := 0, 0
	for _, c := range t.Hurt {
		regressed += one[!passes(c.Head) && (c.Base == nil || passes(c.Base))]
	}
	for _, u := range t.loops {
		unrolled += u.count
	}
	return []int{
		one[t.Breaks != nil], slices.Index([]Outcome{Cures, Helps, NoBetter, Worse}, t.Outcome), regressed, one[t.Harms()], len(t.Left),
		rule.LoopTraffic(t.Kernel), spills, one[t.Narrowed != nil], t.failing, len(t.Hurt), -blockLimit(t.Kernel), -occupancy, len(t.loops), -unrolled,
	}
}

// follow finds a kernel in another compilation. A macro that is a template argument changes its name.
func follow(k *metrics.Kernel, kernels []metrics.Kernel, res *diff.Result, pattern string) *metrics.Kernel {
	if same := named(kernels, k.Name); same != nil {
		return same
	}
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
		return functionOf(&other) != functionOf(k)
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
	case !haveSame(before, k, metrics.All()) || before.Digest() != k.Digest():
		return ""
	case t.texts != nil:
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
func markUnbeaten(trials []*Trial) {
	first := trials[0].Kernel
	for i, t := range trials {
		if t.Kernel == nil || t.Caveat != "" || i > 0 && haveSame(t.Kernel, first, weighed(first)) {
			continue
		}
		t.Unbeaten = !slices.ContainsFunc(trials, func(other *Trial) bool {
			return other.Kernel != nil && other.Caveat == "" && beats(other.Kernel, t.Kernel)
		})
	}
}

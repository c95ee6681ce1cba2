//go:build linux

package whatif

// This file judges a trial beyond its kernel: on the other targets, instances and files that it touches.

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/read/compiledb"
	"github.com/spillstat/spillstat/metrics"
)

// A Reach is what a trial did to all that it was compiled for.
type Reach struct {
	Files, Targets []string
	IsWhole        bool // nothing else that it touches is left to compile

	Hurt     []diff.Change     // the other kernels that got worse, and the same one on other targets
	Left     []*metrics.Kernel // the same kernel on other targets, where it still fails
	Narrowed []Narrowing
	Breaks   []string // what no longer compiles, or may hang
	Doubts   []string // what could not be judged

	failing int // of all its kernels, less those that failed before
}

// A Narrowing is a kernel that can no longer be launched with blocks as large as before.
type Narrowing struct {
	Kernel        *metrics.Kernel
	Before, After int // threads
}

// blockLimit returns the largest block with which a kernel can be launched.
func blockLimit(k *metrics.Kernel) int {
	limit := cmp.Or(int(k.Launch.MaxWorkgroup), target.MostThreads)
	if registers, _ := k.Bounds(metrics.VGPRCount); k.IsNVIDIA() && registers > 0 {
		return min(limit, mostThreads(registers))
	}
	return limit
}

// settle judges the user's patches on the build's other files, and then the best trial, until the best
// is one that has been.
func (s *session) settle(ctx context.Context) {
	for _, t := range s.Trials {
		if t.PatchFile != "" && t.Error == "" {
			s.complete(ctx, t)
		}
	}
	for ctx.Err() == nil {
		ranked := s.ranked()
		i := slices.IndexFunc(ranked, func(t *Trial) bool { return t.Patch != "" && t.Outcome.IsGain() && t.Breaks == nil })
		if i < 0 {
			return
		}
		if ranked[i].IsWhole {
			s.Best = ranked[i]
			s.warnOfIgnored(s.Best)
			return
		}
		s.complete(ctx, ranked[i])
	}
}

// others returns the other files whose kernels a trial may change. An attribute changes only the instances of its kernel.
func (s *session) others(t *Trial) []*compiledb.Command {
	if t.texts == nil {
		return nil
	}
	function := functionOf(s.Trials[0].Kernel)
	isAttribute := t.edits != nil && t.loops == nil && !t.Kernel.SetsRegisters
	return slices.DeleteFunc(slices.Clone(s.Commands), func(c *compiledb.Command) bool {
		built := s.objects[c]
		return c == s.Unit || isAttribute && built != nil && !slices.ContainsFunc(built.Kernels, func(k metrics.Kernel) bool { return functionOf(&k) == function })
	})
}

// complete judges a trial on the other files that read what it edits.
func (s *session) complete(ctx context.Context, t *Trial) {
	if units := s.others(t); len(units) > 0 {
		s.Say(fmt.Sprintf("looking in %s for what %s touches", phrase.Count(len(units), "other file"), t.Name()))
		s.widen(ctx, t, units)
	}
	t.IsWhole = true
}

// targetsOf returns the targets for which the build compiles a file.
func (s *session) targetsOf(unit *compiledb.Command) []string {
	targets := unit.Targets()
	if built := s.objects[unit]; len(targets) == 0 && built != nil {
		for i := range built.Kernels {
			targets = append(targets, built.Kernels[i].Target)
		}
	}
	if len(targets) == 0 && unit == s.Unit {
		return []string{s.main.arch}
	} else if len(targets) == 0 {
		return []string{""}
	}
	return slices.Compact(slices.Sorted(slices.Values(targets)))
}

// widen judges a trial on every target of some files.
func (s *session) widen(ctx context.Context, t *Trial, units []*compiledb.Command) {
	type attempt struct {
		job
		base, head compiled
		touched    bool
	}
	var attempts []*attempt
	for _, unit := range units {
		for _, arch := range s.targetsOf(unit) {
			if j := (job{unit, arch}); j != s.main {
				attempts = append(attempts, &attempt{job: j})
			}
		}
	}
	each(attempts, func(a *attempt) {
		if a.head, a.touched = s.compileChanged(ctx, a.job, &t.Change); a.touched {
			a.base = s.baseline(ctx, a.job)
		}
	})
	for _, a := range attempts {
		name := s.shortName(a.unit)
		if a.arch != "" {
			name += " for " + a.arch
		}
		switch {
		case !a.touched:
		case a.base.failure != "":
			t.Doubts = append(t.Doubts, name+" does not compile as the build has it: "+a.base.failure)
		case a.head.failure != "":
			t.Breaks = append(t.Breaks, name+": "+a.head.failure)
		default:
			s.add(t, a.job, a.base, a.head, diff.Options{Missing: 1}.Compare(a.base.build, a.head.build))
		}
	}
	t.IsWhole = len(s.others(t)) == 0
}

func (s *session) shortName(unit *compiledb.Command) string {
	if name, ok := under(s.Root, resolved(unit.Source)); ok {
		return name
	}
	return filepath.Clean(unit.Source)
}

// add takes what a trial did to one job.
func (s *session) add(t *Trial, j job, was, is compiled, res *diff.Result) {
	base, head := was.build, is.build
	if name := s.shortName(j.unit); !slices.Contains(t.Files, name) {
		t.Files = append(t.Files, name)
	}
	if j.arch != "" && !slices.Contains(t.Targets, j.arch) {
		t.Targets = append(t.Targets, j.arch)
	}
	for _, gap := range head.Gaps {
		if len(base.Kernels)+len(head.Kernels) > 0 {
			t.Doubts = append(t.Doubts, s.shortName(j.unit)+": "+gap.Cause)
		}
	}
	changes := res.Changes
	for i := range head.Kernels {
		k := &head.Kernels[i]
		before := named(base.Kernels, k.Name)
		if k == t.Kernel {
			before = s.Trials[0].Kernel
		}
		if before == nil && res.Disjoint {
			changes = append(changes, diff.Change{Kind: diff.Added, Head: k, Count: 1})
		}
		if before != nil {
			t.addPair(before, k, was.budgets[before.Name], is.budgets[k.Name])
		}
		if !passes(k) {
			t.failing++
		}
	}
	same := named(head.Kernels, t.Kernel.Name)
	if j != s.main && same != nil && !passes(same) {
		t.Left = append(t.Left, same)
	}
	for _, c := range changes {
		if isOwn := j == s.main && c.Head != nil && c.Head.Name == t.Kernel.Name; !isOwn && hurts(&c) {
			t.Hurt = append(t.Hurt, c)
		}
	}
}

// addPair takes what a trial means for the launch of one kernel, given its budgets of setmaxnreg before and after.
func (t *Trial) addPair(before, k *metrics.Kernel, old, budgets []int) {
	if blockLimit(k) < blockLimit(before) {
		t.Narrowed = append(t.Narrowed, Narrowing{k, blockLimit(before), blockLimit(k)})
	}
	if !passes(before) {
		t.failing--
	}
	if slices.Equal(old, budgets) || len(budgets) == 0 || splitOf(k, old).allows(budgets) {
		return
	}
	text := fmt.Sprintf("%s on %s would hang if its roles' budgets %v exceed its block's registers", demangle.Short(k.Name), k.Target, budgets)
	if t.edits != nil {
		t.Breaks = append(t.Breaks, text)
	} else { // its author knows how the warps share the roles
		t.Doubts = append(t.Doubts, text)
	}
}

// hurts reports whether a change does any of the harms of a diff. The waves that a kernel gives up for
// fewer spills are only the price of that.
func hurts(c *diff.Change) bool {
	switch {
	case c.Head == nil:
		return false
	case c.Base == nil:
		return !passes(c.Head)
	case passes(c.Base) && !passes(c.Head), c.Kind == diff.Regressed && c.Effects[0].Harm != diff.LostOccupancy:
		return true
	}
	isRelieved := slices.ContainsFunc(c.Effects, func(e diff.Effect) bool { return !e.Worse && rule.IsOfScratch(e.Metric) })
	return slices.ContainsFunc(c.Effects, func(e diff.Effect) bool { return e.Worse && (e.Harm != diff.LostOccupancy || !isRelieved) })
}

//go:build linux

// Package whatif seeks the edit that cures a kernel. It compiles the device code of the kernel's file again
// with each of a few edits, made in a temporary copy, and judges each on all that it touches.
package whatif

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/advice"
	"github.com/spillstat/spillstat/internal/model/symbol"
	"github.com/spillstat/spillstat/internal/read/compiledb"
	"github.com/spillstat/spillstat/internal/run/checkout"
	"github.com/spillstat/spillstat/internal/run/whatif/srcedit"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// A Request is a kernel, and what to try on it.
type Request struct {
	Commands []*compiledb.Command
	Kernel   string   // a pattern, as for listing.Filter
	Targets  []string // choose among the kernels of these, if any

	Own     []Change // the user's trials
	OnlyOwn bool
	Jobs    int
	Timeout time.Duration // for each compilation
	Say     func(news string)
}

// A Change is what one trial does to the build's command or to the source. The zero value is the build as it is.
type Change struct {
	Flags     []string
	Compiler  string // in place of the build's, if not empty
	PatchFile string // the user's edits
	InSource  string // the edit that is made, or that has the same effect as the flags; empty if none is known

	threads, registers int // the limits that it asks for; 0 for none
	edits              []srcedit.Edit
	loops              []unrolling        // that those edit
	texts              map[string]*string // of the edited files, by their paths from the root; nil for one that is deleted
}

// A Trial is a change, and what came of it.
type Trial struct {
	Change
	Patch   string // from the root; empty unless the source is edited
	Command []string
	Kernel  *metrics.Kernel // nil if there is an Error
	Error   string

	Outcome   Outcome
	Unapplied string       // why it did nothing to the kernel; empty if it did
	Caveat    string       // why its figures look better than it may be; mostly empty
	Unbeaten  bool         // no other trial is as good in every figure and better in one
	Own       *diff.Change // what it did to the kernel; nil for nothing
	Reach
}

// A Result is all trials of one kernel.
type Result struct {
	Unit     *compiledb.Command
	Root     string           // the folder from which patches name files
	Need     *advice.Pressure // nil unless the kernel lacks registers and its values were followed
	WasSound bool             // it passes a check as it is
	Trials   []*Trial         // the first is the build as it is
	Best     *Trial           // the best that has a patch and cures or helps, or nil
	Untried  []string         // the edits that might help and cannot safely be made, and why
	Launches []string         // the places at which the kernel's file and its headers launch it
	Warnings []string
}

// A job is one file of the build, for one target.
type job struct {
	unit *compiledb.Command
	arch string // as the command spells it
}

type session struct {
	Request
	Result
	main    job
	objects map[*compiledb.Command]*report.Report // what the build left, unless the source is newer
	scratch *checkout.Scratch
	slots   chan struct{} // one for each compiler that may run
	outputs atomic.Int64

	asItIs memo[compiled]
	reads  memo[reading]
}

// Run finds the kernel and compiles each trial. A trial that fails is no error, unless it is the build
// as it is.
func Run(ctx context.Context, req Request) (*Result, error) {
	scratch, err := checkout.NewScratch("try")
	if err != nil {
		return nil, err
	}
	defer scratch.Remove() // or the next run does
	s := &session{Request: req, scratch: scratch, slots: make(chan struct{}, max(req.Jobs, 1))}
	err = s.run(ctx)
	return &s.Result, cmp.Or(context.Cause(ctx), err)
}

func (s *session) run(ctx context.Context) error {
	found, err := s.find(ctx)
	if err != nil {
		return err
	}
	s.main = job{found.command, found.arch}
	s.Unit, s.Root = found.command, rootOf(found.command)
	own, err := s.ownChanges()
	if err != nil {
		return err
	}
	var p planner
	var wg sync.WaitGroup
	if !s.OnlyOwn {
		wg.Go(func() { p = s.study(ctx, &found.kernel) })
	}
	err = s.anchor(ctx, found)
	wg.Wait()
	if err != nil {
		return err
	}
	s.try(ctx, append(p.first(), own...))
	s.try(ctx, p.second(s.ranked()))
	s.try(ctx, p.third(s.ranked()))
	s.Need, s.Untried, s.Launches = p.need, p.untried, p.launches
	s.settle(ctx)
	markUnbeaten(s.Trials)
	return nil
}

// anchor makes the first trial, and checks that it gives the kernel that the build has.
func (s *session) anchor(ctx context.Context, found *match) error {
	c := s.baseline(ctx, s.main)
	if c.failure != "" {
		return notCompiled(s.Unit, c)
	}
	k := named(c.build.Kernels, found.kernel.Name)
	if k == nil {
		return metrics.Gap{Cause: fmt.Sprintf("%s no longer gives the kernel %s", s.Unit.Source, demangle.Short(found.kernel.Name)), Cure: "build again first"}
	}
	if moves := differences(&found.kernel, k); moves != nil {
		return metrics.Gap{
			Input: s.Unit.Output(),
			Cause: fmt.Sprintf("its %s differs from what the build's command gives now, so every trial would mislead: %s", demangle.Short(k.Name), strings.Join(moves, ", ")),
			Cure:  "build again first; if that does not help, the build sets something that " + compiledb.FileName + " lacks, such as NVCC_APPEND_FLAGS",
		}
	}
	if s.Unit.IsRelocatable() {
		s.Warnings = append(s.Warnings, "the build links its device code, and these figures are of one file alone, so the linked kernel may differ")
	}
	s.WasSound = passes(k)
	s.Trials = []*Trial{{Command: c.command, Kernel: k, Outcome: AsItIs}}
	return nil
}

// differences lists the figures in which a kernel that was compiled again certainly differs from the built one.
func differences(built, again *metrics.Kernel) (moves []string) {
	if c := compare(built, again); c != nil {
		for _, m := range c.Moved {
			before, _ := built.Bounds(m)
			after, _ := again.Bounds(m)
			moves = append(moves, fmt.Sprintf("%s is %d and not %d", m, after, before))
		}
	}
	if before, after := built.Launch.MaxWorkgroup, again.Launch.MaxWorkgroup; before != after {
		moves = append(moves, fmt.Sprintf("the bound is %d and not %d", after, before))
	}
	return moves
}

// try compiles some trials for the kernel's target, and those that help or are the user's for the other targets too.
func (s *session) try(ctx context.Context, changes []Change) {
	var trials []*Trial
	for _, change := range changes {
		t := &Trial{Change: change}
		for name, text := range srcedit.Apply(t.edits) {
			t.texts = withText(t.texts, name, &text)
		}
		t.Patch = s.patchOf(t.texts)
		isMade := func(other *Trial) bool { return other.Patch == t.Patch }
		if t.edits == nil || !slices.ContainsFunc(slices.Concat(s.Trials, trials), isMade) {
			trials = append(trials, t)
		}
	}
	if len(trials) == 0 || ctx.Err() != nil {
		return
	}
	s.Say(fmt.Sprintf("compiling %s in %s", s.Unit.Source, phrase.Count(len(trials), "way")))
	each(trials, func(t *Trial) {
		s.judge(ctx, t)
		if t.Error == "" && (t.Outcome.IsGain() || t.edits == nil) {
			s.widen(ctx, t, []*compiledb.Command{s.Unit})
		}
	})
	s.Trials = append(s.Trials, trials...)
}

// each calls f for all items at once. The slots limit how many of them compile.
func each[T any](items []T, f func(T)) {
	var wg sync.WaitGroup
	for _, item := range items {
		wg.Go(func() { f(item) })
	}
	wg.Wait()
}

// named returns the kernel with a symbol, or nil. That of an unnamed namespace depends on the file's path.
func named(kernels []metrics.Kernel, name string) *metrics.Kernel {
	i := slices.IndexFunc(kernels, func(k metrics.Kernel) bool { return symbol.Trim(k.Name) == symbol.Trim(name) })
	if i < 0 && strings.Contains(name, "_GLOBAL__N") {
		full := demangle.Full(name)
		i = slices.IndexFunc(kernels, func(k metrics.Kernel) bool { return demangle.Full(k.Name) == full })
	}
	if i < 0 {
		return nil
	}
	return &kernels[i]
}

// functionOf returns a kernel's name without template arguments.
func functionOf(k *metrics.Kernel) string {
	function, _ := symbol.Split(demangle.Short(k.Name))
	return function
}

// compare returns what became of one kernel, whatever its name now is, or nil for nothing.
func compare(base, head *metrics.Kernel) *diff.Change {
	renamed := *head
	renamed.Name = base.Name
	res := diff.Compare(&report.Report{Kernels: []metrics.Kernel{*base}}, &report.Report{Kernels: []metrics.Kernel{renamed}})
	if len(res.Changes) == 0 {
		return nil
	}
	return &res.Changes[0]
}

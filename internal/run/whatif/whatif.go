//go:build linux

// Package whatif compiles one kernel's translation unit again with other flags, and says which of
// them help. It compiles only device code, for one target, into a temporary folder.
package whatif

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/model/symbol"
	"github.com/spillstat/spillstat/internal/read/compiledb"
	"github.com/spillstat/spillstat/internal/run/checkout"
	"github.com/spillstat/spillstat/internal/run/process"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/scan"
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

// A Change is what one trial does to the build's command. The zero value is the build as it is.
type Change struct {
	Flags    []string
	Compiler string // in place of the build's, if not empty
	InSource string // the change to the source that has the same effect; empty if none is known

	threads, registers int  // the limits that the flags ask for; 0 for none
	rollsUp            bool // the flags keep loops from being unrolled
}

// A Trial is a change, and what came of it.
type Trial struct {
	Change
	Command []string
	Kernel  *metrics.Kernel // nil if there is an Error
	Error   string

	Unapplied string       // why the flags did nothing to the kernel; empty if they did
	Caveat    string       // why its figures look better than it may be; mostly empty
	Unbeaten  bool         // no other trial is as good in every figure and better in one
	Others    *diff.Result // the file's other kernels, against the build as it is; only those that got worse

	build *report.Report
}

// A Result is all trials of one kernel.
type Result struct {
	Unit     *compiledb.Command
	Trials   []Trial // the first is the build as it is
	Warnings []string
}

type session struct {
	Request
	Result
	scratch *checkout.Scratch
	slots   chan struct{} // one for each compiler that may run
	outputs atomic.Int64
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
	s.Unit = found.command
	changes := []Change{{}}
	if !s.OnlyOwn {
		changes = append(changes, usualChanges(s.Unit.Kind(), &found.kernel)...)
	}
	changes = append(changes, s.Own...)
	s.Say(fmt.Sprintf("compiling %s in %s", s.Unit.Source, phrase.Count(len(changes), "way")))
	s.Trials = make([]Trial, len(changes))
	var wg sync.WaitGroup
	for i, change := range changes {
		if i == 0 && found.asItIs != nil {
			s.Trials[0] = *found.asItIs
			continue
		}
		wg.Go(func() { s.Trials[i] = s.compile(ctx, s.Unit, found.arch, change) })
	}
	wg.Wait()
	if err := s.anchor(found); err != nil {
		return err
	}
	for i := 1; i < len(s.Trials); i++ {
		s.Trials[i].compareWith(&s.Trials[0], s.Kernel)
	}
	markUnbeaten(s.Trials)
	return nil
}

// anchor finds the kernel in the first trial, and warns if that is not what the build has.
func (s *session) anchor(found *match) error {
	first := &s.Trials[0]
	if first.Error != "" {
		return notCompiled(s.Unit, first)
	}
	first.Kernel = named(first.build.Kernels, found.kernel.Name)
	if first.Kernel == nil {
		return metrics.Gap{Cause: fmt.Sprintf("%s no longer gives the kernel %s", s.Unit.Source, demangle.Short(found.kernel.Name)), Cure: "build again first"}
	}
	if len(compare(&found.kernel, first.Kernel).Changes) > 0 {
		s.Warnings = append(s.Warnings, "the first row differs from the kernel in "+s.Unit.Output()+"; the source may have changed since that was built")
	}
	if s.Unit.IsRelocatable() {
		s.Warnings = append(s.Warnings, "the build links its device code, and these figures are of one file alone, so the linked kernel may differ")
	}
	return nil
}

func notCompiled(c *compiledb.Command, t *Trial) error {
	return metrics.Gap{Cause: fmt.Sprintf("%s does not compile as the build has it: %s", c.Source, t.Error), Cure: "in " + c.Dir + ", the command was: " + shellquote.Join(t.Command...)}
}

// compile runs one trial, as soon as a slot is free. It leaves the trial's Kernel to the caller.
func (s *session) compile(ctx context.Context, unit *compiledb.Command, arch string, change Change) Trial {
	s.slots <- struct{}{}
	defer func() { <-s.slots }()
	c := unit.With(change.Flags)
	c.Compiler = cmp.Or(change.Compiler, c.Compiler)
	output := s.scratch.Path(fmt.Sprint("trial-", s.outputs.Add(1)))
	t := Trial{Change: change, Command: c.DeviceOnly(arch, compiledb.Code, output)}

	ctx, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()
	var printed strings.Builder
	// The compiler may be a link to ccache, whose cache may be in the build folder.
	env := slices.Concat(os.Environ(), c.Env, []string{"TMPDIR=" + s.scratch.Path(), "CCACHE_DISABLE=1", "PWD=" + c.Dir})
	exit := process.Run(ctx, process.Cmd{Args: t.Command, Dir: c.Dir, Env: env, Stdout: &printed, Stderr: &printed, Locks: []*os.File{s.scratch.Lock}})
	switch {
	case exit.Stopped:
		t.Error = fmt.Sprint("the compiler timed out after ", s.Timeout)
	case !exit.OK():
		t.Error = cmp.Or(process.TellingLine(strings.Lines(strings.ReplaceAll(printed.String(), filepath.Dir(c.Source)+"/", ""))), "the compiler "+exit.String())
	default:
		t.build = (&scan.Scanner{Decode: metrics.DecodeFigures}).File(output)
	}
	return t
}

// named returns the kernel with a symbol, or nil.
func named(kernels []metrics.Kernel, name string) *metrics.Kernel {
	if i := slices.IndexFunc(kernels, func(k metrics.Kernel) bool { return symbol.Trim(k.Name) == symbol.Trim(name) }); i >= 0 {
		return &kernels[i]
	}
	return nil
}

func compare(base, head *metrics.Kernel) *diff.Result {
	return diff.Compare(&report.Report{Kernels: []metrics.Kernel{*base}}, &report.Report{Kernels: []metrics.Kernel{*head}})
}

//go:build linux

package whatif

// This file runs the compiler.

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kballard/go-shellquote"
	"github.com/spillstat/spillstat/internal/read/compiledb"
	"github.com/spillstat/spillstat/internal/run/process"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/scan"
	"github.com/spillstat/spillstat/report"
)

// compiled is what came of one run of the compiler.
type compiled struct {
	command  []string
	output   string
	failure  string // empty if it succeeded
	warnings []string
	build    *report.Report
	budgets  map[string][]int // of setmaxnreg, in order, by the kernel's symbol
}

// A memo works a thing out once for each job.
type memo[T any] struct{ calls sync.Map }

func (m *memo[T]) get(j job, work func() T) T {
	call, _ := m.calls.LoadOrStore(j, sync.OnceValue(work))
	return call.(func() T)()
}

// baseline compiles a job as the build has it.
func (s *session) baseline(ctx context.Context, j job) compiled {
	return s.asItIs.get(j, func() compiled { return s.compile(ctx, j) })
}

// compile compiles a job, and reads its kernels.
func (s *session) compile(ctx context.Context, j job) compiled {
	c := s.start(ctx, j, compiledb.Code)
	if c.failure == "" {
		scanner := scan.Scanner{Decode: metrics.DecodeDigests, Origins: true}
		c.build = scanner.File(c.output)
		c.budgets = budgetsIn(c.build)
		scanner.Close()
		_ = os.Remove(c.output) // or it goes with the folder
	}
	return c
}

// compileChanged compiles a job with a change. It reports false if the job reads no file that is edited.
func (s *session) compileChanged(ctx context.Context, j job, change *Change) (_ compiled, touched bool) {
	base := j
	j.unit = j.unit.With(change.Flags)
	j.unit.Compiler = cmp.Or(change.Compiler, j.unit.Compiler)
	if change.texts == nil {
		return s.compile(ctx, j), true
	}
	read := s.read(ctx, base)
	if read.failure != "" {
		return compiled{failure: read.failure}, true
	}
	if !read.hasAny(s.Root, change.texts) {
		return compiled{}, false
	}
	m := newMirror(s.temporary(), s.Root, j.unit, read, change.texts)
	defer os.RemoveAll(m.dir)
	if err := m.write(); err != nil {
		return compiled{failure: "cannot copy the source: " + err.Error()}, true
	}
	j.unit = m.command()
	c := compiled{failure: m.check(s.preprocess(ctx, j))}
	if c.failure == "" {
		c = s.compile(ctx, j)
	}
	c.failure = strings.ReplaceAll(c.failure, m.dir, "")
	if c.failure == "" && j.unit.FailsOnWarnings() { // or the build would fail with the patch
		old := s.baseline(ctx, base).warnings
		if i := slices.IndexFunc(c.warnings, func(w string) bool { return !slices.Contains(old, w) }); i >= 0 {
			c.failure = "the build takes warnings for errors: " + c.warnings[i]
		}
	}
	return c, true
}

// temporary returns a new path in the scratch folder.
func (s *session) temporary() string { return s.scratch.Path(fmt.Sprint("trial-", s.outputs.Add(1))) }

// warning matches a compiler's, with its message.
var warning = regexp.MustCompile(`(?m)\bwarning\b[^:\n]*: *(.*)$`)

// start runs the compiler, as soon as a slot is free.
func (s *session) start(ctx context.Context, j job, product compiledb.Product) compiled {
	s.slots <- struct{}{}
	defer func() { <-s.slots }()
	c := compiled{output: s.temporary() + ".out"}
	c.command = j.unit.DeviceOnly(j.arch, product, c.output)

	ctx, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()
	var printed strings.Builder
	// The compiler may be a link to ccache, whose cache may be in the build folder.
	env := slices.Concat(os.Environ(), j.unit.Env, []string{"TMPDIR=" + s.scratch.Path(), "CCACHE_DISABLE=1", "PWD=" + j.unit.Dir})
	exit := process.Run(ctx, process.Cmd{Args: c.command, Dir: j.unit.Dir, Env: env, Stdout: &printed, Stderr: &printed, Locks: []*os.File{s.scratch.Lock}})
	text := strings.ReplaceAll(printed.String(), filepath.Dir(j.unit.Source)+"/", "")
	switch {
	case exit.Stopped:
		c.failure = fmt.Sprint("the compiler timed out after ", s.Timeout)
	case !exit.OK():
		c.failure = cmp.Or(process.TellingLine(strings.Lines(text)), "the compiler "+exit.String())
	}
	for _, m := range warning.FindAllStringSubmatch(text, -1) {
		c.warnings = append(c.warnings, m[1])
	}
	return c
}

func notCompiled(unit *compiledb.Command, c compiled) error {
	return metrics.Gap{Cause: fmt.Sprintf("%s does not compile as the build has it: %s", unit.Source, c.failure), Cure: "in " + unit.Dir + ", the command was: " + shellquote.Join(c.command...)}
}

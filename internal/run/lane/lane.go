//go:build linux

// Package lane runs the lanes of spillstat.toml.
//
// A lane is never silent. Failed set-up, a timeout, a result file that is missing or
// left over, and too few tests each become a red result in the group "setup".
package lane

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/model/config"
	"github.com/spillstat/spillstat/internal/run/backend"
	"github.com/spillstat/spillstat/internal/run/checkout"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/report"
)

// The groups that are reserved for the driver's own trouble, and for what the host lacks.
const (
	SetupGroup       = "setup"
	EnvironmentGroup = "environment"
)

// A Runner runs lanes on one source tree.
type Runner struct {
	*Host
	Source string // absolute; the lanes' paths count from it
	Work   string // absolute; each lane gets a folder in it
	Logs   string // absolute; each lane gets a file in it

	Env   []string
	Locks []*os.File // held while any command lives
	// Compares says that the caller compares the kernels of two runs, so a lane of kernels gives no
	// row for a rule that one breaks.
	Compares bool

	// Echo, if not nil, gets a copy of the logs.
	Echo io.Writer

	began checkout.Stamp // of the first lane's log; a file that changed before it is not of this run
}

// Trouble says why a lane's results are not whole.
type Trouble uint8

// The kinds of trouble.
const (
	None     Trouble = iota
	NoDevice         // it needs a GPU, and did not run
	NotSetUp         // a step of its set-up failed
	Broken           // it hung or crashed, or gave too few results
	Lost             // the host could not start a command, or lost its supervisor
)

// A Result is what one lane gave. Each test is one row.
type Result struct {
	report.Report
	Lane    *config.Lane
	Trouble Trouble
	Seconds float64
	Log     string
	Status  *int // of its command, if that exited

	IsSetUp   bool     // every step of its set-up passed
	OnGPU     bool     // a GPU was visible to it
	Launched  []string // kernels that were seen to launch
	Libraries []backend.Library
	Policy    gate.Policy // of a lane that gives kernels
}

// Counts counts the rows, and the tests that are left without the driver's own.
func (r *Result) Counts() (rows, tests junit.Counts) {
	for i := range r.Tests {
		rows.Add(&r.Tests[i])
		if !IsOwn(&r.Tests[i]) {
			tests.Add(&r.Tests[i])
		}
	}
	return rows, tests
}

// IsOwn reports whether a row is the driver's, and no test's.
func IsOwn(t *junit.Test) bool { return t.Class == SetupGroup || t.Class == EnvironmentGroup }

// Own returns a red row of the driver's.
func Own(suite, name, message string, tier junit.Tier) junit.Test {
	return junit.Test{Suite: suite, Class: SetupGroup, Name: name, Outcome: junit.Errored, Message: message, Seconds: -1, Count: 1, Tier: tier}
}

// A job is a lane while it runs.
type job struct {
	*Runner
	*config.Lane
	res       *Result
	dir, work string
	env       []string
	locks     []*os.File
	log       *os.File
	script    string                    // the command, as it is run
	read      map[string]checkout.Stamp // the reports of earlier items
	pedigree  *pedigree                 // of the inputs of a spills lane, or nil
}

// Run runs a lane to its end, or to that of ctx.
func (r *Runner) Run(ctx context.Context, l *config.Lane) *Result {
	began := time.Now()
	j := &job{Runner: r, Lane: l, res: &Result{Lane: l, Log: filepath.Join(r.Logs, l.Name+".log")}, work: filepath.Join(r.Work, l.Name), script: l.Run, read: map[string]checkout.Stamp{}}
	err := errors.Join(os.MkdirAll(j.work, 0o777), os.MkdirAll(r.Logs, 0o777))
	if err == nil {
		j.log, err = os.OpenFile(j.res.Log, os.O_RDWR|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o666)
	}
	if err != nil {
		j.fault(NotSetUp, l.Name+"-folder", junit.Harness, "%v", err)
		return j.res
	}
	defer j.log.Close()
	if r.began == (checkout.Stamp{}) {
		r.began, _ = checkout.StampOf(j.res.Log) // without it, no file counts as old
	}

	if j.prepare(ctx) {
		ctx, cancel := context.WithTimeoutCause(ctx, l.Limit, fmt.Errorf("timed out after %s", l.Timeout))
		defer cancel()
		j.trace()
		if j.setUp(ctx) {
			j.collect(ctx)
			j.checkCoverage()
		}
	}
	if n := len(j.res.Tests); ctx.Err() != nil && n > 0 && j.res.Tests[n-1].Class == SetupGroup {
		j.res.Tests[n-1].Tier = junit.Harness // an interruption says nothing of the compiler
	}
	j.res.Seconds = time.Since(began).Seconds()
	return j.res
}

func (j *job) add(t junit.Test) {
	t.Suite, t.Count = j.Name, 1
	j.res.Tests = append(j.res.Tests, t)
	j.res.Launched = append(j.res.Launched, t.Kernels...)
}

func (j *job) fault(trouble Trouble, name string, tier junit.Tier, format string, args ...any) {
	j.res.Trouble = cmp.Or(j.res.Trouble, trouble)
	j.add(Own(j.Name, name, fmt.Sprintf(format, args...), tier))
}

// checkCoverage counts only what was measured: a lane of skips certifies nothing.
func (j *job) checkCoverage() {
	_, tests := j.res.Counts()
	if n := tests.Total() - tests[junit.Skipped]; n < j.MinRows && j.res.Trouble == None {
		j.fault(Broken, j.Name+"-coverage", j.Tier, "only %d result rows, below this lane's floor of %d: its corpus shrank", n, j.MinRows)
	}
}

//go:build linux

// Package validate runs a project's lanes on a base and on a patch, and says what the patch did.
//
// It only reads the user's repository: both sides are checked out in a temporary folder, so
// there is nothing to undo, however the run ends. It runs the patch's code, and is no sandbox.
package validate

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/judge/patchverdict"
	"github.com/spillstat/spillstat/internal/model/config"
	"github.com/spillstat/spillstat/internal/model/jsondoc"
	"github.com/spillstat/spillstat/internal/run/checkout"
	"github.com/spillstat/spillstat/internal/run/gpu"
	"github.com/spillstat/spillstat/internal/run/lane"
	"github.com/spillstat/spillstat/internal/run/probe"
	"github.com/spillstat/spillstat/internal/run/process"
)

// A Request is a patch, and how to judge it.
type Request struct {
	Repo  *checkout.Repo
	Base  string // a commit's id
	Head  string // a commit's id; or empty, for Patch
	Patch []byte
	Label string

	Config string // the name of the file that Lanes are from, if any
	Dir    string // from which their paths count, itself from the repository's root
	Lanes  []config.Lane
	NoTest string // the author's reason for having no test
	Host   lane.Host

	Expected  []string // patterns of kernels that must be seen to launch
	TestPaths []string // patterns of test files, besides the usual ones
	// AllowTestChanges makes it only a note if a test of the base fails on the patched code.
	AllowTestChanges bool
	Triggers         gate.Triggers
	PassEnv          []string // patterns of variables that lanes may see, besides the usual ones
	CacheEnv         []string // variables that name a cache, besides the usual ones

	Logs string // empty for a new folder in the user's cache
	Say  func(news string)
	Echo io.Writer
}

type run struct {
	Request
	*patchverdict.Report
	scratch    *checkout.Scratch
	base, head side
	merged     string            // the id of the head's commit
	changed    map[string]string // git's letter for each path from the root
	claim      *gpu.Claim        // or nil
	tools      []probe.Tool
	isNew      map[string]bool // lanes whose test is only in the patch
}

// Run returns a report with every stage, even if ctx ends. An error is one of cleaning up.
func Run(ctx context.Context, req Request) (*patchverdict.Report, error) {
	v := &run{Request: req, Report: patchverdict.New(), base: side{name: "base"}, head: side{name: "head"}, isNew: map[string]bool{}}
	v.describe()
	var err, cleanErr error
	if v.scratch, err = checkout.NewScratch("validate"); err == nil {
		err = v.stages(ctx)
		v.Host.Release()
		cleanErr = v.scratch.Remove()
	}
	if ctx.Err() != nil {
		err, v.Interrupted = context.Cause(ctx), new(process.Interruption(ctx))
	}
	v.Finished = time.Now().UTC().Format(time.RFC3339)
	v.Conclude(fmt.Sprint(err))
	return v.Report, cleanErr
}

func (v *run) describe() {
	r := v.Report
	r.Label, r.Started = jsondoc.OrNull(v.Request.Label), time.Now().UTC().Format(time.RFC3339)
	r.Repo.Base, r.Repo.Head = v.Base, jsondoc.OrNull(v.Head)
	if v.Head == "" {
		r.Repo.PatchSHA256 = new(fmt.Sprintf("%x", sha256.Sum256(v.Patch)))
	}
	r.Isolation.Level, r.Isolation.Reason = "scratch-tree", "each side has its own work tree, caches and a reduced environment, and runs with the caller's rights"
	for _, sign := range []string{"/.dockerenv", "/run/.containerenv"} {
		if _, err := os.Stat(sign); err == nil {
			r.Isolation.Container = new(true)
		}
	}
	r.Selection.Config, r.Selection.Lanes, r.Selection.Expected = jsondoc.OrNull(v.Config), []patchverdict.Lane{}, append([]string{}, v.Expected...)
	for i := range v.Lanes {
		l := &v.Lanes[i]
		r.Selection.Lanes = append(r.Selection.Lanes, patchverdict.Lane{Name: l.Name, Command: l.Run + l.Manifest, Provenance: "unknown"})
		r.Stages[patchverdict.Spills].Required = r.Stages[patchverdict.Spills].Required || l.IsStatic()
	}
	for _, target := range v.wantedTargets() {
		r.Coverage[target], r.CoverageBasis[target] = patchverdict.NotCovered, "nothing was compiled for it or run on it"
	}
}

// stages returns why it stopped, if it did. Nothing is judged after an interruption, since that
// fails whatever was running.
func (v *run) stages(ctx context.Context) error {
	for _, step := range []func(context.Context) error{v.forget, v.merge, v.testPolicy, v.claimGPU, v.prepare, v.runSides, v.runBaseTests, v.judge} {
		if err := errors.Join(step(ctx), context.Cause(ctx)); err != nil {
			return err
		}
	}
	return nil
}

func (v *run) claimGPU(ctx context.Context) error {
	c, err := v.Host.Claim(ctx)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	} else if err != nil {
		v.DegradedMode = new("NO_GPU")
		v.Set(patchverdict.GPUClaim, patchverdict.Skip, "%v", err)
		return nil
	}
	d := &c.Device
	claimed := &patchverdict.GPU{
		Vendor: string(d.Vendor), Index: d.Index, SMIIndex: d.SMIIndex,
		Model: jsondoc.OrNull(d.Model), Arch: jsondoc.OrNull(d.Target), BDF: jsondoc.OrNull(d.PCI), Basis: string(c.Basis),
	}
	if c.Before != nil {
		claimed.Before = &c.Before.Peak
	} else {
		v.Find(patchverdict.Note, patchverdict.GPUClaim, "the GPU's activity is unknown, so only its free memory says that it was idle")
	}
	v.claim, v.Stages[patchverdict.GPUClaim].GPU = c, claimed
	v.Set(patchverdict.GPUClaim, patchverdict.Pass, "%s", d)
	return nil
}

func (v *run) judge(ctx context.Context) error {
	if err := v.grid(ctx); err != nil {
		return err
	}
	if err := v.perf(ctx); err != nil {
		return err
	}
	v.runtime()
	v.baseline()
	v.correctness()
	v.receipt()
	v.spills()
	v.coverage()
	if v.claim != nil {
		v.Stages[patchverdict.GPUClaim].After = v.claim.After(ctx)
	}
	return v.store()
}

//go:build linux

package bisect

import (
	"context"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/read/input"
	"github.com/spillstat/spillstat/internal/run/checkout"
	"github.com/spillstat/spillstat/internal/run/process"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/scan"
	"github.com/spillstat/spillstat/report"
)

// This file builds one commit in the scratch checkout.

// A care is how much of the earlier steps is removed before a build.
type care uint8

const (
	incremental care = iota // only the inputs that are files
	fromClean               // all that git does not track
)

type builder struct {
	*Request
	tree *checkout.Repo
	lock *os.File

	least  care // for every build
	killed bool // the last build timed out, and may have left a file half written
	builds int
}

// A build is what one commit gave.
type build struct {
	*report.Report
	failure string // why there is no report
	// clean says that no file of an earlier step was there. Otherwise one may show in the report, since
	// no build system knows all that a file depends on.
	clean bool
}

func (b *builder) folder() string { return filepath.Join(b.tree.Root, b.Repo.Prefix) }

// paths returns the inputs in the checkout, without the build's own output.
func (b *builder) paths() (paths []string) {
	for _, name := range b.Inputs {
		if name != input.Stdin {
			paths = append(paths, filepath.Join(b.folder(), name))
		}
	}
	return paths
}

// build returns an error only if the search cannot go on.
func (b *builder) build(ctx context.Context, id string, how care) (*build, error) {
	how = max(how, b.least)
	if b.killed || b.builds == 0 {
		how = fromClean
	}
	log, err := b.openLog(id)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	if err := b.clear(ctx, how); err != nil {
		return nil, err
	}
	clean := how == fromClean || b.isBare(ctx)
	before := maps.Collect(checkout.Files(b.paths()))
	if err := b.tree.Switch(ctx, id); err != nil {
		return nil, fmt.Errorf("%s cannot be checked out: %w", phrase.Commit(id), err)
	}
	b.builds++
	res := &build{clean: clean, failure: b.run(ctx, id, log)}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	} else if res.failure != "" {
		return res, nil
	}
	paths := b.paths()
	if slices.Contains(b.Inputs, input.Stdin) {
		paths = append(paths, input.Stdin)
	}
	res.Report = input.Load(&scan.Scanner{Decode: metrics.DecodeDigests}, paths, io.NewSectionReader(log, 0, math.MaxInt64), b.Targets)
	if path := b.leftOver(before); clean && path != "" {
		res.failure = strings.TrimPrefix(path, b.folder()+"/") + " is left from an earlier build, and lies outside the checkout"
	}
	return res, nil
}

// leftOver returns an input with kernels that still has the stamp from before the build, or "".
func (b *builder) leftOver(before map[string]checkout.Stamp) string {
	for path, stamp := range checkout.Files(b.paths()) {
		if stamp == before[path] && len(scan.File(path).Kernels) > 0 {
			return path
		}
	}
	return ""
}

// isBare reports whether the checkout holds nothing that an earlier step made.
func (b *builder) isBare(ctx context.Context) bool {
	made, err := b.tree.Git(ctx, nil, "ls-files", "--others", "--directory")
	return err == nil && made == "" && !b.hasSubmodules()
}

// hasSubmodules reports whether a build has filled one.
func (b *builder) hasSubmodules() bool {
	_, err := os.Stat(filepath.Join(b.tree.Root, ".git", "modules"))
	return err == nil
}

func (b *builder) openLog(id string) (_ *os.File, err error) {
	if b.builds == 0 {
		if b.Logs, err = checkout.LogFolder("bisect", b.Logs); err != nil {
			return nil, err
		}
		b.Say("  the logs are in " + b.Logs)
	}
	return os.Create(filepath.Join(b.Logs, phrase.Commit(id)+".log"))
}

// clear removes files of the earlier steps. It comes before the checkout, which puts back any that git
// tracks. It follows no link out of the checkout.
func (b *builder) clear(ctx context.Context, how care) error {
	root, err := os.OpenRoot(b.tree.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	if how == fromClean {
		if _, err := b.tree.Git(ctx, nil, "clean", "-ffdxq"); err != nil {
			return err
		}
	}
	if how == fromClean && b.hasSubmodules() {
		if _, err := b.tree.Git(ctx, nil, "submodule", "foreach", "--recursive", "git", "clean", "-ffdxq"); err != nil {
			return err
		}
	}
	for _, path := range b.paths() {
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			_ = root.Remove(strings.TrimPrefix(path, b.tree.Root+"/")) // a file that stays is found to be left over
		}
	}
	return nil
}

// run runs the build, and returns why it failed, or "".
func (b *builder) run(ctx context.Context, id string, log *os.File) string {
	b.killed = false
	if info, err := os.Stat(b.folder()); err != nil || !info.IsDir() {
		return "it has no folder " + b.Repo.Prefix
	}
	var out io.Writer = log
	if b.Echo != nil {
		out = io.MultiWriter(log, b.Echo)
	}
	// Under a hook, git's variables would lead the build to the user's repository.
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"}, name)
	})
	env = append(env, "PWD="+b.folder(), "SPILLRUN_COMMIT="+id)
	limited, cancel := context.WithTimeout(ctx, b.Timeout)
	defer cancel()
	exit := process.Run(limited, process.Cmd{
		Args: process.Shell(b.Build), Dir: b.folder(), Env: env, Stdout: out, Stderr: out, Locks: []*os.File{b.lock}, Grace: 5 * time.Second,
	})
	b.killed = exit.Status < 0
	if exit.OK() {
		return ""
	} else if exit.Stopped {
		return fmt.Sprint("the build timed out after ", b.Timeout)
	}
	printed, _ := os.ReadFile(log.Name()) // without it, the status still says something
	said := process.TellingLine(strings.Lines(strings.ReplaceAll(string(printed), b.folder()+"/", "")))
	return strings.TrimSuffix(fmt.Sprintf("the build %s: %s", exit, said), ": ")
}

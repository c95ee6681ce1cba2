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
	"github.com/spillstat/spillstat/metrics/scan"
	"github.com/spillstat/spillstat/report"
)

// This file builds one commit in the scratch checkout.

// A care is how much of the earlier steps is removed before a build.
type care uint8

const (
	incremental care = iota // only the inputs that are files
	freshInputs             // also every file with kernels in a folder of inputs
	fromClean               // all that git does not track
)

type kernelKey struct{ name, target string }

type builder struct {
	*Request
	tree *checkout.Repo
	lock *os.File

	least  care               // for every build
	killed bool               // the last build timed out, and may have left a file half written
	seen   map[kernelKey]bool // the kernels of the builds since the last clean one
	built  []string           // the commits of those builds
	builds int
}

// A build is what one commit gave.
type build struct {
	*report.Report
	failure string // why there is no report
	care    care   // how much of the earlier steps was removed before it
	doubt   care   // with which nothing of an earlier step could show; incremental if nothing does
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
	before := maps.Collect(checkout.Files(b.paths()))
	if err := b.tree.Switch(ctx, id); err != nil {
		return nil, fmt.Errorf("%s cannot be checked out: %w", phrase.Commit(id), err)
	}
	b.builds++
	b.built = append(b.built, id)
	began, _ := checkout.StampOf(filepath.Join(b.tree.Root, ".git", "HEAD")) // the switch has just written it
	res := &build{care: how, failure: b.run(ctx, id, log)}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	} else if res.failure != "" {
		return res, nil
	}
	paths := b.paths()
	if slices.Contains(b.Inputs, input.Stdin) {
		paths = append(paths, input.Stdin)
	}
	res.Report = input.Load(&scan.Scanner{Decode: max(b.Policy.Decoding(), b.Triggers.Decoding())}, paths, io.NewSectionReader(log, 0, math.MaxInt64), b.Targets)
	b.weigh(res, before)
	if res.doubt < fromClean && b.mayMissChanges(ctx, began) {
		res.doubt = fromClean
	}
	return res, nil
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
		clear(b.seen)
		b.built = nil
		if _, err := b.tree.Git(ctx, nil, "clean", "-ffdxq"); err != nil {
			return err
		}
	}
	paths := b.paths()
	for path := range checkout.Files(paths) {
		if slices.Contains(paths, path) || how >= freshInputs && holdsKernels(path) {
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

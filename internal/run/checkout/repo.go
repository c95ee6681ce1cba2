//go:build linux

// Package checkout makes work trees of a repository in a temporary folder. It only reads the user's
// repository, so there is nothing to undo, however a run ends. A folder that a killed run leaves
// is removed by the next.
package checkout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/model/config"
	"github.com/spillstat/spillstat/internal/repo/git"
)

// A Repo is a work tree of git. The user's is only ever read.
type Repo struct {
	Root   string
	Prefix string // the working folder, from Root

	scratch *Scratch // if the tree is in one
}

// Git runs one command. Its error holds all that git said.
func (r *Repo) Git(ctx context.Context, stdin []byte, args ...string) (string, error) {
	out, err := r.Supervised(ctx).Run(stdin, args...)
	if failure, ok := errors.AsType[*git.Error](err); ok {
		err = fmt.Errorf("git %s: %s", args[0], failure.Whole())
	}
	return string(out), err
}

// Line runs one command, and returns its output without the last line end.
func (r *Repo) Line(ctx context.Context, args ...string) (string, error) {
	out, err := r.Git(ctx, nil, args...)
	return strings.TrimSuffix(out, "\n"), err
}

// Open returns the repository around the working folder.
func Open(ctx context.Context) (*Repo, error) {
	out, err := new(Repo).Line(ctx, "rev-parse", "--show-toplevel", "--show-prefix")
	root, prefix, _ := strings.Cut(out, "\n")
	return &Repo{Root: root, Prefix: path.Clean(prefix)}, err
}

// Resolve returns the id of a commit.
func (r *Repo) Resolve(ctx context.Context, name string) (string, error) {
	id, ok := r.Supervised(ctx).Resolve(name)
	if !ok {
		return "", cmp.Or(context.Cause(ctx), fmt.Errorf("this clone has no commit %s; %s", name, git.HowToFetch))
	}
	return id, nil
}

// Config returns the configuration that a commit has in the working folder or above it, and
// that folder from the root. It is nil if there is none.
func (r *Repo) Config(ctx context.Context, commit string) (_ *config.File, dir string, _ error) {
	for dir = r.Prefix; ; dir = path.Dir(dir) {
		name := path.Join(dir, config.FileName)
		if text, err := r.Git(ctx, nil, "cat-file", "blob", commit+":"+name); err == nil {
			f, err := config.Read(strings.NewReader(text), phrase.Commit(commit)+":"+name, filepath.Join(r.Root, dir))
			return f, dir, err
		}
		if dir == "." {
			return nil, "", context.Cause(ctx)
		}
	}
}

// ReadAt returns a file as a commit has it. One outside the repository is read as it is.
func (r *Repo) ReadAt(ctx context.Context, commit, file string) ([]byte, error) {
	inside, err := filepath.Rel(r.Root, file)
	if err != nil || !filepath.IsLocal(inside) {
		return os.ReadFile(file)
	}
	text, err := r.Git(ctx, nil, "cat-file", "blob", commit+":"+inside)
	return []byte(text), err
}

// CheckWhole fails if a scratch tree lacks a file: git checks out what it can, and exits 0.
func (r *Repo) CheckWhole(ctx context.Context) error {
	missing, err := r.Line(ctx, "ls-files", "--deleted")
	if err == nil && missing != "" {
		err = fmt.Errorf("this clone lacks the content of %s; clone without --filter", phrase.FirstLine(missing))
	}
	return err
}

// CheckOut makes a work tree of a commit in the scratch folder. Unlike one from git worktree, it
// has a repository of its own, which borrows the user's objects. So it leaves no entry in theirs,
// and what a test does to its refs, stash or settings stays in it.
func (r *Repo) CheckOut(ctx context.Context, s *Scratch, name, commit string) (*Repo, error) {
	out, err := r.Line(ctx, "rev-parse", "--show-object-format", "--git-common-dir")
	format, common, _ := strings.Cut(out, "\n")
	if !filepath.IsAbs(common) {
		common = filepath.Join(r.Root, common)
	}
	tags, tagsErr := r.Git(ctx, nil, "for-each-ref", "--format=%(objectname) %(refname)", "refs/tags") // for git describe
	shallow, shallowErr := os.ReadFile(filepath.Join(common, "shallow"))
	if errors.Is(shallowErr, fs.ErrNotExist) {
		shallowErr = nil
	}
	tree := &Repo{Root: s.Path(name), scratch: s}
	if err := cmp.Or(err, tagsErr, shallowErr, os.Mkdir(tree.Root, 0o777)); err != nil {
		return nil, err
	}
	if _, err := tree.Git(ctx, nil, "init", "--quiet", "--template=", "--object-format="+format); err != nil {
		return nil, err
	}
	for file, content := range map[string]string{"objects/info/alternates": filepath.Join(common, "objects") + "\n", "packed-refs": tags, "shallow": string(shallow)} {
		if content != "" {
			err = errors.Join(err, os.WriteFile(filepath.Join(tree.Root, ".git", file), []byte(content), 0o666))
		}
	}
	// A submodule's address may be relative to the origin.
	origin, _ := r.Line(ctx, "config", "--get", "remote.origin.url")
	for _, args := range [][]string{{"config", "remote.origin.url", cmp.Or(origin, r.Root)}, {"checkout", "--quiet", "--detach", commit}} {
		if err == nil {
			_, err = tree.Git(ctx, nil, args...)
		}
	}
	if err != nil {
		return nil, err
	}
	return tree, tree.CheckWhole(ctx)
}

// Switch moves a scratch tree to another commit. Files that git does not track stay, and files that
// are the same in both commits keep their times, so the next build is incremental.
func (r *Repo) Switch(ctx context.Context, commit string) error {
	if _, err := r.Git(ctx, nil, "checkout", "--quiet", "--force", "--detach", commit); err != nil {
		return err
	}
	return r.CheckWhole(ctx)
}

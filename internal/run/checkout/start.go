//go:build linux

package checkout

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/repo/git"
	"github.com/spillstat/spillstat/internal/run/process"
)

// Supervised returns the repository with git under a supervisor, so that git ends with ctx and
// with spillrun. In a scratch tree, git has an identity too, and holds the folder's lock.
func (r *Repo) Supervised(ctx context.Context) git.Repo {
	repo := git.Repo{Dir: r.Root, Isolated: true}
	var locks []*os.File
	if r.scratch != nil {
		locks = []*os.File{r.scratch.Lock}
		repo.Env = []string{"GIT_AUTHOR_NAME=spillrun", "GIT_AUTHOR_EMAIL=", "GIT_COMMITTER_NAME=spillrun", "GIT_COMMITTER_EMAIL="}
	}
	repo.Start = func(c *exec.Cmd) error {
		var exit process.Exit
		if isQuick(c.Args) {
			exit = process.RunDirectly(ctx, c)
		} else {
			exit = process.Run(ctx, process.Cmd{Args: c.Args, Dir: c.Dir, Env: c.Env, Stdin: c.Stdin, Stdout: c.Stdout, Stderr: c.Stderr, Locks: locks})
		}
		if !exit.OK() {
			return exitError{exit}
		}
		return nil
	}
	return repo
}

// An exitError tells package git how a supervised process ended.
type exitError struct{ process.Exit }

func (e exitError) Error() string { return e.String() }

func (e exitError) ExitCode() int { return e.Status }

// quickCommands start no other program.
var quickCommands = []string{"rev-parse", "rev-list", "merge-base", "cat-file", "ls-tree", "ls-files", "diff-tree", "for-each-ref", "config", "init"}

// isQuick looks at the first word after git's own options.
func isQuick(args []string) bool {
	for i := 1; i < len(args); i++ {
		if args[i] == "-c" || args[i] == "-C" {
			i++
		} else if !strings.HasPrefix(args[i], "-") {
			return slices.Contains(quickCommands, args[i])
		}
	}
	return false
}

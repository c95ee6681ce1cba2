package git

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var fullID = regexp.MustCompile(`^(?:[0-9a-f]{40}|[0-9a-f]{64})$`)

// IsID reports whether s is a whole object id, which git can take for nothing else.
// The methods of this file, except Resolve, must be given such ids.
func IsID(s string) bool { return fullID.MatchString(s) }

// Resolve returns the id of the commit that name stands for, if r has it.
func (r Repo) Resolve(name string) (id string, ok bool) {
	out, err := r.text("", "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	id = strings.TrimSpace(out)
	return id, err == nil && IsID(id)
}

// IsAncestor reports whether a is b or in its history, as far as r has that.
func (r Repo) IsAncestor(a, b string) (bool, error) {
	return r.holds("merge-base", "--is-ancestor", a, b)
}

// Related reports whether a and b have any history in common.
func (r Repo) Related(a, b string) (bool, error) { return r.holds("merge-base", a, b) }

func (r Repo) holds(args ...string) (bool, error) {
	_, err := r.text("", args...)
	if exitStatus(err) == 1 {
		return false, nil
	}
	return err == nil, err
}

// IsLocal reports whether no remote branch or tag has the commit.
func (r Repo) IsLocal(id string) bool {
	out, _ := r.text("", "rev-list", "--max-count=1", id, "--not", "--remotes", "--tags", "--")
	return out != ""
}

// IsCut reports whether a shallow clone lacks history of tip that is not also the
// history of one of except.
func (r Repo) IsCut(tip string, except ...string) (bool, error) {
	shallow, err := r.text("", "rev-parse", "--is-shallow-repository")
	if strings.TrimSpace(shallow) != "true" {
		return false, err
	}
	roots, err := r.text("", slices.Concat([]string{"rev-list", "--max-parents=0", tip, "--not"}, except, []string{"--"})...)
	return roots != "", err
}

// A Commit is a commit with its change.
type Commit struct {
	ID, Subject, Message string
	Parents              []string
	Diff                 string
}

// Show returns a commit. The change of a merge is the one to its first parent.
func (r Repo) Show(id string) (Commit, error) {
	out, err := r.text("", "rev-list", "--max-count=1", "--parents", id, "--")
	if err != nil {
		return Commit{}, err
	}
	ids := strings.Fields(out)
	commits, err := r.commits(strings.Join(ids[:min(len(ids), 2)], " ")+"\n", nil)
	if len(commits) != 1 {
		return Commit{}, errors.Join(fmt.Errorf("git cannot show commit %s", id), err)
	}
	commits[0].Parents = ids[1:]
	return commits[0], err
}

// Log returns the commits in the history of tip, and not of except, that change any
// of paths: parents first, without merges, and with the change to those paths only.
func (r Repo) Log(tip string, except, paths []string) ([]Commit, error) {
	const mostPaths = 500 // that fit any command line
	if len(paths) > mostPaths {
		paths = nil
	}
	ids, err := r.text("", slices.Concat(
		[]string{"--literal-pathspecs", "rev-list", "--topo-order", "--reverse", "--full-history", "--no-merges", tip, "--not"}, except, []string{"--"}, paths)...)
	if err != nil || ids == "" {
		return nil, err
	}
	return r.commits(ids, paths)
}

// commits uses diff-tree, which heeds few of the settings that shape git diff.
func (r Repo) commits(ids string, paths []string) (commits []Commit, err error) {
	out, err := r.text(ids, append([]string{
		"--literal-pathspecs", "diff-tree", "--stdin", "--always", "--root", "-r", "--patch", "--unified=3", "--find-renames", "--full-index", "--indent-heuristic",
		"--ignore-submodules=none", "--encoding=UTF-8", "--format=%x00%x01%H%x00%s%x00%B%x00", "--",
	}, paths...)...)
	if err != nil {
		return nil, err
	}
	for _, entry := range strings.Split(out, "\x00\x01")[1:] {
		fields := strings.SplitN(entry, "\x00", 4)
		if len(fields) < 4 || !IsID(fields[0]) {
			return nil, errors.New("git diff-tree printed a binary file as text")
		}
		commits = append(commits, Commit{ID: fields[0], Subject: fields[1], Message: fields[2], Diff: fields[3]})
	}
	return commits, nil
}

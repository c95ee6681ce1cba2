package provenance

import (
	"regexp"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/repo/git"
	"github.com/spillstat/spillstat/internal/repo/patch"
	"github.com/spillstat/spillstat/report"
)

// A change is a commit, described as a carried patch would be.
type change struct {
	report.Patch
	Commit, Title, Message string
	Parents                []string
	diff                   patch.Patch
}

func show(repo git.Repo, id string) (*change, error) {
	commit, err := repo.Show(id)
	if err != nil {
		return nil, err
	}
	return changeOf(commit)
}

func changeOf(commit git.Commit) (*change, error) {
	c := &change{Commit: commit.ID, Title: commit.Subject, Message: commit.Message, Parents: commit.Parents}
	patches, err := patch.Parse(commit.Diff, "the diff of "+phrase.Commit(commit.ID))
	if len(patches) > 0 {
		c.diff = patches[0]
	}
	c.diff.Subject = patch.BareSubject(commit.Subject)
	c.Patch = describe(&c.diff)
	return c, err
}

// same reports whether a and b are one change. The same lines can be right in two
// places of a file, so with other context it takes the same subject too.
func same(a, b report.Patch) bool {
	return a.ID == b.ID || a.Edits == b.Edits && a.Subject != "" && a.Subject == b.Subject
}

// alike reports whether a may be a version of b.
func alike(a, b report.Patch) bool {
	return a.Edits == b.Edits || a.Subject != "" && a.Subject == b.Subject && overlap(a.Files, b.Files)
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(path string) bool { return slices.Contains(b, path) })
}

// What git revert and git cherry-pick -x write.
var (
	revertNote = regexp.MustCompile(`This reverts commit ([0-9a-f]{7,64})`)
	pickNote   = regexp.MustCompile(`cherry picked from commit ([0-9a-f]{7,64})`)
)

func (c *change) names(note *regexp.Regexp, commit string) bool {
	return slices.ContainsFunc(note.FindAllStringSubmatch(c.Message, -1), func(m []string) bool { return strings.HasPrefix(commit, m[1]) })
}

// A trace is what a history has done with one change.
type trace struct {
	carriers []*change // commits that made the change, and have not been undone
	reverts  []*change
	alike    *change
}

// follow goes through the history of tip that is not the history of except.
func (t *trace) follow(repo git.Repo, want *change, tip string, except []string) error {
	if len(want.Files) == 0 {
		return nil
	}
	commits, err := repo.Log(tip, except, want.Files)
	if err != nil {
		return err
	}
	for _, commit := range commits {
		if commit.ID == want.Commit {
			continue
		}
		c, err := changeOf(commit)
		if err != nil {
			return err
		}
		isReverted := func(earlier *change) bool { return c.names(revertNote, earlier.Commit) }
		switch {
		case slices.ContainsFunc(t.reverts, isReverted):
			t.carriers = append(t.carriers, c)
		case c.names(revertNote, want.Commit) || slices.ContainsFunc(t.carriers, isReverted) || c.Edits != want.Edits && c.diff.UndoEdits() == want.Edits:
			if err := t.undo(repo, c); err != nil {
				return err
			}
		case same(c.Patch, want.Patch) || c.names(pickNote, want.Commit):
			t.carriers = append(t.carriers, c)
		case alike(c.Patch, want.Patch):
			t.alike = c
		}
	}
	return nil
}

// undo drops the carriers that revert came after. One on another branch stays.
func (t *trace) undo(repo git.Repo, revert *change) error {
	var left []*change
	for _, carrier := range t.carriers {
		undone, err := repo.IsAncestor(carrier.Commit, revert.Commit)
		if err != nil {
			return err
		}
		if !undone {
			left = append(left, carrier)
		}
	}
	if len(left) < len(t.carriers) {
		t.carriers, t.reverts = left, append(t.reverts, revert)
	}
	return nil
}

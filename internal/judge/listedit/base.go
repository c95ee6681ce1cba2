package listedit

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/ignorelist"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/repo/git"
)

// StatePath returns the file that records upstream's entries at the last sync.
func (s Sources) StatePath() string { return s.Path + ".upstream" }

const (
	stateVersion = "# spillstat/v1:"
	stateHeading = stateVersion + " upstream's entries at the last sync, and so the base of the next.\n" +
		"# Commit this file with the list, and do not edit it.\n"
	commitNote = "# Upstream's list was that of commit "
)

var recordedCommit = regexp.MustCompile(regexp.QuoteMeta(commitNote) + `([0-9a-f]{40,64})`)

// State returns the content of that file after a sync with upstream. For a list in git it names the
// commit that last changed the list, which dates the state against a later git merge.
func (s Sources) State(entries []ignorelist.Entry, upstream string) []byte {
	text := []byte(stateHeading)
	if ref, path, ok := git.InGit(upstream); ok {
		for _, commit := range s.repo().Versions(ref, path, 1) {
			text = append(text, commitNote+commit+"\n"...)
		}
	}
	text = append(text, '\n')
	for _, e := range entries {
		text = append(append(text, e.String()...), '\n')
	}
	return text
}

// Base returns the base of a sync with upstream: the given source, or else the newer of the recorded
// state and upstream's file at git's merge base. It is nil if there is none. last is the recorded
// state, unless a git merge has outdated it.
func (s Sources) Base(given, upstream string) (base, last *ignorelist.List, err error) {
	last, err = s.readState()
	if given != "" { // a state that cannot be read is then replaced
		base, err = s.Read(given)
		return base, last, err
	}
	ref, path, inGit := git.InGit(upstream)
	if err != nil || !inGit {
		return last, last, err
	}
	// A shallow clone has no merge base, and the file may be younger than it.
	repo := s.repo()
	merged, err := repo.MergeBase(ref)
	if err != nil || last != nil && !s.isOutdated(last, repo, merged, path) {
		return last, last, nil //nolint:nilerr // Having no merge base is no error.
	}
	data, err := repo.File(merged, path)
	if err != nil {
		return last, last, nil //nolint:nilerr // Nor is having no file there.
	}
	base, err = s.parse(data, phrase.Commit(merged)+":"+path)
	return base, nil, err
}

// HidesMerges reports whether upstream is in a clone that is too shallow to have a merge base.
func (s Sources) HidesMerges(upstream string) bool {
	ref, _, inGit := git.InGit(upstream)
	if !inGit {
		return false
	}
	_, noBase := s.repo().MergeBase(ref)
	isCut, _ := s.repo().IsCut("HEAD") // a clone that cannot say is taken to be whole
	return noBase != nil && isCut
}

// readState returns nil if no sync has left a state.
func (s Sources) readState() (*ignorelist.List, error) {
	state, err := Open(s.StatePath(), ignorelist.Options{})
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err == nil && !strings.HasPrefix(state.String(), stateVersion):
		return nil, fmt.Errorf("%s:1: this is no state that this release records (spillstat/v1); give --base, or upgrade spillstat", s.StatePath())
	}
	return state, err
}

// isOutdated reports whether the commit that git has merged holds a later version of upstream's
// file than the state does.
func (s Sources) isOutdated(state *ignorelist.List, repo git.Repo, merged, path string) bool {
	const mostVersions = 200 // each costs two processes
	versions := repo.Versions(merged, path, mostVersions)
	if len(versions) == 0 {
		return false
	}
	if m := recordedCommit.FindStringSubmatch(state.String()); m != nil {
		if isEarlier, err := repo.IsAncestor(m[1], merged); err == nil {
			return isEarlier && m[1] != versions[0]
		}
	}
	// The state names no commit of this clone, so its entries must tell which version it is.
	recorded := sortedLines(state)
	return slices.IndexFunc(versions, func(commit string) bool {
		data, fileErr := repo.File(commit, path)
		version, parseErr := s.parse(data, path)
		return fileErr == nil && parseErr == nil && slices.Equal(sortedLines(version), recorded)
	}) > 0
}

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
	if err != nil && repo.HasFile(merged, path) {
		return nil, nil, fmt.Errorf("cannot read upstream's list at the merge base, %s: %w; clone without --filter, or give --base", phrase.Commit(merged), err)
	} else if err != nil {
		return last, last, nil //nolint:nilerr // Nor is having no file there.
	}
	base, err = s.parse(data, phrase.Commit(merged)+":"+path)
	return base, nil, err
}

// mostVersions bounds the versions of upstream's file that are read. Each costs two processes.
const mostVersions = 200

// Interim returns the entries of every version of upstream's list since the base, which a squashed
// merge or a cherry-pick may have brought into the fork. last is from [Sources.Base]. hidden says that
// the clone may lack such a version.
func (s Sources) Interim(upstream string, last *ignorelist.List) (entries []ignorelist.Entry, hidden bool) {
	ref, path, inGit := git.InGit(upstream)
	if !inGit {
		return nil, false
	}
	repo := s.repo()
	tip, _ := repo.Resolve(ref) // the list was read from it
	merged, _ := repo.MergeBase(ref)
	since, known := repo.Resolve(commitOf(last))
	if !known {
		since = merged
	}
	// A clone that cannot say is taken to be whole.
	hidden, _ = repo.IsCut(tip, strings.Fields(since)...)
	if since == "" {
		isCut, _ := repo.IsCut("HEAD")
		return nil, hidden || isCut
	}
	for _, commit := range repo.Versions(since+".."+tip, path, mostVersions) {
		data, fileErr := repo.File(commit, path)
		version, parseErr := s.parse(data, path)
		if fileErr == nil && parseErr == nil {
			entries = append(entries, version.Entries()...)
		}
		hidden = hidden || fileErr != nil && repo.HasFile(commit, path)
	}
	if last != nil && !known { // those versions may be older than the state
		entries = nil
	}
	// If upstream's list has had other versions, a merge of one may lie in the fork's missing history.
	if isCut, _ := repo.IsCut("HEAD", strings.Fields(merged)...); isCut && len(repo.Versions(since+".."+tip, path, 2)) > 1 {
		hidden = true
	}
	return entries, hidden
}

// commitOf returns the commit that a state names, or "".
func commitOf(state *ignorelist.List) string {
	if state == nil {
		return ""
	}
	if m := recordedCommit.FindStringSubmatch(state.String()); m != nil {
		return m[1]
	}
	return ""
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
	versions := repo.Versions(merged, path, mostVersions)
	if len(versions) == 0 {
		return false
	}
	if commit := commitOf(state); commit != "" {
		if isEarlier, err := repo.IsAncestor(commit, merged); err == nil {
			return isEarlier && commit != versions[0]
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

package history

import (
	"fmt"
	"slices"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/repo/git"
	"github.com/spillstat/spillstat/report"
)

// Uncommitted names a change that a build may have and its commit lacks, or returns "". It looks at
// the checkout, and at the source that the build's report names, if it names one. A report of
// another commit is an error.
func Uncommitted(repo git.Repo, build *report.Report, commit string) (string, error) {
	sources := build.Provenance.Sources()
	for _, s := range sources {
		if s.Commit != commit {
			return "", fmt.Errorf("the report is of commit %s, not of %s; give that one with --commit", phrase.Commit(s.Commit), phrase.Commit(commit))
		}
	}
	for _, s := range sources {
		if s.Dirty || slices.ContainsFunc(s.Submodules, func(m report.Submodule) bool { return m.Dirty }) {
			return "the source of the report", nil
		}
	}
	changed, err := repo.ChangedWithSubmodules()
	if len(changed) == 0 {
		return "", err
	}
	return changed[0], err
}

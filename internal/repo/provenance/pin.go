package provenance

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/repo/git"
	"github.com/spillstat/spillstat/report"
)

// A clone is the repository that was given, or one of its submodules.
type clone struct {
	git.Repo
	path string // "" for the former
}

func clonesIn(dir string) ([]clone, error) {
	root, submodules, err := openAll(dir)
	if err != nil {
		return nil, fmt.Errorf("--repo %s: %w", dir, err)
	}
	clones := []clone{{root, ""}}
	for _, sub := range submodules {
		if sub.CheckedOut {
			clones = append(clones, clone{sub.Repo, sub.Path})
		}
	}
	return clones, nil
}

// pins returns the state of each repository of a build. The superproject has no path.
func pins(s report.Source) []report.Submodule {
	return append([]report.Submodule{{Commit: s.Commit, Dirty: s.Dirty, Changed: s.Changed}}, s.Submodules...)
}

// validate keeps anything but ids from git's command line.
func validate(s report.Source) error {
	for _, pin := range pins(s) {
		for _, id := range []string{pin.Commit, cmp.Or(pin.Base, pin.Commit)} {
			if !git.IsID(id) {
				return fmt.Errorf("the report is damaged: %.80q is no commit id", id)
			}
		}
	}
	return nil
}

// pinsOf returns the pins of s whose commits c has. A clone of an upstream does not
// say which submodule it is, so any may be.
func (c clone) pinsOf(s report.Source) (known []report.Submodule) {
	all := pins(s)
	if i := slices.IndexFunc(all, func(pin report.Submodule) bool { return pin.Path == c.path }); i > 0 {
		all = all[i : i+1]
	}
	for _, pin := range all {
		for _, commit := range []string{pin.Base, pin.Commit} {
			if commit == "" {
				continue
			}
			if id, ok := c.Resolve(commit); ok {
				pin.Commit = id
				known = append(known, pin)
				break
			}
		}
	}
	return known
}

func place(pin report.Submodule) string {
	if pin.Path == "" {
		return "the build's commit " + phrase.Commit(pin.Commit)
	}
	return "submodule " + pin.Path + " at " + phrase.Commit(pin.Commit)
}

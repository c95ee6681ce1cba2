// Package provenance records what a build was made from, and answers from such a
// record whether the build has a fix. It only reads repositories, and never fetches.
package provenance

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/repo/git"
	"github.com/spillstat/spillstat/report"
)

// A Request says what to record. Each part is optional.
type Request struct {
	Labels  []string // "key=value"
	Source  string   // a folder of the checkout
	Patches []string // folders of patches, or single files; they need a Source
}

// Read gathers what r asks for.
func (r Request) Read() (p report.Provenance, err error) {
	for _, label := range r.Labels {
		key, value, ok := strings.Cut(label, "=")
		if !ok || key == "" {
			return p, fmt.Errorf("--label %s: must be KEY=VALUE", label)
		}
		p.Add(report.Provenance{Labels: map[string]string{key: value}})
	}
	if r.Source != "" {
		p.Source, err = readSource(r.Source, r.Patches)
	} else if len(r.Patches) > 0 {
		err = errors.New("--patches needs --source, the checkout that they apply to")
	}
	return p, err
}

// Record adds p to build. A source in p stands for the kernels that had none.
func Record(build *report.Report, p report.Provenance) {
	unsourced := build.Provenance.Unsourced && p.Source == nil
	build.Add(&report.Report{Provenance: p})
	build.Provenance.Unsourced = unsourced
}

func readSource(dir string, patchDirs []string) (*report.Source, error) {
	root, submodules, err := openAll(dir)
	s := &report.Source{}
	if err == nil {
		s.Commit, s.Dirty, s.Changed, err = state(root)
	}
	if err != nil {
		return nil, fmt.Errorf("--source %s: %w", dir, err)
	}
	for _, dir := range patchDirs {
		patches, err := readPatches(dir, submodules)
		if err != nil {
			return nil, err
		}
		s.Patches = append(s.Patches, patches...)
	}
	for _, sub := range submodules {
		pin := report.Submodule{Path: sub.Path, Commit: sub.Pinned, Absent: !sub.CheckedOut}
		if sub.CheckedOut {
			if pin.Commit, pin.Dirty, pin.Changed, err = state(sub.Repo); err != nil {
				return nil, fmt.Errorf("--source %s: submodule %s: %w", dir, sub.Path, err)
			}
			if onlyAdds(sub, pin.Commit, s.Patches) {
				pin.Base = sub.Pinned
			}
		}
		s.Submodules = append(s.Submodules, pin)
	}
	return s, nil
}

func openAll(dir string) (root git.Repo, submodules []git.Submodule, err error) {
	if root, err = git.Open(dir); err == nil {
		submodules, err = root.Submodules()
	}
	return root, submodules, err
}

// mostChanged bounds the uncommitted files that a report names for one repository.
const mostChanged = 1000

func state(repo git.Repo) (commit string, dirty bool, changed []string, err error) {
	if changed, err = repo.Changed(); err != nil {
		return "", false, nil, err
	}
	commit, ok := repo.Resolve("HEAD")
	if !ok {
		return "", false, nil, errors.New("no commit is checked out")
	}
	if len(changed) > mostChanged {
		return commit, true, nil, nil
	}
	return commit, len(changed) > 0, changed, nil
}

// onlyAdds reports whether head is the pinned commit after git am of carried
// patches. No other clone has such a head, so a report needs the pinned one too.
func onlyAdds(sub git.Submodule, head string, patches []report.Patch) bool {
	for range patches {
		if head == sub.Pinned || !sub.IsLocal(head) { // a bump can bring the same changes
			return false
		}
		c, err := show(sub.Repo, head)
		if err != nil || len(c.Parents) != 1 || !slices.ContainsFunc(patches, func(p report.Patch) bool { return p.Edits == c.Edits }) {
			return false
		}
		head = c.Parents[0]
		if head == sub.Pinned {
			return true
		}
	}
	return false
}

package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Open returns the repository that dir is in, at its root and isolated.
func Open(dir string) (Repo, error) {
	if _, err := os.Stat(dir); err != nil {
		return Repo{}, err
	}
	r := Repo{Dir: dir, Isolated: true}
	up, err := r.text("", "rev-parse", "--show-cdup")
	up = strings.TrimSpace(up)
	if up != "" && err == nil {
		r.Dir, err = filepath.EvalSymlinks(dir + "/" + up)
	}
	return r, err
}

// Changed returns the tracked files that differ from HEAD, apart from submodules.
func (r Repo) Changed() ([]string, error) { return r.changed("all") }

// ChangedWithSubmodules also returns each submodule that is at another commit or has such files.
func (r Repo) ChangedWithSubmodules() ([]string, error) { return r.changed("untracked") }

func (r Repo) changed(ignoreInSubmodules string) (paths []string, err error) {
	out, err := r.text("", "status", "--porcelain", "-z", "--untracked-files=no", "--ignore-submodules="+ignoreInSubmodules, "--no-renames")
	for entry := range strings.SplitSeq(out, "\x00") {
		if len(entry) > len("XY ") {
			paths = append(paths, entry[len("XY "):])
		}
	}
	return paths, err
}

// A Submodule is an entry of a repository's index.
type Submodule struct {
	Repo
	Path, Pinned string
	CheckedOut   bool
}

// Submodules returns the submodules of r, and those of each that is checked out,
// sorted by their paths from r's root.
func (r Repo) Submodules() (all []Submodule, err error) {
	out, err := r.text("", "ls-files", "--stage", "-z")
	if err != nil {
		return nil, err
	}
	for entry := range strings.SplitSeq(out, "\x00") {
		rest, isLink := strings.CutPrefix(entry, "160000 ")
		if !isLink {
			continue
		}
		s := Submodule{Repo: r}
		s.Pinned, rest, _ = strings.Cut(rest, " ")
		_, s.Path, _ = strings.Cut(rest, "\t")
		s.Dir = filepath.Join(r.Dir, s.Path)
		if _, err := os.Stat(filepath.Join(s.Dir, ".git")); err == nil {
			folder, err := os.Lstat(s.Dir) // a link could lead back to r
			s.CheckedOut = err == nil && folder.IsDir()
		}
		all = append(all, s)
		if !s.CheckedOut {
			continue
		}
		nested, err := s.Submodules()
		if err != nil {
			return nil, err
		}
		for _, n := range nested {
			n.Path = s.Path + "/" + n.Path
			all = append(all, n)
		}
	}
	slices.SortStableFunc(all, func(a, b Submodule) int { return strings.Compare(a.Path, b.Path) })
	return slices.CompactFunc(all, func(a, b Submodule) bool { return a.Path == b.Path }), nil // a conflict lists one thrice
}

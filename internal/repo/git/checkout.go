package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ask is run for questions whose answer must be about r.Dir alone, whatever a hook
// or the user has set, and that must write nothing: not even a fresher index.
func (r Repo) ask(stdin string, args ...string) (string, error) {
	cmd := r.command(append([]string{"--no-optional-locks", "--no-replace-objects", "--literal-pathspecs", "-c", "core.fsmonitor=false"}, args...))
	cmd.Env = slices.DeleteFunc(cmd.Env, func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return strings.HasSuffix(name, "_PATHSPECS") ||
			slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_DIFF_OPTS"}, name)
	})
	cmd.Stdin = strings.NewReader(stdin)
	out, err := output(cmd)
	return string(out), err
}

// Open returns the repository that dir is in, at its root.
func Open(dir string) (Repo, error) {
	if _, err := os.Stat(dir); err != nil {
		return Repo{}, err
	}
	up, err := Repo{dir}.ask("", "rev-parse", "--show-cdup")
	if up = strings.TrimSpace(up); up != "" && err == nil {
		dir, err = filepath.EvalSymlinks(dir + "/" + up)
	}
	return Repo{dir}, err
}

// Changed returns the tracked files that differ from HEAD, apart from submodules.
func (r Repo) Changed() (paths []string, err error) {
	out, err := r.ask("", "status", "--porcelain", "-z", "--untracked-files=no", "--ignore-submodules=all", "--no-renames")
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
	out, err := r.ask("", "ls-files", "--stage", "-z")
	if err != nil {
		return nil, err
	}
	for entry := range strings.SplitSeq(out, "\x00") {
		rest, isLink := strings.CutPrefix(entry, "160000 ")
		if !isLink {
			continue
		}
		var s Submodule
		s.Pinned, rest, _ = strings.Cut(rest, " ")
		_, s.Path, _ = strings.Cut(rest, "\t")
		s.Dir = filepath.Join(r.Dir, s.Path)
		if _, err := os.Stat(filepath.Join(s.Dir, ".git")); err == nil {
			folder, err := os.Lstat(s.Dir) // a link could lead back to r
			s.CheckedOut = err == nil && folder.IsDir()
		}
		if all = append(all, s); !s.CheckedOut {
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

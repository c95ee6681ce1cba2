package provenance

import (
	"cmp"
	"slices"

	"github.com/spillstat/spillstat/internal/repo/git"
	"github.com/spillstat/spillstat/internal/repo/patch"
)

// This file tells what became of the files of a fix.

// movedFiles returns the paths at tip of the fix's files that have another there.
func (f *fix) movedFiles(tip string) (moved map[string]string, err error) {
	moved = map[string]string{}
	for _, file := range f.diff.Files {
		if len(f.Files) > mostFiles || file.Deleted {
			continue
		}
		if _, err := f.clone.Blob(tip, file.New); err == nil {
			continue
		}
		// Back to where the two histories part, and then on to tip.
		path, err := f.followRenames(file.New, f.Commit, tip, true)
		if err == nil {
			path, err = f.followRenames(path, tip, f.Commit, false)
		}
		if err != nil {
			return nil, err
		}
		if path != file.New {
			moved[file.New] = path
		}
	}
	return moved, nil
}

// followRenames takes path through the history of tip that is not the history of except.
func (f *fix) followRenames(path, tip, except string, backward bool) (string, error) {
	seen := map[string]bool{}
	for !seen[path] {
		seen[path] = true
		commits, err := f.clone.Log(tip, []string{except}, []string{path})
		if err != nil || len(commits) == 0 {
			return path, err
		}
		last := commits[len(commits)-1] // in which the name ended, or going backward, began
		if backward {
			last = commits[0]
		}
		c, err := show(f.clone.Repo, last.ID)
		if err != nil {
			return path, err
		}
		if i := slices.IndexFunc(c.diff.Files, func(file patch.File) bool { return file.New == path }); backward && i >= 0 {
			path = c.diff.Files[i].Old
		} else if i := slices.IndexFunc(c.diff.Files, func(file patch.File) bool { return file.Old == path }); !backward && i >= 0 {
			path = c.diff.Files[i].New
		}
	}
	return path, nil
}

// mostFiles bounds the files of a commit that are compared, since each costs processes.
const mostFiles = 100

// leavesLines reports whether the files at tip keep lines of some commit that carries the fix. They
// must do so in each of its files, apart from docs that stand beside other files.
func (f *fix) leavesLines(carriers []*change, tip string, moved map[string]string) bool {
	return slices.ContainsFunc(carriers, func(c *change) bool {
		kept, lost := f.compareFiles(c, tip, moved)
		if kept {
			lost = slices.DeleteFunc(lost, git.IsDoc)
		}
		return len(lost) == 0
	})
}

// compareFiles says whether any file at tip keeps a line of c, and which files keep none.
func (f *fix) compareFiles(c *change, tip string, moved map[string]string) (kept bool, lost []string) {
	for i, file := range c.diff.Files {
		if kept && i >= mostFiles {
			break
		}
		if len(file.Hunks) == 0 {
			continue
		}
		// A file that is absent has no lines, and neither has a submodule.
		before, _ := f.clone.Blob(c.Commit+"^", file.Old)
		after, _ := f.clone.Blob(c.Commit, file.New)
		later, _ := f.clone.Blob(tip, cmp.Or(moved[file.New], file.New))
		remains, telling := patch.Remains(before, after, later)
		kept = kept || remains
		if telling && !remains {
			lost = append(lost, file.New)
		}
	}
	return kept, lost
}

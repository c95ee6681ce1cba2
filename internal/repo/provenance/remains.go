package provenance

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/repo/patch"
)

// mostFiles bounds the files of a commit that are compared, since each costs processes.
const mostFiles = 100

// leavesLines reports whether the files at tip keep any line of the commits that carry the fix. It
// warns of files that keep none, if others do.
func (f *fix) leavesLines(carriers []*change, tip string, moved map[string]string) bool {
	return slices.ContainsFunc(carriers, func(c *change) bool {
		kept, lost := f.compareFiles(c, tip, moved)
		if kept && len(lost) > 0 {
			f.warnings = append(f.warnings, fmt.Sprintf("none of the lines that %s changed in %s is left", phrase.Commit(c.Commit), strings.Join(lost, ", ")))
		}
		return kept || len(lost) == 0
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

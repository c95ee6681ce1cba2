package jitcache

import (
	"fmt"
	"os"
	"slices"

	"github.com/spillstat/spillstat/internal/base/phrase"
)

// Triton never removes an entry, so a cache that is used again after an edit holds both the old
// kernels and the new ones.

// Stale returns a warning if some entries of one cache are of different versions of a kernel, or "".
func Stale(entries []*Entry) string {
	builds := map[function][]*Entry{}
	for _, e := range entries {
		if e.metadata != nil && e.module != nil {
			f := e.function()
			builds[f] = append(builds[f], e)
		}
	}
	var names []string
	for f, all := range builds {
		if slices.ContainsFunc(all, all[0].isOfAnotherVersion) || spanAnEdit(all, f.file) {
			names = append(names, f.name)
		}
	}
	if names == nil {
		return ""
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	return fmt.Sprintf("the cache was reused, and holds entries from before an edit or an upgrade, for %s; the first is %.150s. "+
		"Old entries are judged too, so give each run a fresh cache folder with TRITON_CACHE_DIR", phrase.Count(len(names), "kernel"), names[0])
}

// isOfAnotherVersion compares what no constexpr changes: where the function starts and ends, and
// the release of Triton. Only the IR as it was written keeps the end.
func (e *Entry) isOfAnotherVersion(other *Entry) bool {
	a, b := e.module, other.module
	return e.metadata.Version != other.metadata.Version || a.first != b.first || e.isSource && other.isSource && a.last != b.last
}

// spanAnEdit finds an edit that moved no line, if the cache and the Python file are both on this
// machine: some entries are then older than the file, and some newer.
func spanAnEdit(entries []*Entry, file string) bool {
	if len(entries) < 2 {
		return false
	}
	source, err := os.Stat(file)
	if err != nil {
		return false
	}
	var before, after bool
	for _, e := range entries {
		if info, err := os.Stat(e.path); err == nil {
			before = before || info.ModTime().Before(source.ModTime())
			after = after || info.ModTime().After(source.ModTime())
		}
	}
	return before && after
}

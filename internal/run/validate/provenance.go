//go:build linux

package validate

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/model/config"
	"github.com/spillstat/spillstat/internal/run/lane"
	"github.com/spillstat/spillstat/junit"
)

// This file says what a patch does to the files that a lane names.

// fromRoot returns a path of a lane's from the repository's root, or "" if it is not in the tree.
func (v *run) fromRoot(l *config.Lane, name string) string {
	within := func(dir, name string) string {
		for _, source := range []string{"$SPILLRUN_SOURCE", "${SPILLRUN_SOURCE}"} {
			if rest, ok := strings.CutPrefix(name, source); ok {
				return path.Join(v.Dir, rest)
			}
		}
		if dir == "" || path.IsAbs(name) || strings.HasPrefix(name, "$") {
			return ""
		}
		return path.Join(dir, name)
	}
	return within(within(v.Dir, l.Dir), name)
}

// lacksOnlyTheTest reports whether the base may have failed for want of a file of the patch. It
// did not if neither side could be set up, or both failed alike: then the host lacks something.
func lacksOnlyTheTest(base, head *lane.Result) bool {
	_, tests := base.Counts()
	alike := slices.EqualFunc(base.Tests, head.Tests, func(a, b junit.Test) bool {
		return a.Name == b.Name && a.Outcome == b.Outcome && a.Message == b.Message
	})
	return tests.Total() == tests.Red() && !alike && (base.IsSetUp || head.IsSetUp)
}

// touchedBy says what the patch does to the files that a lane's command names.
func (v *run) touchedBy(l *config.Lane) string {
	provenance := "unknown"
	words := strings.FieldsFunc(l.Run+" "+l.Manifest, func(r rune) bool { return strings.ContainsRune(" \t\n'\";:=&|<>()", r) })
	for _, word := range words {
		name := v.fromRoot(l, word)
		_, headErr := os.Stat(filepath.Join(v.head.tree.Root, name))
		if headErr != nil || name == "" || name == v.fromRoot(l, ".") {
			continue
		}
		_, baseErr := os.Stat(filepath.Join(v.base.tree.Root, name))
		for changed := range v.changed {
			if changed != name && !strings.HasPrefix(changed, name+"/") {
				continue
			} else if baseErr != nil {
				return "pr-added"
			}
			provenance = "pr-modified"
		}
		if provenance == "unknown" {
			provenance = "pre-existing"
		}
	}
	return provenance
}

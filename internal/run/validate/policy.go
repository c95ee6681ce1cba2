//go:build linux

package validate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/patchverdict"
	"github.com/spillstat/spillstat/internal/model/config"
)

// usualTestPaths are matched against a path from the root, with a slash before it.
var usualTestPaths = []string{"*/test/*", "*/tests/*", "*/test_*", "*_test.*", "*_tests.*", "*/conftest.py"}

// testPolicy looks for ways in which the patch makes tests easier to pass.
func (v *run) testPolicy(ctx context.Context) error {
	const stage = patchverdict.TestPolicy
	manifests := map[string]bool{}
	for i := range v.Lanes {
		if l := &v.Lanes[i]; l.Manifest != "" {
			manifests[v.fromRoot(l, l.Manifest)] = true
		}
	}
	var widened []string
	tests := 0
	for _, name := range slices.Sorted(maps.Keys(v.changed)) {
		if path.Base(name) == config.FileName {
			v.Find(patchverdict.Note, stage, "the patch changes %s; this run took its lanes from %s", name, cmp.Or(v.Config, "the command line"))
		}
		if !manifests[name] && !matchesAny(usualTestPaths, "/"+name) && !matchesAny(v.TestPaths, name) {
			continue
		}
		tests++
		if v.changed[name] != "M" {
			continue
		}
		patch, err := v.head.tree.git(ctx, nil, "diff-tree", "-r", "--patch", "--text", "--unified=0", v.Base, "HEAD", "--", ":(literal)"+name)
		if err != nil {
			return err
		}
		wider, disabled := weakenings(patch)
		if manifests[name] {
			var unchecked, altered []string
			wider, unchecked, altered = compareCases(filepath.Join(v.base.tree.Root, name), filepath.Join(v.head.tree.Root, name))
			for _, what := range unchecked {
				v.Find(patchverdict.ShouldFix, stage, "the patch no longer checks %s in %s", what, name)
			}
			for _, what := range altered {
				v.Find(patchverdict.Note, stage, "the patch changes what is expected of %s in %s", what, name)
			}
		}
		for _, how := range wider {
			widened = append(widened, name+": "+how)
		}
		if disabled > 0 {
			v.Find(patchverdict.ShouldFix, stage, "the patch disables %s in %s", phrase.Count(disabled, "test"), name)
		}
	}
	for _, how := range widened {
		if tests == len(v.changed) {
			v.Find(patchverdict.Blocker, stage, "the patch changes only tests, and widens a tolerance in %s", how)
		} else {
			v.Find(patchverdict.ShouldFix, stage, "the patch widens a tolerance in %s", how)
		}
	}
	if v.Charges(stage) > 0 {
		v.Set(stage, patchverdict.Fail, "the patch weakens tests")
	} else {
		v.Set(stage, patchverdict.Pass, "no wider tolerance or disabled test in the %s that it changes", phrase.Count(tests, "test file"))
	}
	return nil
}

const number = `((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)`

var (
	namedTolerance = regexp.MustCompile(`(?i)\b((?:\w*_|[ark]|abs|rel)?(?:tol|tolerance|eps|epsilon)(?:_\w*)?|abs|rel|delta)["']?\s*[=:]\s*` + number)
	nearTolerance  = regexp.MustCompile(`\b((?:EXPECT|ASSERT)_NEAR)\(.*,\s*` + number + `f?\s*\)`)
	// A skip with a condition is the usual way to need a GPU. If it bites, the run shows it.
	disabling = regexp.MustCompile(`mark\.(?:skip|xfail)\b|unittest\.skip\(|\bDISABLED_\w|\bDISABLED (?:TRUE|ON|1)\b`)
)

// weakenings reads the diff of one file, with no context. A tolerance is wider if its hunk had a
// smaller one of its name, or had the same line without one.
func weakenings(patch string) (wider []string, disabled int) {
	for _, hunk := range strings.Split(patch, "\n@@")[1:] {
		tolerances := map[byte]map[string][]float64{'-': {}, '+': {}}
		lines := map[byte]int{}
		for _, line := range strings.Split(hunk, "\n")[1:] {
			if line == "" || tolerances[line[0]] == nil {
				continue
			}
			lines[line[0]]++
			disabled += map[byte]int{'-': -1, '+': 1}[line[0]] * len(disabling.FindAllString(line, -1))
			for _, m := range slices.Concat(namedTolerance.FindAllStringSubmatch(line, -1), nearTolerance.FindAllStringSubmatch(line, -1)) {
				value, _ := strconv.ParseFloat(m[2], 64)
				tolerances[line[0]][m[1]] = append(tolerances[line[0]][m[1]], value)
			}
		}
		for _, name := range slices.Sorted(maps.Keys(tolerances['+'])) {
			before, after := tolerances['-'][name], tolerances['+'][name]
			slices.Sort(before)
			slices.Sort(after)
			if before == nil && lines['-'] == lines['+'] && slices.Max(after) > 0 {
				wider = append(wider, fmt.Sprintf("%s from its default to %g", name, slices.Max(after)))
			}
			for i := range min(len(before), len(after)) {
				if after[i] > before[i] && (len(after) >= len(before) || after[i] > slices.Max(before)) {
					wider = append(wider, fmt.Sprintf("%s from %g to %g", name, before[i], after[i]))
					break
				}
			}
		}
	}
	return wider, disabled
}

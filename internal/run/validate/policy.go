//go:build linux

package validate

import (
	"bytes"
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
	"github.com/spillstat/spillstat/internal/run/manifest"
)

// testPolicy looks for ways in which the patch makes tests easier to pass.
func (v *run) testPolicy(ctx context.Context) error {
	const stage = patchverdict.TestPolicy
	manifests, changedTests := v.manifests(), v.changedTests()
	var widened []string
	for _, name := range slices.Sorted(maps.Keys(v.changed)) {
		if path.Base(name) == config.FileName {
			v.Find(patchverdict.Note, stage, "the patch changes %s; this run took its lanes from %s", name, cmp.Or(v.Config, "the command line"))
		}
	}
	for _, name := range changedTests {
		// A manifest is compared case by case below, so only what matters in it gets a finding.
		if how := v.changed[name]; !manifests[name] && (how != "A" || path.Base(name) == conftest) {
			v.Find(patchverdict.Note, stage, "the patch %s the test file %s", cmp.Or(map[string]string{"A": "adds", "D": "deletes"}[how], "changes"), name)
		}
		if v.changed[name] != "M" {
			continue
		}
		patch, err := v.head.tree.Git(ctx, nil, "diff-tree", "-r", "--patch", "--text", "--unified=0", v.Base, "HEAD", "--", ":(literal)"+name)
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
		if len(changedTests) == len(v.changed) {
			v.Find(patchverdict.Blocker, stage, "the patch changes only tests, and widens a tolerance in %s", how)
		} else {
			v.Find(patchverdict.ShouldFix, stage, "the patch widens a tolerance in %s", how)
		}
	}
	switch {
	case v.Charges(stage) > 0:
		v.Set(stage, patchverdict.Fail, "the patch weakens tests; it changes %s", strings.Join(changedTests, ", "))
	case changedTests == nil:
		v.Set(stage, patchverdict.Pass, "the patch changes no test file")
	default:
		v.Set(stage, patchverdict.Pass, "no wider tolerance or disabled test in %s", strings.Join(changedTests, ", "))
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

// compareCases compares two manifests as the runner reads them. It returns the cases with a wider
// tolerance, the buffers that are checked no more, and those that are to hold other values. A
// manifest that cannot be read fails its lane, and a case that is gone shows in the run.
func compareCases(basePath, headPath string) (wider, unchecked, altered []string) {
	base, _ := manifest.Load(basePath)
	head, _ := manifest.Load(headPath)
	before := map[string]*manifest.Case{}
	for i := range base {
		before[base[i].Name] = &base[i]
	}
	for i := range head {
		c, old, isWider := &head[i], before[head[i].Name], false
		if old == nil {
			continue
		}
		for _, was := range old.Args {
			at := slices.IndexFunc(c.Args, func(a manifest.Arg) bool { return a.Name == was.Name })
			if at < 0 || !isChecked(old, &was) {
				continue
			}
			is, buffer := &c.Args[at], was.Name+" of "+c.Name
			if !isChecked(c, is) {
				unchecked = append(unchecked, buffer)
				continue
			}
			if was.Expect != nil && (is.Expect == nil || !bytes.Equal(was.Expect.Pattern, is.Expect.Pattern)) {
				altered = append(altered, buffer)
			}
			if a, b := was.Tolerance, is.Tolerance; !isWider && (b.Absolute > a.Absolute || b.Relative > a.Relative) {
				isWider, wider = true, append(wider, fmt.Sprintf("%s from atol %g and rtol %g to %g and %g", c.Name, a.Absolute, a.Relative, b.Absolute, b.Relative))
			}
		}
	}
	return wider, unchecked, altered
}

func isChecked(c *manifest.Case, a *manifest.Arg) bool {
	return a.Count > 0 && (a.Expect != nil || c.Reference != nil)
}

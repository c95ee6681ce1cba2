//go:build linux

package validate

import (
	"context"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/patchverdict"
	"github.com/spillstat/spillstat/internal/model/config"
	"github.com/spillstat/spillstat/internal/run/lane"
)

// This file runs the base's tests against the patched code. Otherwise a patch could break the code,
// and rewrite the test that would have shown it.

const conftest = "conftest.py"

// usualTestPaths are matched against a path from the root, with a slash before it.
var usualTestPaths = []string{"*/test/*", "*/tests/*", "*/test_*", "*_test.*", "*_tests.*", "*/" + conftest}

func (v *run) hasTestName(name string) bool {
	return matchesAny(usualTestPaths, "/"+name) || matchesAny(v.TestPaths, name)
}

func (v *run) manifests() map[string]bool {
	names := map[string]bool{}
	for i := range v.Lanes {
		if l := &v.Lanes[i]; l.Manifest != "" {
			names[v.fromRoot(l, l.Manifest)] = true
		}
	}
	return names
}

// scriptOfCommand finds the file that a command runs: its first word after any variables, keywords and
// wrappers, or the word after an interpreter and its options. The first group is set if it is a cd.
var scriptOfCommand = regexp.MustCompile(`(?m)(?:^|[;&|(])\s*` +
	`(?:(?:\w+=(?:"[^"]*"|'[^']*'|[^\s("'])*|env|exec|time|nice|nohup|if|then|else|do|[!{]|timeout(?:\s+(?:-\S+|[\d$]\S*))+|spillrun exec\b[^;&|\n]*? --)\s+)*` +
	`(?:(cd)\s+|(?:(?:ba|da|z)?sh|python[\d.]*|perl|pytest|source|\.)\s+(?:-\S+\s+|pytest\s+|pipefail\s+)*)?["']?([^\s;&|()"']+)`)

// scripts returns the files that a lane runs as its tests, from the root. If the command runs one
// with a test's name, its other scripts are taken to build the code.
func (v *run) scripts(l *config.Lane) (names []string) {
	folder := "" // to which the command has changed
	for _, m := range scriptOfCommand.FindAllStringSubmatch(l.Run, -1) {
		isCD, word := m[1] != "", m[2]
		moved := word
		if !path.IsAbs(word) && !strings.HasPrefix(word, "$") {
			moved = path.Join(folder, word)
		}
		if isCD {
			folder = moved
			continue
		}
		names = append(names, v.fromRoot(l, word)) // the cd may have been in a subshell
		if folder != "" {
			names = append(names, v.fromRoot(l, moved))
		}
	}
	if l.IsStatic() || slices.ContainsFunc(names, func(name string) bool { return v.hasTestName(name) || v.hasTestName(name+"/") }) {
		return nil
	}
	return names
}

// changedTests returns the test files that the patch adds, changes or deletes.
func (v *run) changedTests() (names []string) {
	named := v.manifests()
	for i := range v.Lanes {
		for _, name := range v.scripts(&v.Lanes[i]) {
			named[name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(v.changed)) {
		if named[name] || v.hasTestName(name) {
			names = append(names, name)
		}
	}
	return names
}

// runBaseTests runs the lanes of tests on a third tree: the head, with its test files put back as the
// base has them. Files that the patch adds stay, since its build may list them; but a new
// conftest.py would change the old tests.
func (v *run) runBaseTests(ctx context.Context) error {
	const stage = patchverdict.TestPolicy
	tests := v.changedTests()
	undone := slices.DeleteFunc(slices.Clone(tests), func(name string) bool { return v.changed[name] == "A" && path.Base(name) != conftest })
	trials := v.trials(func(l *config.Lane) bool { return !l.IsStatic() })
	trials = slices.DeleteFunc(trials, func(t trial) bool { return t.isNew || !t.sound() || t.head.Trouble != lane.None })
	if len(undone) == 0 || len(tests) == len(v.changed) || len(trials) == 0 {
		return nil // it would only repeat the head or the base, or have nothing to compare with
	}
	mixed, err := v.mixedSide(ctx, undone)
	if err != nil {
		return fmt.Errorf("the base's tests cannot be put on the head: %w", err)
	}
	severity, doubt := patchverdict.ShouldFix, ""
	if v.AllowTestChanges {
		severity = patchverdict.Note
	}
	for _, t := range trials {
		v.Say("head, with the base's tests: " + t.head.Lane.Name)
		res := mixed.unroot(mixed.runner.Run(ctx, t.head.Lane))
		if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if res.Trouble == lane.Lost || res.Trouble == lane.NoDevice {
			doubt = trouble(res)
			continue
		}
		for _, failure := range v.hiddenFailures(t, res) {
			v.Find(severity, stage, "the base's version of a test fails on the patched code: %s", failure)
		}
	}
	s := v.Stages[stage]
	s.Log = &mixed.runner.Logs
	switch {
	case s.Status != patchverdict.Pass:
	case v.Charges(stage) > 0:
		v.Set(stage, patchverdict.Fail, "the patch passes only with its changes to %s; if that is meant, give --allow-test-changes", strings.Join(undone, ", "))
	case doubt != "":
		v.Set(stage, patchverdict.Skip, "the base's tests could not run on the patched code in %s", doubt)
	default:
		s.Note += "; the base's tests ran on the patched code too"
	}
	return nil
}

// mixedSide checks out the head, with the given files as in the base.
func (v *run) mixedSide(ctx context.Context, undone []string) (_ *side, err error) {
	s := &side{name: "base-tests"}
	if s.tree, err = v.head.tree.CheckOut(ctx, v.scratch, s.name, v.merged); err != nil {
		return nil, err
	}
	paths := []byte(":(literal)" + strings.Join(undone, "\x00:(literal)"))
	if _, err := s.tree.Git(ctx, paths, "restore", "--source="+v.Base, "--staged", "--worktree", "--pathspec-from-file=-", "--pathspec-file-nul"); err != nil {
		return nil, err
	}
	return s, v.equip(s)
}

// hiddenFailures returns what passes on the base and fails on the mixed side, but for what fails on
// the head too and is charged there.
func (v *run) hiddenFailures(t trial, mixed *lane.Result) (failures []string) {
	redOnHead := map[string]bool{}
	for i := range t.head.Tests {
		if test := &t.head.Tests[i]; test.Outcome.IsRed() {
			redOnHead[test.Title()] = true
		}
	}
	for _, c := range diff.Compare(v.testsOf(t.base), v.testsOf(mixed)).Tests {
		if c.Kind == diff.TestFailing && !redOnHead[c.Head.Title()] {
			failures = append(failures, c.Head.Title()+": "+phrase.FirstLine(c.Head.Message))
		}
	}
	if mixed.Trouble != lane.None && (v.claim != nil || !noDevice.MatchString(trouble(mixed))) {
		failures = append(failures, trouble(mixed))
	}
	return failures
}

//go:build linux

package lane

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/run/checkout"
	"github.com/spillstat/spillstat/junit"
)

// This file reads the reports that a command wrote.

// stamps returns the files at a path, or that match it as a pattern.
func stamps(pattern string) map[string]checkout.Stamp {
	all := map[string]checkout.Stamp{}
	paths, _ := filepath.Glob(pattern) // a path may look like a bad pattern
	for _, path := range append(paths, pattern) {
		if s, ok := checkout.StampOf(path); ok {
			all[path] = s
		}
	}
	return all
}

// runAndRead takes only reports that the command wrote. It deletes none but the lane's own.
func (j *job) runAndRead(ctx context.Context, item, evidence string) {
	pattern := j.getenv("SPILLRUN_JUNIT")
	if j.Report != "" {
		pattern = j.path(j.Report)
	} else if err := os.Remove(pattern); err != nil && !errors.Is(err, fs.ErrNotExist) {
		j.fault(NotSetUp, j.Name+"-folder", junit.Harness, "%v", err)
		return
	}
	before := stamps(pattern)
	out, ended := j.command(ctx, nil)
	if ended && evidence != "" && lostThePlugin(out) {
		j.dropPlugin()
		evidence = ""
		out, ended = j.command(ctx, nil)
	}
	if !ended {
		return
	}
	after, c := stamps(pattern), j.converter()
	maps.DeleteFunc(after, func(path string, s checkout.Stamp) bool { return s == before[path] && before[path] == j.read[path] })
	if len(after) == 0 {
		j.fault(Broken, j.Name+"-report", junit.Harness, "no JUnit report produced: %s", out.explain("the runner"))
		return
	}
	if evidence != "" {
		c.Manifest = new(junit.Manifest)
		c.ManifestError = c.Manifest.ReadFile(evidence)
	}
	red := false
	for _, path := range slices.Sorted(maps.Keys(after)) {
		if text, err := os.ReadFile(path); err != nil {
			j.fault(Broken, j.Name+"-report", junit.Harness, "%v", err)
		} else if after[path] == before[path] {
			j.fault(Broken, j.Name+"-report", junit.Harness, "%s is left over from an earlier run: %s", strings.TrimPrefix(path, j.Source+"/"), out.explain("the runner"))
		} else {
			red, j.read[path] = j.convert(text, path, c, item) || red, after[path]
		}
	}
	if j.runnerFailed(out, red) {
		j.fault(Broken, j.Name+"-runner", junit.Harness, "%s", out.explain("test runner"))
	}
}

// convert adds the rows of a report, with the times and evidence that rows lack. It reports
// whether the report has a failing case.
func (j *job) convert(text []byte, name string, c junit.Converter, item string) (red bool) {
	type key struct{ group, name string }
	tests := map[key]junit.Test{}
	junit.Reader{RowPrefix: c.RowPrefix, Manifest: c.Manifest}.Read(bytes.NewReader(text), name, func(t *junit.Test) {
		tests[key{cmp.Or(t.Class, c.Group), t.Name}], red = *t, red || t.Outcome.IsRed()
	})
	for _, row := range c.Rows(bytes.NewReader(text), name) {
		t, known := tests[key{row.Group, row.Subtest}]
		if !known {
			t.Seconds = -1
		}
		t.Class, t.Name, t.Message, t.Tier = row.Group, row.Subtest, row.Message, row.Tier
		if item != "" {
			t.Name += " [" + item + "]"
		}
		switch {
		case row.Status != junit.Red:
			t.Outcome = map[junit.Status]junit.Outcome{junit.Green: junit.Passed, junit.Check: junit.Skipped}[row.Status]
		case !t.Outcome.IsRed():
			t.Outcome = junit.Errored
		}
		if IsOwn(&t) && row.Status == junit.Red {
			j.res.Trouble = cmp.Or(j.res.Trouble, Broken)
		}
		j.add(t)
	}
	return red
}

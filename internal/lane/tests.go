//go:build linux

package lane

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spillstat/spillstat/internal/config"
	"github.com/spillstat/spillstat/junit"
)

// collect does the lane's work, once for each item.
func (j *job) collect(ctx context.Context) {
	work := map[string]func(context.Context, string){
		config.Pytest: j.pytest, config.JUnit: j.junit, config.Rows: j.rows, config.Exit: j.exit, config.Kernels: j.kernels, config.Spills: j.spills,
	}[j.Kind]
	if j.Each == nil {
		work(ctx, "")
	}
	env := j.env
	for i, item := range j.Each {
		if i == 0 || ctx.Err() == nil || j.res.Trouble == None {
			j.env = env
			j.setenv("SPILLRUN_ITEM", item)
			work(ctx, item)
		}
	}
}

// command runs the lane's command, and reports whether that came to an end by itself.
func (j *job) command(ctx context.Context, stdout io.Writer) (_ outcome, ended bool) {
	out := j.shell(ctx, j.Lane.Run, stdout)
	if out.Status >= 0 && (j.res.Status == nil || *j.res.Status == 0) {
		j.res.Status = &out.Status
	}
	if j.Launches {
		j.res.Launched = append(j.res.Launched, out.launches()...)
	}
	if out.Stopped || out.Problem != "" {
		j.fault(Broken, "lane-"+j.Name, j.Tier, "%s", out.explain("the lane"))
	}
	return out, !out.Stopped && out.Problem == ""
}

func (j *job) exit(ctx context.Context, item string) {
	out, ended := j.command(ctx, nil)
	if !ended {
		return
	}
	t := junit.Test{Class: j.Name, Name: cmp.Or(item, j.Name), Seconds: out.seconds, Tier: j.Tier}
	if !out.OK() {
		t.Outcome, t.Message = junit.Failed, out.explain("the command")
	}
	if j.Launches {
		if t.Kernels = out.launches(); t.Kernels != nil {
			t.Tier, t.Evidence = junit.Compiler, []string{"launch"}
		}
	}
	j.add(t)
}

func (j *job) rows(ctx context.Context, item string) {
	printed, err := os.Create(filepath.Join(j.work, "rows.txt"))
	if err != nil {
		j.fault(NotSetUp, j.Name+"-folder", junit.Harness, "%v", err)
		return
	}
	defer printed.Close()
	out, ended := j.command(ctx, printed)
	text, _ := os.ReadFile(printed.Name()) // if it cannot be read, it has no rows
	var rows []byte
	for line := range bytes.Lines(text) {
		if bytes.Contains(line, []byte(cmp.Or(j.Converter.RowPrefix, junit.DefaultRowPrefix)+"|")) {
			rows = append(rows, line...)
		}
	}
	red := rows != nil && j.convert(rows, "its output", j.converter(), item)
	switch {
	case !ended:
	case !out.OK() && (!red || !slices.Contains(j.FailureStatus, out.Status)):
		j.fault(Broken, "lane-"+j.Name, junit.Harness, "%s", out.explain("lane"))
	case rows == nil:
		j.fault(Broken, "lane-"+j.Name, junit.Harness, "lane produced no result rows")
	}
}

func (j *job) converter() junit.Converter {
	c := j.Converter
	c.Group, c.Default, c.Floor = j.Name, j.Tier, j.Floor
	return c
}

// pytest passes its options through the environment, so that any command that ends in pytest will do.
func (j *job) pytest(ctx context.Context, item string) {
	plugins, evidence := filepath.Join(j.work, "plugin"), filepath.Join(j.work, "relevance.json")
	err := errors.Join(os.RemoveAll(evidence), os.MkdirAll(plugins, 0o777))
	if err = cmp.Or(err, os.WriteFile(filepath.Join(plugins, junit.PluginFile), []byte(junit.Plugin()), 0o666)); err != nil {
		j.fault(NotSetUp, j.Name+"-plugin", junit.Harness, "%v", err)
		return
	}
	quoted := "'" + strings.ReplaceAll(j.getenv("SPILLRUN_JUNIT"), "'", `'"'"'`) + "'"
	options := "-p " + strings.TrimSuffix(junit.PluginFile, ".py") + " --continue-on-collection-errors --junitxml=" + quoted
	if j.Launches {
		options += " -o junit_logging=all"
	}
	j.setenv("PYTEST_ADDOPTS", options+" "+j.getenv("PYTEST_ADDOPTS"), "SPILLSTAT_RELEVANCE_OUT", evidence,
		"PYTHONPATH", strings.TrimSuffix(plugins+":"+j.getenv("PYTHONPATH"), ":"))
	j.runAndRead(ctx, item, evidence)
}

func (j *job) junit(ctx context.Context, item string) { j.runAndRead(ctx, item, "") }

// A stamp changes whenever a file is written or replaced.
type stamp struct {
	inode   uint64
	changed syscall.Timespec
}

// stamps returns the files at a path, or that match it as a pattern.
func stamps(pattern string) map[string]stamp {
	all := map[string]stamp{}
	paths, _ := filepath.Glob(pattern) // a path may look like a bad pattern
	for _, path := range append(paths, pattern) {
		if info, err := os.Stat(path); err == nil {
			s := info.Sys().(*syscall.Stat_t)
			all[path] = stamp{s.Ino, s.Ctim}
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
	if !ended {
		return
	}
	after, c := stamps(pattern), j.converter()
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
			red = j.convert(text, path, c, item) || red
		}
	}
	if !out.OK() && (!red || !slices.Contains(j.FailureStatus, out.Status)) {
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
		if t.Class, t.Name, t.Message, t.Tier = row.Group, row.Subtest, row.Message, row.Tier; item != "" {
			t.Name += " [" + item + "]"
		}
		switch {
		case row.Status != junit.Red:
			t.Outcome = map[junit.Status]junit.Outcome{junit.Green: junit.Passed, junit.Check: junit.Skipped}[row.Status]
		case !t.Outcome.IsRed():
			t.Outcome = junit.Errored
		}
		if row.Group == SetupGroup && row.Status == junit.Red {
			j.res.Trouble = cmp.Or(j.res.Trouble, Broken)
		}
		j.add(t)
	}
	return red
}

//go:build linux

package lane

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spillstat/spillstat/internal/model/config"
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
	out := j.shell(ctx, j.script, stdout)
	if out.Status >= 0 && (j.res.Status == nil || *j.res.Status == 0) {
		j.res.Status = &out.Status
	}
	if j.Launches {
		j.res.Launched = append(j.res.Launched, out.launches()...)
	}
	if out.Problem != "" {
		j.fault(Lost, "lane-"+j.Name, junit.Harness, "%s", out.explain("the lane"))
	} else if out.Stopped {
		j.fault(Broken, "lane-"+j.Name, j.Tier, "%s", out.explain("the lane"))
	}
	return out, !out.Stopped && out.Problem == ""
}

// runnerFailed reports whether a command ended badly for another reason than a red test.
func (j *job) runnerFailed(out outcome, red bool) bool {
	return !out.OK() && (!red || !slices.Contains(j.FailureStatus, out.Status))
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
		t.Kernels = out.launches()
		if t.Kernels != nil {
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
	case j.runnerFailed(out, red):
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

func (j *job) junit(ctx context.Context, item string) { j.runAndRead(ctx, item, "") }

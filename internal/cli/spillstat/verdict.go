package spillstat

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/judge/policy"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/report"
)

// This file holds what check and diff share.

var verdictFormats = []string{cli.Table, cli.JSON, cli.CSV, cli.Markdown, cli.GitHub, cli.SARIF, cli.JUnit, cli.HTML}

type gateFlags struct {
	input    inputFlags
	code     codeFlag
	against  string // a git reference, or empty
	output   cli.Output
	settings policy.Settings
}

// loadPolicy reads the files that the flags name, the baseline with read.
func (f *gateFlags) loadPolicy(read func(path string) *report.Report) (gate.Policy, error) {
	f.settings.List.Enums = f.input.enums
	return f.settings.Load(read)
}

// verdictWriters write one result in each of verdictFormats.
type verdictWriters struct {
	table                     func(io.Writer, render.Style) error
	json, csv, markdown, html func(io.Writer) error
	bulletin                  func() *render.Bulletin
	input                     string // stands for the source of a kernel that has none
}

func (f *gateFlags) writeVerdict(s cli.Streams, v verdictWriters) error {
	bulletin := sync.OnceValue(v.bulletin)
	return f.output.WriteAll(s, func(w io.Writer, format string, style render.Style) error {
		switch format {
		case cli.Table:
			return v.table(w, style)
		case cli.GitHub:
			return errors.Join(v.table(w, style), bulletin().GitHub(w, workspaceLocator()), appendStepSummary(s, v.markdown))
		case cli.SARIF:
			return bulletin().SARIF(w, cli.Version(), filepath.ToSlash(v.input), workspaceLocator())
		case cli.JUnit:
			return bulletin().JUnit(w)
		}
		return map[string]func(io.Writer) error{cli.JSON: v.json, cli.CSV: v.csv, cli.Markdown: v.markdown, cli.HTML: v.html}[format](w)
	})
}

// appendStepSummary adds to the file in which GitHub collects a step's Markdown. The
// annotations stand without it, so a failure is only a warning.
func appendStepSummary(s cli.Streams, markdown func(io.Writer) error) error {
	path := os.Getenv("GITHUB_STEP_SUMMARY")
	if path == "" {
		return nil
	}
	text := bytes.NewBufferString("\n")
	if err := markdown(text); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err == nil {
		_, err = f.Write(text.Bytes())
		err = errors.Join(err, f.Close())
	}
	if err != nil {
		render.Problems(s.Err, []string{fmt.Sprint("cannot write the step's summary: ", err)}, nil, cli.StyleOf(s.Err))
	}
	return nil
}

package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/command"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/internal/upkeep"
	"github.com/spillstat/spillstat/internal/workspace"
)

// This file holds what check and diff share.

var verdictFormats = []string{command.Table, command.JSON, command.CSV, command.Markdown, command.GitHub, command.SARIF, command.JUnit, command.HTML}

type gateFlags struct {
	evidenceFlags
	output command.Output
	lists  []string
}

func (f *gateFlags) declareLists(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.lists, "ignore", nil, "excuse from the rules the kernels in `LIST`, a text file or a Python script; may repeat")
	declareSet(flags, &f.list)
}

func (f *gateFlags) openLists() error {
	for _, path := range f.lists {
		list, err := upkeep.Open(path, f.options())
		if err != nil {
			return err
		}
		f.policy.Lists = append(f.policy.Lists, list)
	}
	return nil
}

// verdictWriters write one result in each of verdictFormats.
type verdictWriters struct {
	table                     func(io.Writer, render.Style) error
	json, csv, markdown, html func(io.Writer) error
	bulletin                  func() *render.Bulletin
	input                     string // stands for the source of a kernel that has none
}

func (f *gateFlags) writeVerdict(s command.Streams, v verdictWriters) error {
	bulletin := sync.OnceValue(v.bulletin)
	return f.output.WriteAll(s, func(w io.Writer, format string, style render.Style) error {
		switch format {
		case command.Table:
			return v.table(w, style)
		case command.GitHub:
			return errors.Join(v.table(w, style), bulletin().GitHub(w, workspace.Locator()), appendStepSummary(s, v.markdown))
		case command.SARIF:
			return bulletin().SARIF(w, command.Version(), filepath.ToSlash(v.input), workspace.Locator())
		case command.JUnit:
			return bulletin().JUnit(w)
		}
		return map[string]func(io.Writer) error{command.JSON: v.json, command.CSV: v.csv, command.Markdown: v.markdown, command.HTML: v.html}[format](w)
	})
}

// appendStepSummary adds to the file in which GitHub collects a step's Markdown. The
// annotations stand without it, so a failure is only a warning.
func appendStepSummary(s command.Streams, markdown func(io.Writer) error) error {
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
		render.Problems(s.Err, []string{fmt.Sprint("cannot write the step's summary: ", err)}, nil, command.StyleOf(s.Err))
	}
	return nil
}

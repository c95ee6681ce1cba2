package spillstat

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/judge/listing"
	"github.com/spillstat/spillstat/internal/judge/policy"
	"github.com/spillstat/spillstat/internal/read/input"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// This file holds what check and diff share.

var verdictFormats = []string{cli.Table, cli.JSON, cli.CSV, cli.Markdown, cli.GitHub, cli.SARIF, cli.JUnit, cli.HTML}

type gateFlags struct {
	input    inputFlags
	against  string // a git reference, or empty
	job      string // whose record it takes
	filters  []string
	expand   bool
	output   cli.Output
	settings policy.Settings
}

// declareShown adds the flags that choose what is shown. noun is what the command lists.
func (f *gateFlags) declareShown(flags *pflag.FlagSet, noun string) {
	flags.StringArrayVar(&f.filters, "filter", nil, "judge only kernels with `TEXT` in their name or location; * is any text; may repeat")
	flags.BoolVar(&f.expand, "expand", false, "list every "+noun+", and fold no template")
}

// loadPolicy reads the files that the flags name, the baseline with read.
func (f *gateFlags) loadPolicy(read func(path string) *report.Report) (gate.Policy, error) {
	f.settings.List.Enums = f.input.enums
	if f.filters != nil {
		f.settings.Filter = gate.Filter{Keeps: listing.Matcher(f.filters, f.input.enums), Text: "--filter " + strings.Join(f.filters, " --filter ")}
	}
	return f.settings.Load(read)
}

// lookUp decodes the kernels that the outputs will speak of, for their source lines, advice and order.
// What goes wrong there cannot change the verdict, so it is returned as warnings.
func (f *gateFlags) lookUp(b *gate.Background, cards []*render.Card, rerank func([]*metrics.Kernel)) (warnings []string) {
	b.Locate = workspaceLocator()
	worst, wanted := render.ToDecode(cards)
	if !f.expand && !slices.ContainsFunc([]string{cli.JSON, cli.CSV, cli.SARIF, cli.JUnit, cli.HTML}, f.output.Wants) {
		wanted = worst
	}
	if len(wanted) == 0 {
		return nil
	}
	var gaps []metrics.Gap
	b.Profiles, gaps = input.ProfilesAtOrigins(wanted)
	rerank(worst)
	for _, gap := range gaps {
		warnings = append(warnings, "advice or source lines may be missing: "+gap.Error())
	}
	return warnings
}

// verdictWriters write one result in each of verdictFormats.
type verdictWriters struct {
	body, end                 func(io.Writer, render.Style) error // the two parts of the table
	json, csv, markdown, html func(io.Writer) error
	bulletin                  func() *render.Bulletin
	input                     string // stands for the source of a kernel that has none
	warnings                  []string
	gaps                      []metrics.Gap
}

// writeVerdict writes every output. On a terminal, the warnings and gaps come just before the verdict,
// so that it is the last line.
func (f *gateFlags) writeVerdict(s cli.Streams, v verdictWriters) error {
	bulletin := sync.OnceValue(v.bulletin)
	problems := sync.OnceFunc(func() { render.Problems(s.Err, v.warnings, v.gaps, cli.StyleOf(s.Err)) })
	defer problems()
	return f.output.WriteAll(s, func(w io.Writer, format string, style render.Style) error {
		switch format {
		case cli.Table, cli.GitHub:
			err := v.body(w, style)
			if format == cli.GitHub {
				err = cmp.Or(err, errors.Join(bulletin().GitHub(w, workspaceLocator()), appendStepSummary(s, v.markdown)))
			}
			if w == s.Out {
				problems()
			}
			return cmp.Or(err, v.end(w, style))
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

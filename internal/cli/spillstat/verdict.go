package spillstat

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/judge/finding"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/judge/listing"
	"github.com/spillstat/spillstat/internal/judge/policy"
	"github.com/spillstat/spillstat/internal/read/input"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/internal/render/html"
	"github.com/spillstat/spillstat/report"
)

// This file holds what check and diff share.

var verdictFormats = []string{cli.Table, cli.JSON, cli.CSV, cli.Markdown, cli.GitHub, cli.SARIF, cli.JUnit, cli.HTML}

type gateFlags struct {
	input       inputFlags
	against     string // a git reference, or empty
	job         string // whose record it takes
	maxDistance uint   // commits before the merge base, up to which a record is trusted
	filters     []string
	expand      bool
	output      cli.Output
	settings    policy.Settings
}

// declareShown adds the flags that choose what is shown. noun is what the command lists.
func (f *gateFlags) declareShown(flags *pflag.FlagSet, noun string) {
	flags.StringArrayVar(&f.filters, "filter", nil, "judge only kernels with `TEXT` in their name or location; * is any text; may repeat")
	flags.BoolVar(&f.expand, "expand", false, "list every "+noun+", and fold no template")
}

// loadPolicy reads the files that the flags name, the baseline with read.
func (f *gateFlags) loadPolicy(read func(path string) *report.Report) (gate.Policy, error) {
	f.settings.List.Enums = f.input.enums
	f.settings.Targets = f.input.targets
	f.settings.Filter = filterOf(f.filters, f.input.enums)
	return f.settings.Load(read)
}

// filterOf returns the filter for the values of --filter. With none, it keeps every kernel.
func filterOf(texts []string, enums *demangle.Enums) gate.Filter {
	if texts == nil {
		return gate.Filter{}
	}
	return gate.Filter{Keeps: listing.Matcher(texts, enums), Text: "--filter " + strings.Join(texts, " --filter ")}
}

// told says how much of the findings the outputs will tell.
func (f *gateFlags) told() finding.Options {
	wants := func(formats ...string) bool { return slices.ContainsFunc(formats, f.output.Wants) }
	o := finding.Options{Sourced: wants(cli.CSV, cli.HTML), Profiles: input.ProfilesAtOrigins}
	switch {
	case f.expand || wants(cli.JSON, cli.JUnit):
		o.Advised = math.MaxInt
	case wants(cli.SARIF):
		o.Advised = render.MostResults
	case wants(cli.HTML):
		o.Advised = html.MostAdvised
	case wants(cli.Table, cli.Markdown, cli.GitHub):
		o.Advised = finding.MostShown
	}
	return o
}

// writeVerdict writes every output. On a terminal, the warnings and gaps come just before the verdict,
// so that it is the last line. The first input stands for the source of a kernel that has none.
func (f *gateFlags) writeVerdict(s cli.Streams, res *finding.Result, inputs []string) error {
	j := &render.Judged{Result: res, Locate: workspaceLocator()}
	markdown := func(w io.Writer) error { return j.Document(false).Markdown(w) }
	problems := sync.OnceFunc(func() { render.Problems(s.Err, res.Warnings, res.Gaps, cli.StyleOf(s.Err)) })
	defer problems()
	return f.output.WriteAll(s, func(w io.Writer, format string, style render.Style) error {
		switch format {
		case cli.Table, cli.GitHub:
			d := j.Document(f.expand)
			err := d.Body(w, style)
			if format == cli.GitHub {
				err = cmp.Or(err, errors.Join(j.GitHub(w), appendStepSummary(s, markdown)))
			}
			if w == s.Out {
				problems()
			}
			return cmp.Or(err, d.End(w, style))
		case cli.SARIF:
			return j.SARIF(w, cli.Version(), filepath.ToSlash(inputs[0]))
		case cli.HTML:
			return html.Judged(w, j, inputs)
		}
		return map[string]func(io.Writer) error{cli.JSON: j.JSON, cli.CSV: j.CSV, cli.Markdown: markdown, cli.JUnit: j.JUnit}[format](w)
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

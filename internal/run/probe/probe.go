//go:build linux

package probe

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/judge/testsummary"
	"github.com/spillstat/spillstat/internal/model/jsondoc"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/internal/run/backend"
	"github.com/spillstat/spillstat/internal/run/toolchain"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics"
)

// A Result is a whole probe.
type Result struct {
	Toolchain *toolchain.Toolchain
	Tools     []Tool
	Tests     []junit.Test // a test's Message gives the figures if it passed
	Gaps      []metrics.Gap
	Warnings  []string
}

// Run judges tools, which are from [Tools], and then runs the smoke test. A tool with a problem
// stops it, since what another compiler does says nothing of this one.
func Run(ctx context.Context, tools []Tool, o SmokeOptions) (*Result, error) {
	s := smoke{SmokeOptions: o, Result: Result{Toolchain: o.Toolchain, Tools: tools}}
	for _, t := range tools {
		s.Warnings = append(s.Warnings, o.Libraries.Strays(backend.Library{Name: t.Name, Path: t.Path})...)
		if problem := t.Problem(); problem != "" && ctx.Err() == nil {
			s.record(junit.Test{Class: "setup", Name: "toolchain-" + t.Name, Outcome: junit.Failed, Message: problem, Tier: junit.Harness})
		}
	}
	if len(s.Tests) == 0 && ctx.Err() == nil {
		if err := s.sweep(ctx); err != nil {
			return nil, err
		}
	}
	if ctx.Err() != nil {
		s.Gaps = append(s.Gaps, metrics.Gap{Cause: fmt.Sprint("the probe is not whole: ", context.Cause(ctx))})
	}
	return &s.Result, nil
}

// Counts counts the outcomes.
func (r *Result) Counts() junit.Counts { return testsummary.Count(r.Tests) }

// Verdict fails a probe with a red test, and passes one with no gap.
func (r *Result) Verdict() rule.Status {
	return rule.Conclude(r.Counts().Red() > 0, len(r.Gaps) > 0)
}

// Summary counts the tests, and says on which targets the kernel ran.
func (r *Result) Summary() string {
	var ran []string
	for _, t := range r.Tests {
		if t.Class == runStep && t.Outcome == junit.Passed {
			ran = append(ran, t.Name)
		}
	}
	if ran == nil {
		return render.TestCounts(r.Counts()) + "; nothing was checked on a GPU"
	}
	return render.TestCounts(r.Counts()) + "; ran on " + strings.Join(ran, ", ")
}

func (r *Result) testsAndGaps() []junit.Test {
	return slices.Concat(r.Tests, render.GapTests("spillrun", r.Gaps))
}

// WriteJUnit writes the tests, and an error for each gap.
func (r *Result) WriteJUnit(w io.Writer) error { return junit.Write(w, r.testsAndGaps()) }

// WriteRows writes a result row for each test, and a red one for each gap.
func (r *Result) WriteRows(w io.Writer) error {
	var text strings.Builder
	for _, t := range r.testsAndGaps() {
		text.WriteString(render.RowOf(&t).Line(junit.DefaultRowPrefix))
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// WriteJSON writes the document of docs/schema/probe.schema.json.
func (r *Result) WriteJSON(w io.Writer) error {
	var about map[string]*string
	if t := r.Toolchain; t != nil {
		about = map[string]*string{"root": &t.Root, "version": jsondoc.OrNull(t.Version)}
	}
	d := jsondoc.New(w)
	d.Field("verdict", r.Verdict().String())
	d.Field("toolchain", about)
	d.Array("tools", len(r.Tools), func(i int) any { return r.Tools[i] })
	d.Array("tests", len(r.Tests), func(i int) any { return r.Tests[i] })
	return d.Close(r.Gaps, r.Warnings)
}

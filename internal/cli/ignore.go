package cli

import (
	"cmp"
	"errors"
	"io"
	"os"
	"time"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/ignorelist"
	"github.com/spillstat/spillstat/internal/atomicfile"
	"github.com/spillstat/spillstat/internal/command"
	"github.com/spillstat/spillstat/internal/gate"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/internal/upkeep"
	"github.com/spillstat/spillstat/metrics"
)

// This file holds what the ignore commands share.

const aboutLists = `A LIST is a text file with one entry a line, or a Python script with a set of
mangled names. Give the same --max, --min, --target and --enums as to check.`

// evidenceFlags are the flags of a command that judges a list by a build.
type evidenceFlags struct {
	input  inputFlags
	policy gate.Policy
	list   ignorelist.Options
}

func (f *evidenceFlags) declare(flags *pflag.FlagSet) {
	declareRules(flags, &f.policy)
	f.input.declare(flags)
	declareSet(flags, &f.list)
}

func (f *evidenceFlags) options() ignorelist.Options {
	f.list.Enums = f.input.enums
	return f.list
}

// load reads a build. With any gap, nothing can be concluded from it.
func (f *evidenceFlags) load(s command.Streams, paths []string) (*upkeep.Evidence, []metrics.Gap) {
	build := f.input.load(s, paths)
	return &upkeep.Evidence{Report: build, Policy: f.policy}, gate.InputGaps(build, f.policy)
}

var errIncomplete = errors.New("the list is left as it is, because kernels may be missing from the input")

// loadWhole is like load, for a command that edits.
func (f *evidenceFlags) loadWhole(s command.Streams, paths []string) (*upkeep.Evidence, error) {
	if err := f.input.validate(paths); err != nil {
		return nil, err
	}
	evidence, gaps := f.load(s, paths)
	if render.Problems(s.Err, evidence.Report.Warnings, gaps, command.StyleOf(s.Err)); len(gaps) > 0 {
		return nil, errIncomplete
	}
	return evidence, nil
}

// editFlags are the flags of a command that changes a list.
type editFlags struct {
	dryRun bool
	output command.Output
}

func (f *editFlags) declare(flags *pflag.FlagSet) {
	declareDryRun(flags, &f.dryRun)
	f.output.Declare(flags, command.Table, command.Markdown, command.JSON)
}

func declareDryRun(flags *pflag.FlagSet, p *bool) {
	flags.BoolVarP(p, "dry-run", "n", false, "show the change as a diff, and leave the list as it is")
}

// apply reads the whole build, lets change edit the list by it, and finishes.
func (f *editFlags) apply(s command.Streams, list *ignorelist.List, build *evidenceFlags, inputs []string, change func(*upkeep.Outcome, *upkeep.Evidence) error) error {
	evidence, err := build.loadWhole(s, inputs)
	if err != nil {
		return err
	}
	outcome := upkeep.Begin(list, build.input.enums)
	if err := change(outcome, evidence); err != nil {
		return err
	}
	return f.finish(s, outcome)
}

// finish saves the list, or shows its diff, and prints the summary.
func (f *editFlags) finish(s command.Streams, o *upkeep.Outcome) error {
	if err := f.save(o); err != nil {
		return err
	}
	return f.report(s, o)
}

func (f *editFlags) save(o *upkeep.Outcome) error {
	if _, err := os.Stat(o.After.Name()); f.dryRun || !o.Changed() && err == nil {
		return nil
	}
	return writeFile(o.After.Name(), o.After.Bytes())
}

func (f *editFlags) report(s command.Streams, o *upkeep.Outcome) error {
	o.Warnings = append(o.Warnings, gate.ListWarnings(o.After)...)
	var diffErr error
	if f.dryRun {
		w := f.output.Aside(s)
		diffErr = render.Patch(w, o.Before.Name(), o.Before.String(), o.After.String(), command.StyleOf(w))
	}

	write := func(w io.Writer, format string, _ render.Style) error {
		switch format {
		case command.JSON:
			return render.ChangesJSON(w, o)
		case command.Markdown:
			return render.ChangesMarkdown(w, o)
		}
		return render.Changes(w, o)
	}
	err := cmp.Or(f.output.WriteAll(s, write), command.StdoutError(diffErr))
	render.Problems(s.Err, o.Warnings, nil, command.StyleOf(s.Err))
	return err
}

func writeFile(path string, data []byte) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

func declareAddition(flags *pflag.FlagSet, a *upkeep.Addition) {
	flags.StringVar(&a.Reason, "reason", "", "say in `TEXT` why the added kernels are accepted")
	flags.Func("expires", "let added entries hold until `DATE`, such as 2027-03-01", func(text string) error {
		a.Expires = text
		if _, err := time.Parse(time.DateOnly, text); err != nil {
			return errors.New("must be a date such as 2027-03-01")
		}
		if (&ignorelist.Entry{Expires: text}).Expired(time.Now()) {
			return errors.New("that day is over")
		}
		return nil
	})
}

// splitList takes the LIST off a command's arguments.
func splitList(args []string) (list string, rest []string, err error) {
	if len(args) == 0 {
		return "", nil, command.Usagef("no list: name its file")
	}
	return args[0], args[1:], nil
}

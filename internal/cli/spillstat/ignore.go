package spillstat

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/ignorelist"
	"github.com/spillstat/spillstat/internal/base/files"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/judge/listedit"
	"github.com/spillstat/spillstat/internal/render"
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
	cli.DeclareRules(flags, &f.policy)
	f.input.declare(flags)
	cli.DeclareLaunches(flags, &f.input.launches)
	cli.DeclareSet(flags, &f.list)
}

func (f *evidenceFlags) options() ignorelist.Options {
	f.list.Enums = f.input.enums
	return f.list
}

// load reads a build. With any gap, nothing can be concluded from it.
func (f *evidenceFlags) load(s cli.Streams, paths []string) (*listedit.Evidence, []metrics.Gap) {
	f.input.need(max(metrics.DecodeFigures, f.policy.Decoding())) // a ceiling can name any metric
	build := f.input.load(s, paths)
	f.policy.Targets = f.input.targets
	return &listedit.Evidence{Report: build, Policy: f.policy}, gate.InputGaps(build, f.policy)
}

var errIncomplete = errors.New("the list is left as it is, because kernels may be missing from the input")

// loadWhole is like load, for a command that edits.
func (f *evidenceFlags) loadWhole(s cli.Streams, paths []string) (*listedit.Evidence, error) {
	if err := f.input.validate(paths); err != nil {
		return nil, err
	}
	evidence, gaps := f.load(s, paths)
	render.Problems(s.Err, evidence.Report.Warnings, gaps, cli.StyleOf(s.Err))
	if len(gaps) > 0 {
		return nil, errIncomplete
	}
	return evidence, nil
}

// editFlags are the flags of a command that changes a list.
type editFlags struct {
	dryRun bool
	output cli.Output
}

func (f *editFlags) declare(flags *pflag.FlagSet) {
	declareDryRun(flags, &f.dryRun)
	f.output.Declare(flags, cli.Table, cli.Markdown, cli.JSON)
}

func declareDryRun(flags *pflag.FlagSet, p *bool) {
	flags.BoolVarP(p, "dry-run", "n", false, "show the change as a diff, and leave the list as it is")
}

// apply reads the whole build, lets change edit the list by it, saves the list and prints the summary.
func (f *editFlags) apply(s cli.Streams, list *ignorelist.List, build *evidenceFlags, inputs []string, change func(*listedit.Outcome, *listedit.Evidence) error) error {
	evidence, err := build.loadWhole(s, inputs)
	if err != nil {
		return err
	}
	outcome, err := f.edit(list, build, func(o *listedit.Outcome) error {
		if err := change(o, evidence); err != nil {
			return err
		}
		return f.replace(o)
	})
	if err != nil {
		return err
	}
	return f.report(s, outcome)
}

// edit calls change while no other command can edit the list. It first reads the list again, as
// another may have changed it while the build was read.
func (f *editFlags) edit(list *ignorelist.List, build *evidenceFlags, change func(*listedit.Outcome) error) (*listedit.Outcome, error) {
	defer files.Lock(list.Name())()
	if isReplaced(list) {
		var err error
		if list, err = listedit.Open(list.Name(), build.options()); err != nil {
			return nil, err
		}
	}
	outcome := listedit.Begin(list, build.input.enums)
	return outcome, change(outcome)
}

// isReplaced reports whether the list's file now holds something else. A pipe cannot be read twice.
func isReplaced(list *ignorelist.List) bool {
	if info, err := os.Stat(list.Name()); err != nil || !info.Mode().IsRegular() {
		return false
	}
	data, err := listedit.ReadFile(list.Name())
	return err != nil || !bytes.Equal(data, list.Bytes())
}

// save is replace for a caller that does not hold the list's lock.
func (f *editFlags) save(o *listedit.Outcome) error {
	defer files.Lock(o.After.Name())()
	return f.replace(o)
}

// replace writes the edited list, unless its file has changed since it was read.
func (f *editFlags) replace(o *listedit.Outcome) error {
	if _, err := os.Stat(o.After.Name()); f.dryRun || !o.Changed() && err == nil {
		return nil
	}
	if isReplaced(o.Before) {
		return fmt.Errorf("%s: the list was changed while this command ran, and is left as it is; run the command again", o.Before.Name())
	}
	return files.WriteBytes(o.After.Name(), o.After.Bytes())
}

func (f *editFlags) report(s cli.Streams, o *listedit.Outcome) error {
	o.Warnings = append(o.Warnings, gate.ListWarnings(o.After)...)
	var diffErr error
	if f.dryRun {
		w := f.output.Aside(s)
		diffErr = render.Patch(w, o.Before.Name(), o.Before.String(), o.After.String(), cli.StyleOf(w))
	}

	write := func(w io.Writer, format string, _ render.Style) error {
		switch format {
		case cli.JSON:
			return render.ChangesJSON(w, o)
		case cli.Markdown:
			return render.ChangesMarkdown(w, o)
		}
		return render.Changes(w, o)
	}
	err := cmp.Or(f.output.WriteAll(s, write), cli.StdoutError(diffErr))
	render.Problems(s.Err, o.Warnings, nil, cli.StyleOf(s.Err))
	return err
}

func declareAddition(flags *pflag.FlagSet, a *listedit.Addition) {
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

// openList opens the LIST that a command's arguments start with, and returns the rest of them.
func (f *evidenceFlags) openList(args []string, output *cli.Output, open func(string, ignorelist.Options) (*ignorelist.List, error)) (_ *ignorelist.List, rest []string, err error) {
	if len(args) == 0 {
		return nil, nil, errNoList
	}
	if err := output.Validate(args); err != nil {
		return nil, nil, err
	}
	list, err := open(args[0], f.options())
	f.policy.Lists = []*ignorelist.List{list} // for how much is decoded
	return list, args[1:], err
}

var errNoList = cli.Usagef("no list: name its file")

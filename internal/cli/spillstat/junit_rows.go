package spillstat

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/read/input"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics"
)

var rowsCommand = cli.Command{
	Name: "junit rows", Arguments: "--junit FILE", Summary: "print a test report as result rows, each with its tier",
	About: `Print one row for each case of a JUnit report:

  ROCKE_RESULT|group|subtest|status|message|tier

The status is 0, 1 or Check. A skip for want of a GPU is Check, and one for want of
the toolchain is 1. Trouble with the report or its evidence is a red row in the group
setup. The exit status is 0 whenever rows were printed. If ROCKE_ROW_LOG names a
file, rows are also appended to it.

Tiers, strongest first: compiler, compiler-capable, unmeasured, harness, logic.`,
	Examples: `  spillstat junit rows --junit junit.xml --relevance relevance.json --group-default pytest
  spillstat junit rows --junit ctest.xml --flat-group --relevance-default compiler --fail-on-red`,
	Setup: func(flags *pflag.FlagSet) cli.Runner {
		o := &rowsOptions{}
		c := &o.converter
		flags.StringVar(&o.report, "junit", "", "convert the report in `FILE`")
		flags.StringVar(&c.Group, "group-default", "tests", "put cases with no classname in `GROUP`")
		flags.BoolVar(&c.Flat, "flat-group", false, "put every case in that group")
		flags.StringVar(&o.manifest, "relevance", "", "take tiers from the plugin's `MANIFEST`")
		tierVar(flags, &c.Default, "relevance-default", "give a case with no evidence `TIER`, not unmeasured")
		tierVar(flags, &c.Floor, "relevance-floor", "give a case that ran at least `TIER`")
		flags.StringVar(&c.Flavor, "toolchain-flavor", "", "take datalayout drift under another IR `FLAVOR` for no verdict")
		flags.StringVar(&c.Datalayout, "toolchain-datalayout", "", "add `TEXT` to such a row")
		flags.StringVar(&c.Flavor, "cod-flavor", "", "the same as --toolchain-flavor `FLAVOR`")
		flags.StringVar(&c.Datalayout, "cod-datalayout", "", "the same as --toolchain-datalayout `TEXT`")
		flags.StringVar(&o.rules, "rules", "", "score skips by `FILE`; spillstat junit rules prints the default")
		flags.BoolVar(&o.failOnRed, "fail-on-red", false, "exit 1 if any row is red")
		cli.DeclarePrefix(flags, &c.RowPrefix)
		return o.run
	},
}

func tierVar(flags *pflag.FlagSet, p *junit.Tier, name, usage string) {
	flags.Func(name, usage, func(text string) error {
		*p = junit.Tier(text)
		if text == "" || p.Valid() {
			return nil
		}
		var names []string
		for _, tier := range junit.Tiers() {
			names = append(names, string(tier))
		}
		return errors.New("must be " + phrase.OneOf(names) + phrase.Hint(text, names))
	})
}

type rowsOptions struct {
	converter               junit.Converter
	report, manifest, rules string
	failOnRed               bool
}

func (o *rowsOptions) run(s cli.Streams, args []string) (int, error) {
	c := &o.converter
	if o.report == "" || len(args) > 0 {
		return 0, cli.Usagef("name one report, with --junit")
	}
	if o.rules != "" {
		f, name, err := input.Open(o.rules, s.In)
		if err != nil {
			return 0, err
		}
		defer f.Close()
		if c.Rules, err = junit.ReadRules(f, name); err != nil {
			return 0, err
		}
	}
	if o.manifest != "" {
		c.Manifest = new(junit.Manifest)
		c.ManifestError = c.Manifest.ReadFile(o.manifest)
	}

	var report io.Reader
	if f, _, err := input.Open(o.report, s.In); err == nil {
		defer f.Close()
		report = f
	} else {
		report = unreadable{err}
	}
	status := cli.Fine
	var text strings.Builder
	for _, row := range c.Rows(report, o.report) {
		text.WriteString(row.Line(c.RowPrefix))
		if row.Status == junit.Red && o.failOnRed {
			status = cli.Findings
		}
	}
	cli.AppendToRowLog(text.String())
	_, err := fmt.Fprint(s.Out, text.String())
	return status, cli.StdoutError(err)
}

// unreadable stands for a report that cannot be opened, which is a row like any other.
type unreadable struct{ err error }

func (u unreadable) Read([]byte) (int, error) {
	gap, _ := errors.AsType[metrics.Gap](u.err)
	return 0, errors.New(gap.Cause)
}

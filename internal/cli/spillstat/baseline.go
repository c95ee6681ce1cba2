package spillstat

import (
	"bufio"
	"fmt"
	"os"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/base/files"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/base/textenc"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/read/input"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/report"
)

// baselineFlags are those of check for an earlier build.
type baselineFlags struct {
	gate.Baseline
	update bool
}

func (f *baselineFlags) declare(flags *pflag.FlagSet) {
	f.Missing = diff.Defaults().Missing
	flags.StringVar(&f.Name, "baseline", "", "excuse what broke a rule in `REPORT`, unless it got worse; may be REF:PATH")
	flags.BoolVar(&f.update, "update-baseline", false, "tighten the baseline to what got better; never loosen it")
	declareMissing(flags, &f.Missing)
}

func (f *baselineFlags) validate(paths []string) error {
	switch {
	case f.update && f.Name == "":
		return cli.Usagef("--update-baseline needs --baseline REPORT")
	case f.Name == input.Stdin:
		return cli.Usagef("the baseline must be a file or REF:PATH")
	case f.update && cli.RefuseOverwrite(f.Name, paths) != nil:
		return cli.Usagef("the baseline %s is also an input", f.Name)
	}
	return nil
}

// load returns nil if there is no baseline. It keeps every target, so that an update does.
func (f *baselineFlags) load(s cli.Streams) (_ *gate.Baseline, err error) {
	switch {
	case f.Name == "":
		return nil, nil
	case f.update:
		f.Report, err = readPlainReport(f.Name)
	default:
		if f.Report = new(inputFlags).load(s, []string{f.Name}); len(f.Kernels) == 0 && len(f.Gaps) > 0 {
			err = f.Gaps[0]
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the baseline: %w; spillstat scan INPUT -o FILE.json stores one", err)
	}
	return &f.Baseline, nil
}

// readPlainReport refuses anything that writing a report would destroy.
func readPlainReport(path string) (*report.Report, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	stored, err := report.Read(textenc.Decode(bufio.NewReader(file)), path)
	if err != nil {
		return nil, fmt.Errorf("only a plain stored report can be updated: %w", err)
	}
	return stored, nil
}

// store writes the tightened baseline, if that was asked for.
func (f *baselineFlags) store(s cli.Streams, res *gate.Result, rules []rule.Rule) error {
	if !f.update {
		return nil
	}
	r, news := res.Ratchet(rules), "unchanged"
	if r.Changed() {
		r.Report.Enums = res.Enums
		if err := files.Write(f.Name, r.Report.Write); err != nil {
			return err
		}
		news = fmt.Sprintf("%s tightened, %d renamed, %d dropped", phrase.Count(r.Tightened, "kernel"), r.Renamed, r.Dropped)
	} else if r.Report == nil {
		news += ", because evidence is missing"
	}
	fmt.Fprintf(s.Err, "%s: %s\n", render.Text(f.Name), news)
	return nil
}

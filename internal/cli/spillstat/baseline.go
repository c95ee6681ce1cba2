package spillstat

import (
	"bufio"
	"fmt"
	"io"
	"os"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/base/files"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/base/textenc"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/read/input"
	"github.com/spillstat/spillstat/internal/read/walk"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// This file holds what check does with an earlier build.

func (o *checkOptions) declareBaseline(flags *pflag.FlagSet) {
	flags.StringVar(&o.settings.BaselinePath, "baseline", "", "excuse what broke a rule in `REPORT`, unless it got worse; may be REF:PATH")
	flags.BoolVar(&o.updateBaseline, "update-baseline", false, "tighten the baseline to what got better; never loosen it")
	cli.DeclareMissing(flags, &o.settings.Missing)
}

func (o *checkOptions) validateBaseline(inputs []string) error {
	switch path := o.settings.BaselinePath; {
	case o.against != "" && path != "":
		return cli.Usagef("--against replaces a baseline, so give only one; --baseline '' drops that of spillstat.toml")
	case o.updateBaseline && path == "":
		return cli.Usagef("--update-baseline needs --baseline REPORT")
	case o.updateBaseline && o.filters != nil:
		return cli.Usagef("--update-baseline needs the whole build, so it cannot go with --filter")
	case path == input.Stdin:
		return cli.Usagef("the baseline must be a file or REF:PATH")
	case o.updateBaseline && cli.RefuseOverwrite(path, inputs) != nil:
		return cli.Usagef("the baseline %s is also an input", path)
	}
	return nil
}

// readBaseline keeps every target, so that an update does.
func (o *checkOptions) readBaseline(s cli.Streams, path string) *report.Report {
	if !o.updateBaseline {
		var whole inputFlags
		whole.need(o.settings.Decoding())
		return o.input.stateLaunches(whole.load(s, []string{path}))
	}
	stored, err := readPlainReport(path)
	if err != nil {
		return &report.Report{Gaps: []metrics.Gap{{Cause: err.Error()}}}
	}
	return o.input.stateLaunches(stored)
}

// readPlainReport refuses anything that writing a report would destroy.
func readPlainReport(path string) (*report.Report, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text := io.NopCloser(file)
	if cli.IsCompressed(path) {
		text, err = walk.Decompress(file)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: cannot decompress: %w", path, err)
	}
	defer text.Close()
	stored, err := report.Read(textenc.Decode(bufio.NewReader(text)), path)
	if err != nil {
		return nil, fmt.Errorf("only a plain stored report can be updated: %w", err)
	}
	return stored, nil
}

// storeBaseline writes the tightened baseline, if that was asked for.
func (o *checkOptions) storeBaseline(s cli.Streams, build *report.Report, limits gate.Policy) error {
	if !o.updateBaseline {
		return nil
	}
	r, err := tightenBaseline(build, limits)
	if err != nil {
		return err
	}
	news := "unchanged"
	if r.Changed() {
		news = fmt.Sprintf("%s tightened, %d renamed, %d dropped", phrase.Count(r.Tightened, "kernel"), r.Renamed, r.Dropped)
	} else if r.Report == nil {
		news += ", because evidence is missing"
	}
	fmt.Fprintf(s.Err, "%s: %s\n", render.Text(limits.Baseline.Name), news)
	return nil
}

// tightenBaseline updates the baseline's file while no other command can. It reads the file again,
// as the check of another target may have updated it while this build was read.
func tightenBaseline(build *report.Report, limits gate.Policy) (*gate.Ratchet, error) {
	latest := *limits.Baseline
	defer files.Lock(latest.Name)()
	stored, err := readPlainReport(latest.Name)
	if err != nil {
		return nil, err
	}
	latest.Report, limits.Baseline = stored, &latest
	r := gate.Check(build, limits).Ratchet()
	if !r.Changed() {
		return r, nil
	}
	r.Report.Enums = build.Enums
	return r, cli.WriteFile(latest.Name, r.Report.Write)
}

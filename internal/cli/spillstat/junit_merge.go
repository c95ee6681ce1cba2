package spillstat

import (
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/base/files"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/read/input"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/junit"
)

var mergeCommand = cli.Command{
	Name: "junit merge", Arguments: "FILE... -o OUT", Summary: "join test reports into one",
	About: `Join JUnit reports or result rows into one report, with recomputed totals and
nothing lost. Failing tests do not change the exit status. It is 2 if results may be
missing, and the merged report then has an errored case that says so. A FILE is
any that junit summary takes, such as a folder or an archive of shards.`,
	Examples: `  spillstat junit merge shard-*.xml --expect 4 -o junit.xml
  spillstat junit merge first.xml retry.xml --reruns --relevance relevance.json -o junit.xml`,
	Setup: func(flags *pflag.FlagSet) cli.Runner {
		o := &mergeOptions{}
		flags.StringVarP(&o.out, "output", "o", "", "write to `OUT`, not standard output")
		flags.BoolVar(&o.merge.Reruns, "reruns", false, "let a test in a later file replace the same test in an earlier one")
		cli.CountVar(flags, &o.expect, "expect", 1, "take fewer than `N` files for a shard that never reported")
		o.tests.declare(flags)
		return o.run
	},
}

type mergeOptions struct {
	tests  testFlags
	merge  junit.Merge
	out    string
	expect int
}

func (o *mergeOptions) validate(paths []string) error {
	if len(paths) == 0 && o.expect == 0 {
		return cli.Usagef("no input: name the reports to merge")
	}
	seen := map[time.Time][]os.FileInfo{}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && slices.ContainsFunc(seen[info.ModTime()], func(other os.FileInfo) bool { return os.SameFile(info, other) }) {
			return cli.Usagef("%s is given twice", path)
		} else if err == nil {
			seen[info.ModTime()] = append(seen[info.ModTime()], info)
		}
	}
	return cli.RefuseOverwrite(o.out, slices.Concat(paths, o.tests.manifests))
}

func (o *mergeOptions) run(s cli.Streams, paths []string) (int, error) {
	if err := o.validate(paths); err != nil {
		return 0, err
	}
	reader, gaps := o.tests.reader()
	o.merge.Reader = reader
	for _, gap := range gaps {
		o.merge.AddGap(gap)
	}
	all := input.Merge(&o.merge, paths, s.In, o.expect)
	all.Gaps = slices.Concat(gaps, all.Gaps)

	var counts junit.Counts
	write := func(w io.Writer) (err error) {
		counts, err = o.merge.Write(w)
		return err
	}
	var err error
	if o.out == "" || o.out == input.Stdin {
		err = cli.StdoutError(write(s.Out))
	} else if err = files.Write(o.out, write); err == nil {
		_, err = fmt.Fprintf(s.Out, "%s: %s\n", render.Text(o.out), render.TestCounts(counts))
		err = cli.StdoutError(err)
	}
	render.Problems(s.Err, all.Warnings, all.Gaps, cli.StyleOf(s.Err))
	if len(all.Gaps) > 0 {
		return cli.CannotTell, err
	}
	return cli.Fine, err
}

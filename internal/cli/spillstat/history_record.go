package spillstat

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/internal/repo/git"
	"github.com/spillstat/spillstat/internal/repo/history"
	"github.com/spillstat/spillstat/internal/repo/provenance"
	"github.com/spillstat/spillstat/metrics"
)

var recordCommand = cli.Command{
	Name: "history record", Arguments: "INPUT...", Summary: "store a build's report for a commit, in git notes",
	About: `Store the report of a build for a commit, in git notes under
` + history.Ref + `. The work tree is not touched, and nothing is pushed.

Each target is a part of its own, so the jobs of a matrix add up. Jobs that
share a target each need a --job. The exit status is 2, and nothing is stored,
if kernels may be missing, the checkout has uncommitted changes, or the record
would take the place of one that may be another job's.

` + aboutInputs,
	Examples: `  spillstat history record build/
  spillstat history record metrics.log --target gfx908 --commit v1.2
  git push origin ` + history.Ref,
	Setup: func(flags *pflag.FlagSet) cli.Runner {
		o := &recordOptions{}
		flags.StringVar(&o.commit, "commit", "HEAD", "store the report for the commit `REF`")
		flags.BoolVar(&o.allowDirty, "allow-dirty", false, "record although there are uncommitted changes, and mark the record")
		flags.StringVar(&o.job, "job", "", "keep this build apart from others for the same target, under `NAME`")
		flags.BoolVar(&o.replace, "replace", false, "take the place of an earlier record, even one of another build")
		cli.DeclareRules(flags, &o.policy)
		flags.StringArrayVar(&o.labels.Labels, "label", nil, "record `KEY=VALUE` in the report; may repeat")
		cli.Implied(flags, "code", "max", "min")
		o.input.declare(flags)
		o.output.Declare(flags, cli.Table, cli.JSON)
		return o.run
	},
}

type recordOptions struct {
	commit     string
	job        string
	allowDirty bool
	replace    bool
	policy     gate.Policy
	labels     provenance.Request
	input      inputFlags
	output     cli.Output
}

// openClone returns the repository around the working folder.
func openClone() (git.Repo, error) {
	repo, err := git.Open(".")
	if err != nil {
		return repo, fmt.Errorf("history is kept in git, and the working folder is in no clone: %w", err)
	}
	return repo, nil
}

func (o *recordOptions) run(s cli.Streams, paths []string) (int, error) {
	labels, labelsErr := o.labels.Read()
	repo, repoErr := openClone()
	if err := cmp.Or(o.input.validate(paths), o.output.Validate(paths), labelsErr, repoErr); err != nil {
		return 0, err
	}
	commit, ok := repo.Resolve(o.commit)
	if !ok {
		return 0, fmt.Errorf("this clone has no commit %s; %s", o.commit, git.HowToFetch)
	}

	o.input.need(metrics.DecodeDigests)
	build := o.input.load(s, paths)
	provenance.Record(build, labels)
	gaps := build.Gaps
	o.policy.Targets = o.input.targets
	if len(build.Tests) == 0 || len(o.policy.MinKernels) > 0 {
		gaps = gate.InputGaps(build, o.policy)
	}
	render.Problems(s.Err, build.Warnings, gaps, cli.StyleOf(s.Err))
	if len(gaps) > 0 {
		return 0, errors.New("nothing is recorded, because kernels may be missing from the input")
	}
	changed, err := history.Uncommitted(repo, build, commit)
	if err != nil {
		return 0, err
	}
	if changed != "" && !o.allowDirty {
		return 0, metrics.Gap{Cause: "nothing is recorded, because " + changed + " has uncommitted changes", Cure: "commit them, or insist with --allow-dirty"}
	}

	parts, replaced, err := history.Add(repo, commit, history.Build{Report: build, Job: o.job, Dirty: changed != "", Replace: o.replace})
	if err != nil {
		return 0, err
	}
	err = o.output.WriteAll(s, func(w io.Writer, format string, _ render.Style) error {
		if format == cli.JSON {
			return render.RecordedJSON(w, commit, parts, replaced, build.Warnings)
		}
		return render.Recorded(w, commit, parts, replaced)
	})
	return cli.Fine, err
}

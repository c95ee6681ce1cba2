package spillstat

import (
	"cmp"
	"io"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/internal/repo/provenance"
)

var containsCommand = cli.Command{
	Name: "contains", Arguments: "REPORT COMMIT", Summary: "say whether a fix is in a build",
	About: `Say whether the build of a report has a commit: in its history or a submodule's,
as a cherry-pick, or as a carried patch. Carried patches that the pinned commits
have already are named too. The report must come from scan --source.

--repo is a clone of the project, with COMMIT in it or in one of its submodules,
or a clone of a submodule's upstream. Nothing is fetched.

The exit status is 0 if the build has the commit, 1 if it does not or it was
reverted, and 2 if the clone or the report cannot tell.`,
	Examples: `  spillstat contains nightly.json 4f2a9c1
  spillstat contains nightly.json 4f2a9c1 --repo ../llvm-project --format json`,
	Setup: func(flags *pflag.FlagSet) cli.Runner {
		o := &containsOptions{}
		flags.StringVar(&o.repo, "repo", ".", "look for the commit in the clone at `DIR`")
		o.output.Declare(flags, cli.Table, cli.JSON)
		return o.run
	},
}

type containsOptions struct {
	repo   string
	output cli.Output
}

func (o *containsOptions) run(s cli.Streams, args []string) (int, error) {
	if len(args) != 2 {
		return 0, cli.Usagef("give a report and a commit")
	}
	var input inputFlags
	if err := cmp.Or(input.validate(args[:1]), o.output.Validate(args[:1])); err != nil {
		return 0, err
	}
	// A gap may be a job whose report is lost, and whose source was another.
	build := input.load(s, args[:1])
	result := &provenance.Result{Verdict: rule.Unknown, Gaps: build.Gaps}
	if len(build.Gaps) == 0 {
		result = provenance.Contains(build.Provenance, args[1], o.repo)
	}
	err := o.output.WriteAll(s, func(w io.Writer, format string, style render.Style) error {
		if format == cli.JSON {
			return render.ContainsJSON(w, result)
		}
		return render.Contains(w, result, style)
	})
	render.Problems(s.Err, result.Warnings, result.Gaps, cli.StyleOf(s.Err))
	return cli.StatusOf(result.Verdict), err
}

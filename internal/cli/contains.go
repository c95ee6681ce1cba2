package cli

import (
	"cmp"
	"io"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/gate"
	"github.com/spillstat/spillstat/internal/provenance"
	"github.com/spillstat/spillstat/internal/render"
)

var containsCommand = command{
	name: "contains", arguments: "REPORT COMMIT", summary: "say whether a fix is in a build",
	about: `Say whether the build of a report has a commit: in its history or a submodule's,
as a cherry-pick, or as a carried patch. Carried patches that the pinned commits
have already are named too. The report must come from scan --source.

--repo is a clone of the project, with COMMIT in it or in one of its submodules,
or a clone of a submodule's upstream. Nothing is fetched.

The exit status is 0 if the build has the commit, 1 if it does not or it was
reverted, and 2 if the clone or the report cannot tell.`,
	examples: `  spillstat contains nightly.json 4f2a9c1
  spillstat contains nightly.json 4f2a9c1 --repo ../llvm-project --format json`,
	setup: func(flags *pflag.FlagSet) runner {
		o := &containsOptions{}
		flags.StringVar(&o.repo, "repo", ".", "look for the commit in the clone at `DIR`")
		o.output.declare(flags, formatTable, formatJSON)
		return o.run
	},
}

type containsOptions struct {
	repo   string
	output outputFlags
}

func (o *containsOptions) run(s Streams, args []string) (int, error) {
	if len(args) != 2 {
		return 0, usagef("give a report and a commit")
	}
	var input inputFlags
	if err := cmp.Or(input.validate(args[:1]), o.output.validate(args[:1])); err != nil {
		return 0, err
	}
	// A gap may be a job whose report is lost, and whose source was another.
	build := input.load(s, args[:1])
	result := &provenance.Result{Verdict: gate.Unknown, Gaps: build.Gaps}
	if len(build.Gaps) == 0 {
		result = provenance.Contains(build.Provenance, args[1], o.repo)
	}
	err := o.output.writeAll(s, func(w io.Writer, format string, style render.Style) error {
		if format == formatJSON {
			return render.ContainsJSON(w, result)
		}
		return render.Contains(w, result, style)
	})
	render.Problems(s.Err, result.Warnings, result.Gaps, styleOf(s.Err))
	return exitStatus(result.Verdict), err
}

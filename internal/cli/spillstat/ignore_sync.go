package spillstat

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/ignorelist"
	"github.com/spillstat/spillstat/internal/base/files"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/judge/listedit"
)

var syncCommand = cli.Command{
	Name: "ignore sync", Arguments: "LIST --upstream SRC", Summary: "merge upstream's changes into a fork's list",
	About: `Merge upstream's additions and removals into a fork's list. The fork's own entries
and removals stay. A SRC is a file, or REF:PATH in the local git repository.

Without --base, the base is the newer of LIST.upstream, which each sync writes,
and git's merge base. With neither, nothing is removed. The exit status is 1 if a conflict
or a failing kernel is left, or with --check if the list has drifted. It is 2 if a
kernel cannot be judged, or if the clone lacks history that could show drift.

` + aboutLists,
	Examples: `  spillstat ignore sync spills.txt --upstream upstream/main:spills.txt
  spillstat ignore sync spills.txt --upstream theirs.txt --check
  spillstat ignore sync spills.txt --upstream theirs.txt --evidence metrics.log --add --reason 'our kernels' -o summary.md`,
	Setup: func(flags *pflag.FlagSet) cli.Runner {
		o := &syncOptions{}
		flags.StringVar(&o.upstream, "upstream", "", "take upstream's list from `SRC`")
		flags.StringVar(&o.base, "base", "", "take `SRC` as the list that both sides started with")
		flags.StringArrayVar(&o.inputs, "evidence", nil, "keep what the build in `INPUT`... still needs, and list what still fails")
		flags.BoolVar(&o.add, "add", false, "add the kernels that still fail; needs --reason")
		declareAddition(flags, &o.addition)
		flags.Func("prefer", "settle conflicts for `SIDE`: fork or upstream", func(side string) error {
			o.prefer = map[string]ignorelist.Side{"fork": ignorelist.Fork, "upstream": ignorelist.Upstream}[side]
			if o.prefer == ignorelist.Neither {
				return errors.New("must be fork or upstream")
			}
			return nil
		})
		cli.Choices(flags, "prefer", "fork", "upstream")
		flags.BoolVar(&o.check, "check", false, "like --dry-run, and exit 1 if the list would change")
		o.build.declare(flags)
		o.edit.declare(flags)
		return o.run
	},
}

type syncOptions struct {
	upstream, base string
	inputs         []string
	add, check     bool
	addition       listedit.Addition
	prefer         ignorelist.Side
	build          evidenceFlags
	edit           editFlags
}

func (o *syncOptions) validate(args []string) error {
	hasReason := strings.TrimSpace(o.addition.Reason) != ""
	switch {
	case len(args) == 0:
		return errNoList
	case o.upstream == "":
		return cli.Usagef("name upstream's list with --upstream")
	case len(args) > 1 && len(o.inputs) == 0:
		return cli.Usagef("only one list can be synced; a build goes after --evidence")
	case o.add && (!hasReason || len(o.inputs) == 0):
		return cli.Usagef("--add needs --evidence and --reason")
	case !o.add && (hasReason || o.addition.Expires != ""):
		return cli.Usagef("--reason and --expires need --add")
	}
	o.inputs = append(o.inputs, args[1:]...) // --evidence a.log b.log
	return o.edit.output.Validate(slices.Concat([]string{args[0], o.upstream, o.base}, o.inputs))
}

func (o *syncOptions) run(s cli.Streams, args []string) (int, error) {
	if err := o.validate(args); err != nil {
		return 0, err
	}
	sources := listedit.Sources{Path: args[0], Options: o.build.options()}
	list, listErr := listedit.Open(sources.Path, sources.Options)
	upstream, upstreamErr := sources.ReadUpstream(o.upstream)
	err := cmp.Or(listErr, upstreamErr)
	if err != nil {
		return 0, err
	}

	syncing := listedit.Syncing{Upstream: upstream, Prefer: o.prefer, Now: o.build.policy.Now}
	if len(o.inputs) > 0 {
		o.build.policy.Lists = []*ignorelist.List{list, upstream} // for how much is decoded
		if syncing.Evidence, err = o.build.loadWhole(s, o.inputs); err != nil {
			return 0, err
		}
	}
	if o.add {
		o.addition.Targets = o.build.input.targets
		syncing.Add = &o.addition
	}
	o.edit.dryRun = o.edit.dryRun || o.check
	outcome, err := o.edit.edit(list, &o.build, func(outcome *listedit.Outcome) error { return o.merge(outcome, sources, syncing) })
	if err != nil {
		return 0, err
	}
	err = o.edit.report(s, outcome)
	switch {
	case outcome.Count(listedit.Conflict)+outcome.Count(listedit.Failing) > 0 || o.check && outcome.Changed():
		return cli.Findings, err
	case o.check && outcome.Unsure != nil:
		return cli.CannotTell, cmp.Or(err, outcome.Unsure)
	case outcome.Unjudged > 0:
		return cli.CannotTell, cmp.Or(err, errors.New(phrase.Count(outcome.Unjudged, "kernel")+" could not be judged; spillstat check says why"))
	}
	return cli.Fine, err
}

// merge syncs the list, and saves it with the base of the next sync.
func (o *syncOptions) merge(outcome *listedit.Outcome, sources listedit.Sources, syncing listedit.Syncing) (err error) {
	syncing.Base, syncing.Last, err = sources.Base(o.base, o.upstream)
	if err != nil {
		return err
	}
	if o.base == "" {
		syncing.Interim, syncing.Hidden = sources.Interim(o.upstream, syncing.Last)
	}
	nextBase, err := outcome.Sync(syncing)
	if err != nil || o.edit.dryRun {
		return err
	}
	// The list goes first: if the state is then lost, the next sync repeats this one.
	if err := o.edit.replace(outcome); err != nil {
		return err
	}
	state := sources.State(nextBase, o.upstream)
	recorded, _ := listedit.ReadFile(sources.StatePath()) // one that cannot be read is replaced
	if bytes.Equal(state, bytes.ReplaceAll(recorded, []byte("\r"), nil)) {
		return nil
	}
	return files.WriteBytes(sources.StatePath(), state)
}

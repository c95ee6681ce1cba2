package spillstat

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/ignorelist"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/judge/listedit"
)

var syncCommand = cli.Command{
	Name: "ignore sync", Arguments: "LIST --upstream SRC", Summary: "merge upstream's changes into a fork's list",
	About: `Merge upstream's additions and removals into a fork's list. The fork's own entries
and removals stay. A SRC is a file, or REF:PATH in the local git repository.

Without --base, the base is LIST.upstream, which each sync writes; else git's merge
base; else there is none, and nothing is removed. The exit status is 1 if a conflict
or a failing kernel is left, or with --check if the list has drifted.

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
			if o.prefer = map[string]ignorelist.Side{"fork": ignorelist.Fork, "upstream": ignorelist.Upstream}[side]; o.prefer == ignorelist.Neither {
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

func (o *syncOptions) validate(path string, more []string) error {
	hasReason := strings.TrimSpace(o.addition.Reason) != ""
	switch {
	case o.upstream == "":
		return cli.Usagef("name upstream's list with --upstream")
	case len(more) > 0 && len(o.inputs) == 0:
		return cli.Usagef("only one list can be synced; a build goes after --evidence")
	case o.add && (!hasReason || len(o.inputs) == 0):
		return cli.Usagef("--add needs --evidence and --reason")
	case !o.add && (hasReason || o.addition.Expires != ""):
		return cli.Usagef("--reason and --expires need --add")
	}
	o.inputs = append(o.inputs, more...) // --evidence a.log b.log
	return o.edit.output.Validate(slices.Concat([]string{path, o.upstream, o.base}, o.inputs))
}

func (o *syncOptions) run(s cli.Streams, args []string) (int, error) {
	path, more, err := splitList(args)
	if err := cmp.Or(err, o.validate(path, more)); err != nil {
		return 0, err
	}
	sources := listedit.Sources{Path: path, Options: o.build.options()}
	list, listErr := listedit.Open(path, sources.Options)
	upstream, upstreamErr := sources.Read(o.upstream)
	if errors.Is(upstreamErr, os.ErrNotExist) && !strings.Contains(o.upstream, ":") {
		upstreamErr = fmt.Errorf("%w; a list in git is REF:PATH, such as upstream/main:spills.txt", upstreamErr)
	}
	base, baseErr := sources.Base(o.base, o.upstream)
	if err := cmp.Or(listErr, upstreamErr, baseErr); err != nil {
		return 0, err
	}

	syncing := listedit.Syncing{Base: base, Upstream: upstream, Prefer: o.prefer, Now: o.build.policy.Now}
	if len(o.inputs) > 0 {
		if syncing.Evidence, err = o.build.loadWhole(s, o.inputs); err != nil {
			return 0, err
		}
	}
	if o.addition.Targets = o.build.input.targets; o.add {
		syncing.Add = &o.addition
	}
	// If the last sync took in this very upstream, what differs now is the fork's doing.
	recorded, _ := listedit.ReadFile(sources.StatePath()) // as a base it has been read; otherwise it is replaced
	if recorded = bytes.ReplaceAll(recorded, []byte("\r"), nil); bytes.Equal(recorded, listedit.State(upstream.Entries())) {
		syncing.Prefer = cmp.Or(syncing.Prefer, ignorelist.Fork)
	}
	outcome := listedit.Begin(list, o.build.input.enums)
	nextBase, err := outcome.Sync(syncing)
	if err != nil {
		return 0, err
	}

	// The list goes first: if the state is then lost, the next sync repeats this one.
	o.edit.dryRun = o.edit.dryRun || o.check
	if err := o.edit.save(outcome); err != nil {
		return 0, err
	}
	if state := listedit.State(nextBase); !o.edit.dryRun && !bytes.Equal(state, recorded) {
		err = writeFile(sources.StatePath(), state)
	}
	err = cmp.Or(err, o.edit.report(s, outcome))
	switch {
	case outcome.Count(listedit.Conflict)+outcome.Count(listedit.Failing) > 0 || o.check && outcome.Changed():
		return cli.Findings, err
	case o.check && outcome.Unsure:
		return cli.CannotTell, cmp.Or(err, errors.New("with no base, entries that upstream lacks may be the fork's own or may have drifted"))
	}
	return cli.Fine, err
}

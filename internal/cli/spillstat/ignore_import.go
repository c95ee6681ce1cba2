package spillstat

import (
	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/ignorelist"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/judge/listedit"
	"github.com/spillstat/spillstat/internal/render"
)

var importCommand = cli.Command{
	Name: "ignore import", Arguments: "SCRIPT [LIST]", Summary: "turn a Python script's set into a list",
	About: `Turn the set of names in a Python script into a list, with its comments. The
script is never executed. Without LIST, print the result. A list that exists gains
the entries that it lacks.`,
	Examples: `  spillstat ignore import scripts/hip/gcn-cdna-vgpr-check.py spills.txt
  spillstat ignore import check.py --set KNOWN_SPILLS`,
	Setup: func(flags *pflag.FlagSet) cli.Runner {
		o := &importOptions{edit: editFlags{output: cli.Output{Format: cli.Table}}}
		cli.DeclareSet(flags, &o.list)
		cli.DeclareEnums(flags, &o.list.Enums, new([]string))
		declareDryRun(flags, &o.edit.dryRun)
		return o.run
	},
}

type importOptions struct {
	list ignorelist.Options
	edit editFlags
}

func (o *importOptions) run(s cli.Streams, args []string) (int, error) {
	if len(args) == 0 || len(args) > 2 {
		return 0, cli.Usagef("name one script, and at most one list")
	}
	script, err := listedit.Sources{Options: o.list}.Read(args[0])
	if err != nil {
		return 0, err
	}
	list := &ignorelist.List{}
	if len(args) == 2 {
		if list, err = listedit.OpenOrNew(args[1], ignorelist.Options{}); err != nil {
			return 0, err
		}
	}
	outcome := listedit.Begin(list, o.list.Enums)
	if err := outcome.Import(script); err != nil {
		return 0, err
	}
	outcome.Warnings = gate.ListWarnings(script)
	if len(args) == 2 {
		if err := o.edit.save(outcome); err != nil {
			return 0, err
		}
		return cli.Fine, o.edit.report(s, outcome)
	}
	_, err = s.Out.Write(outcome.After.Bytes())
	render.Problems(s.Err, outcome.Warnings, nil, cli.StyleOf(s.Err))
	return cli.Fine, cli.StdoutError(err)
}

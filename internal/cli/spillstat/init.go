package spillstat

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/base/files"
	"github.com/spillstat/spillstat/internal/base/textenc"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/judge/listedit"
	"github.com/spillstat/spillstat/internal/model/config"
	"github.com/spillstat/spillstat/internal/render"
)

var initCommand = cli.Command{
	Name: "init", Arguments: "INPUT...", Summary: "write a configuration and a list that make today's build pass", NoConfig: true,
	About: `Start checking a project. Write spillstat.toml with the rules, and an ignore list
with each kernel that breaks them today, at today's figures. From then on,
spillstat check fails only on a kernel that is new or has got worse. With no
rule given, it writes the default rules of check, which fail every vector spill
and all scratch traffic in loops.

` + aboutInputs,
	Examples: `  spillstat init build/libkernels.so
  spillstat init metrics.log --max vgpr_spill=0 --min occupancy=2 --ignore ci/spills.txt`,
	Setup: func(flags *pflag.FlagSet) cli.Runner {
		o := &initOptions{addition: listedit.Addition{Reason: "as it was when checking began"}}
		flags.StringVar(&o.listPath, "ignore", "spills.txt", "keep the accepted kernels in `LIST`")
		o.declare(flags)
		return o.run
	},
}

type initOptions struct {
	evidenceFlags
	addition listedit.Addition
	listPath string
}

// existing returns the configuration's text, to which [check] can be added.
func existing() (text []byte, _ textenc.Encoding, _ error) {
	f, err := config.Load(config.FileName)
	if errors.Is(err, fs.ErrNotExist) {
		return []byte("version = 1\n"), textenc.Encoding{}, nil
	} else if err == nil && f.Table("check") != nil {
		err = f.Errorf("check", "checking is set up already; spillstat ignore add accepts more kernels")
	}
	raw, readErr := os.ReadFile(config.FileName)
	return textenc.DecodeBytes(raw), textenc.Sniff(raw), cmp.Or(err, readErr)
}

func (o *initOptions) run(s cli.Streams, paths []string) (int, error) {
	text, encoding, err := existing()
	if err != nil {
		return 0, err
	}
	if err := cli.RefuseOverwrite(o.listPath, paths); err != nil {
		return 0, err
	}
	list, err := listedit.OpenOrNew(o.listPath, o.options())
	if err != nil {
		return 0, err
	}
	evidence, err := o.loadWhole(s, paths)
	if err != nil {
		return 0, err
	}
	o.addition.Targets = o.input.targets
	outcome := listedit.Begin(list, o.input.enums)
	table, err := outcome.Start(evidence, o.addition, o.listPath, o.input.headers)
	if err != nil {
		return 0, err
	}
	if o.list.Set != "" {
		table = fmt.Appendf(table, "set = %q\n", o.list.Set)
	}

	edit := editFlags{output: cli.Output{Format: cli.Table}}
	if err := os.MkdirAll(filepath.Dir(o.listPath), 0o777); err != nil {
		return 0, err
	}
	if err := edit.save(outcome); err != nil {
		return 0, err
	}
	if err := files.WriteBytes(config.FileName, encoding.Encode(string(slices.Concat(text, []byte("\n"), table)))); err != nil {
		return 0, err
	}
	err = edit.report(s, outcome)
	fmt.Fprintln(s.Out, render.Text(fmt.Sprintf("wrote %s and %s; commit both, and run in CI: spillstat check %s", config.FileName, o.listPath, shellquote.Join(paths...))))
	return cli.Fine, err
}

package spillstat

import (
	"time"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/ignorelist"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/judge/policy"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
)

// declareRules adds the flags of every command that judges kernels.
func declareRules(flags *pflag.FlagSet, p *gate.Policy) {
	p.Now = time.Now()
	add := func(isMin bool) func(string) error {
		return func(text string) (err error) {
			p.Rules, err = rule.Append(p.Rules, text, isMin)
			return err
		}
	}
	cli.ListFunc(flags, "max", "fail above `RULE`, such as vgpr_spill=0 or vgpr+agpr=256@gfx90a; may repeat", add(false))
	cli.ListFunc(flags, "min", "fail below `RULE`, such as occupancy=2; may repeat", add(true))
	for _, name := range []string{"max", "min"} {
		var starts []string
		for _, m := range metrics.All() {
			if m.Info().LowerIsWorse == (name == "min") {
				starts = append(starts, m.String()+"=")
			}
		}
		cli.Choices(flags, name, starts...)
	}
	cli.CountVar(flags, &p.MinKernels, "min-kernels", 0, "take fewer than `N` kernels for a partial build")
}

func declareSet(flags *pflag.FlagSet, o *ignorelist.Options) {
	flags.StringVar(&o.Set, "set", "", "in a Python script, use the set `NAME`, not ignored or IGNORED_VGPR")
}

// declareEnums reads each header as the flag is parsed.
func declareEnums(flags *pflag.FlagSet, enums **demangle.Enums, headers *[]string) {
	flags.Func("enums", "show template arguments by the enums of the C or C++ `HEADER`; may repeat", func(path string) error {
		*headers = append(*headers, path)
		if *enums == nil {
			*enums = new(demangle.Enums)
		}
		return policy.ReadHeader(*enums, path)
	})
}

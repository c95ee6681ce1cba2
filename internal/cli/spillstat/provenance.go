package spillstat

import (
	"errors"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/repo/provenance"
)

// declareProvenance offers --label, --source and --patches.
func declareProvenance(flags *pflag.FlagSet, r *provenance.Request) {
	flags.StringArrayVar(&r.Labels, "label", nil, "record `KEY=VALUE` in the report; may repeat")
	flags.Func("source", "record the commit, uncommitted files and submodules of the checkout at `DIR`", func(dir string) error {
		r.Source = dir
		if dir == "" { // from a variable that is not set
			return errors.New("must name a folder")
		}
		return nil
	})
	flags.StringArrayVar(&r.Patches, "patches", nil, "record the patches in `DIR` as applied to the source; may repeat")
}

package spillstat

import (
	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics"
)

// This file holds what the junit commands share.

// testFlags are the flags of a command that reads test reports.
type testFlags struct {
	prefix    string
	manifests []string
}

func (f *testFlags) declare(flags *pflag.FlagSet) {
	f.declareManifests(flags)
	cli.DeclarePrefix(flags, &f.prefix)
}

func (f *testFlags) declareManifests(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.manifests, "relevance", nil, "take tiers and evidence from the plugin's `MANIFEST`; may repeat")
}

// reader reads the manifests. One that is unreadable or incomplete is a gap.
func (f *testFlags) reader() (r junit.Reader, gaps []metrics.Gap) {
	r.RowPrefix = f.prefix
	if len(f.manifests) == 0 {
		return r, nil
	}
	r.Manifest = new(junit.Manifest)
	for _, path := range f.manifests {
		if err := r.Manifest.ReadFile(path); err != nil {
			gaps = append(gaps, metrics.Gap{Cause: err.Error()})
		}
	}
	for _, problem := range r.Manifest.Problems {
		gaps = append(gaps, metrics.Gap{Cause: "the relevance plugin reports: " + problem})
	}
	return r, gaps
}

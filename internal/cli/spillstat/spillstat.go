// Package spillstat is the spillstat command: one file for each command's flags and help.
package spillstat

import (
	"fmt"

	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/metrics"
)

// Program is spillstat.
var Program = cli.Program{
	Name: "spillstat", About: about, Examples: examples, Commands: commands, QuietPipe: true,
	Shared: []cli.Shared{{
		Table: "check", Keys: []string{"max", "min", "min-kernels", "ignore", "set", "target", "enums"},
		Commands: []string{"diff", "ignore add", "ignore prune", "ignore lint", "ignore sync", "history record", "history show"},
	}, {
		Table: "check", Keys: []string{"block-size", "dynamic-shared"},
		Commands: []string{"scan", "explain", "diff", "ignore add", "ignore prune", "ignore lint", "ignore sync"},
	}},
}

var commands = []*cli.Command{
	&initCommand, &checkCommand, &explainCommand, &scanCommand, &diffCommand, &containsCommand,
	{Name: "history", Summary: "keep each commit's report in git, and show which commit moved what"},
	&recordCommand, &showCommand,
	{Name: "ignore", Summary: "keep the lists of accepted kernels: add, prune, lint, sync"},
	&addCommand, &pruneCommand, &lintCommand, &importCommand, &syncCommand, &driverCommand,
	{Name: "junit", Summary: "sum up, merge and convert test reports"},
	&summaryCommand, &mergeCommand, &rowsCommand, &pluginCommand, &rulesCommand,
}

const about = `spillstat finds GPU kernels that spill registers.

Exit status: 0 fine, 1 findings, 2 cannot tell.`

const examples = `  # Compile with -Rpass-analysis=kernel-resource-usage, then:
  make 2>&1 | spillstat check - --tee
  # Or read what was built, with no flag:
  spillstat scan build/libkernels.so --top 20`

const aboutInputs = `An INPUT is a build log (clang -Rpass-analysis=kernel-resource-usage, ptxas -v),
an AMD or NVIDIA binary, a build folder, Triton's cache, an archive or package,
a stored report, or - for standard input. It may be compressed.`

func aboutMetrics() string {
	text := "Metrics:"
	for _, m := range metrics.All() {
		text += fmt.Sprintf("\n  %-18s %s", m, m.Info().Meaning)
	}
	return text
}

package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/metrics"
)

const helpWidth = 80

const overview = `spillstat finds GPU kernels that spill registers.

Usage:
  spillstat COMMAND [flags]
  spillstat COMMAND --help
  spillstat --version

Commands:
%s
Examples:
  # Compile with -Rpass-analysis=kernel-resource-usage, then:
  make 2>&1 | spillstat check - --tee
  # Or read what was built, with no flag:
  spillstat scan build/libkernels.so --top 20

Exit status: 0 fine, 1 findings, 2 cannot tell.
`

const aboutInputs = `An INPUT is a build log (clang -Rpass-analysis=kernel-resource-usage, ptxas -v),
an AMD or NVIDIA binary, a build folder, a wheel, zip or tar archive, a stored
report, or - for standard input. It may be compressed with gzip or zstd.`

// writeOverview lists the commands whose names start with group.
func writeOverview(w io.Writer, group string) error {
	var list, examples strings.Builder
	for _, c := range commands {
		if strings.HasPrefix(c.name, group) {
			fmt.Fprintf(&list, "  %-20s %s\n", c.name, c.summary)
			first, _, _ := strings.Cut(c.examples, "\n")
			fmt.Fprintln(&examples, first)
		}
	}
	text := fmt.Sprintf(overview, list.String())
	if group != "" {
		text = fmt.Sprintf("Usage: spillstat %sCOMMAND [flags]\n\nCommands:\n%s\nExamples:\n%s", group, &list, &examples)
	}
	_, err := io.WriteString(w, text)
	return err
}

func (c *command) writeHelp(w io.Writer, flags *pflag.FlagSet) error {
	const switchSuffix = "[=true|false]" // which nobody needs to type
	usages := strings.ReplaceAll(flags.FlagUsagesWrapped(helpWidth), switchSuffix, strings.Repeat(" ", len(switchSuffix)))
	_, err := fmt.Fprintf(w, "Usage: spillstat %s %s [flags]\n\n%s\n\nFlags:\n%s\nExamples:\n%s\n",
		c.name, c.arguments, c.about, usages, c.examples)
	return err
}

func aboutMetrics() string {
	about := "Metrics:"
	for _, m := range metrics.All() {
		about += fmt.Sprintf("\n  %-14s %s", m, m.Info().Meaning)
	}
	return about
}

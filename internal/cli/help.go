package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mitchellh/go-wordwrap"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const helpWidth = 80

// describe returns cobra's command for a row of the table, with the texts of its help.
func describe(c *Command) *cobra.Command {
	use := c.Name[strings.LastIndex(c.Name, " ")+1:]
	if strings.Contains(c.Arguments, "[--] COMMAND") { // the flags after COMMAND are its own
		use += " [flags]"
	}
	return &cobra.Command{
		Use: strings.TrimSpace(use + " " + c.Arguments), Short: c.Summary, Long: c.About, Example: c.Examples,
		Args: cobra.ArbitraryArgs,
	}
}

func declareHelp(flags *pflag.FlagSet) { flags.BoolP("help", "h", false, "show this help") }

// writeHelp prints cobra's help, fitted to the width. The command cannot run afterwards.
func writeHelp(w io.Writer, cmd *cobra.Command) error {
	if cmd.HasSubCommands() {
		cmd.RunE = nil // a group gets no line of usage without a command
	}
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if f.Value.Type() == "bool" { // wrapped, it is shown without the [=true|false] that nobody needs to type
			f.Value = struct{ pflag.Value }{f.Value}
		}
	})
	flags := cmd.LocalFlags()
	usage := strings.Replace(cmd.UsageString(), flags.FlagUsages(), flags.FlagUsagesWrapped(helpWidth), 1)
	_, err := fmt.Fprintf(w, "%s\n\n%s", reflow(cmp.Or(cmd.Long, cmd.CommandPath()+": "+cmd.Short)), usage)
	return err
}

// reflow fits each paragraph to the width. One with an indented line is a table, and stays.
func reflow(text string) string {
	paragraphs := strings.Split(text, "\n\n")
	for i, paragraph := range paragraphs {
		tooLong := slices.ContainsFunc(strings.Split(paragraph, "\n"), func(line string) bool { return len(line) > helpWidth })
		if tooLong && !strings.Contains("\n"+paragraph, "\n ") {
			paragraphs[i] = wordwrap.WrapString(strings.Join(strings.Fields(paragraph), " "), helpWidth)
		}
	}
	return strings.Join(paragraphs, "\n\n")
}

package cli

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// choicesKey annotates a flag with its values.
const choicesKey = "choices"

// Choices tells completion the values of a flag. One that ends in = is the start of a value.
func Choices(flags *pflag.FlagSet, name string, values ...string) {
	_ = flags.SetAnnotation(name, choicesKey, values) // it fails only for a flag that is not declared
}

// completeFlags passes on to cobra what a command's flags say about their completion.
func completeFlags(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		values := f.Annotations[choicesKey]
		if len(values) == 0 {
			return
		}
		directive := cobra.ShellCompDirectiveNoFileComp
		if strings.HasSuffix(values[0], "=") {
			directive |= cobra.ShellCompDirectiveNoSpace
		}
		_ = cmd.RegisterFlagCompletionFunc(f.Name, cobra.FixedCompletions(values, directive)) // the flag exists
	})
}

// completionCommand prints cobra's script for a shell. Cobra's own command for that exits 0 for
// a shell that it does not know.
func completionCommand(program string) *cobra.Command {
	cmd := describe(&Command{
		Name: "completion", Arguments: "bash|zsh|fish", Summary: "print a script that completes commands and flags",
		About: "Print a script that completes commands, flags and their values in a shell. The\none for bash needs the package bash-completion.",
		Examples: strings.ReplaceAll(`  source <(NAME completion bash)
  source <(NAME completion zsh)
  NAME completion fish >~/.config/fish/completions/NAME.fish`, "NAME", program),
	})
	declareHelp(cmd.Flags())
	cmd.ValidArgs = []string{"bash", "zsh", "fish"}
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		root, w := cmd.Root(), cmd.OutOrStdout()
		switch strings.Join(args, " ") {
		case "bash":
			return StdoutError(root.GenBashCompletionV2(w, true))
		case "zsh":
			return StdoutError(root.GenZshCompletion(w))
		case "fish":
			return StdoutError(root.GenFishCompletion(w, true))
		}
		return Usagef("name a shell: bash, zsh or fish")
	}
	return cmd
}

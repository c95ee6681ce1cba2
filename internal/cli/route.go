package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/base/phrase"
)

func init() {
	cobra.EnableCommandSorting = false // the tables put the common commands first
	cobra.MousetrapHelpText = ""       // on Windows, this text would come with exit status 1
}

// An invocation is one run of a program.
type invocation struct {
	program *Program
	args    []string
	streams Streams
	status  int
}

// execute runs the command that the arguments name, and returns that command.
func (v *invocation) execute() (*cobra.Command, error) {
	// Cobra's own help command exits 0 for a command that does not exist.
	if len(v.args) > 0 && v.args[0] == "help" {
		v.args = slices.Concat(v.args[1:], []string{"--help"})
	}
	root := v.tree()
	root.SetArgs(append([]string{}, v.args...)) // nil would stand for os.Args
	root.SetOut(v.streams.Out)
	root.SetErr(v.streams.Err)
	root.SetFlagErrorFunc(flagError)

	var helpErr error
	root.SetHelpFunc(func(cmd *cobra.Command, _ []string) { helpErr = writeHelp(v.streams.Out, cmd) })
	cmd, err := root.ExecuteC()
	return cmd, cmp.Or(err, helpErr)
}

// tree turns the program's table into cobra's commands.
func (v *invocation) tree() *cobra.Command {
	p := v.program
	root := v.group(&Command{Name: p.Name, About: p.About, Examples: p.Examples})
	root.SilenceErrors, root.SilenceUsage = true, true
	root.Flags().Bool("version", false, "show the version")
	for _, c := range p.Commands {
		words := strings.Fields(c.Name)
		parent, _, _ := root.Find(words[:len(words)-1]) // a group takes any arguments, so this cannot fail
		if c.Setup == nil {
			parent.AddCommand(v.group(c))
			continue
		}
		parent.AddCommand(v.leaf(c))
		if parent != root {
			first, _, _ := strings.Cut(c.Examples, "\n")
			parent.Example = strings.TrimPrefix(parent.Example+"\n"+first, "\n")
		}
	}
	root.AddCommand(completionCommand(p.Name), &cobra.Command{
		Use: "version", Short: "show the version", DisableFlagParsing: true,
		RunE: func(*cobra.Command, []string) error { return v.printVersion() },
	})
	return root
}

func (v *invocation) printVersion() error {
	_, err := fmt.Fprintln(v.streams.Out, v.program.Name, Version())
	return err
}

// group returns a command that only holds others. It runs when none of those is named.
func (v *invocation) group(c *Command) *cobra.Command {
	cmd := describe(c)
	cmd.Flags().SetInterspersed(false)
	declareHelp(cmd.Flags())
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		switch {
		case cmd.Flags().Changed("version"):
			return v.printVersion()
		case len(args) > 0:
			return v.unknownCommand(cmd, args[0])
		}
		v.status = CannotTell
		return writeHelp(v.streams.Err, cmd)
	}
	return cmd
}

// leaf returns a command that does work.
func (v *invocation) leaf(c *Command) *cobra.Command {
	cmd := describe(c)
	flags := cmd.Flags()
	flags.Init(c.Name, pflag.ContinueOnError) // the whole name finds the command's table in spillstat.toml
	flags.SortFlags = false
	run := c.Setup(flags)
	if !c.NoConfig {
		flags.String(configFlag, "", "take flags from `FILE`, not the nearest spillstat.toml; or none")
	}
	declareHelp(flags)
	keepValues(flags)
	completeFlags(cmd)

	cmd.RunE = func(_ *cobra.Command, args []string) error {
		for i, word := range strings.Fields(c.Name) {
			if v.args[i] != word {
				return Usagef("a command must come before %s", v.args[i])
			}
		}
		f, err := v.program.configure(c, flags)
		if err != nil {
			return err
		}
		if err := refuseClashes(flags, f, v.streams); err != nil {
			return err
		}
		v.status, err = run(v.streams, args)
		return err
	}
	return cmd
}

func (v *invocation) unknownCommand(group *cobra.Command, word string) error {
	var names []string
	for _, cmd := range group.Commands() {
		names = append(names, cmd.Name())
	}
	hint := phrase.Hint(word, names)
	for _, c := range v.program.Commands {
		if strings.HasSuffix(" "+c.Name, " "+word) { // it is in another group
			hint = "; did you mean " + v.program.Name + " " + c.Name + "?"
			break
		}
	}
	typed := strings.TrimPrefix(group.CommandPath()+" "+word, v.program.Name+" ")
	return Usagef("unknown command %q%s", typed, hint)
}

// flagError words a mistake that pflag found, and suggests the flag that was meant.
func flagError(cmd *cobra.Command, err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return Usagef("--%s %s: %w", invalid.GetFlag().Name, invalid.GetValue(), invalid.Unwrap())
	}
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return Usagef("%w", err)
	}
	typed := "--" + unknown.GetSpecifiedName()
	if letters := unknown.GetSpecifiedShortnames(); letters != "" {
		typed = "-" + letters
	}
	var names []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
	if cmd.HasSubCommands() {
		return Usagef("a command must come before %s%s", typed, phrase.Hint(typed, names))
	}
	return Usagef("unknown flag %s%s", typed, phrase.Hint(typed, names))
}

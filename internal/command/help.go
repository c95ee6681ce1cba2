package command

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"
)

const helpWidth = 80

// writeOverview lists the commands whose names start with group.
func (p *Program) writeOverview(w io.Writer, group string) error {
	var list, examples strings.Builder
	for _, c := range p.Commands {
		if strings.HasPrefix(c.Name, group) {
			fmt.Fprintf(&list, "  %-20s %s\n", c.Name, c.Summary)
			first, _, _ := strings.Cut(c.Examples, "\n")
			fmt.Fprintln(&examples, first)
		}
	}
	text := fmt.Sprintf(p.Overview, list.String())
	if group != "" {
		text = fmt.Sprintf("Usage: %s %sCOMMAND [flags]\n\nCommands:\n%s\nExamples:\n%s", p.Name, group, &list, &examples)
	}
	_, err := io.WriteString(w, text)
	return err
}

func (p *Program) writeHelp(w io.Writer, c *Command, flags *pflag.FlagSet) error {
	const switchSuffix = "[=true|false]" // which nobody needs to type
	usages := strings.ReplaceAll(flags.FlagUsagesWrapped(helpWidth), switchSuffix, strings.Repeat(" ", len(switchSuffix)))
	usage := strings.TrimSpace(c.Name+" "+c.Arguments) + " [flags]"
	if strings.Contains(c.Arguments, "COMMAND") { // what follows that is its own
		usage = c.Name + " [flags] " + c.Arguments
	}
	_, err := fmt.Fprintf(w, "Usage: %s %s\n\n%s\n\nFlags:\n%s\nExamples:\n%s\n",
		p.Name, usage, c.About, usages, c.Examples)
	return err
}

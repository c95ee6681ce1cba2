package cli

import (
	"fmt"
	"io"
	"slices"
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
	// Wrapped, a switch is shown without the [=true|false] that nobody needs to type.
	flags.VisitAll(func(f *pflag.Flag) {
		if f.Value.Type() == "bool" {
			f.Value = struct{ pflag.Value }{f.Value}
		}
	})
	usages := flags.FlagUsagesWrapped(helpWidth)
	usage := strings.TrimSpace(c.Name+" "+c.Arguments) + " [flags]"
	if strings.Contains(c.Arguments, "COMMAND") { // what follows that is its own
		usage = c.Name + " [flags] " + c.Arguments
	}
	_, err := fmt.Fprintf(w, "Usage: %s %s\n\n%s\n\nFlags:\n%s\nExamples:\n%s\n",
		p.Name, usage, reflow(c.About), usages, c.Examples)
	return err
}

// reflow fits each paragraph to the width. One with an indented line is a table, and stays.
func reflow(text string) string {
	paragraphs := strings.Split(text, "\n\n")
	for i, paragraph := range paragraphs {
		tooLong := slices.ContainsFunc(strings.Split(paragraph, "\n"), func(line string) bool { return len(line) > helpWidth })
		if !tooLong || strings.Contains("\n"+paragraph, "\n ") {
			continue
		}
		var lines []string
		for word := range strings.FieldsSeq(paragraph) {
			if last := len(lines) - 1; last >= 0 && len(lines[last])+len(word) < helpWidth {
				lines[last] += " " + word
			} else {
				lines = append(lines, word)
			}
		}
		paragraphs[i] = strings.Join(lines, "\n")
	}
	return strings.Join(paragraphs, "\n\n")
}

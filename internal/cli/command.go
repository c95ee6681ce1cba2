// Package cli runs a program from a table of commands. It gives spillstat and spillrun
// the same routing, help, errors, outputs and exit statuses.
package cli

import (
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/metrics"
)

// Exit statuses.
const (
	Fine       = 0
	Findings   = 1
	CannotTell = 2
)

// StatusOf returns the exit status for a verdict.
func StatusOf(verdict rule.Status) int {
	return map[rule.Status]int{rule.Pass: Fine, rule.Fail: Findings, rule.Unknown: CannotTell}[verdict]
}

// Streams are a process's standard streams.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// A Program is a binary.
type Program struct {
	Name     string
	Overview string // its help, with %s for the list of commands
	Commands []*Command
	// QuietPipe drops the message for a reader that left early, as head does.
	QuietPipe bool

	Shared []Shared
}

// Shared names keys of one table of spillstat.toml that also hold for other commands, which
// would otherwise disagree with it.
type Shared struct {
	Table          string
	Keys, Commands []string
}

// A Command is one row of the table that routing and help work from.
type Command struct {
	Name, Arguments, Summary string
	About, Examples          string
	// ReadsConfig says that the command calls [Program.Configure] itself.
	ReadsConfig bool
	// NoConfig says that the command takes nothing from spillstat.toml, and so has no --config.
	NoConfig bool
	// Setup declares the flags, and returns what runs once they are parsed.
	Setup func(*pflag.FlagSet) Runner
}

// A Runner does a command's work. With an error, the status is [CannotTell].
type Runner func(s Streams, args []string) (status int, err error)

// A usageError is a mistake on the command line.
type usageError struct {
	error
	command string // whose help to point to
}

// Usagef returns an error that points to the command's help.
func Usagef(format string, args ...any) error { return usageError{error: fmt.Errorf(format, args...)} }

// Main runs the program with args, which exclude the program's name, and returns
// its exit status.
func (p *Program) Main(args []string, s Streams) int {
	status, err := p.route(args, s)
	if err == nil {
		return status
	}
	if p.QuietPipe && readerLeft(err) {
		return CannotTell
	}
	gap := metrics.Gap{Cause: err.Error()}
	if usage, ok := errors.AsType[usageError](err); ok {
		gap.Cure = "see " + strings.TrimSpace(p.Name+" "+usage.command) + " --help"
	}
	render.Problems(s.Err, nil, []metrics.Gap{gap}, StyleOf(s.Err))
	return CannotTell
}

func (p *Program) route(args []string, s Streams) (int, error) {
	if len(args) > 0 && (args[0] == "--version" || args[0] == "version") {
		_, err := fmt.Fprintln(s.Out, p.Name, Version())
		return Fine, err
	}
	if len(args) > 0 && args[0] == completeWord {
		p.complete(s.Out, args[1:])
		return Fine, nil
	}
	if len(args) > 0 && args[0] == "help" {
		args = append(slices.Clone(args[1:]), "--help")
	}
	return p.routeWithin("", args, s)
}

// routeWithin picks among the commands whose names start with group, such as "ignore ".
func (p *Program) routeWithin(group string, args []string, s Streams) (int, error) {
	if len(args) == 0 {
		return CannotTell, p.writeOverview(s.Err, group)
	}
	word, args := args[0], args[1:]
	if word == "--help" || word == "-h" {
		return Fine, p.writeOverview(s.Out, group)
	}
	var words []string
	for _, c := range p.Commands {
		rest, inGroup := strings.CutPrefix(c.Name, group)
		switch next, _, nested := strings.Cut(rest, " "); {
		case inGroup && next == word && nested:
			return p.routeWithin(group+word+" ", args, s)
		case inGroup && next == word:
			return p.run(c, args, s)
		case inGroup:
			words = append(words, next)
		}
	}
	hint := phrase.Hint(word, append(words, "help", "version"))
	if i := slices.IndexFunc(p.Commands, func(c *Command) bool { return strings.HasSuffix(" "+c.Name, " "+word) }); i >= 0 {
		hint = "; did you mean " + p.Name + " " + p.Commands[i].Name + "?" // of another group
	}
	err := fmt.Errorf("unknown command %q%s", group+word, hint)
	if strings.HasPrefix(word, "-") {
		err = fmt.Errorf("a command must come before %s%s", word, phrase.Hint(word, []string{"--help", "--version"}))
	}
	return 0, usageError{err, group}
}

func (c *Command) flags() (*pflag.FlagSet, Runner) {
	flags := pflag.NewFlagSet(c.Name, pflag.ContinueOnError)
	flags.SortFlags = false
	flags.SetOutput(io.Discard)
	run := c.Setup(flags)
	if !c.NoConfig {
		flags.String(configFlag, "", "take flags from `FILE`, not the nearest spillstat.toml; or none")
	}
	flags.BoolP("help", "h", false, "show this help")
	return flags, run
}

func (p *Program) run(c *Command, args []string, s Streams) (status int, err error) {
	flags, run := c.flags()
	switch err = flags.Parse(args); {
	case err != nil:
		err = flagError(err, flags)
	case flags.Changed("help"):
		err = p.writeHelp(s.Out, c, flags)
	default:
		if err = p.configure(c, flags); err == nil {
			status, err = run(s, flags.Args())
		}
	}
	if usage, ok := errors.AsType[usageError](err); ok {
		usage.command = c.Name
		err = usage
	}
	return status, err
}

func flagError(err error, flags *pflag.FlagSet) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		flags.VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
		typed := "--" + unknown.GetSpecifiedName()
		if letters := unknown.GetSpecifiedShortnames(); letters != "" {
			typed = "-" + letters
		}
		return Usagef("unknown flag %s%s", typed, phrase.Hint(typed, names))
	}
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return Usagef("--%s %s: %w", invalid.GetFlag().Name, invalid.GetValue(), invalid.Unwrap())
	}
	return Usagef("%w", err)
}

// version is set by the linker in a release's archives.
var version string

// Version returns the release's, or else the one that the Go toolchain recorded, which names
// the commit for a build from a clone.
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

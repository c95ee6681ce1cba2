// Package cli is the spillstat command: flags, help and exit statuses.
package cli

import (
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/gate"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/internal/suggest"
	"github.com/spillstat/spillstat/metrics"
)

// Exit statuses.
const (
	exitFine       = 0
	exitFindings   = 1
	exitCannotTell = 2
)

func exitStatus(verdict gate.Status) int {
	return map[gate.Status]int{gate.Pass: exitFine, gate.Fail: exitFindings, gate.Unknown: exitCannotTell}[verdict]
}

// Streams are a process's standard streams.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// A command is one row of the table that routing and help work from.
type command struct {
	name, arguments, summary string
	about, examples          string
	// setup declares the flags, and returns what runs once they are parsed.
	setup func(*pflag.FlagSet) runner
}

type runner func(s Streams, args []string) (status int, err error)

var commands = []*command{
	&checkCommand, &scanCommand, &diffCommand, &containsCommand,
	&addCommand, &pruneCommand, &lintCommand, &importCommand, &syncCommand, &driverCommand,
	&summaryCommand, &mergeCommand, &rowsCommand, &pluginCommand, &rulesCommand,
}

// A usageError is a mistake on the command line.
type usageError struct {
	error
	command string // whose help to point to
}

func usagef(format string, args ...any) error { return usageError{error: fmt.Errorf(format, args...)} }

// Main runs spillstat with args, which exclude the program's name, and returns
// its exit status.
func Main(args []string, s Streams) int {
	status, err := route(args, s)
	if err == nil {
		return status
	}
	gap := metrics.Gap{Cause: err.Error()}
	if usage, ok := errors.AsType[usageError](err); ok {
		gap.Cure = "see " + strings.TrimSpace("spillstat "+usage.command) + " --help"
	}
	render.Problems(s.Err, nil, []metrics.Gap{gap}, styleOf(s.Err))
	return exitCannotTell
}

func route(args []string, s Streams) (int, error) {
	if len(args) > 0 && (args[0] == "--version" || args[0] == "version") {
		_, err := fmt.Fprintln(s.Out, "spillstat", version())
		return exitFine, err
	}
	if len(args) > 0 && args[0] == "help" {
		args = append(slices.Clone(args[1:]), "--help")
	}
	return routeWithin("", args, s)
}

// routeWithin picks among the commands whose names start with group, such as "ignore ".
func routeWithin(group string, args []string, s Streams) (int, error) {
	if len(args) == 0 {
		return exitCannotTell, writeOverview(s.Err, group)
	}
	word, args := args[0], args[1:]
	if word == "--help" || word == "-h" {
		return exitFine, writeOverview(s.Out, group)
	}
	var words []string
	for _, c := range commands {
		rest, inGroup := strings.CutPrefix(c.name, group)
		switch next, _, nested := strings.Cut(rest, " "); {
		case inGroup && next == word && nested:
			return routeWithin(group+word+" ", args, s)
		case inGroup && next == word:
			return c.run(args, s)
		case inGroup:
			words = append(words, next)
		}
	}
	err := fmt.Errorf("unknown command %q%s", group+word, suggest.Hint(word, append(words, "help", "version")))
	if strings.HasPrefix(word, "-") {
		err = fmt.Errorf("a command must come before %s%s", word, suggest.Hint(word, []string{"--help", "--version"}))
	}
	return 0, usageError{err, group}
}

func (c *command) run(args []string, s Streams) (status int, err error) {
	flags := pflag.NewFlagSet(c.name, pflag.ContinueOnError)
	flags.SortFlags = false
	flags.SetOutput(io.Discard)
	run := c.setup(flags)
	help := flags.BoolP("help", "h", false, "show this help")

	switch err = flags.Parse(args); {
	case err != nil:
		err = flagError(err, flags)
	case *help:
		err = c.writeHelp(s.Out, flags)
	default:
		status, err = run(s, flags.Args())
	}
	if usage, ok := errors.AsType[usageError](err); ok {
		usage.command = c.name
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
		return usagef("unknown flag %s%s", typed, suggest.Hint(typed, names))
	}
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return usagef("--%s %s: %w", invalid.GetFlag().Name, invalid.GetValue(), invalid.Unwrap())
	}
	return usagef("%w", err)
}

// version returns the module version that the Go toolchain recorded, which names
// the commit for a build from a clone.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// Package cli runs a program from a table of commands, on cobra. It gives spillstat and spillrun
// the same routing, help, errors, outputs and exit statuses.
package cli

import (
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/spf13/pflag"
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

// A Program is a binary.
type Program struct {
	Name            string
	About, Examples string
	// Commands holds each group, such as "ignore", before the commands in it.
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
	// Setup declares the flags, and returns what runs once they are parsed. A group has none.
	Setup func(*pflag.FlagSet) Runner
}

// A Runner does a command's work. With an error, the status is [CannotTell].
type Runner func(s Streams, args []string) (status int, err error)

// A usageError is a mistake on the command line.
type usageError struct{ error }

// Usagef returns an error that points to the command's help.
func Usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Main runs the program with args, which exclude the program's name, and returns
// its exit status.
func (p *Program) Main(args []string, s Streams) int {
	call := invocation{program: p, args: args, streams: s}
	command, err := call.execute()
	if err == nil {
		return call.status
	}
	if p.QuietPipe && readerLeft(err) {
		return CannotTell
	}
	gap := metrics.Gap{Cause: err.Error()}
	if own, ok := errors.AsType[metrics.Gap](err); ok && own.Error() == err.Error() {
		gap = own // it may have a cure
	}
	if _, ok := errors.AsType[usageError](err); ok {
		gap.Cure = "see " + command.CommandPath() + " --help"
	}
	render.Problems(s.Err, nil, []metrics.Gap{gap}, StyleOf(s.Err))
	return CannotTell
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

//go:build linux

// Package spillrun is the spillrun command: one file for each command's flags and help.
package spillrun

import (
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/run/kernel"
	"github.com/spillstat/spillstat/internal/run/probe"
	"github.com/spillstat/spillstat/internal/run/process"
)

var program = cli.Program{
	Name: "spillrun", About: about, Examples: examples,
	Shared: []cli.Shared{
		{Table: "lanes", Keys: []string{"toolchain", "target", "rules"}, Commands: []string{"probe", "validate"}},
		{Table: "lanes", Keys: []string{"lib", "rocm", "lock-dir"}, Commands: []string{"probe", "validate", "gpus", "pick", "exec", "kernels"}},
		// Bisect judges as diff does, so a key of [diff] replaces that of [check].
		{Table: "diff", Keys: append([]string{"fail-on", "threshold", "max-missing", "code"}, ruleKeys...), Commands: []string{"bisect"}},
		{Table: "check", Keys: ruleKeys, Commands: []string{"bisect"}},
	},
}

var ruleKeys = []string{"max", "min", "min-kernels", "ignore", "set", "target", "enums"}

// Some commands refer to the program, so its table cannot be part of its initializer.
func init() { program.Commands = commands }

var commands = []*cli.Command{
	&gpusCommand,
	&pickCommand,
	&execCommand,
	&kernelsCommand,
	&probeCommand,
	&lanesCommand,
	&validateCommand,
	&bisectCommand,
	&tryCommand,
}

const about = `spillrun picks an idle GPU, executes kernels, and writes spillstat's reports.

Exit status: 0 fine, 1 findings, 2 cannot tell.`

const examples = `  spillrun kernels kernels.toml -o run.json -o run.xml
  spillrun exec --wait 10m -- pytest tests/gpu
  spillrun try flash_attn -p build/`

// Main runs spillrun with args, which exclude the program's name, and returns its exit
// status.
func Main(args []string, s cli.Streams) int {
	switch {
	case len(args) > 0 && args[0] == process.Word:
		return process.Main(args[1:])
	case len(args) > 0 && args[0] == kernel.ChildWord:
		return kernel.Child(s.In)
	case len(args) > 0 && args[0] == probe.ChildWord:
		return probe.Child(s.In)
	}
	return program.Main(args, s)
}

package spillstat

import (
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/base/files"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/junit"
)

var pluginCommand = cli.Command{
	Name: "junit plugin", Arguments: "[PATH]", Summary: "write out the pytest plugin that records relevance",
	About: `Write the pytest plugin that records which tests reach the toolchain. PATH is a file,
or a folder to put ` + junit.PluginFile + ` in. Without it, print the plugin.`,
	Examples: `  spillstat junit plugin .
  python -m pytest -p spillstat_relevance --relevance-out=relevance.json --junitxml=junit.xml`,
	Setup: embeddedFile(junit.PluginFile, junit.Plugin()),
}

var rulesCommand = cli.Command{
	Name: "junit rules", Arguments: "[PATH]", Summary: "write out the default rules for scoring skips",
	About: `Write the rules by which junit rows scores skips, as a start for your own. PATH is a
file or a folder. Without it, print the rules.`,
	Examples: `  spillstat junit rules skips.json
  spillstat junit rows --junit junit.xml --rules skips.json`,
	Setup: embeddedFile("skips.json", junit.DefaultRules()),
}

func embeddedFile(name, content string) func(*pflag.FlagSet) cli.Runner {
	return func(*pflag.FlagSet) cli.Runner {
		return func(s cli.Streams, args []string) (int, error) {
			switch len(args) {
			case 0:
				_, err := io.WriteString(s.Out, content)
				return cli.Fine, cli.StdoutError(err)
			case 1:
				if info, err := os.Stat(args[0]); err == nil && info.IsDir() {
					return cli.Fine, files.WriteBytes(filepath.Join(args[0], name), []byte(content))
				}
				return cli.Fine, files.WriteBytes(args[0], []byte(content))
			}
			return 0, cli.Usagef("name at most one path")
		}
	}
}

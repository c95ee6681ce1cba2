package cli

import (
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/junit"
)

var pluginCommand = command{
	name: "junit plugin", arguments: "[PATH]", summary: "write out the pytest plugin that records relevance",
	about: `Write the pytest plugin that records which tests reach the toolchain. PATH is a file,
or a folder to put ` + junit.PluginFile + ` in. Without it, print the plugin.`,
	examples: `  spillstat junit plugin .
  python -m pytest -p spillstat_relevance --relevance-out=relevance.json --junitxml=junit.xml`,
	setup: embeddedFile(junit.PluginFile, junit.Plugin()),
}

var rulesCommand = command{
	name: "junit rules", arguments: "[PATH]", summary: "write out the default rules for scoring skips",
	about: `Write the rules by which junit rows scores skips, as a start for your own. PATH is a
file or a folder. Without it, print the rules.`,
	examples: `  spillstat junit rules skips.json
  spillstat junit rows --junit junit.xml --rules skips.json`,
	setup: embeddedFile("skips.json", junit.DefaultRules()),
}

func embeddedFile(name, content string) func(*pflag.FlagSet) runner {
	return func(flags *pflag.FlagSet) runner {
		out := flags.StringP("output", "o", "", "another way to name the `PATH`")
		return func(s Streams, args []string) (int, error) {
			if *out != "" {
				args = append(args, *out)
			}
			switch len(args) {
			case 0:
				_, err := io.WriteString(s.Out, content)
				return exitFine, stdoutError(err)
			case 1:
				if info, err := os.Stat(args[0]); err == nil && info.IsDir() {
					return exitFine, writeFile(filepath.Join(args[0], name), []byte(content))
				}
				return exitFine, writeFile(args[0], []byte(content))
			}
			return 0, usagef("name at most one path")
		}
	}
}

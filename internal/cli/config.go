package cli

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/model/config"
)

const configFlag = "config"

// pathPlaceholders mark, in a flag's usage, a value that is a path.
var pathPlaceholders = []string{"FILE", "DIR", "LIST", "REPORT", "HEADER", "MANIFEST"}

// LoadConfig reads the file that --config names, or else the nearest spillstat.toml. It
// returns nil if there is none.
func LoadConfig(flags *pflag.FlagSet) (*config.File, error) {
	path, _ := flags.GetString(configFlag)
	if path == "" {
		path = config.Find()
	}
	if path == "" || path == "none" {
		return nil, nil
	}
	return config.Load(path)
}

// configure applies the configuration, and returns it. That is nil if the command takes none here.
func (p *Program) configure(c *Command, flags *pflag.FlagSet) (*config.File, error) {
	if c.ReadsConfig || c.NoConfig {
		return nil, nil
	}
	f, err := LoadConfig(flags)
	if err != nil {
		return nil, err
	}
	return f, p.Configure(flags, f)
}

// Configure gives each flag that the command line left alone its value from the file: from
// the command's own table, or else from the one that it inherits.
func (p *Program) Configure(flags *pflag.FlagSet, f *config.File) error {
	if f == nil {
		return nil
	}
	own := strings.ReplaceAll(flags.Name(), " ", ".")
	if group, _, nested := strings.Cut(own, "."); nested {
		for name := range f.Table(group) {
			if !slices.ContainsFunc(p.Commands, func(c *Command) bool { return c.Name == group+" "+name }) {
				return f.Errorf(group+"."+name, "%s has no command %q; flags go in a table such as [%s]", group, name, own)
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(f.Table(own))) {
		if flags.Lookup(key) == nil || key == configFlag || key == "help" {
			var names []string
			flags.VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
			return f.Errorf(own+"."+key, "%s has no flag --%s%s", flags.Name(), key, phrase.Hint(key, names))
		}
		if err := apply(flags.Lookup(key), f, own, f.Dir); err != nil {
			return err
		}
	}
	inherited := map[string]bool{} // the first table that has a key gives it
	for _, shared := range p.Shared {
		for _, key := range shared.Keys {
			flag := flags.Lookup(key)
			if flag == nil || f.Table(own)[key] != nil || inherited[key] || !slices.Contains(shared.Commands, flags.Name()) {
				continue
			}
			inherited[key] = f.Table(shared.Table)[key] != nil
			if err := apply(flag, f, shared.Table, f.Dir); err != nil {
				return err
			}
		}
	}
	return nil
}

// apply gives a flag its value from a table. A path counts from dir.
func apply(flag *pflag.Flag, f *config.File, table, dir string) error {
	values, err := f.Values(table, flag.Name)
	if err != nil || flag.Changed {
		return err
	}
	placeholder, _ := pflag.UnquoteUsage(flag)
	for _, value := range values {
		if slices.Contains(pathPlaceholders, placeholder) && value != "" && !filepath.IsAbs(value) {
			// A colon is of REF:PATH, unless there is such a file.
			if _, err := os.Stat(filepath.Join(dir, value)); err == nil || !strings.Contains(value, ":") {
				value = filepath.Join(dir, value)
			}
		}
		if err := flag.Value.Set(value); err != nil {
			return f.Errorf(table+"."+flag.Name, "%s = %q: %v", flag.Name, value, err)
		}
	}
	return nil
}

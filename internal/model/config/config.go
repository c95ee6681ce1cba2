// Package config reads spillstat.toml, which holds the flags that a project repeats, and
// its lanes.
package config

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spillstat/spillstat/internal/model/tomlfile"
)

// FileName is the name of the file.
const FileName = "spillstat.toml"

type table = map[string]any

type document struct {
	Version int    `toml:"version"`
	Lane    []Lane `toml:"lane"`

	Check    table `toml:"check"`
	Scan     table `toml:"scan"`
	Diff     table `toml:"diff"`
	Explain  table `toml:"explain"`
	Contains table `toml:"contains"`
	History  table `toml:"history"`
	Ignore   table `toml:"ignore"`
	JUnit    table `toml:"junit"`
	GPUs     table `toml:"gpus"`
	Pick     table `toml:"pick"`
	Exec     table `toml:"exec"`
	Kernels  table `toml:"kernels"`
	Probe    table `toml:"probe"`
	Lanes    table `toml:"lanes"`
	Validate table `toml:"validate"`
	Bisect   table `toml:"bisect"`
	Try      table `toml:"try"`
}

// A File is a configuration.
type File struct {
	*tomlfile.File
	Dir    string // from which its paths count
	tables table
	lanes  []Lane
}

// Find returns the path of the file in the working folder, or else in the nearest one
// above it within a git checkout. It returns "" if there is none.
func Find() string {
	exists := func(path string) bool {
		_, err := os.Lstat(path)
		return err == nil
	}
	if exists(FileName) {
		return FileName
	}
	found, up := "", "."
	for dir, err := filepath.Abs("."); err == nil; dir, up = filepath.Dir(dir), filepath.Join(up, "..") {
		if found == "" && exists(filepath.Join(up, FileName)) {
			found = filepath.Join(up, FileName)
		}
		if exists(filepath.Join(up, ".git")) {
			return found
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	return ""
}

// Load reads the file at path.
func Load(path string) (*File, error) {
	var doc document
	f, err := tomlfile.Load(path, &doc)
	return doc.file(f, filepath.Dir(path)), err
}

// Read is like Load, for a file that is not on disk.
func Read(r io.Reader, name, dir string) (*File, error) {
	var doc document
	f, err := tomlfile.Read(r, name, &doc)
	return doc.file(f, dir), err
}

func (d *document) file(f *tomlfile.File, dir string) *File {
	return &File{f, dir, table{
		"check": d.Check, "scan": d.Scan, "diff": d.Diff, "explain": d.Explain, "contains": d.Contains, "history": d.History, "ignore": d.Ignore, "junit": d.JUnit,
		"gpus": d.GPUs, "pick": d.Pick, "exec": d.Exec, "kernels": d.Kernels, "probe": d.Probe, "lanes": d.Lanes, "validate": d.Validate,
		"bisect": d.Bisect, "try": d.Try,
	}, d.Lane}
}

// Table returns the keys under a name such as "check" or "ignore.sync".
func (f *File) Table(name string) map[string]any {
	t := f.tables
	for part := range strings.SplitSeq(name, ".") {
		t, _ = t[part].(table)
	}
	return t
}

// Values returns a key's value as a flag would be given it, once for each item of a list.
func (f *File) Values(name, key string) (texts []string, _ error) {
	value := f.Table(name)[key]
	items, isList := value.([]any)
	if !isList && value != nil {
		items = []any{value}
	}
	for _, item := range items {
		switch item.(type) {
		case string, bool, int64, float64:
			texts = append(texts, respell(key, fmt.Sprint(item)))
		default:
			return nil, f.Errorf(name+"."+key, "%s must be a string, a number, true, false, or a list of such", key)
		}
	}
	return texts, nil
}

var falseLimit = regexp.MustCompile(`(dynamic_stack[\w+ ]*= *)false`)

// respell migrates the value of a key. A file of version 1 may have rules as they are printed, such
// as vgpr<=64, and dynamic_stack=false.
func respell(key, value string) string {
	operator, isRule := map[string]string{"max": "<=", "min": ">="}[key]
	if !isRule {
		return value
	}
	return falseLimit.ReplaceAllString(strings.ReplaceAll(value, operator, "="), "${1}0")
}

// Root returns the project's root: the top of the checkout around the working folder, or else that folder.
func Root() string {
	for dir, err := filepath.Abs("."); err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return "."
}

// Package tomlfile decodes a TOML file strictly, and remembers where each key stands, so
// that a mistake found later still gets its line.
package tomlfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/spillstat/spillstat/internal/base/files"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/base/textenc"
	"github.com/spillstat/spillstat/metrics"
)

const maxSize = 1 << 20

// A File is a decoded document.
type File struct {
	Name  string
	text  []byte
	lines map[string]int // by path; made on first need
}

// Load is like Read, for the file at path.
func Load(path string, into any) (*File, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, files.Failure(err))
	}
	defer f.Close()
	return Read(f, path, into)
}

// Read decodes r into a struct. It refuses a key that the struct lacks, and a "version" other
// than 1, which every document may have. An error names the line.
func Read(r io.Reader, name string, into any) (*File, error) {
	text, err := textenc.ReadAll(r, maxSize)
	if err == nil && len(text) > maxSize {
		err = fmt.Errorf("it is longer than the limit of %d MiB", maxSize>>20)
	}
	if err != nil {
		return nil, metrics.Gap{Input: name, Cause: "cannot read: " + err.Error()}
	}
	f := &File{Name: name, text: text}
	var header struct{ Version any }
	if err := toml.Unmarshal(text, &header); err != nil {
		return nil, f.explain(err, into)
	}
	if text, ok := header.Version.(string); ok {
		return nil, f.Errorf("version", "the version must be a whole number, not the string %q", text)
	}
	if header.Version != nil && header.Version != int64(1) {
		return nil, f.Errorf("version", "this release reads version 1, not %#v; upgrade spillstat", header.Version)
	}
	if err := toml.NewDecoder(strings.NewReader(string(text))).DisallowUnknownFields().Decode(into); err != nil {
		return nil, f.explain(err, into)
	}
	return f, nil
}

var mismatch = regexp.MustCompile(`^cannot (?:decode|store) (?:TOML |a |an )?(.+?) (?:into|in) (?:.* of type |a )?(\S+)$`)

func (f *File) explain(err error, into any) error {
	decode, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return metrics.Gap{Input: f.Name, Cause: err.Error()}
	}
	line, _ := decode.Position()
	cause, key := strings.TrimPrefix(decode.Error(), "toml: "), decode.Key()
	if _, unknown := errors.AsType[*toml.StrictMissingError](err); unknown && len(key) > 0 {
		last := key[len(key)-1]
		cause = fmt.Sprintf("unknown key %q%s", last, phrase.Hint(last, keysOf(reflect.TypeOf(into), map[reflect.Type]bool{})))
	} else if m := mismatch.FindStringSubmatch(cause); m != nil {
		cause = fmt.Sprintf("expected %s, and found a TOML %s", describe(m[2]), m[1])
	}
	return metrics.Gap{Input: f.Name, Line: line, Cause: cause}
}

// describe words a Go type.
func describe(name string) string {
	switch name = strings.TrimPrefix(name, "*"); {
	case strings.HasPrefix(name, "[]") || name == "slice":
		return "a list"
	case name == "string":
		return "a string"
	case name == "bool":
		return "true or false"
	case strings.HasPrefix(name, "int"):
		return "a whole number"
	case name == "float64":
		return "a number"
	}
	return "a table"
}

// keysOf returns the keys of all the structs within t.
func keysOf(t reflect.Type, seen map[reflect.Type]bool) (keys []string) {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		return keysOf(t.Elem(), seen)
	case reflect.Struct:
		for i := 0; i < t.NumField() && (i > 0 || !seen[t]); i++ {
			seen[t] = true
			if name := t.Field(i).Tag.Get("toml"); name != "" && name != "-" {
				keys = append(keys, name)
			}
			keys = append(keys, keysOf(t.Field(i).Type, seen)...)
		}
	}
	return keys
}

// Errorf returns an error on the line of a path such as "case.2.args.0.count", or of the
// longest start of it that the file has.
func (f *File) Errorf(path, format string, args ...any) error {
	if f.lines == nil {
		f.lines = index(f.text)
	}
	for f.lines[path] == 0 && strings.Contains(path, ".") {
		path = path[:strings.LastIndexByte(path, '.')]
	}
	return metrics.Gap{Input: f.Name, Line: f.lines[path], Cause: fmt.Sprintf(format, args...)}
}

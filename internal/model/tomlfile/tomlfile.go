// Package tomlfile decodes a TOML file strictly, and remembers where each key stands, so
// that a mistake found later still gets its line.
package tomlfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"reflect"
	"slices"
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
	text, err := files.ReadAll(textenc.Decode(r), maxSize)
	if err != nil {
		return nil, metrics.Gap{Input: name, Cause: "cannot read: " + err.Error()}
	}
	f := &File{Name: name, text: text}
	var header struct{ Version any }
	if err := toml.Unmarshal(text, &header); err != nil {
		return nil, f.explain(err, nil)
	}
	if text, ok := header.Version.(string); ok {
		return nil, f.Errorf("version", "the version must be a whole number, not the string %q", text)
	}
	if header.Version != nil && header.Version != int64(1) {
		return nil, f.Errorf("version", "this release reads version 1, not %#v; upgrade spillstat", header.Version)
	}
	if err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(into); err != nil {
		return nil, f.explain(err, reflect.TypeOf(into))
	}
	return f, nil
}

// explain words an error of the library. root is nil for one of syntax, and otherwise the type
// that the document does not fit.
func (f *File) explain(err error, root reflect.Type) error {
	decode, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return metrics.Gap{Input: f.Name, Cause: err.Error()}
	}
	line, _ := decode.Position()
	cause, key := decode.Error(), decode.Key()
	if _, unknown := errors.AsType[*toml.StrictMissingError](err); unknown && len(key) > 0 {
		last := key[len(key)-1]
		cause = fmt.Sprintf("unknown key %q%s", last, phrase.Hint(last, keysUnder(root)))
	} else if root != nil && len(key) > 0 {
		cause = "expected " + describe(typeAt(root, key)) + " for " + strings.Join(key, ".")
	}
	return metrics.Gap{Input: f.Name, Line: line, Cause: cause}
}

// describe words the values of a Go type. The library does not say which value of an inline list or
// table is wrong.
func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return describe(t.Elem())
	case reflect.Slice:
		return "a list, with each item " + describe(t.Elem()) + ","
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Int:
		return "a whole number"
	case reflect.Float64, reflect.Interface:
		return "a number"
	}
	return "a table whose values have the right types"
}

// fieldsOf returns the type of each key of a struct, or of the struct that t points to or lists.
func fieldsOf(t reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice:
		return fieldsOf(t.Elem())
	case reflect.Struct:
		for _, field := range reflect.VisibleFields(t) {
			if name := field.Tag.Get("toml"); name != "" && name != "-" {
				fields[name] = field.Type
			}
		}
	}
	return fields
}

// typeAt follows a key into t, as far as that leads.
func typeAt(t reflect.Type, key toml.Key) reflect.Type {
	for _, part := range key {
		if t.Kind() == reflect.Map {
			t = t.Elem()
		} else {
			t = cmp.Or(fieldsOf(t)[strings.ToLower(part)], t)
		}
	}
	return t
}

// keysUnder returns the keys of all the structs within t.
func keysUnder(t reflect.Type) (keys []string) {
	fields := fieldsOf(t)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		keys = append(append(keys, key), keysUnder(fields[key])...)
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

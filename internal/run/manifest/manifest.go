// Package manifest reads the TOML file that names the cases of spillrun kernels.
//
// Whatever can be wrong with a manifest or its data files is found on reading, before
// anything runs, and is reported with its line.
package manifest

import (
	"fmt"
	"path/filepath"
	"reflect"
	"time"

	"github.com/spillstat/spillstat/internal/model/tomlfile"
	"github.com/spillstat/spillstat/internal/run/backend"
	"github.com/spillstat/spillstat/internal/run/tensor"
)

// The limits of a manifest.
const (
	maxCases       = 10_000
	maxBufferSize  = 64 << 30
	maxProgramSize = 1 << 30 // of a source or code file, which is held in memory
)

// A Case is one launch with what it should give, at one point of its sweep.
type Case struct {
	Name     string // such as "axpy[n=1024]"
	Backends []backend.Name
	// Variant tells apart the ways in which the manifest builds one kernel, as "tile=8" does.
	// It is empty if there is only one.
	Variant string
	Launch
	Args      []Arg
	Reference *Launch // or nil
	Requires  Requires
	Timeout   time.Duration
}

// A Launch is a kernel and its shape.
type Launch struct {
	Source, Code string // paths, of which one is set
	Options      []string
	Kernel       string
	Shape        backend.Shape
}

// Requires is what a case needs of a device. A zero field asks nothing.
type Requires struct {
	GPU        bool     `toml:"gpu"`
	Targets    []string `toml:"targets"`
	MemoryGiB  float64  `toml:"memory-gib"`
	WaveSize   int      `toml:"wave-size"`
	Extensions []string `toml:"extensions"`
}

// An Arg is a buffer if it has a Count, local memory if it has Local, and otherwise a scalar.
type Arg struct {
	Name  string
	Type  tensor.Type
	Value []byte
	Local int

	Count     int
	Start     *Data // nil for an output, which starts as poison
	Expect    *Data // or nil
	Tolerance tensor.Tolerance
}

// Data is the content of a buffer. One of Pattern, Between and File is set.
type Data struct {
	Pattern []byte // one element to repeat, or all of them
	Between []byte // the least and the most of random elements
	Seed    uint64
	File    *tensor.File
}

// document is the file as it is written. A field of type any takes a number, or an
// expression in a string.
type document struct {
	Version  int        `toml:"version"`
	Defaults caseText   `toml:"defaults"`
	Cases    []caseText `toml:"case"`
}

type caseText struct {
	Name    string `toml:"name"`
	Backend any    `toml:"backend"`
	launchText
	Args      []argText      `toml:"args"`
	Reference *launchText    `toml:"reference"`
	Requires  *Requires      `toml:"requires"`
	Sweep     map[string]any `toml:"sweep"`
	Timeout   string         `toml:"timeout"`
	Absolute  *float64       `toml:"atol"`
	Relative  *float64       `toml:"rtol"`
}

type launchText struct {
	Source  string   `toml:"source"`
	Code    string   `toml:"code"`
	Options []string `toml:"options"`
	Kernel  string   `toml:"kernel"`
	Grid    any      `toml:"grid"`
	Threads any      `toml:"threads"`
	Block   any      `toml:"block"`
	Shared  any      `toml:"shared"`
}

type argText struct {
	Name     string   `toml:"name"`
	Type     string   `toml:"type"`
	Value    any      `toml:"value"`
	Local    any      `toml:"local"`
	Count    any      `toml:"count"`
	Fill     any      `toml:"fill"`
	Random   []any    `toml:"random"`
	Seed     any      `toml:"seed"`
	File     string   `toml:"file"`
	Expect   any      `toml:"expect"`
	Absolute *float64 `toml:"atol"`
	Relative *float64 `toml:"rtol"`
}

// Load returns the cases of the manifest at path, with their sweeps expanded.
func Load(path string) ([]Case, error) {
	var doc document
	f, err := tomlfile.Load(path, &doc)
	if err != nil {
		return nil, err
	}
	return doc.expand(f)
}

func (doc *document) expand(f *tomlfile.File) (cases []Case, _ error) {
	if len(doc.Cases) == 0 {
		return nil, f.Errorf("", "the manifest has no [[case]]")
	}
	names := map[string]bool{}
	for i, text := range doc.Cases {
		text.inherit(doc.Defaults.launchText)
		fillZero(reflect.ValueOf(&text).Elem(), reflect.ValueOf(doc.Defaults))
		b := builder{file: f, dir: filepath.Dir(f.Name), path: fmt.Sprint("case.", i)}
		for _, b.point = range b.points(text.Sweep, maxCases-len(cases)) {
			c := b.build(&text)
			if names[c.Name] {
				b.fail("name", "another case is named %q", c.Name)
			}
			names[c.Name], cases = true, append(cases, c)
			if b.err != nil {
				break
			}
		}
		if b.err != nil {
			return nil, b.err
		}
	}
	keepBuildsThatDiffer(cases)
	return cases, nil
}

// inherit takes from other what l leaves out. Source stands for code, and grid for threads.
func (l *launchText) inherit(other launchText) {
	if l.Source != "" || l.Code != "" {
		other.Source, other.Code = "", ""
	}
	if l.Grid != nil || l.Threads != nil {
		other.Grid, other.Threads = nil, nil
	}
	fillZero(reflect.ValueOf(l).Elem(), reflect.ValueOf(other))
}

func fillZero(to, from reflect.Value) {
	for i := range to.NumField() {
		if field := to.Field(i); field.CanSet() && field.IsZero() {
			field.Set(from.Field(i))
		}
	}
}

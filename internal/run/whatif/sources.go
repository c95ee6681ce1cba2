//go:build linux

package whatif

// This file learns from the preprocessor which files a job reads, and which of their lines.

import (
	"bytes"
	"context"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/internal/read/compiledb"
	"github.com/spillstat/spillstat/internal/repo/git"
	"github.com/spillstat/spillstat/internal/run/whatif/srcedit"
)

// A reading is the files that a job reads.
type reading struct {
	failure string
	paths   map[string]string       // from each absolute path as the compiler spells it, to the one with no links
	live    map[string]map[int]bool // by the latter, the lines that give any text; only for the kernel's own job
}

// read preprocesses a job as the build has it.
func (s *session) read(ctx context.Context, j job) reading {
	return s.reads.get(j, func() reading { return s.preprocess(ctx, j) })
}

var lineMarker = regexp.MustCompile(`^#(?:line)? (\d+) ("(?:\\.|[^"\\])*")`)

func (s *session) preprocess(ctx context.Context, j job) reading {
	c := s.start(ctx, j, compiledb.Preprocessed)
	if c.failure != "" {
		return reading{failure: c.failure}
	}
	defer os.Remove(c.output)
	text, err := os.ReadFile(c.output)
	if err != nil {
		return reading{failure: "the preprocessor wrote nothing"}
	}
	r := reading{paths: map[string]string{}, live: map[string]map[int]bool{}}
	file, number := "", 0
	for line := range bytes.Lines(text) {
		if line[0] == '#' {
			if m := lineMarker.FindSubmatch(line); m != nil {
				number, _ = strconv.Atoi(string(m[1]))
				file = r.add(j.unit.Dir, string(m[2]))
				continue
			}
		}
		if j == s.main && file != "" && len(bytes.TrimSpace(line)) > 0 {
			r.live[file][number] = true
		}
		number++
	}
	return r
}

// add notes the file that a marker names, and returns its real path, or "" if it is no file.
func (r reading) add(dir, quoted string) string {
	path, err := strconv.Unquote(quoted)
	if err != nil {
		path = strings.Trim(quoted, `"`)
	}
	if !filepath.IsAbs(path) {
		path = dir + "/" + path // cleaning it would be wrong behind a link
	}
	if known, ok := r.paths[path]; ok {
		return known
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file := resolved(path)
	r.paths[path] = file
	if r.live[file] == nil {
		r.live[file] = map[int]bool{}
	}
	return file
}

func (r reading) has(file string) bool { return r.live[file] != nil }

// hasAny reports whether the job reads one of some files, which are named from the root.
func (r reading) hasAny(root string, texts map[string]*string) bool {
	for name := range texts {
		if r.has(filepath.Join(root, name)) {
			return true
		}
	}
	return false
}

// project parses the files under the root. hasMacro says whether any file at all defines __launch_bounds__.
func (r reading) project(root string) (p srcedit.Project, hasMacro bool) {
	for _, file := range slices.Sorted(maps.Keys(r.live)) {
		text, err := os.ReadFile(file)
		hasMacro = hasMacro || bytes.Contains(text, []byte("define __launch_bounds__"))
		if name, ok := under(root, file); ok && err == nil {
			p = append(p, srcedit.Parse(name, string(text), func(line int) bool { return r.live[file][line] }))
		}
	}
	return p, hasMacro
}

// resolved returns a path with no links, or as it is if there is no such file.
func resolved(path string) string {
	if plain, err := filepath.EvalSymlinks(path); err == nil {
		return plain
	}
	return path
}

// under returns a path from a folder on, if it lies in that.
func under(dir, path string) (string, bool) {
	name, err := filepath.Rel(dir, path)
	return name, err == nil && filepath.IsLocal(name)
}

// rootOf returns the folder from which patches name files: that of the repository around the working
// folder or else the source. With no repository, it is the working folder if that holds the source, or else
// the nearest that holds the source and the build.
func rootOf(unit *compiledb.Command) string {
	source := resolved(unit.Source)
	here, _ := filepath.Abs(".") // without it, the source decides
	here = resolved(here)
	ours, err := git.Open(here)
	if _, holds := under(ours.Dir, source); err == nil && holds {
		return ours.Dir
	}
	if theirs, err := git.Open(filepath.Dir(source)); err == nil {
		return theirs.Dir
	}
	if err == nil { // the source may be generated from this repository's
		return ours.Dir
	}
	if _, holds := under(here, source); holds {
		return here
	}
	for dir := resolved(unit.Dir); filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
		if _, holds := under(dir, source); holds {
			return dir
		}
	}
	return filepath.Dir(source)
}

//go:build linux

package whatif

// This file has a compiler read edited copies of some files in their place. nvcc has no overlay for that.

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/read/compiledb"
)

// A mirror is a folder that stands for "/". The folders on the way to the project's files are its own,
// so that ".." stays inside. All else in them is a link to the original, or an edited copy.
type mirror struct {
	dir, root string
	unit      *compiledb.Command
	own       []string // the files that must be reached through it, as the compiler spells them

	folders map[string]bool
	links   map[string]string  // the user's own, which must lead into the mirror too
	copies  map[string]*string // nil for a file that is deleted
}

var absoluteInclude = regexp.MustCompile(`(?m)^(\s*#\s*include\s*["<])(/[^">\n]*)`)

func newMirror(dir, root string, unit *compiledb.Command, read reading, texts map[string]*string) *mirror {
	m := &mirror{dir: dir, root: root, unit: unit, folders: map[string]bool{"/": true}, links: map[string]string{}, copies: map[string]*string{}}
	for name, text := range texts {
		m.copies[filepath.Join(root, name)] = text
		m.open(filepath.Dir(filepath.Join(root, name)) + "/")
	}
	for spelled, file := range read.paths {
		if m.redirectIncludes(file) || m.isInRoot(file) {
			m.own = append(m.own, spelled)
			m.open(spelled)
		}
	}
	m.own = append(m.own, unit.Source)
	m.open(unit.Source)
	m.open(unit.Dir + "/")
	return m
}

func (m *mirror) isInRoot(path string) bool {
	_, ok := under(m.root, resolved(path))
	return ok
}

// redirectIncludes copies a file that includes the project's by absolute paths, as a unity build's does.
func (m *mirror) redirectIncludes(file string) (copied bool) {
	text, isEdited := m.copies[file]
	if !isEdited {
		content, _ := os.ReadFile(file) // the compiler will say why it cannot be read
		text = new(string(content))
	}
	if text == nil || !strings.Contains(*text, `"/`) && !strings.Contains(*text, "</") {
		return false
	}
	moved := absoluteInclude.ReplaceAllStringFunc(*text, func(line string) string {
		parts := absoluteInclude.FindStringSubmatch(line)
		if !m.isInRoot(parts[2]) {
			return line
		}
		m.open(parts[2])
		return parts[1] + m.dir + parts[2]
	})
	if moved != *text {
		m.copies[file] = &moved
	}
	return moved != *text
}

// open makes the folders on the way to a path the mirror's own. With a slash at the end, so is the last.
func (m *mirror) open(path string) {
	at := "/"
	for part := range strings.SplitSeq(path, "/") {
		m.folders[at] = true
		at = filepath.Join(at, part)
		if _, err := os.Readlink(at); err == nil && resolved(at) != at {
			m.links[at] = resolved(at)
			at = m.links[at]
			m.open(at)
		}
	}
}

// command returns the unit's, to run in the mirror.
func (m *mirror) command() *compiledb.Command {
	c := m.unit.Moved(m.move)
	c.Dir, c.Source = m.dir+c.Dir, m.dir+c.Source
	return c
}

// move returns the path that stands for one of the command's.
func (m *mirror) move(path string) string {
	leadsToOwn := slices.ContainsFunc(m.own, func(file string) bool { return strings.HasPrefix(file+"/", strings.TrimSuffix(path, "/")+"/") })
	if _, err := os.Stat(path); err != nil || !leadsToOwn && !m.isInRoot(path) {
		return path
	}
	return m.dir + path
}

// write makes the mirror on disk.
func (m *mirror) write() (err error) {
	m.unit.Moved(func(path string) string { // a folder may be searched and give no file
		if info, err := os.Stat(path); err == nil && m.move(path) != path {
			m.open(path + map[bool]string{true: "/"}[info.IsDir()])
		}
		return path
	})
	for folder := range m.folders {
		err = cmp.Or(err, os.MkdirAll(m.dir+folder, 0o700))
	}
	for path, text := range m.copies { // before the links, so that nothing is written through one
		if text != nil {
			err = cmp.Or(err, os.WriteFile(m.dir+path, []byte(*text), 0o600))
		}
	}
	for path, to := range m.links {
		err = cmp.Or(err, os.Symlink(m.dir+to, m.dir+path))
	}
	for folder := range m.folders {
		entries, _ := os.ReadDir(folder) // a patch may add the folder
		for _, e := range entries {
			path := filepath.Join(folder, e.Name())
			if _, isCopied := m.copies[path]; isCopied {
				continue
			}
			if linkErr := os.Symlink(path, m.dir+path); !errors.Is(linkErr, os.ErrExist) {
				err = cmp.Or(err, linkErr)
			}
		}
	}
	return err
}

// check returns why a compilation in the mirror would not be that of the edited source, or "".
func (m *mirror) check(read reading) string {
	for _, path := range slices.Sorted(maps.Keys(m.copies)) {
		if read.failure == "" && read.has(path) {
			return "the compiler cannot be kept from reading " + path + " in place of its edited copy"
		}
	}
	return read.failure
}

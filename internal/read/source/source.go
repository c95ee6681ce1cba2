// Package source finds the files that compilers name, in a checkout that may lie elsewhere than the
// one that was built.
//
// A line table can name any file, since #line in a pull request is enough. So text is read only from
// under the folders that the user stands behind, and never from a hidden one.
package source

import (
	"bytes"
	"crypto/md5"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/base/textenc"
	"github.com/spillstat/spillstat/internal/model/traffic"
)

// A Finder reads source files, each once.
type Finder struct {
	roots   []string // absolute, and without links
	folders []string
	known   map[request]traffic.Source
}

type request struct {
	file string
	sum  traffic.Checksum
}

// NewFinder returns a finder that shows only what lies under one of roots. It tries the ever
// shorter ends of a path under each of folders, and then under each root.
func NewFinder(roots, folders []string) *Finder {
	f := &Finder{folders: slices.Concat(folders, roots), known: map[request]traffic.Source{}}
	for _, root := range roots {
		if resolved, err := resolve(root); err == nil && !slices.Contains(f.roots, resolved) {
			f.roots = append(f.roots, resolved)
		}
	}
	return f
}

func resolve(name string) (string, error) {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// Attach gives a profile the files that it names.
func (f *Finder) Attach(p *traffic.Profile) {
	for _, at := range p.Places() {
		if p.Sources == nil {
			p.Sources = map[string]traffic.Source{}
		}
		p.Sources[at.File] = f.Find(at.File, p.Checksums[at.File])
	}
}

// Find returns the file that a line table names, if one that may be shown has its checksum.
func (f *Finder) Find(file string, sum traffic.Checksum) traffic.Source {
	if _, ok := f.known[request{file, sum}]; !ok {
		f.known[request{file, sum}] = f.search(file, sum)
	}
	return f.known[request{file, sum}]
}

func (f *Finder) search(file string, sum traffic.Checksum) traffic.Source {
	var candidates, roots []string
	if filepath.IsAbs(file) {
		candidates = append(candidates, file)
	}
	for _, folder := range f.folders {
		for _, end := range ends(file) {
			candidates = append(candidates, filepath.Join(folder, end))
		}
	}
	for _, root := range f.roots {
		roots = append(roots, fromWorkingFolder(root))
	}
	missing := traffic.Source{Path: fromWorkingFolder(file)}
	missing.Absence = fmt.Sprintf("%s was sought under %s, outside hidden folders. --source-dir names another folder.", missing.Path, strings.Join(roots, " and "))
	changed := false
	for _, candidate := range candidates {
		data := f.read(candidate)
		if data == nil {
			continue
		}
		name, text := fromWorkingFolder(candidate), bytes.ReplaceAll(textenc.DecodeBytes(data), []byte("\r\n"), []byte("\n"))
		// Git may have changed the ends of lines since the build.
		if matches(sum, data) || matches(sum, text) || matches(sum, bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))) {
			return traffic.Source{Path: name, Lines: strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")}
		}
		if !changed {
			changed, missing = true, traffic.Source{Path: name, Absence: name + " has changed since the build, so its text is not shown."}
		}
	}
	return missing
}

func matches(sum traffic.Checksum, data []byte) bool {
	return (sum.Size == 0 || sum.Size == len(data)) && (sum.MD5 == "" || sum.MD5 == fmt.Sprintf("%x", md5.Sum(data)))
}

// read returns nil for anything but a plain file that may be shown, of a size that source can have.
func (f *Finder) read(name string) []byte {
	const mostBytes = 16 << 20
	resolved, err := resolve(name)
	if err != nil || !slices.ContainsFunc(f.roots, func(root string) bool { return isInSight(root, resolved) }) {
		return nil
	}
	info, err := os.Stat(resolved)
	if err != nil || !info.Mode().IsRegular() || info.Size() > mostBytes || info.Size() == 0 {
		return nil
	}
	data, _ := os.ReadFile(resolved) // what cannot be read is not found
	return data
}

// isInSight reports whether the way from root to a file passes no hidden name, such as ".git" or "..".
func isInSight(root, file string) bool {
	way, err := filepath.Rel(root, file)
	return err == nil && !strings.Contains("/"+filepath.ToSlash(way), "/.")
}

// ends returns a compiler's path, and then what is left of it without each of its first names.
func ends(name string) (all []string) {
	clean := path.Clean(strings.ReplaceAll(name, `\`, "/"))
	for end, more := clean, true; more; _, end, more = strings.Cut(end, "/") {
		all = append(all, end)
	}
	return all
}

// Locate returns the path under root of a file that a compiler named. It tries the name from the
// working folder, and then its ever shorter ends from the root: the compiler ran in a build folder,
// and perhaps on another machine. A name that it cannot find stays as it is.
func Locate(root fs.FS, working, name string) string {
	candidates := ends(name)
	clean := candidates[0]
	if !path.IsAbs(clean) {
		candidates = slices.Insert(candidates, 0, path.Join(working, clean))
	}
	for _, candidate := range candidates {
		if info, err := fs.Stat(root, candidate); err == nil && !info.IsDir() {
			return candidate
		}
	}
	return clean
}

// fromWorkingFolder shortens a path that lies under the working folder.
func fromWorkingFolder(name string) string {
	here, _ := os.Getwd()
	if short, err := filepath.Rel(here, name); err == nil && filepath.IsLocal(short) {
		return filepath.ToSlash(short)
	}
	return filepath.ToSlash(name)
}

package spillstat

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/spillstat/spillstat/internal/base/textenc"
	"github.com/spillstat/spillstat/internal/render"
)

// sourceFinder returns a function that reads the source files that line tables name. It tries an
// absolute path as it is, and then the ever shorter ends of a path under each of some folders.
func sourceFinder(folders ...string) render.SourceFunc {
	type source struct {
		path  string
		lines []string
	}
	known := map[string]source{}
	return func(file string) (string, []string) {
		if _, ok := known[file]; !ok {
			path, lines := findSource(file, folders)
			known[file] = source{fromWorkingFolder(path), lines}
		}
		return known[file].path, known[file].lines
	}
}

func findSource(file string, folders []string) (path string, lines []string) {
	var paths []string
	if filepath.IsAbs(file) {
		paths = append(paths, file)
	}
	for _, folder := range folders {
		paths = append(paths, filepath.Join(folder, locate(os.DirFS(folder), ".", file)))
	}
	for _, path := range paths {
		if lines := readSource(path); lines != nil {
			return path, lines
		}
	}
	return file, nil
}

// readSource returns nil for anything but a plain file of a size that source can have.
func readSource(path string) []string {
	const mostBytes = 16 << 20
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > mostBytes || info.Size() == 0 {
		return nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	text := strings.ReplaceAll(string(textenc.DecodeBytes(data)), "\r\n", "\n")
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

// fromWorkingFolder shortens a path that lies under the working folder.
func fromWorkingFolder(path string) string {
	here, _ := os.Getwd()
	if short, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(short) {
		return filepath.ToSlash(short)
	}
	return filepath.ToSlash(path)
}

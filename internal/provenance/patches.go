package provenance

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/git"
	"github.com/spillstat/spillstat/internal/patch"
	"github.com/spillstat/spillstat/internal/textenc"
	"github.com/spillstat/spillstat/report"
)

const maxPatchSize = 64 << 20

// readPatches returns the patches under root, in the order of applying them.
func readPatches(root string, submodules []git.Submodule) (all []report.Patch, err error) {
	info, err := os.Stat(root)
	names := []string{filepath.Base(root)}
	if err == nil && info.IsDir() {
		names, err = patchFiles(root, ".")
	} else {
		root = filepath.Dir(root)
	}
	if err != nil {
		return nil, fmt.Errorf("--patches: %w", err)
	}
	for _, name := range names {
		path := filepath.Join(root, name)
		text, err := readText(path)
		if err != nil {
			return nil, err
		}
		patches, err := patch.Parse(text, path)
		if err != nil {
			return nil, err
		}
		if len(patches) == 0 {
			return nil, fmt.Errorf("%s: this is no unified diff", path)
		}
		for i, p := range patches {
			// One that is applied from the superproject gets the id that it has upstream.
			for _, sub := range slices.Backward(submodules) {
				if p.Within(sub.Path) {
					break
				}
			}
			carried := describe(&p)
			if carried.Name = filepath.ToSlash(name); len(patches) > 1 {
				carried.Name += fmt.Sprintf("#%d", i+1)
			}
			if len(p.Files) > 0 {
				all = append(all, carried)
			}
		}
	}
	return all, nil
}

func describe(p *patch.Patch) report.Patch {
	return report.Patch{ID: p.ID(), Edits: p.Edits(), Subject: p.Subject, Files: p.Paths()}
}

// patchFiles lists a folder by its quilt series, or else by name.
func patchFiles(root, dir string) (names []string, err error) {
	series, err := readText(filepath.Join(root, dir, "series"))
	if !errors.Is(err, fs.ErrNotExist) {
		for line := range strings.Lines(series) {
			line, _, _ = strings.Cut(line, "#")
			words := strings.Fields(line)
			if slices.Contains(words, "-R") {
				return nil, fmt.Errorf("%s applies %s in reverse, which cannot be recorded", filepath.Join(root, dir, "series"), words[0])
			}
			if len(words) > 0 {
				names = append(names, filepath.Join(dir, words[0]))
			}
		}
		return names, err
	}
	entries, err := os.ReadDir(filepath.Join(root, dir))
	for _, entry := range entries {
		switch name := filepath.Join(dir, entry.Name()); {
		case strings.HasPrefix(entry.Name(), "."):
		case entry.IsDir():
			more, err := patchFiles(root, name)
			if err != nil {
				return nil, err
			}
			names = append(names, more...)
		case slices.Contains([]string{".patch", ".diff", ".mbox"}, strings.ToLower(filepath.Ext(name))):
			names = append(names, name)
		}
	}
	return names, err
}

func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := textenc.ReadAll(file, maxPatchSize)
	if err == nil && len(text) > maxPatchSize {
		err = fmt.Errorf("%s is larger than the limit of %d MiB", path, maxPatchSize>>20)
	}
	return string(text), err
}

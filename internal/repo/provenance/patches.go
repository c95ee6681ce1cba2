package provenance

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/internal/base/files"
	"github.com/spillstat/spillstat/internal/base/textenc"
	"github.com/spillstat/spillstat/internal/repo/git"
	"github.com/spillstat/spillstat/internal/repo/patch"
	"github.com/spillstat/spillstat/report"
)

const maxPatchSize = 64 << 20

// readPatches returns the patches under root, in the order of applying them.
func readPatches(root string, submodules []git.Submodule) (all []report.Patch, err error) {
	info, err := os.Stat(root)
	files := []patchFile{{name: filepath.Base(root)}}
	if err == nil && info.IsDir() {
		if files, err = patchFiles(root, "."); err == nil && len(files) == 0 {
			err = refuseStrays(root)
		}
	} else {
		root = filepath.Dir(root)
	}
	if err != nil {
		return nil, fmt.Errorf("--patches: %w", err)
	}
	for _, file := range files {
		path := filepath.Join(root, file.name)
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
			stripLevels(&p, text, file.strip)
			// One that is applied from the superproject gets the id that it has upstream.
			for _, sub := range slices.Backward(submodules) {
				if p.Within(sub.Path) {
					break
				}
			}
			carried := describe(&p)
			carried.Name = filepath.ToSlash(file.name)
			if len(patches) > 1 {
				carried.Name += fmt.Sprintf("#%d", i+1)
			}
			if len(p.Files) > 0 {
				all = append(all, carried)
			}
		}
	}
	return all, nil
}

// stripLevels drops from p's paths what patch -p would of those in its text. Parsing
// has dropped the first folder already, if that stood for a side.
func stripLevels(p *patch.Patch, text string, levels int) {
	if levels == 0 || len(p.Files) == 0 {
		return
	}
	path := p.Files[0].New
	if !strings.Contains(text, "\n+++ "+path) && !strings.Contains(text, "\n--- "+path) {
		levels--
	}
	if folders := strings.Split(path, "/"); 0 < levels && levels < len(folders) {
		p.Within(strings.Join(folders[:levels], "/"))
	}
}

func describe(p *patch.Patch) report.Patch {
	return report.Patch{ID: p.ID(), Edits: p.Edits(), Subject: p.Subject, Files: p.Paths()}
}

type patchFile struct {
	name  string
	strip int // as in patch -p, if a series gives that
}

// patchFiles lists a folder by its quilt series, or else by name.
func patchFiles(root, dir string) (files []patchFile, err error) {
	series, err := readText(filepath.Join(root, dir, "series"))
	if !errors.Is(err, fs.ErrNotExist) {
		for line := range strings.Lines(strings.ReplaceAll(series, "\r", "\n")) {
			words := strings.Fields(line)
			if comment := slices.IndexFunc(words, func(word string) bool { return word[0] == '#' }); comment >= 0 {
				words = words[:comment]
			}
			if slices.Contains(words, "-R") {
				return nil, fmt.Errorf("%s applies %s in reverse, which cannot be recorded", filepath.Join(root, dir, "series"), words[0])
			}
			if len(words) > 0 {
				file := patchFile{name: filepath.Join(dir, words[0])}
				for _, option := range words[1:] {
					if level, ok := strings.CutPrefix(option, "-p"); ok {
						file.strip, _ = strconv.Atoi(level)
					}
				}
				files = append(files, file)
			}
		}
		return files, err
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
			files = append(files, more...)
		case slices.Contains([]string{".patch", ".diff", ".mbox"}, strings.ToLower(filepath.Ext(name))):
			files = append(files, patchFile{name: name})
		}
	}
	return files, err
}

// refuseStrays is for a folder that gave no patch. It may be empty, have a README, or have a
// series that lists nothing; any other file may be a patch under a name that is not known.
func refuseStrays(root string) error {
	root += string(filepath.Separator) // enters a root that is a link
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		hidden := path != root && strings.HasPrefix(entry.Name(), ".")
		if entry.IsDir() {
			if _, err := os.Stat(filepath.Join(path, "series")); hidden || err == nil {
				return fs.SkipDir
			}
		} else if !hidden && !strings.HasPrefix(strings.ToUpper(entry.Name()), "README") {
			return fmt.Errorf("%s has no series and no file named *.patch, *.diff or *.mbox; if %s is a patch, rename it or give it to --patches", filepath.Clean(root), path)
		}
		return nil
	})
}

func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := files.ReadAll(textenc.Decode(file), maxPatchSize)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, files.Cause(err))
	}
	return patch.Newlines(string(text)), nil
}

package upkeep

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spillstat/spillstat/ignorelist"
	"github.com/spillstat/spillstat/internal/git"
)

// Open reads the list in a file.
func Open(path string, options ignorelist.Options) (*ignorelist.List, error) {
	f, err := os.Open(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("%s: cannot open the ignore list: %w", path, pathErr.Err)
	}
	defer f.Close()
	return options.Parse(f, path)
}

// OpenOrNew is like Open, and takes a file that does not exist for an empty list.
func OpenOrNew(path string, options ignorelist.Options) (*ignorelist.List, error) {
	list, err := Open(path, options)
	if errors.Is(err, fs.ErrNotExist) {
		return options.Parse(strings.NewReader(""), path)
	}
	return list, err
}

// Sources finds the other two sides of a sync for the list at Path.
type Sources struct {
	Path    string
	Options ignorelist.Options
}

func (s Sources) repo() git.Repo { return git.Around(".", filepath.Dir(s.Path)) }

// Read reads a file, or a REF:PATH of the local repository.
func (s Sources) Read(source string) (*ignorelist.List, error) {
	read := func(options ignorelist.Options) (*ignorelist.List, error) { return Open(source, options) }
	if ref, path, ok := git.InGit(source); ok {
		data, err := s.repo().File(ref, path)
		if err != nil {
			return nil, fmt.Errorf("%s: neither a file nor in this repository: %w", source, err)
		}
		read = func(options ignorelist.Options) (*ignorelist.List, error) {
			return options.Parse(bytes.NewReader(data), source)
		}
	}
	list, err := read(s.Options)
	// The fork may have given its set another name than upstream's.
	if info, statErr := os.Stat(source); err != nil && s.Options.Set != "" && (statErr != nil || info.Mode().IsRegular()) {
		if list, usualErr := read(ignorelist.Options{Enums: s.Options.Enums}); usualErr == nil {
			return list, nil
		}
	}
	return list, err
}

// StatePath returns the file that records upstream's entries at the last sync.
func (s Sources) StatePath() string { return s.Path + ".upstream" }

const stateHeading = "# spillstat/v1: upstream's entries at the last sync, and so the base of the next.\n" +
	"# Commit this file with the list, and do not edit it.\n\n"

// State returns the content of that file.
func State(entries []ignorelist.Entry) []byte {
	text := []byte(stateHeading)
	for _, e := range entries {
		text = append(append(text, e.String()...), '\n')
	}
	return text
}

// Base returns the base of a sync with upstream: the given source, else the recorded
// state, else upstream's file at git's merge base. It is nil if there is none.
func (s Sources) Base(given, upstream string) (*ignorelist.List, error) {
	if given != "" {
		return s.Read(given)
	}
	if state, err := Open(s.StatePath(), ignorelist.Options{}); !errors.Is(err, fs.ErrNotExist) {
		if err == nil && !strings.HasPrefix(state.String(), "# spillstat/v1:") {
			return nil, fmt.Errorf("%s:1: this is no state that this release records (spillstat/v1); give --base, or upgrade spillstat", s.StatePath())
		}
		return state, err
	}
	if ref, path, ok := git.InGit(upstream); ok {
		// A shallow clone has no merge base, and the file may be younger than it.
		repo := s.repo()
		if commit, err := repo.MergeBase(ref); err == nil {
			if _, err := repo.File(commit, path); err == nil {
				return s.Read(commit[:min(len(commit), 12)] + ":" + path)
			}
		}
	}
	return nil, nil
}

package listedit

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spillstat/spillstat/ignorelist"
	"github.com/spillstat/spillstat/internal/base/files"
	"github.com/spillstat/spillstat/internal/repo/git"
)

// Open reads the list in a file.
func Open(path string, options ignorelist.Options) (*ignorelist.List, error) {
	f, err := open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return options.Parse(f, path)
}

func open(path string) (*os.File, error) {
	f, err := os.Open(path)
	if err != nil {
		err = fmt.Errorf("%s: cannot open the ignore list: %w", path, files.Cause(err))
	}
	return f, err
}

// maxFileSize is the most that ignorelist parses.
const maxFileSize = 64 << 20

// ReadFile returns a list's bytes without parsing them.
func ReadFile(path string) ([]byte, error) {
	f, err := open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxFileSize+1))
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("%s: the ignore list is larger than the limit of %d MiB", path, maxFileSize>>20)
	}
	return data, err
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
	if ref, path, ok := git.InGit(source); ok {
		data, err := s.repo().File(ref, path)
		if errors.Is(err, git.ErrTooLarge) {
			return nil, fmt.Errorf("%s: %w", source, err)
		} else if err != nil {
			return nil, fmt.Errorf("%s: neither a file nor in this repository: %w; %s", source, err, git.HowToFetch)
		}
		return s.parse(bytes.NewReader(data), source)
	}
	f, err := open(source)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return s.parse(f, source)
}

// parse also tries the usual names of a set: the fork may have given its own another.
func (s Sources) parse(r io.Reader, name string) (*ignorelist.List, error) {
	var seen bytes.Buffer
	list, err := s.Options.Parse(io.TeeReader(r, &seen), name)
	if err != nil && s.Options.Set != "" {
		if list, usualErr := (ignorelist.Options{Enums: s.Options.Enums}).Parse(io.MultiReader(&seen, r), name); usualErr == nil {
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
			if data, err := repo.File(commit, path); err == nil {
				return s.parse(bytes.NewReader(data), commit[:min(len(commit), 12)]+":"+path)
			}
		}
	}
	return nil, nil
}

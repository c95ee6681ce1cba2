package listedit

import (
	"bytes"
	"errors"
	"fmt"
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
	data, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	return options.Parse(bytes.NewReader(data), path)
}

// ReadFile returns a list's bytes without parsing them.
func ReadFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%s: cannot open the ignore list: %w", path, files.Cause(err))
	}
	defer f.Close()
	return ignorelist.ReadAll(f, path)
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
		return s.parse(data, source)
	}
	data, err := ReadFile(source)
	if err != nil {
		return nil, err
	}
	return s.parse(data, source)
}

// parse also tries the usual names of a set: the fork may have given its own another.
func (s Sources) parse(data []byte, name string) (*ignorelist.List, error) {
	list, err := s.Options.Parse(bytes.NewReader(data), name)
	if err != nil && s.Options.Set != "" {
		if list, usualErr := (ignorelist.Options{Enums: s.Options.Enums}).Parse(bytes.NewReader(data), name); usualErr == nil {
			return list, nil
		}
	}
	return list, err
}

// ReadUpstream is like Read, and refuses a file with nothing in it, which a failed download leaves.
func (s Sources) ReadUpstream(source string) (*ignorelist.List, error) {
	list, err := s.Read(source)
	_, _, inGit := git.InGit(source)
	switch {
	case errors.Is(err, fs.ErrNotExist) && !strings.Contains(source, ":"):
		return nil, fmt.Errorf("%w; a list in git is REF:PATH, such as upstream/main:spills.txt", err)
	case err == nil && !inGit && strings.TrimSpace(list.String()) == "":
		return nil, fmt.Errorf("%s: upstream's list is empty, as after a failed download; if upstream has no entries, put a # comment in the file", source)
	}
	return list, err
}

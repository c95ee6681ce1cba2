// Package git asks the git command about the local repository. It never fetches.
package git

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Around returns the repository of the first of dirs that is in one, or else of the
// working folder.
func Around(dirs ...string) Repo {
	for _, dir := range dirs {
		if _, err := (Repo{Dir: dir}).Run(nil, "rev-parse", "--git-dir"); err == nil {
			return Repo{Dir: dir}
		}
	}
	return Repo{Dir: "."}
}

// InGit cuts "REF:PATH", unless that is a file's name. A reference never starts with a
// dash, so git cannot take it for an option.
func InGit(source string) (ref, path string, ok bool) {
	if _, err := os.Lstat(source); err == nil || filepath.VolumeName(source) != "" {
		return "", "", false
	}
	ref, path, ok = strings.Cut(source, ":")
	return ref, path, ok && ref != "" && path != "" && ref[0] != '-'
}

// maxFileSize bounds a file from a commit, which is held in memory.
const maxFileSize = 512 << 20

// ErrTooLarge is the start of the error for a file that exists and is not read.
var ErrTooLarge = errors.New("it is larger than the limit")

// HowToFetch is the advice for a REF:PATH that is not found.
const HowToFetch = "a CI checkout often lacks other branches; git fetch brings them"

// File returns the content of a file at a commit. The path is from the
// repository's root, or from r.Dir if it starts with "./".
func (r Repo) File(ref, path string) ([]byte, error) { return r.fileUpTo(ref, path, maxFileSize) }

// Blob is like File with no limit, and so with one process less.
func (r Repo) Blob(ref, path string) ([]byte, error) {
	return r.Run(nil, "cat-file", "blob", ref+":"+path)
}

func (r Repo) fileUpTo(ref, path string, limit int64) ([]byte, error) {
	out, _ := r.Run(nil, "cat-file", "-s", ref+":"+path) // an error recurs below
	if size, _ := strconv.ParseInt(strings.TrimSpace(string(out)), 10, 64); size > limit {
		return nil, fmt.Errorf("%w of %d MiB for a file in git; check it out first", ErrTooLarge, limit>>20)
	}
	return r.Blob(ref, path)
}

// MergeBase returns the commit at which HEAD and ref parted.
func (r Repo) MergeBase(ref string) (string, error) {
	out, err := r.Run(nil, "merge-base", "HEAD", ref)
	return strings.TrimSpace(string(out)), err
}

// MergeText merges three versions of a text line by line. Where they conflict, the
// result has conflict markers, and clean is false.
func MergeText(base, ours, theirs []byte) (merged []byte, clean bool, err error) {
	dir, err := os.MkdirTemp("", "spillstat-")
	if err != nil {
		return nil, false, err
	}
	defer os.RemoveAll(dir)
	for name, data := range map[string][]byte{"base": base, "ours": ours, "theirs": theirs} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			return nil, false, err
		}
	}
	merged, err = Repo{Dir: dir}.Run(nil, "merge-file", "--stdout", "ours", "base", "theirs")
	const mostConflicts = 127 // the status counts them
	if status := exitStatus(err); status > 0 && status <= mostConflicts {
		return merged, false, nil
	}
	return merged, err == nil, err
}

// Versions returns the latest commits in the history of ref that changed a file, newest first. The
// path is as for File.
func (r Repo) Versions(ref, path string, most int) []string {
	magic := ":(top,literal)"
	if strings.HasPrefix(path, "./") || strings.HasPrefix(path, "../") {
		magic = ":(literal)"
	}
	out, _ := r.text("", "rev-list", "--topo-order", "--max-count="+strconv.Itoa(most), ref, "--", magic+path) // an unknown ref has none
	return strings.Fields(out)
}

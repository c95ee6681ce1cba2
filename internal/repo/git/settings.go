package git

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/base/files"
)

// Prefix returns the path of r.Dir from the root of its work tree, with a slash at the end. At the
// root it is empty.
func (r Repo) Prefix() (string, error) {
	out, err := r.text("", "rev-parse", "--show-prefix")
	return strings.TrimSuffix(out, "\n"), err
}

// ownPath returns where the repository keeps one of its own files, such as info/attributes.
func (r Repo) ownPath(name string) (string, error) {
	out, err := r.text("", "rev-parse", "--git-path", name)
	path := strings.TrimSuffix(out, "\n")
	if !filepath.IsAbs(path) {
		path = r.Dir + "/" + path // Join would undo a .. without heeding links
	}
	return path, err
}

// Configure sets a key in the clone's own configuration.
func (r Repo) Configure(key, value string) error {
	_, err := r.text("", "config", "--local", "--replace-all", key, value)
	return err
}

// AddAttribute makes line the last of the clone's own attributes, which win over any .gitattributes.
func (r Repo) AddAttribute(line string) error {
	path, err := r.ownPath("info/attributes")
	if err != nil {
		return err
	}
	old, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = os.MkdirAll(strings.TrimSuffix(path, "attributes"), 0o777)
	}
	if err != nil {
		return err
	}
	lines := strings.FieldsFunc(string(old), func(r rune) bool { return r == '\n' })
	lines = slices.DeleteFunc(lines, func(other string) bool { return other == line })
	return files.WriteBytes(path, []byte(strings.Join(append(lines, line), "\n")+"\n"))
}

package git

import (
	"regexp"
	"strings"
)

// docPath matches prose, and the pictures and pages of a folder of docs. Such a folder can hold
// examples and build files too, and a text file can be a build's input.
var docPath = regexp.MustCompile(`\.(md|rst|adoc)$` +
	`|(^|/)(README|LICENSE|COPYING|NOTICE|AUTHORS|CHANGELOG)(\.txt)?$` +
	`|(^|/)docs?/.*\.(png|jpe?g|gif|svg|pdf|html|css)$`)

// IsDoc reports whether the file at a path is documentation, which cannot change a kernel.
func IsDoc(path string) bool { return docPath.MatchString(path) }

// DifferInDocsOnly reports whether two commits have the same files, apart from documentation.
func (r Repo) DifferInDocsOnly(a, b string) (bool, error) {
	paths, err := r.paths("diff-tree", "-z", "-r", "--name-only", "--no-renames", "--ignore-submodules=none", a, b)
	for _, path := range paths {
		if !IsDoc(path) {
			return false, err
		}
	}
	return err == nil, err
}

// Tracked returns the tracked files under r.Dir, and those of submodules.
func (r Repo) Tracked() ([]string, error) { return r.paths("ls-files", "-z", "--recurse-submodules") }

// Untracked returns the files under r.Dir that git neither tracks nor ignores.
func (r Repo) Untracked() ([]string, error) {
	return r.paths("ls-files", "-z", "--others", "--exclude-standard")
}

// paths runs a command that ends each path with a zero byte.
func (r Repo) paths(args ...string) ([]string, error) {
	out, err := r.text("", args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// Descendants returns the commits up to tip that have id in their history, each after its parents.
func (r Repo) Descendants(id, tip string) ([]string, error) {
	out, err := r.text("", "rev-list", "--ancestry-path", "--date-order", "--reverse", id+".."+tip, "--")
	return strings.Fields(out), err
}

// HasFile reports whether a commit has a file, even if a partial clone lacks its content.
func (r Repo) HasFile(commit, path string) bool {
	_, err := r.text("", "rev-parse", "--verify", "--quiet", commit+":"+path)
	return err == nil
}

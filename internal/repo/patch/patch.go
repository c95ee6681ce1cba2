// Package patch reads unified diffs, and tells when two make the same change.
//
// The ids are computed here and not by git, which gives none for the output of
// diff -u, and another for each setting of the prefixes before paths.
package patch

import (
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
)

// A Patch is the change of one commit or mail.
type Patch struct {
	Subject string
	Files   []File
}

// A File is the part of a patch for one file.
type File struct {
	Old, New         string // the same unless it is renamed or copied
	Created, Deleted bool
	Header           []string   // git's lines on modes and renames
	Blobs            [2]string  // of a binary file, before and after
	Hunks            [][]string // lines that start with ' ', '-' or '+'
}

// Paths returns the paths that p touches, sorted.
func (p *Patch) Paths() (paths []string) {
	for _, f := range p.Files {
		paths = append(paths, f.Old, f.New)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Within makes the paths relative to dir, if all are inside it.
func (p *Patch) Within(dir string) bool {
	dir += "/"
	if slices.ContainsFunc(p.Paths(), func(path string) bool { return !strings.HasPrefix(path, dir) }) {
		return false
	}
	for i := range p.Files {
		f := &p.Files[i]
		f.Old, f.New = f.Old[len(dir):], f.New[len(dir):]
	}
	return true
}

// ID ignores line numbers, blanks and the order of files. Where every file has
// changed lines, it is what git patch-id --stable gives for git's own diff.
func (p *Patch) ID() string {
	return p.sum(func(f File) []string {
		from, to := "a/"+f.Old, "b/"+f.New
		parts := append([]string{"diff --git", from, to}, f.Header...)
		if len(f.Hunks) == 0 {
			return append(parts, f.Blobs[:]...)
		}
		if f.Created {
			from = devNull
		} else if f.Deleted {
			to = devNull
		}
		return slices.Concat(parts, []string{"---", from, "+++", to}, slices.Concat(f.Hunks...))
	})
}

// Edits is like ID, and also ignores the lines of context, and so where in its
// files the change is made.
func (p *Patch) Edits() string { return p.edits(false) }

// UndoEdits returns the Edits of the patch that undoes p.
func (p *Patch) UndoEdits() string { return p.edits(true) }

func (p *Patch) edits(undo bool) string {
	return p.sum(func(f File) []string {
		sides := [2][]string{{f.Old, f.Blobs[0], fmt.Sprint(f.Created)}, {f.New, f.Blobs[1], fmt.Sprint(f.Deleted)}}
		for _, line := range slices.Concat(f.Hunks...) {
			if side := strings.IndexByte("-+", line[0]); side >= 0 {
				sides[side] = append(sides[side], "\x00", line[1:])
			}
		}
		for _, line := range f.Header {
			for side, word := range []string{"old mode ", "new mode "} {
				if mode, ok := strings.CutPrefix(line, word); ok {
					sides[side] = append(sides[side], mode)
				}
			}
		}
		if undo {
			slices.Reverse(sides[:])
		}
		return slices.Concat(sides[0], []string{"\x01"}, sides[1])
	})
}

var blanks = strings.NewReplacer(" ", "", "\t", "", "\r", "")

// sum adds up the hashes of the files, as little-endian numbers.
func (p *Patch) sum(parts func(File) []string) string {
	var total [sha1.Size]byte
	for _, f := range p.Files {
		carry := 0
		for i, b := range sha1.Sum([]byte(blanks.Replace(strings.Join(parts(f), "")))) {
			carry += int(total[i]) + int(b)
			total[i], carry = byte(carry), carry>>8
		}
	}
	return hex.EncodeToString(total[:])
}

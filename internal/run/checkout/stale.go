//go:build linux

package checkout

import (
	"iter"
	"os"
	"syscall"

	"github.com/spillstat/spillstat/internal/base/files"
)

// This file tells the files that a build wrote from those that an earlier one left.

// A Stamp changes whenever a file is written or replaced.
type Stamp struct {
	inode   uint64
	changed int64 // nanoseconds, by the clock of the file system
}

// StampOf returns the stamp of a file, following links.
func StampOf(path string) (_ Stamp, exists bool) {
	info, err := os.Stat(path)
	if err != nil {
		return Stamp{}, false
	}
	s := info.Sys().(*syscall.Stat_t)
	return Stamp{s.Ino, s.Ctim.Nano()}, true
}

// Before reports whether s is of an earlier change than other.
func (s Stamp) Before(other Stamp) bool { return s.changed < other.changed }

// Files yields each input that is a file, and each file under one that is a folder, with its stamp.
func Files(inputs []string) iter.Seq2[string, Stamp] {
	return func(yield func(string, Stamp) bool) {
		for _, input := range inputs {
			found := []files.File{{Path: input}}
			if info, err := os.Stat(input); err == nil && info.IsDir() {
				found = files.Under(input)
			}
			for _, f := range found {
				stamp, exists := StampOf(f.Path)
				if exists && f.Link == files.Followed && !yield(f.Path, stamp) {
					return
				}
			}
		}
	}
}

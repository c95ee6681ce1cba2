//go:build linux

package checkout

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spillstat/spillstat/internal/base/files"
)

// A Scratch is a temporary folder that lives as long as its lock: in spillrun, or in the
// supervisor of a command that has yet to die.
type Scratch struct {
	dir  string
	Lock *os.File // to pass to every command that works in the folder
}

const (
	scratchPrefix = "spillrun-"
	lockName      = "spillrun.lock"
)

// purposes lists the commands that make such folders.
var purposes = []string{"validate", "bisect", "try"}

func isScratch(e os.DirEntry) bool {
	return e.IsDir() && slices.ContainsFunc(purposes, func(p string) bool { return strings.HasPrefix(e.Name(), scratchPrefix+p+"-") })
}

// NewScratch makes a folder for one of the commands validate, bisect and try. It first removes
// those that killed runs left.
func NewScratch(command string) (*Scratch, error) {
	sweep()
	dir, err := os.MkdirTemp("", scratchPrefix+command+"-")
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err == nil { // as commands will see it
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	// The lock gets its name once it is held, or another run could take it for a dead one's.
	s := &Scratch{dir: dir}
	if s.Lock, err = os.Create(s.Path("new")); err == nil {
		_, err = files.Flock(s.Lock, syscall.LOCK_EX)
		err = errors.Join(err, os.Rename(s.Path("new"), s.Path(lockName)))
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return s, nil
}

// Path returns a path in the folder.
func (s *Scratch) Path(parts ...string) string {
	return filepath.Join(append([]string{s.dir}, parts...)...)
}

// Remove deletes the folder, and those of any run that was killed just before this one began and
// still held its lock then.
func (s *Scratch) Remove() error {
	defer sweep()
	return s.remove()
}

// remove deletes the lock last, so that a run killed meanwhile still leaves a marked folder.
func (s *Scratch) remove() error {
	defer s.Lock.Close()
	entries, err := os.ReadDir(s.dir)
	for _, e := range entries {
		if e.Name() != lockName {
			err = errors.Join(err, RemoveAll(s.Path(e.Name())))
		}
	}
	if err != nil {
		return err
	}
	return os.RemoveAll(s.dir)
}

// sweep removes what this user's killed runs left. What it cannot remove stays for the next.
func sweep() {
	entries, _ := os.ReadDir(os.TempDir())
	for _, e := range slices.DeleteFunc(entries, func(e os.DirEntry) bool { return !isScratch(e) }) {
		s := Scratch{dir: filepath.Join(os.TempDir(), e.Name())}
		info, err := e.Info()
		if err != nil || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
			continue
		}
		s.Lock, err = os.Open(s.Path(lockName))
		if err != nil {
			if time.Since(info.ModTime()) > time.Minute { // it was killed before it had a lock
				_, _ = os.Remove(s.Path("new")), os.Remove(s.dir)
			}
		} else if got, _ := files.Flock(s.Lock, syscall.LOCK_EX|syscall.LOCK_NB); got {
			_ = s.remove()
		} else {
			_ = s.Lock.Close()
		}
	}
}

// RemoveAll is like os.RemoveAll, and also removes read-only folders, as some caches make them.
func RemoveAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // the second try tells what is left
		}
		return nil
	})
	return os.RemoveAll(dir)
}

//go:build linux

package validate

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spillstat/spillstat/internal/run/lane"
)

// A scratch is a temporary folder that lives as long as its lock: in spillrun, or in the
// supervisor of a command that has yet to die.
type scratch struct {
	dir  string
	lock *os.File
}

const (
	scratchPrefix = "spillrun-validate-"
	lockName      = "spillrun.lock"
)

func newScratch() (*scratch, error) {
	dir, err := os.MkdirTemp("", scratchPrefix)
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
	s := &scratch{dir: dir}
	if s.lock, err = os.Create(s.path("new")); err == nil {
		err = errors.Join(syscall.Flock(int(s.lock.Fd()), syscall.LOCK_EX), os.Rename(s.path("new"), s.path(lockName)))
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return s, nil
}

func (s *scratch) path(parts ...string) string {
	return filepath.Join(append([]string{s.dir}, parts...)...)
}

// remove deletes the lock last, so that a run killed meanwhile still leaves a marked folder.
func (s *scratch) remove() error {
	defer s.lock.Close()
	entries, err := os.ReadDir(s.dir)
	for _, e := range entries {
		if e.Name() != lockName {
			err = errors.Join(err, lane.RemoveAll(s.path(e.Name())))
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
	for _, e := range slices.DeleteFunc(entries, func(e os.DirEntry) bool { return !e.IsDir() || !strings.HasPrefix(e.Name(), scratchPrefix) }) {
		s := scratch{dir: filepath.Join(os.TempDir(), e.Name())}
		info, err := e.Info()
		if err != nil || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
			continue
		}
		switch s.lock, err = os.Open(s.path(lockName)); {
		case err != nil && time.Since(info.ModTime()) > time.Minute: // it was killed before it had a lock
			_, _ = os.Remove(s.path("new")), os.Remove(s.dir)
		case err != nil:
		case syscall.Flock(int(s.lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil:
			_ = s.remove()
		default:
			_ = s.lock.Close()
		}
	}
}

// newLogFolder returns a folder in the user's cache, which keeps the logs of the last few runs.
func newLogFolder() (string, error) {
	const kept = 20
	cache, err := os.UserCacheDir()
	root := filepath.Join(cache, "spillrun", "validate")
	if err != nil || os.MkdirAll(root, 0o777) != nil {
		return os.MkdirTemp("", "spillrun-logs-")
	}
	old, _ := os.ReadDir(root)
	for _, e := range old[:max(len(old)-kept, 0)] {
		if info, err := e.Info(); err == nil && time.Since(info.ModTime()) > 24*time.Hour { // a younger one may be running
			_ = os.RemoveAll(filepath.Join(root, e.Name()))
		}
	}
	return os.MkdirTemp(root, time.Now().UTC().Format("20060102-150405-"))
}

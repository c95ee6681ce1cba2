//go:build unix

package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// Lock makes other callers wait until unlock, so that one can read, change and replace the file at
// path. It locks the file's folder, since a replaced file would lose its lock. Where the file
// system has no such lock, it does nothing.
func Lock(path string) (unlock func()) {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return func() {}
	}
	_, _ = Flock(dir, unix.LOCK_EX)
	return func() { _ = dir.Close() }
}

// Flock locks f until it is closed in every process. how is as for flock(2). With LOCK_NB, a lock
// that another holds is no error, and got is false.
func Flock(f *os.File, how int) (got bool, err error) {
	for {
		switch err := unix.Flock(int(f.Fd()), how); {
		case err == nil, errors.Is(err, unix.EWOULDBLOCK):
			return err == nil, nil
		case !errors.Is(err, unix.EINTR):
			return false, &fs.PathError{Op: "flock", Path: f.Name(), Err: err}
		}
	}
}

//go:build unix

package files

import (
	"errors"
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
	for {
		if err := unix.Flock(int(dir.Fd()), unix.LOCK_EX); !errors.Is(err, unix.EINTR) {
			return func() { _ = dir.Close() }
		}
	}
}

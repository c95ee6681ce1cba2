//go:build linux

package gpu

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

// A job holds an exclusive flock on its device's file, and a look at the file takes a shared
// one for a moment. A lock is only ever closed, never unlocked, since children share it.

// Others are between two system calls for no longer than this.
const patience, pause = 100, 2 * time.Millisecond

func (m *Machine) lockPath(d *Device) string { return filepath.Join(m.options.LockDir, d.Key+".lock") }

// lock returns nil if another job holds the file.
func lock(path string) (*os.File, error) {
	f, err := createLock(path)
	// Another user may have made the folder or the file, and not yet set its mode.
	for try := 0; errors.Is(err, fs.ErrPermission) && try < patience; try++ {
		time.Sleep(pause)
		f, err = createLock(path)
	}
	if err != nil {
		return nil, lockError(err)
	}
	for range patience {
		var got, held bool
		if got, err = flock(f, unix.LOCK_EX); got {
			return f, nil
		} else if err != nil {
			break
		}
		if held, err = isLocked(path); held || err != nil {
			break
		}
		time.Sleep(pause) // somebody is only looking
	}
	return nil, errors.Join(err, f.Close())
}

func isLocked(path string) (bool, error) {
	f, err := openLock(path, 0)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return false, nil // not made yet, or being made
	} else if err != nil {
		return false, lockError(err)
	}
	defer f.Close()
	got, err := flock(f, unix.LOCK_SH)
	return !got && err == nil, err
}

func flock(f *os.File, how int) (got bool, err error) {
	if err = unix.Flock(int(f.Fd()), how|unix.LOCK_NB); err != nil && !errors.Is(err, unix.EWOULDBLOCK) {
		return false, lockError(&fs.PathError{Op: "flock", Path: f.Name(), Err: err})
	}
	return err == nil, nil
}

// createLock opens a file that every user can lock, whatever the umask of the first.
func createLock(path string) (*os.File, error) {
	dir := filepath.Dir(path)
	if _, err := os.Stat(dir); err != nil {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return nil, err
		}
		_ = os.Chmod(dir, 0o777|fs.ModeSticky) // fails if another user came first, who then does it
	}
	// In a sticky folder, Linux refuses a plain O_CREAT on another user's file.
	f, err := openLock(path, os.O_CREATE|os.O_EXCL)
	if errors.Is(err, fs.ErrExist) {
		return openLock(path, 0)
	} else if err == nil {
		_ = f.Chmod(0o444) // a file system without modes still locks
	}
	return f, err
}

func openLock(path string, flags int) (*os.File, error) {
	return os.OpenFile(path, flags|os.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0o444)
}

func lockError(err error) error { return fmt.Errorf("cannot use its lock: %w", err) }

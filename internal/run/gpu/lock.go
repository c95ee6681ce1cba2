//go:build linux

package gpu

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/spillstat/spillstat/internal/base/files"
	"golang.org/x/sys/unix"
)

// Each GPU has a lock file. A job that owns the GPU holds an exclusive flock on it. A process
// that only asks whether the GPU is taken holds a shared flock for a moment.
//
// A job gives up its lock by closing the file. It never unlocks it, since that would also take
// the lock from the child processes that inherited the file and still use the GPU.

// Locking can fail for a moment although no job owns the GPU: another process may be asking, or
// may have created the file and not yet made it readable. So it is tried this often, with this
// pause between two tries.
const (
	lockTries = 100
	lockPause = 2 * time.Millisecond
)

const lockFailure = "cannot use its lock: "

func (m *Machine) lockPath(d *Device) string { return filepath.Join(m.options.LockDir, d.Key+".lock") }

// lock returns nil if another job holds the file.
func lock(path string) (*os.File, error) {
	f, err := createLock(path)
	// Another user may have made the folder or the file, and not yet set its mode.
	for try := 0; errors.Is(err, fs.ErrPermission) && try < lockTries; try++ {
		time.Sleep(lockPause)
		f, err = createLock(path)
	}
	if err != nil {
		return nil, err
	}
	for range lockTries {
		var got, held bool
		if got, err = files.Flock(f, unix.LOCK_EX|unix.LOCK_NB); got {
			return f, nil
		} else if err != nil {
			break
		}
		if held, err = isLocked(path); held || err != nil {
			break
		}
		time.Sleep(lockPause) // somebody is only looking
	}
	return nil, errors.Join(err, f.Close())
}

func isLocked(path string) (bool, error) {
	f, err := openLock(path, 0)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return false, nil // not made yet, or being made
	} else if err != nil {
		return false, err
	}
	defer f.Close()
	got, err := files.Flock(f, unix.LOCK_SH|unix.LOCK_NB)
	return !got && err == nil, err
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

//go:build linux

package gpu

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/internal/base/files"
	"golang.org/x/sys/unix"
)

// inherited returns the claim of the job that this process is part of, or nil. The variables
// alone prove nothing, since they can outlive the job.
func (m *Machine) inherited() *Claim {
	path := os.Getenv(lockVariable)
	i := slices.IndexFunc(m.candidates, func(d *Device) bool { return filepath.Base(m.lockPath(d)) == filepath.Base(path) })
	if i < 0 {
		return nil
	}
	f := jobLock(path)
	if f == nil {
		return nil
	}
	// A new sample would measure the job itself.
	d := m.candidates[i]
	d.State = Idle
	if json.Unmarshal([]byte(os.Getenv(activityVariable)), &d.Activity) != nil {
		d.Activity = nil
	}
	return m.claim(d, f)
}

// jobLock returns a descriptor of the lock if this process or an ancestor holds it.
func jobLock(path string) *os.File {
	for _, fd := range descriptors("self", path) {
		if dup, err := unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 3); err == nil {
			f := os.NewFile(uintptr(dup), path)
			if got, _ := files.Flock(f, unix.LOCK_EX|unix.LOCK_NB); got {
				return f
			}
			_ = f.Close() // nothing was written
		}
	}
	// A program in between closed the descriptor, as Python's subprocess does. The lock
	// then lasts as long as that ancestor.
	if held, _ := isLocked(path); held {
		for pid := parent("self"); pid != "" && pid != "0"; pid = parent(pid) {
			if len(descriptors(pid, path)) > 0 {
				f, _ := openLock(path, 0)
				return f
			}
		}
	}
	return nil
}

// descriptors returns those by which a process has a file open.
func descriptors(pid, path string) (fds []int) {
	file, err := os.Stat(path)
	if err != nil {
		return nil
	}
	entries, _ := os.ReadDir("/proc/" + pid + "/fd")
	for _, e := range entries {
		if info, err := os.Stat(fmt.Sprintf("/proc/%s/fd/%s", pid, e.Name())); err == nil && os.SameFile(file, info) {
			fd, _ := strconv.Atoi(e.Name())
			fds = append(fds, fd)
		}
	}
	return fds
}

func parent(pid string) string {
	status, _ := os.ReadFile("/proc/" + pid + "/status")
	_, rest, _ := strings.Cut(string(status), "\nPPid:")
	line, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(line)
}

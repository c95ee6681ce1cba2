//go:build linux

package process

import (
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// A terminal is the controlling terminal, if there is one. The job gets it only once it
// stops for want of it, so that a pager in the same pipeline keeps its keyboard.
type terminal struct {
	fd  int // -1 for none
	job group
}

func openTerminal(job group) terminal {
	fd, err := unix.Open("/dev/tty", unix.O_RDWR|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		fd = -1
	}
	return terminal{fd, job}
}

// canSuspend reports whether a shell could resume this process. Under "ssh -t" none could.
func canSuspend() bool {
	session, err := unix.Getsid(0)
	return err == nil && session != unix.Getpgrp()
}

// stopped acts on a stop of the job.
func (t terminal) stopped(by syscall.Signal) {
	own, wantsTerminal := group(unix.Getpgrp()), by == unix.SIGTTIN || by == unix.SIGTTOU
	switch foreground := t.foreground(); {
	case wantsTerminal && foreground == own:
		t.give(t.job)
		t.job.send(unix.SIGCONT)
	case wantsTerminal && foreground != 0: // stop as any background job does, until fg
		_ = unix.Kill(0, by) // a process can always signal itself
	case by == unix.SIGTSTP && foreground == t.job && canSuspend(): // only the job got Ctrl-Z
		t.give(own)
		_ = unix.Kill(0, by)
	case by == unix.SIGTSTP && foreground == t.job:
		t.job.send(unix.SIGCONT)
	}
}

// foreground returns 0 if there is no terminal.
func (t terminal) foreground() group {
	id, err := unix.IoctlGetUint32(t.fd, unix.TIOCGPGRP)
	if err != nil {
		return 0
	}
	return group(id)
}

// give blocks SIGTTOU, which would stop a background process for this. A failure means that
// the terminal or the group is gone.
func (t terminal) give(to group) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var block, before unix.Sigset_t
	block.Val[0] = 1 << (unix.SIGTTOU - 1)
	_ = unix.PthreadSigmask(unix.SIG_BLOCK, &block, &before)
	_ = unix.IoctlSetPointerInt(t.fd, unix.TIOCSPGRP, int(to))
	_ = unix.PthreadSigmask(unix.SIG_SETMASK, &before, nil)
}

// close takes the terminal back.
func (t terminal) close() {
	if t.foreground() == t.job {
		t.give(group(unix.Getpgrp()))
	}
	if t.fd >= 0 {
		_ = unix.Close(t.fd) // nothing was written
	}
}

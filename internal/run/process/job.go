//go:build linux

package process

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// The statuses that are not the command's, as in timeout(1) and the shells.
const (
	TimedOut  = 124
	CannotRun = 126
	NotFound  = 127
)

// JobOptions are the terms of [RunJob].
type JobOptions struct {
	Timeout time.Duration // 0 for none
	Grace   time.Duration // from SIGTERM to SIGKILL, after the timeout
	Inherit *os.File      // stays open in the command, if not nil
}

var forwarded = []os.Signal{unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGUSR1, unix.SIGUSR2, unix.SIGALRM, unix.SIGWINCH, unix.SIGCONT}

// RunJob runs cmd in a process group of its own, and stands in for it: signals are passed on,
// the terminal is lent when the command needs it, and a timeout ends the whole group.
//
// It returns the command's exit status, or 128+N if signal N ended it. With an error,
// the status is one of this package's. It takes over the process's signals while it runs.
func RunJob(cmd *exec.Cmd, o JobOptions) (status int, err error) {
	signals := make(chan os.Signal, 32)
	for _, s := range forwarded {
		if !signal.Ignored(s) { // what nohup ignores, the command must ignore too
			signal.Notify(signals, s)
		}
	}
	if canSuspend() {
		signal.Notify(signals, unix.SIGTSTP)
	}
	defer signal.Stop(signals)

	if err := startJob(cmd, o.Inherit); err != nil {
		return StartStatus(err), err
	}
	defer cmd.Wait() // only for its pipes: watch has reaped the process
	g := group(cmd.Process.Pid)
	tty := openTerminal(g)
	defer tty.close()

	var timeout, kill <-chan time.Time
	if o.Timeout > 0 {
		timeout = time.After(o.Timeout)
	}
	for changes := watchJob(cmd.Process.Pid); ; {
		select {
		case s := <-signals:
			g.forward(s.(syscall.Signal))
		case <-timeout:
			g.forward(unix.SIGTERM)
			kill, err = time.After(o.Grace), fmt.Errorf("timed out after %v", o.Timeout)
		case <-kill:
			g.send(unix.SIGKILL)
			kill = nil
		case change, ok := <-changes:
			switch {
			case !ok:
				return CannotRun, errors.New("the command's status was lost")
			case change.Stopped():
				tty.stopped(change.StopSignal())
			case err != nil:
				g.outlast(kill)
				return TimedOut, err
			case change.Signaled():
				return 128 + int(change.Signal()), nil
			default:
				return change.ExitStatus(), nil
			}
		}
	}
}

// StartStatus returns the status for a command that could not be found or started.
func StartStatus(err error) int {
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return NotFound
	}
	return CannotRun
}

func startJob(cmd *exec.Cmd, inherit *os.File) error {
	if inherit != nil {
		// ExtraFiles would make it 3, which scripts reuse and make's job server may hold.
		fd, err := unix.FcntlInt(inherit.Fd(), unix.F_DUPFD, 100)
		if err != nil {
			return err
		}
		defer unix.Close(fd)
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return cmd.Start()
}

// watchJob reports each stop of a child, and last its end.
func watchJob(pid int) <-chan unix.WaitStatus {
	changes := make(chan unix.WaitStatus)
	go func() {
		defer close(changes)
		for {
			var status unix.WaitStatus
			if _, err := unix.Wait4(pid, &status, unix.WUNTRACED, nil); errors.Is(err, unix.EINTR) {
				continue
			} else if err != nil {
				return
			}
			changes <- status
			if !status.Stopped() {
				return
			}
		}
	}()
	return changes
}

type group int

// send reports whether the group still has a member.
func (g group) send(s syscall.Signal) bool { return unix.Kill(-int(g), s) == nil }

func (g group) forward(s syscall.Signal) {
	g.send(s)
	switch s {
	case unix.SIGTSTP:
		_ = unix.Kill(os.Getpid(), unix.SIGSTOP) // a process can always signal itself
	case unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM:
		g.send(unix.SIGCONT) // a stopped process would not act on it
	}
}

// outlast gives what is left of the group the rest of its grace. kill is nil once that is over.
func (g group) outlast(kill <-chan time.Time) {
	for kill != nil && g.send(0) {
		select {
		case <-kill:
			g.send(unix.SIGKILL)
			return
		case <-time.After(10 * time.Millisecond):
		}
	}
}

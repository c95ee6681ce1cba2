//go:build linux

package process

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// askToEnd, on the pipe, has the supervisor send SIGTERM.
const askToEnd = 'T'

// Main is the supervisor. args follow [Word].
func Main(args []string) int {
	const firstFile = 3
	if len(args) < 3 {
		return 2
	}
	files, _ := strconv.Atoi(args[0])
	locks, _ := strconv.Atoi(args[1])
	for fd := firstFile; fd <= firstFile+files+locks; fd++ {
		syscall.CloseOnExec(fd)
	}
	pipe := os.NewFile(firstFile, "spillrun")

	cmd := self(args[3:]...)
	if args[2] != Self {
		cmd = exec.Command(args[2], args[3:]...)
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	for i := range files {
		cmd.ExtraFiles = append(cmd.ExtraFiles, os.NewFile(uintptr(firstFile+1+i), "inherited"))
	}
	if json.NewEncoder(pipe).Encode(watch(cmd, pipe)) != nil {
		return 2
	}
	return 0
}

func watch(cmd *exec.Cmd, pipe *os.File) Exit {
	// A service manager or a batch system signals every process of a job.
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) // without it, only the group is swept
	if err := cmd.Start(); err != nil {
		if lookup, ok := errors.AsType[*exec.Error](err); ok && errors.Is(err, exec.ErrNotFound) {
			return Exit{Status: -1, Problem: lookup.Name + " is not on PATH"}
		}
		return Exit{Status: -1, Problem: err.Error()}
	}
	group := -cmd.Process.Pid
	defer sweep(group)

	ended, closed := make(chan syscall.WaitStatus, 1), make(chan struct{})
	go func() { // reaps orphans too
		for {
			var status syscall.WaitStatus
			if pid, err := syscall.Wait4(-1, &status, 0, nil); pid == cmd.Process.Pid {
				ended <- status
				return
			} else if err != nil && !errors.Is(err, syscall.EINTR) {
				return
			}
		}
	}()
	go func() {
		for buf := make([]byte, 1); ; signals <- syscall.SIGTERM {
			if _, err := pipe.Read(buf); err != nil {
				close(closed)
				return
			}
		}
	}()
	for {
		select {
		case status := <-ended:
			return exitOf(status)
		case <-signals:
			_ = syscall.Kill(group, syscall.SIGTERM) // it may be gone
		case <-closed:
			return Exit{Status: -1, Stopped: true}
		}
	}
}

func exitOf(status syscall.WaitStatus) Exit {
	if status.Signaled() {
		return Exit{Status: -1, Signal: unix.SignalName(status.Signal())}
	}
	return Exit{Status: status.ExitStatus()}
}

// sweep kills the group, and then each child until there is none: killing one makes its
// children ours.
func sweep(group int) {
	_ = syscall.Kill(group, syscall.SIGKILL)
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		pid, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil)
		if errors.Is(err, syscall.ECHILD) {
			return
		}
		if pid == 0 {
			for _, child := range children() {
				_ = syscall.Kill(child, syscall.SIGKILL)
			}
			time.Sleep(2 * time.Millisecond)
		}
	}
}

func children() (pids []int) {
	me := strconv.Itoa(os.Getpid())
	paths, _ := filepath.Glob("/proc/[0-9]*")
	for _, path := range paths {
		stat, _ := os.ReadFile(path + "/stat") // "pid (name) state parent ..."
		if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > 1 && string(fields[1]) == me {
			pid, _ := strconv.Atoi(filepath.Base(path))
			pids = append(pids, pid)
		}
	}
	return pids
}

//go:build linux

// Package process starts child processes in two ways. [RunJob] stands in for a user's command,
// and passes on signals and the terminal. [Run] runs a command so that nothing of it outlives
// the call, or spillrun.
//
// Between Run and its command stands a supervisor: this binary again, in a process group of its own. It
// holds one end of a pipe. When the other end closes, as it does even on SIGKILL, the
// supervisor kills the command's group. As a subreaper it also inherits, and kills, the
// processes that left the group.
package process

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Word is the first argument with which a program must call [Main].
const Word = "internal-supervisor"

// Self stands for this binary as a command's first word.
const Self = "\x01spillrun"

// A Cmd is a command to run.
type Cmd struct {
	Args           []string // the first is looked up in Env's PATH
	Dir            string
	Env            []string // nil for this process's
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Files          []*os.File    // the command gets them from descriptor 3
	Locks          []*os.File    // stay open until all of the command is gone
	Grace          time.Duration // between SIGTERM and SIGKILL
}

// An Exit is how a command ended.
type Exit struct {
	Status  int    // -1 if it did not exit by itself
	Signal  string // that killed it
	Problem string // why it did not start, or was lost
	Stopped bool   // the context ended first
}

// OK reports whether the command ran to its end and exited 0.
func (e Exit) OK() bool { return e == Exit{} }

// String finishes a sentence that starts with the command.
func (e Exit) String() string {
	switch {
	case e.Stopped:
		return "was stopped"
	case e.Problem != "":
		return "could not run: " + e.Problem
	case e.Signal != "":
		return "was killed by " + e.Signal
	}
	return fmt.Sprint("exited with status ", e.Status)
}

// patience is how long a killed process may take to go. One that is stuck in a GPU's
// driver may never do so.
const patience = 10 * time.Second

func self(args ...string) *exec.Cmd {
	// Not os.Executable: a lane may rebuild the very file that is running.
	return &exec.Cmd{Path: "/proc/self/exe", Args: append([]string{"spillrun"}, args...)}
}

// Run returns when the command and all that it started are gone. If ctx ends, it stops them.
func Run(ctx context.Context, c Cmd) Exit {
	if ctx.Err() != nil {
		return Exit{Status: -1, Stopped: true}
	}
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return Exit{Status: -1, Problem: err.Error()}
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), "supervisor"), os.NewFile(uintptr(pair[1]), "spillrun")
	defer ours.Close()

	cmd := self(append([]string{Word, strconv.Itoa(len(c.Files)), strconv.Itoa(len(c.Locks))}, c.Args...)...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Dir, c.Env, c.Stdin, c.Stdout, c.Stderr
	cmd.ExtraFiles = slices.Concat([]*os.File{theirs}, c.Files, c.Locks)
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setsid: true}, time.Second
	if err := errors.Join(cmd.Start(), theirs.Close()); err != nil {
		return Exit{Status: -1, Problem: err.Error()}
	}
	done := make(chan Exit, 1)
	go func() {
		var exit Exit
		readErr := json.NewDecoder(ours).Decode(&exit)
		err := cmd.Wait()
		if readErr != nil {
			exit = Exit{Status: -1, Problem: fmt.Sprint("its supervisor ended: ", err)}
		}
		done <- exit
	}()

	select {
	case exit := <-done:
		return exit
	case <-ctx.Done():
	}
	if c.Grace > 0 {
		_, _ = ours.Write([]byte{askToEnd}) // it fails only if the supervisor is done
		select {
		case <-done:
			return Exit{Status: -1, Stopped: true}
		case <-time.After(c.Grace):
		case <-hurried(ctx):
		}
	}
	_ = unix.Shutdown(pair[0], unix.SHUT_WR)
	<-done
	return Exit{Status: -1, Stopped: true}
}

// RunDirectly is for a command that starts no other program, and so needs no supervisor, which would
// cost more than it does. It ends with ctx and with spillrun, and Ctrl-C does not reach it.
func RunDirectly(ctx context.Context, cmd *exec.Cmd) Exit {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		return Exit{Status: -1, Problem: err.Error()}
	}
	stop := context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() }) // it may be gone
	err := cmd.Wait()
	if !stop() {
		return Exit{Status: -1, Stopped: true}
	}
	if cmd.ProcessState == nil {
		return Exit{Status: -1, Problem: err.Error()}
	}
	return exitOf(cmd.ProcessState.Sys().(syscall.WaitStatus))
}

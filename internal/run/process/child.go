//go:build linux

package process

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os"
	"runtime"
	"strings"
	"syscall"
	"time"
)

// This file lets the program do work in a copy of itself, because a GPU's runtime can crash or hang
// the process that loads it. The child reads one request in JSON from its standard input. It
// answers over a pipe of its own, since kernels and runtimes print to standard output.

// A Child is a copy of this program, started with Word as its only argument.
type Child struct {
	Word  string
	Env   []string   // nil for this process's
	Locks []*os.File // held for as long as it lives
	// Alone says that it starts no program and uses no device. It then gets no supervisor, which would
	// cost as much as it does, and no locks.
	Alone bool
}

// Ask sends a request to a new child, and calls answered for each of its answers. It returns how the
// child ended, and the end of what it printed. A crash can exit with any status, so only an answer
// shows that the work was done.
func Ask[Answer any](ctx context.Context, c Child, request any, answered func(Answer)) (_ Exit, printed string) {
	input, err := json.Marshal(request)
	if err != nil {
		return Exit{Status: -1, Problem: err.Error()}, ""
	}
	answers, theirs, err := os.Pipe()
	if err != nil {
		return Exit{Status: -1, Problem: err.Error()}, ""
	}
	defer answers.Close()
	read := make(chan struct{})
	go func() {
		defer close(read)
		for decoder := json.NewDecoder(answers); ; {
			var a Answer
			if decoder.Decode(&a) != nil {
				return
			}
			answered(a)
		}
	}()
	var output crashLog
	run := Run
	if c.Alone {
		run = runAlone
	}
	exit := run(ctx, Cmd{
		Args: []string{Self, c.Word}, Env: c.Env, Stdin: bytes.NewReader(input), Stdout: &output, Stderr: &output,
		Files: []*os.File{theirs}, Locks: c.Locks,
	})
	_ = theirs.Close()                                           // nothing was written here
	_ = answers.SetReadDeadline(time.Now().Add(5 * time.Second)) // a process stuck in the driver keeps its end open
	<-read
	return exit, strings.TrimSpace(strings.ToValidUTF8(string(output.kept), ""))
}

// runAlone is like [Run] for a copy of this program, with no supervisor.
func runAlone(ctx context.Context, c Cmd) Exit {
	cmd := self(c.Args[1:]...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Env, c.Stdin, c.Stdout, c.Stderr
	cmd.ExtraFiles, cmd.WaitDelay = c.Files, time.Second
	return RunDirectly(ctx, cmd)
}

// Serve is the child's side of [Ask]. It reads the request, calls work, and returns the exit status.
// work stays on one thread, since a runtime ties its current device to the thread.
func Serve[Request any](stdin io.Reader, work func(r Request, answer func(any))) int {
	const answersFD = 3
	runtime.LockOSThread()
	syscall.CloseOnExec(answersFD)
	var request Request
	if json.NewDecoder(stdin).Decode(&request) != nil {
		return 2
	}
	out := json.NewEncoder(os.NewFile(answersFD, "answers"))
	work(request, func(a any) {
		_ = out.Encode(a) // it fails only if the parent is gone, and then the supervisor kills this process
	})
	return 0
}

// A crashLog keeps the end of a child's output, up to where Go starts to list its
// goroutines, which would push out what the runtime said.
type crashLog struct {
	kept []byte
	full bool
}

func (c *crashLog) Write(p []byte) (int, error) {
	const size = 2000
	if !c.full {
		c.kept, _, c.full = bytes.Cut(append(c.kept, p...), []byte("\nPC=0x"))
		c.kept = c.kept[max(len(c.kept)-size, 0):]
	}
	return len(p), nil
}

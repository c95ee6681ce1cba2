//go:build linux

package kernel

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spillstat/spillstat/internal/run/backend"
	"github.com/spillstat/spillstat/internal/run/manifest"
	"github.com/spillstat/spillstat/internal/run/process"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/report"
)

// ChildWord is the first argument with which a program must call [Child].
const ChildWord = "internal-case"

// A request goes to a child's standard input. With no case, it asks for the devices.
type request struct {
	Case        *manifest.Case
	Device      backend.DeviceInfo
	CompileOnly bool
	Libraries   backend.Libraries
	Sampling    Sampling
}

// A state is all that a child knows so far. It sends one at each phase, over a pipe of its own,
// since kernels and runtimes print to standard output. Only one that is Done is a result: a
// crash can exit with any status.
type state struct {
	Phase     string // finishes "while"
	Devices   []backend.DeviceInfo
	Libraries []backend.Library
	Symbol    string
	Built     json.RawMessage `json:",omitempty"` // a report of the kernel's resources
	Launched  bool
	Timing    *report.Timing

	Done    bool
	Outcome junit.Outcome
	Message string

	built *report.Report
}

const (
	phaseTiming = "timing the kernel"
	listTimeout = time.Minute
)

var errTimeout = errors.New("timed out")

// ask returns the child's result, or else its last state with an error that says how it ended.
func (r *run) ask(ctx context.Context, at *site, req request) state {
	req.Libraries, req.Sampling = r.Options.Libraries, r.Sampling
	timeout := listTimeout
	if req.Case != nil {
		timeout = req.Case.Timeout
	}
	s := state{Phase: "starting"}
	input, err := json.Marshal(req)
	states, theirs, pipeErr := os.Pipe()
	if err := errors.Join(err, pipeErr); err != nil {
		return state{Outcome: junit.Errored, Message: err.Error()}
	}
	defer states.Close()

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(timeout, func() { cancel(errTimeout) })
	defer timer.Stop()
	read := make(chan struct{})
	go func() {
		defer close(read)
		for decoder := json.NewDecoder(states); ; {
			var next state
			if decoder.Decode(&next) != nil {
				return
			}
			if s = next; s.Phase == phaseTiming && !s.Done {
				timer.Reset(timeout + r.Sampling.MaxTime)
			}
		}
	}()
	var output crashLog
	exit := process.Run(ctx, process.Cmd{
		Args: []string{process.Self, ChildWord}, Env: at.env, Stdin: bytes.NewReader(input), Stdout: &output, Stderr: &output,
		Files: []*os.File{theirs}, Locks: at.locks,
	})
	_ = theirs.Close()
	_ = states.SetReadDeadline(time.Now().Add(5 * time.Second)) // a process stuck in the driver keeps its end
	<-read

	if s.Built != nil {
		s.built, _ = report.Read(bytes.NewReader(s.Built), "") // the child wrote it
	}
	if !s.Done {
		s.Outcome, s.Message = junit.Errored, fmt.Sprintf("crashed while %s: it %s", s.Phase, exit)
		if errors.Is(context.Cause(ctx), errTimeout) {
			s.Message = fmt.Sprintf("timed out after %s while %s", timeout, s.Phase)
		}
		s.Message = strings.TrimSpace(s.Message + "\n" + output.String())
	}
	return s
}

// A crashLog keeps the end of a child's output, up to where Go starts to list its
// goroutines, which would push out what the runtime said.
type crashLog struct {
	process.Tail
	full bool
}

func (c *crashLog) Write(p []byte) (int, error) {
	if !c.full {
		_, _ = c.Tail.Write(p)
		if before, _, found := strings.Cut(c.String()+string(p), "\nPC=0x"); found {
			c.Tail, c.full = process.Tail{}, true
			_, _ = c.Tail.Write([]byte(before))
		}
	}
	return len(p), nil
}

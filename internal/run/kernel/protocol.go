//go:build linux

package kernel

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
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

// A state is all that a child knows so far. It sends one at each phase. Only one that is Done
// is a result.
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
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(timeout, func() { cancel(errTimeout) })
	defer timer.Stop()

	s := state{Phase: "starting"}
	exit, printed := process.Ask(ctx, process.Child{Word: ChildWord, Env: at.env, Locks: at.locks}, req, func(next state) {
		s = next
		if s.Phase == phaseTiming && !s.Done {
			timer.Reset(timeout + r.Sampling.MaxTime)
		}
	})
	if s.Built != nil {
		s.built, _ = report.Read(bytes.NewReader(s.Built), "") // the child wrote it
	}
	if !s.Done {
		s.Outcome, s.Message = junit.Errored, fmt.Sprintf("crashed while %s: it %s", s.Phase, exit)
		if errors.Is(context.Cause(ctx), errTimeout) {
			s.Message = fmt.Sprintf("timed out after %s while %s", timeout, s.Phase)
		}
		s.Message = strings.TrimSpace(s.Message + "\n" + printed)
	}
	return s
}

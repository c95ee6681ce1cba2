//go:build linux

package lane

import (
	"context"
	"os"

	"github.com/spillstat/spillstat/internal/judge/policy"
	"github.com/spillstat/spillstat/internal/model/config"
	"github.com/spillstat/spillstat/internal/run/backend"
	"github.com/spillstat/spillstat/internal/run/gpu"
	"github.com/spillstat/spillstat/internal/run/probe"
	"github.com/spillstat/spillstat/internal/run/toolchain"
	"github.com/spillstat/spillstat/junit"
)

// A Host is the machine on which lanes run. It claims one GPU, on first need, for all of them.
type Host struct {
	Toolchain string // its folder, if one is under test
	Libraries backend.Libraries
	Targets   []string // for a lane that names none
	Converter junit.Converter
	GPU       gpu.Options
	Check     policy.Settings // of the table [check]

	toolchain *toolchain.Toolchain
	claim     *gpu.Claim
	refusal   error
}

// Claim returns the host's GPU, or why it has none.
func (h *Host) Claim(ctx context.Context) (*gpu.Claim, error) {
	if h.claim == nil && h.refusal == nil {
		h.claim, h.refusal = gpu.Acquire(ctx, h.GPU)
	}
	return h.claim, h.refusal
}

// Release gives up the GPU.
func (h *Host) Release() {
	if h.claim != nil {
		_ = h.claim.Close() // nothing was written
	}
}

// Runner returns a runner with no folders yet, whose environment is env with the toolchain
// first. The toolchain's shims go in scratch, which lock guards.
func (h *Host) Runner(env []string, scratch string, lock *os.File) (_ *Runner, err error) {
	if h.Toolchain != "" {
		if h.toolchain, err = toolchain.Open(h.Toolchain); err != nil {
			return nil, err
		}
	}
	env, err = h.toolchain.Environ(env, scratch)
	return &Runner{Host: h, Env: env, Locks: []*os.File{lock}}, err
}

// Tools says what the lanes would really use. r is from [Host.Runner].
func (h *Host) Tools(ctx context.Context, r *Runner, lanes []config.Lane) []probe.Tool {
	o := probe.Options{Toolchain: h.toolchain, Libraries: h.Libraries, Env: r.Env, Locks: r.Locks}
	for i := range lanes {
		o.Need = append(o.Need, lanes[i].Tools...)
	}
	return probe.Tools(ctx, o)
}

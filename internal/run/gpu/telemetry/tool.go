//go:build linux

package telemetry

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	toolTimeout = 10 * time.Second
	outputLimit = 16 << 20
)

// find returns the path of a tool in one of dirs, or on PATH if there are none.
func (h *Host) find(name string, dirs ...string) string {
	if len(dirs) == 0 && h.root != "/" {
		dirs = []string{h.root, "usr/bin"}
	}
	if len(dirs) > 0 {
		name, _ = filepath.Abs(filepath.Join(filepath.Join(dirs...), name))
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return ""
	}
	return path
}

// run returns what a tool printed, even if it then failed.
func run(ctx context.Context, path string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, toolTimeout, fmt.Errorf("no answer in %v", toolTimeout))
	defer cancel()
	var stdout, stderr capped
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &stdout, &stderr, time.Second
	// Indices must be those before any mask.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.HasSuffix(name, "_VISIBLE_DEVICES")
	})
	// A tool that is stuck in the driver outlives even SIGKILL, so its end is not awaited.
	done := make(chan error, 1)
	go func() { done <- cmd.Run() }()
	select {
	case <-ctx.Done():
		return "", fmt.Errorf("%s: %w", path, context.Cause(ctx))
	case err := <-done:
		if err != nil {
			said := cmp.Or(strings.TrimSpace(stderr.text.String()), strings.TrimSpace(stdout.text.String()), "no output")
			// A traceback has its cause last.
			err = fmt.Errorf("%s: %w: %.200s", path, err, said[strings.LastIndex(said, "\n")+1:])
		}
		return stdout.text.String(), err
	}
}

type capped struct{ text bytes.Buffer }

func (c *capped) Write(p []byte) (int, error) {
	if c.text.Len()+len(p) > outputLimit {
		return 0, errors.New("over 16 MiB of output")
	}
	return c.text.Write(p)
}

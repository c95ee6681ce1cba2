package git

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// A Repo is the repository around a folder.
type Repo struct {
	Dir string
	// Isolated makes answers be about Dir alone. Without it, git heeds variables such as GIT_DIR,
	// which a hook sets, and objects that git replace has swapped.
	Isolated bool
	// Env holds more variables, which win over the others.
	Env []string
	// Start runs git to its end, in place of [exec.Cmd.Run].
	Start func(*exec.Cmd) error
}

// settings keep git from running the user's hooks and helpers, and from tidying up afterwards.
var settings = []string{
	"core.hooksPath=" + os.DevNull, "core.fsmonitor=false", "core.quotePath=false",
	"gc.auto=0", "maintenance.auto=false", "commit.gpgSign=false", "rerere.enabled=false",
}

// variables keep git offline and in English, and from writing even a fresher index unasked.
var variables = []string{"LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none"}

// Run runs git. It returns standard output, even with an error, which is an [*Error].
func (r Repo) Run(stdin []byte, args ...string) ([]byte, error) {
	var stdout bytes.Buffer
	err := r.stream(stdin, &stdout, args...)
	return stdout.Bytes(), err
}

// stream is the one place that starts git.
func (r Repo) stream(stdin []byte, stdout io.Writer, args ...string) error {
	var options []string
	for _, setting := range settings {
		options = append(options, "-c", setting)
	}
	env := os.Environ()
	if r.Isolated {
		options = append(options, "--no-replace-objects")
		env = slices.DeleteFunc(env, redirects)
	}

	var stderr bytes.Buffer
	cmd := exec.Command("git", append(options, args...)...)
	cmd.Dir, cmd.Env = r.Dir, slices.Concat(env, variables, r.Env)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(stdin), stdout, &stderr
	start := r.Start
	if start == nil {
		start = (*exec.Cmd).Run
	}
	if err := start(cmd); err != nil {
		return &Error{Stderr: strings.TrimSpace(stderr.String()), Err: err}
	}
	return nil
}

// redirects reports whether a variable may point git at another repository, or reshape its output.
func redirects(variable string) bool {
	harmless := []string{"GIT_CONFIG_", "GIT_EXEC_PATH=", "GIT_CEILING_DIRECTORIES=", "GIT_DISCOVERY_ACROSS_FILESYSTEM="}
	return strings.HasPrefix(variable, "GIT_") && !slices.ContainsFunc(harmless, func(start string) bool { return strings.HasPrefix(variable, start) })
}

// text is Run for text.
func (r Repo) text(stdin string, args ...string) (string, error) {
	out, err := r.Run([]byte(stdin), args...)
	return string(out), err
}

// An Error is a run of git that failed.
type Error struct {
	Stderr string
	Err    error // how the process ended
}

// Error gives the first line of git's message.
func (e *Error) Error() string {
	if e.Stderr == "" {
		return e.Err.Error()
	}
	message, _, _ := strings.Cut(e.Stderr, "\n")
	return fmt.Sprintf("git: %s (%v)", strings.TrimPrefix(message, "fatal: "), e.Err)
}

// Unwrap returns how the process ended.
func (e *Error) Unwrap() error { return e.Err }

// Whole gives all of git's message on one line.
func (e *Error) Whole() string {
	return strings.ReplaceAll(cmp.Or(e.Stderr, e.Err.Error()), "\n", "; ")
}

// exitStatus returns git's exit status, or -1 if err holds none. An error of [Repo.Start] gives
// it through a method ExitCode, as [exec.ExitError] does.
func exitStatus(err error) int {
	var exit interface{ ExitCode() int }
	if errors.As(err, &exit) {
		return exit.ExitCode()
	}
	return -1
}

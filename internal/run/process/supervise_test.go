//go:build linux

package process

import (
	"bufio"
	"context"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/spillstat/spillstat/internal/dev/testenv"
)

func TestMain(m *testing.M) {
	switch {
	case len(os.Args) > 1 && os.Args[1] == Word:
		os.Exit(Main(os.Args[2:]))
	case len(os.Args) > 1 && os.Args[1] == "parent":
		Run(context.Background(), Cmd{Args: []string{"sh", "-c", stubborn}, Stdout: os.Stdout})
	default:
		os.Exit(m.Run())
	}
}

// stubborn ignores SIGTERM, and leaves one child in its group and one outside. All keep
// standard output open, so its end shows that they are gone.
const stubborn = `trap "" TERM; sleep 600 & setsid sh -c 'echo ready; exec sleep 600' & wait`

func TestExits(t *testing.T) {
	for command, want := range map[string]string{
		"exit 0": "exited with status 0", "exit 3": "exited with status 3", "kill -SEGV $$": "was killed by SIGSEGV", "sleep 600 & exit 0": "exited with status 0",
	} {
		if got := Run(t.Context(), Cmd{Args: []string{"sh", "-c", command}, Stdout: new(crashLog)}); got.String() != want || got.OK() != strings.HasSuffix(want, " 0") {
			t.Errorf("%s: %s", command, got)
		}
	}
	if got := Run(t.Context(), Cmd{Args: []string{"sh"}, Env: []string{"PATH=/nowhere"}}); got.Problem != "sh is not on PATH" {
		t.Error(got)
	}
}

// wantAllGone starts stubborn, waits until it is ready, ends it, and reads to the end.
func wantAllGone(t *testing.T, start func(stdout *os.File) (end func())) {
	t.Helper()
	testenv.Program(t, "setsid")
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	end := start(w)
	_ = r.SetReadDeadline(time.Now().Add(time.Minute))
	if line, err := bufio.NewReader(r).ReadString('\n'); line != "ready\n" {
		t.Fatal(line, err)
	}
	end()
	_ = w.Close()
	if _, err := io.ReadAll(r); err != nil {
		t.Errorf("a process survived: %v", err)
	}
}

func TestNothingSurvivesTheContext(t *testing.T) {
	wantAllGone(t, func(stdout *os.File) func() {
		ctx, cancel := context.WithCancel(t.Context())
		done := make(chan Exit)
		go func() {
			done <- Run(ctx, Cmd{Args: []string{"sh", "-c", stubborn}, Stdout: stdout, Grace: 20 * time.Millisecond})
		}()
		return func() {
			if cancel(); !(<-done).Stopped {
				t.Error("not reported as stopped")
			}
		}
	})
}

func TestNothingSurvivesTheParent(t *testing.T) {
	wantAllGone(t, func(stdout *os.File) func() {
		parent := self("parent")
		parent.Stdout = stdout
		if err := parent.Start(); err != nil {
			t.Fatal(err)
		}
		return func() { _, _ = parent.Process.Kill(), parent.Wait() }
	})
}

func TestAScriptNeedsBash(t *testing.T) {
	if got := Run(t.Context(), Cmd{Args: Shell("false | true")}); got.Status != 1 {
		t.Errorf("a pipe that fails %s", got)
	}
	t.Setenv("PATH", t.TempDir())
	if got := Run(t.Context(), Cmd{Args: Shell("true")}); got.Problem != "bash is not on PATH" {
		t.Errorf("without bash, a script %s", got)
	}
}

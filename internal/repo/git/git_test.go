package git

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
)

func TestFilePastTheLimit(t *testing.T) {
	testenv.Program(t, "git")
	const size = 1<<20 + 1
	r := Repo{Dir: t.TempDir()}
	writeErr := os.WriteFile(filepath.Join(r.Dir, "f"), make([]byte, size), 0o600)
	_, initErr := r.Run(nil, "init", "-q")
	_, addErr := r.Run(nil, "add", "f")
	if err := errors.Join(writeErr, initErr, addErr); err != nil {
		t.Fatal(err)
	}
	const index = "" // as a reference
	if data, err := r.fileUpTo(index, "f", size); len(data) != size || err != nil {
		t.Errorf("got %d bytes and %v", len(data), err)
	}
	if _, err := r.fileUpTo(index, "f", size-1); err == nil || !strings.Contains(err.Error(), "limit of 1 MiB") {
		t.Errorf("got %v, want the limit", err)
	}
}

func TestTheCallerStartsGit(t *testing.T) {
	t.Setenv("GIT_DIR", "elsewhere")
	for _, isolated := range []bool{false, true} {
		var env []string
		r := Repo{Isolated: isolated, Start: func(cmd *exec.Cmd) error {
			env = cmd.Env
			fmt.Fprint(cmd.Stderr, "fatal: first\nsecond\n")
			return errors.New("stopped")
		}}
		_, err := r.Run(nil, "status")
		if err == nil || err.Error() != "git: first (stopped)" {
			t.Errorf("got the error %v", err)
		}
		if slices.Contains(env, "GIT_DIR=elsewhere") == isolated || !slices.Contains(env, "GIT_ALLOW_PROTOCOL=none") {
			t.Errorf("isolated is %t, and the environment is %q", isolated, env)
		}
	}
}

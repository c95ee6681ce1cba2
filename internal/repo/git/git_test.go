package git

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
)

func TestFilePastTheLimit(t *testing.T) {
	testenv.Program(t, "git")
	const size = 1<<20 + 1
	r := Repo{t.TempDir()}
	writeErr := os.WriteFile(filepath.Join(r.Dir, "f"), make([]byte, size), 0o600)
	_, initErr := r.run("init", "-q")
	_, addErr := r.run("add", "f")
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

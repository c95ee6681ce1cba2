package files

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
)

func oldFile(t *testing.T, mode os.FileMode) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "report.json")
	if err := os.WriteFile(path, []byte("old"), mode); err != nil {
		t.Fatal(err)
	}
	return path
}

func writeNew(w io.Writer) error {
	_, err := io.WriteString(w, "new")
	return err
}

func TestFailedWriteKeepsTheOldFile(t *testing.T) {
	path := oldFile(t, 0o644)
	err := Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, strings.Repeat("x", 1<<20))
		return errors.Join(err, errors.New("disk full"))
	})
	left, _ := os.ReadDir(filepath.Dir(path))
	if err == nil || !strings.HasPrefix(err.Error(), path) || testenv.ReadFile(t, path) != "old" || len(left) != 1 {
		t.Errorf("got error %v and files %v", err, left)
	}
}

func TestReadOnlyFileIsRefused(t *testing.T) {
	path := oldFile(t, 0o444)
	if err := Write(path, writeNew); err == nil || testenv.ReadFile(t, path) != "old" {
		t.Errorf("got error %v, want one and the old content", err)
	}
}

func TestLinkAndPermissionsSurvive(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix links and permissions")
	}
	path := oldFile(t, 0o600)
	link := filepath.Join(t.TempDir(), "link.json")
	if err := errors.Join(os.Symlink(path, link), Write(link, writeNew)); err != nil {
		t.Fatal(err)
	}
	info, err := os.Stat(path)
	if err != nil || info.Mode().Perm() != 0o600 || testenv.ReadFile(t, path) != "new" {
		t.Errorf("got %v, %v; want the new content with mode 0600", info, err)
	}
}

package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/dev/testenv"
)

func TestAnArchiveHoldsTheSamplesAndNothingLeftBehind(t *testing.T) {
	root := t.TempDir()
	git := func(args ...string) {
		cmd := exec.CommandContext(t.Context(), testenv.Program(t, "git"), append([]string{"-C", root}, args...)...)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	for _, path := range []string{"go.mod", "CHANGELOG.md", "testdata/fork/spills.txt", "integrations/check.sh", "examples/build/left.o"} {
		path = filepath.Join(root, path)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, nil, 0o600) != nil {
			t.Fatal("cannot write", path)
		}
	}
	git("init", "-q")
	git("add", "go.mod", "CHANGELOG.md", "testdata")
	git("add", "--chmod=+x", "integrations")

	files, err := companions(root)
	got := map[string]fs.FileMode{}
	for _, f := range files {
		got[f.path] = f.mode
	}
	if d := cmp.Diff(map[string]fs.FileMode{"CHANGELOG.md": 0o644, "testdata/fork/spills.txt": 0o644, "integrations/check.sh": 0o755}, got); d != "" || err != nil {
		t.Errorf("%v\n%s", err, d)
	}
}

func TestVersionsForPip(t *testing.T) {
	for version, want := range map[string]string{
		"v0.3.0": "0.3.0", "v1.0.0-rc.2": "1.0.0rc2", "v0.3.0-5-g198664a-dirty": "0.3.0+5.g198664a.dirty", "198664a": "0+198664a", "devel": "0+devel",
	} {
		if got := pythonVersion(version); got != want {
			t.Errorf("%s: got %s, want %s", version, got, want)
		}
	}
}

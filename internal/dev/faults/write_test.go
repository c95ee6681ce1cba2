//go:build linux && (amd64 || arm64)

package faults

import (
	"archive/zip"
	"bytes"
	"errors"
	"maps"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/base/files"
	"github.com/spillstat/spillstat/internal/dev/testenv"
)

const old = "the last run's result\n"

var inputs = map[string]string{
	"build.log": "@fork/build.log", "base.log": "@diff/base.log", "head.log": "@diff/head.log", "first.xml": "@junit/first.xml",
	"list.txt": "@fork/spills.txt", "base.txt": "@fork/base.txt", "theirs.txt": "@fork/upstream.txt",
	"list.txt.upstream": "# spillstat/v1: the last sync\n_Z10recurrenceILi256EEvPfi\n",
	"script.py":         "ignored = {\n    '_Z3onev',\n    '_Z3twov',\n}\n",
	"out.json":          old, "out.xml": old, "out.sarif": old, "out.md": old,
	"lanes.toml":   "[[lane]]\nname = 'one'\nrun = 'true'\n",
	"change.patch": "--- a/k.cl\n+++ b/k.cl\n@@ -1 +1 @@\n-kernel void k() {}\n+kernel void j() {}\n",
	"k.cl":         "kernel void k() {}\n",
	"kernels.toml": "[[case]]\nsource = 'k.cl'\nkernel = 'k'\nrequires = { memory-gib = 1e6 }\n", // skipped on any machine
}

// A writer is a command that stores files.
type writer struct {
	name, line string
	files      []string
}

var writers = []writer{
	{"scan", "spillstat scan build.log -o out.json", []string{"out.json"}},
	{"check", "spillstat check - --tee -o out.sarif -o out.xml", []string{"out.sarif", "out.xml"}},
	{"baseline", "spillstat check base.log --baseline baseline.json --update-baseline", []string{"baseline.json"}},
	{"diff", "spillstat diff base.log head.log -o out.md", []string{"out.md"}},
	{"add", "spillstat ignore add list.txt build.log --reason why", []string{"list.txt"}},
	{"dry-run", "spillstat ignore add list.txt build.log --reason why -n -o out.md", []string{"out.md"}},
	{"prune", "spillstat ignore prune list.txt build.log", []string{"list.txt"}},
	{"import", "spillstat ignore import script.py list.txt", []string{"list.txt"}},
	{"sync", "spillstat ignore sync list.txt --upstream theirs.txt", []string{"list.txt", "list.txt.upstream"}},
	{"driver", "spillstat ignore merge-driver base.txt list.txt theirs.txt", []string{"list.txt"}},
	{"merge", "spillstat junit merge first.xml -o out.xml", []string{"out.xml"}},
	{"kernels", "spillrun kernels kernels.toml -o out.json -o out.xml", []string{"out.json", "out.xml"}},
	{"validate", "spillrun validate --patch change.patch --no-test why -o out.json -o out.md", []string{"out.json", "out.md"}},
	{"lanes", "spillrun lanes --config lanes.toml --work work --exit-zero -o out.json -o out.xml", []string{"out.json", "out.xml"}},
}

func (w writer) folder(t *testing.T) *folder {
	t.Helper()
	f := newFolder(t, inputs)
	f.stdin = strings.NewReader(testenv.Sample(t, "metrics.log"))
	if w.name == "baseline" {
		f.run(none, "spillstat scan head.log -o baseline.json")
	}
	if w.name == "validate" {
		for _, line := range []string{"init -q", "add k.cl", "-c user.name=n -c user.email=n@example.org commit -qm start"} {
			git := exec.Command(testenv.Program(t, "git"), strings.Fields(line)...)
			git.Dir, git.Env = f.dir, []string{"HOME=" + root}
			f.must(git.Run())
		}
	}
	return f
}

func eachWriter(t *testing.T, test func(*folder, writer)) {
	t.Helper()
	for _, w := range writers {
		t.Run(w.name, func(t *testing.T) {
			t.Parallel()
			if w.name == "driver" {
				testenv.Program(t, "git")
			}
			test(w.folder(t), w)
		})
	}
}

// leavesAll runs w, which must change no file, and returns the temporary files that it left.
func (f *folder) leavesAll(w writer, under fault, want int) (stderr string, temps []string) {
	f.Helper()
	before := f.files()
	status, stderr := f.run(under, w.line)
	after := f.files()
	for name := range after {
		if files.IsTemp(name) {
			temps = append(temps, name)
			delete(after, name)
		}
	}
	if w.name == "lanes" || w.name == "validate" { // it removes an earlier result first, lest that pass for this run's
		maps.DeleteFunc(before, func(name, text string) bool { _, kept := after[name]; return !kept && text == old })
	}
	if d := cmp.Diff(before, after); status != want || d != "" {
		f.Errorf("exit status %d, want %d\n%s%s", status, want, stderr, d)
	}
	return stderr, temps
}

func (f *folder) refuses(w writer, under fault, cause string) {
	f.Helper()
	if stderr, temps := f.leavesAll(w, under, 2); !strings.Contains(stderr, cause) || temps != nil {
		f.Errorf("got %q and the files %v, want %q and none", stderr, temps, cause)
	}
}

func TestFullDisk(t *testing.T) {
	eachWriter(t, func(f *folder, w writer) { f.refuses(w, fullDisk, "file too large") })
}

func TestFullDevice(t *testing.T) {
	eachWriter(t, func(f *folder, w writer) {
		if !strings.HasPrefix(w.files[0], "out.") {
			return // it is read too
		}
		f.must(errors.Join(os.Remove(f.path(w.files[0])), os.Symlink("/dev/full", f.path(w.files[0]))))
		if status, stderr := f.run(none, w.line); status != 2 || !strings.Contains(stderr, w.files[0]+": cannot write: no space") {
			f.Errorf("exit status %d: %s", status, stderr)
		}
	})
}

func TestReadOnlyFile(t *testing.T) {
	eachWriter(t, func(f *folder, w writer) {
		for _, name := range w.files {
			f.must(os.Chmod(f.path(name), 0o444))
		}
		f.refuses(w, none, w.files[0]+": cannot write: the file is read-only")
	})
}

func TestReadOnlyFolder(t *testing.T) {
	eachWriter(t, func(f *folder, w writer) {
		f.must(os.Chmod(f.dir, 0o555))
		defer func() { f.must(os.Chmod(f.dir, 0o755)) }()
		f.refuses(w, notRoot, "permission denied")
	})
}

func TestKillWhileWriting(t *testing.T) {
	eachWriter(t, func(f *folder, w writer) {
		if _, temps := f.leavesAll(w, killWriting, killed); len(temps) > 1 {
			f.Errorf("it left %v, want at most the file that it was writing", temps)
		}
	})
}

func TestKillBeforeRenaming(t *testing.T) {
	eachWriter(t, func(f *folder, w writer) { f.leavesAll(w, killRenaming, killed) })
}

func TestWhatAKillLeavesIsNoEvidence(t *testing.T) {
	f := newFolder(t, nil)
	f.stdin = strings.NewReader(testenv.Sample(t, "metrics.log"))
	if _, temps := f.leavesAll(writer{line: "spillstat scan - -o out.json"}, killRenaming, killed); len(temps) != 1 {
		t.Fatalf("it left %v, want one file", temps)
	}
	f.stdin = f.zipped()
	for _, input := range []string{".", "-"} {
		if status, stderr := f.run(none, "spillstat check --max vgpr=999 "+input); status != 2 || !strings.Contains(stderr, "no kernels") {
			t.Errorf("%s: exit status %d: %s", input, status, stderr)
		}
	}
}

func (f *folder) zipped() *bytes.Buffer {
	data := new(bytes.Buffer)
	archive := zip.NewWriter(data)
	f.must(errors.Join(archive.AddFS(os.DirFS(f.dir)), archive.Close()))
	return data
}

func TestLostOutputKeepsTheFiles(t *testing.T) {
	for name, open := range map[string]func() (*os.File, error){
		"full": func() (*os.File, error) { return os.OpenFile("/dev/full", os.O_WRONLY, 0) },
		"closed": func() (*os.File, error) {
			r, w, err := os.Pipe()
			return w, errors.Join(err, r.Close())
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachWriter(t, func(f *folder, w writer) {
				stdout, err := open()
				f.must(err)
				defer stdout.Close()
				before, healthy := f.files(), w.folder(f.T)
				healthy.run(none, w.line)
				f.stdout = stdout
				status, stderr := f.run(none, w.line)
				isRunner := strings.HasPrefix(w.line, "spillrun") // it stops early, and its reports say so
				if w.name != "driver" && (status != 2 || strings.Contains(stderr, "cannot print") != (name == "full" || isRunner)) {
					f.Errorf("exit status %d: %s", status, stderr)
				}
				got, want := f.files(), healthy.files()
				for _, file := range w.files {
					if got[file] == before[file] || got[file] == "" || !isRunner && got[file] != want[file] {
						f.Errorf("%s was not stored:\n%s", file, got[file])
					}
				}
			})
		})
	}
}

func TestSyncThatLostItsStateCanBeRepeated(t *testing.T) {
	const line = "spillstat ignore sync list.txt --upstream theirs.txt"
	f, healthy := newFolder(t, inputs), newFolder(t, inputs)
	healthy.run(none, line)
	f.must(os.Chmod(f.path("list.txt.upstream"), 0o444))
	if status, stderr := f.run(none, line); status != 2 {
		t.Errorf("exit status %d: %s", status, stderr)
	}
	f.must(os.Chmod(f.path("list.txt.upstream"), 0o644))
	f.run(none, line)
	if d := cmp.Diff(healthy.files(), f.files()); d != "" {
		t.Error(d)
	}
}

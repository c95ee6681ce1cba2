//go:build linux

package spillrun

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/dev/gpusim"
	"github.com/spillstat/spillstat/internal/dev/testenv"
)

// The lane does all that it can to its tree and repository, and leaves children behind. Where
// $HOLD names its window, it says so and waits. So does the git in bin, when it is to apply.
const untidyProject = `
mkdir repo bin tmp
cat >hold <<'END'
[ "$HOLD" = "$1" ] || exit 0
setsid sleep 600 &
: >"$OUTSIDE/holding"
sleep 600
END
printf '#!/bin/sh\ncase "$*" in *" apply "*--index*) sh "$OUTSIDE/hold" apply;; esac\nexec %s "$@"\n' "$(command -v git)" >bin/git
chmod +x bin/git
printf -- '--- a/side\n+++ b/side\n@@ -1 +1 @@\n-base\n+head\n' >patch

cd repo
cat >spillstat.toml <<'END'
[validate]
pass-env = ["HOLD", "OUTSIDE", "MEDDLE", "GIT_*"]
[[lane]]
name = "untidy"
run = '''
side=$(cat side)
sleep 600 &
echo junk >>tracked; git stash -q; git tag "made-by-$side"; git config made.by test
mkdir -p locked/in; chmod a-w locked
[ -z "$MEDDLE" ] || echo junk >"$OUTSIDE/repo/ignored"
sh "$OUTSIDE/hold" "$side"
'''
END
echo base >side; echo one >tracked; echo ignored >.gitignore
git init -q; git add .; git commit -qm start
echo two >tracked; git stash -q
echo staged >tracked; git add tracked; echo unstaged >tracked
echo mine >untracked; echo mine >ignored
`

type project struct {
	*testing.T
	dir string
	env []string
}

func newProject(t *testing.T) project {
	t.Helper()
	testenv.Program(t, "git")
	testenv.Program(t, "setsid")
	p := project{T: t, dir: t.TempDir()}
	p.env = append(os.Environ(), "OUTSIDE="+p.dir, "HOME="+p.dir, "XDG_CACHE_HOME="+p.path("cache"), "TMPDIR="+p.path("tmp"), "SPILLRUN_SYSROOT="+p.path("machine"),
		"LD_LIBRARY_PATH="+withoutHIP(t),
		"GIT_AUTHOR_NAME=n", "GIT_AUTHOR_EMAIL=n@example.org", "GIT_COMMITTER_NAME=n", "GIT_COMMITTER_EMAIL=n@example.org")
	setup := exec.CommandContext(t.Context(), "sh", "-ec", untidyProject)
	setup.Dir, setup.Env = p.dir, p.env
	if out, err := setup.CombinedOutput(); err != nil || gpusim.Lay(p.path("machine")) != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return p
}

func (p project) path(name string) string { return filepath.Join(p.dir, name) }

// snapshot holds every file with its mode and time, and so the index, refs, stashes and work trees.
func (p project) snapshot() map[string]string {
	files := map[string]string{}
	err := filepath.WalkDir(p.path("repo"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		content, _ := os.ReadFile(path)
		if files[path] = fmt.Sprintf("%v %q", info.Mode(), content); !strings.Contains(path, "/.git/objects/") { // git freshens an object that it borrows
			files[path] += info.ModTime().String()
		}
		return err
	})
	if err != nil {
		p.Fatal(err)
	}
	return files
}

func (p project) start(env ...string) *exec.Cmd {
	cmd := exec.CommandContext(p.Context(), "spillrun", "validate", "--patch", "../patch", "-o", "../report.json")
	cmd.Dir, cmd.Env = p.path("repo"), slices.Concat(p.env, env, []string{"PATH=" + p.path("bin") + ":" + os.Getenv("PATH")})
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		p.Fatal(err)
	}
	return cmd
}

func (p project) await(what string, done func() bool) {
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatal("gave up waiting for " + what)
		}
	}
}

func (p project) isHolding() bool {
	_, err := os.Stat(p.path("holding"))
	return err == nil
}

// hasNoProcess looks for any that has this project's variables.
func (p project) hasNoProcess() bool {
	paths, _ := filepath.Glob("/proc/[0-9]*/environ")
	return !slices.ContainsFunc(paths, func(path string) bool {
		environ, _ := os.ReadFile(path)
		return bytes.Contains(environ, []byte("OUTSIDE="+p.dir+"\x00"))
	})
}

// wantReport waits for an INCONCLUSIVE run with no finding.
func (p project) wantReport(cmd *exec.Cmd, interruptedBy, correctness string) {
	_ = cmd.Wait()
	text := testenv.ReadFile(p, p.path("report.json"))
	var got struct {
		Interrupted string `json:"interrupted_by"`
		Findings    []any
		Stages      map[string]struct{ Status string }
	}
	if err := testenv.SchemaError(p, "validate", text); err != nil || json.Unmarshal([]byte(text), &got) != nil {
		p.Fatal(err)
	}
	if cmd.ProcessState.ExitCode() != 2 || got.Interrupted != interruptedBy || len(got.Findings) > 0 || got.Stages["correctness_repo_tests"].Status != correctness {
		p.Errorf("%s:\n%s", cmd.ProcessState, text)
	}
}

func (p project) wantClean(before map[string]string) {
	if d := cmp.Diff(before, p.snapshot()); d != "" {
		p.Errorf("the user's repository changed:\n%s", d)
	}
	if left, _ := os.ReadDir(p.path("tmp")); len(left) > 0 || !p.hasNoProcess() {
		p.Errorf("a process is left, or %v", left)
	}
}

func TestValidateHandsTheTreeBack(t *testing.T) {
	for name, signal := range map[string]syscall.Signal{"SIGINT": syscall.SIGINT, "SIGTERM": syscall.SIGTERM, "SIGKILL": syscall.SIGKILL} {
		for _, window := range []string{"apply", "base", "head"} {
			t.Run(name+"/"+window, func(t *testing.T) {
				t.Parallel()
				p := newProject(t)
				before, cmd := p.snapshot(), p.start("HOLD="+window)
				p.await("the window", p.isHolding)
				if err := syscall.Kill(-cmd.Process.Pid, signal); err != nil {
					t.Fatal(err)
				}
				if signal == syscall.SIGKILL {
					_ = cmd.Wait()
					p.await("the children to die", p.hasNoProcess)
				} else {
					p.wantReport(cmd, name, "skip")
					p.wantClean(before)
				}
				p.wantReport(p.start(), "", "pass")
				p.wantClean(before)
			})
		}
	}
}

func TestValidateTwiceAndAtOnce(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	before, held := p.snapshot(), p.start("HOLD=head")
	p.await("the first run", p.isHolding)
	for range 2 {
		p.wantReport(p.start(), "", "pass")
	}
	if left, _ := os.ReadDir(p.path("tmp")); len(left) != 1 {
		t.Errorf("a run that is alive should keep its folder: %v", left)
	}
	_ = held.Process.Signal(syscall.SIGTERM)
	p.wantReport(held, "SIGTERM", "skip")
	p.wantClean(before)

	p.wantReport(p.start("MEDDLE=1"), "", "pass")
	if cmp.Equal(before, p.snapshot()) {
		t.Error("the snapshot misses a lane that writes to the user's tree")
	}
}

func TestBisectHandsTheTreeBack(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	run := func(env string, args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
		cmd.Dir, cmd.Env = p.path("repo"), append(slices.Clone(p.env), env)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		return cmd
	}
	// The user is in the middle of a bisection of their own.
	if err := run("A=1", "sh", "-ec", "echo head >side; git commit -q side -m next; git bisect start; git bisect bad >/dev/null").Wait(); err != nil {
		t.Fatal(err)
	}
	bisect := []string{"spillrun", "bisect", "HEAD~1", "HEAD", "-", "--build",
		`git tag -f made >/dev/null; echo junk >>tracked; sh "$OUTSIDE/hold" "$(cat side)"; cat "` + testenv.Root(t) + `/testdata/diff/$(cat side).log"`}
	before, killed := p.snapshot(), run("HOLD=head", bisect...)
	p.await("the build", p.isHolding)
	_ = killed.Process.Kill()
	_ = killed.Wait()
	p.await("the children to die", p.hasNoProcess)
	if err := run("GIT_DIR="+p.path("repo/.git"), bisect...).Wait(); err != nil {
		t.Error(err)
	}
	p.wantClean(before)
}

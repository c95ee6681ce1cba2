//go:build linux

package manual

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/cli/spillrun"
	"github.com/spillstat/spillstat/internal/cli/spillstat"
	"github.com/spillstat/spillstat/internal/dev/gpusim"
	"github.com/spillstat/spillstat/internal/dev/scripttest"
	"github.com/spillstat/spillstat/internal/dev/testenv"
)

var update = flag.Bool("update", false, "rewrite the output that the manual shows")

func TestMain(m *testing.M) {
	scripttest.Main(m, map[string]func(){"spillrun": scripttest.Program(spillrun.Main), "spillstat": scripttest.Program(spillstat.Program.Main)})
}

// A desk is a copy of the samples, on a machine with the given GPUs.
type desk struct {
	dir string
	env []string
}

func newDesk(t *testing.T, gpus ...string) desk {
	t.Helper()
	home := t.TempDir()
	d := desk{dir: filepath.Join(home, "desk"), env: append(os.Environ(),
		"HOME="+home, "TMPDIR="+home, "XDG_CACHE_HOME="+home, "SPILLRUN_SYSROOT="+filepath.Join(home, "machine"), "COLUMNS=", "GITHUB_STEP_SUMMARY=", "GITHUB_WORKSPACE=",
		"GIT_AUTHOR_NAME=n", "GIT_AUTHOR_EMAIL=n@example.org", "GIT_COMMITTER_NAME=n", "GIT_COMMITTER_EMAIL=n@example.org",
		"GIT_AUTHOR_DATE=2026-12-01T12:00:00Z", "GIT_COMMITTER_DATE=2026-12-01T12:00:00Z")} // so that commits get the ids that a page shows
	for _, folder := range []string{"testdata", "examples", "integrations"} {
		if err := os.CopyFS(filepath.Join(d.dir, folder), os.DirFS(filepath.Join(testenv.Root(t), folder))); err != nil {
			t.Fatal(err)
		}
	}
	if err := gpusim.Lay(filepath.Join(home, "machine"), gpus...); err != nil {
		t.Fatal(err)
	}
	return d
}

// run fails the test unless every command of the script succeeds.
func (d desk) run(t *testing.T, script string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, "bash"), "-e", "-c", prelude+script)
	cmd.Dir, cmd.Env = d.dir, d.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out[max(len(out)-4000, 0):])
	}
}

// In the prelude, sbatch stands in for Slurm: it runs each task of an array at once.
const prelude = `
trap 'echo "failed: $BASH_COMMAND"' ERR
exits() { local want=$1 got=0; eval "$2" || got=$?; [ $got = $want ] || { echo "status $got, not $want: $2"; exit 1; }; }
sbatch() {
  local count=1
  while [[ $1 == --* ]]; do [[ $1 != --array=1-* ]] || count=${1#*-*-*-}; shift; done
  for task in $(seq $count); do SLURM_ARRAY_TASK_ID=$task SLURM_ARRAY_TASK_MIN=1 SLURM_ARRAY_TASK_COUNT=$count bash "$@" >&2 || return; done
  echo 1
}
`

// pages returns the README, the changelog and every page under docs.
func pages(t *testing.T) []string {
	t.Helper()
	all := []string{filepath.Join(testenv.Root(t), "README.md"), filepath.Join(testenv.Root(t), "CHANGELOG.md")}
	err := filepath.WalkDir(filepath.Join(testenv.Root(t), "docs"), func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".md" {
			all = append(all, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// needs skips a page that runs a program which is absent.
func needs(t *testing.T, script string) {
	t.Helper()
	programs := regexp.MustCompile(`\b(git|cmake|pytest|tar|clang(\+\+)?-22)\b`).FindAllString(script, -1)
	for _, program := range programs {
		testenv.Program(t, program)
	}
	if regexp.MustCompile(`spillrun (kernels|lanes|validate|probe)|sbatch`).MatchString(script) {
		testenv.PoCL(t)
	}
}

var (
	block     = regexp.MustCompile("(?s)```(sh|console)\n(.*?)```")
	prompt    = regexp.MustCompile(`(?m)^\$ ((?:.*\\\n)*.*)\n`)
	expected  = regexp.MustCompile(`(?m)^(.*\S) +# exits (\d+)$`)
	installer = regexp.MustCompile(`(?m)^(CGO_ENABLED=0 )?(go (install|test|run ./internal/dev/release)|\.ci/).*$`) // .ci/run runs these itself
)

func quote(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }

// The blocks of a page run in order, in one shell. In an sh block each command must succeed, or
// end as its comment says. A console block must show what is really printed.
func TestCommandsOfTheManual(t *testing.T) {
	for _, path := range pages(t) {
		page, text := filepath.Base(path), testenv.ReadFile(t, path)
		if !block.MatchString(text) {
			continue
		}
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			shown, script := t.TempDir(), ""
			for i, m := range block.FindAllStringSubmatch(text, -1) {
				if m[1] == "sh" {
					script += expected.ReplaceAllStringFunc(installer.ReplaceAllString(m[2], ""), func(line string) string {
						parts := expected.FindStringSubmatch(line)
						return "exits " + parts[2] + " " + quote(parts[1])
					})
					continue
				}
				for _, command := range prompt.FindAllStringSubmatch(m[2], -1) {
					script += fmt.Sprintf("{ printf %%s %s; %s || true; } >>%s/%d 2>&1\n", quote(command[0]), strings.TrimPrefix(command[1], "go run ./cmd/"), shown, i)
				}
			}
			needs(t, script)
			script = standIns(t, page) + script
			newDesk(t, map[string][]string{"gpus.md": {"amd*2"}}[page]...).run(t, script)

			i := -1
			printed := block.ReplaceAllStringFunc(text, func(whole string) string {
				if i++; strings.HasPrefix(whole, "```sh") {
					return whole
				}
				return "```console\n" + testenv.ReadFile(t, fmt.Sprint(shown, "/", i)) + "```"
			})
			if d := cmp.Diff(text, printed); d != "" && (!*update || os.WriteFile(path, []byte(printed), 0o600) != nil) {
				t.Errorf("-shown +printed:\n%s", d)
			}
		})
	}
}

// A command in running text, or in a synopsis, cannot run. Its words and flags must exist.
func TestCommandsInTextExist(t *testing.T) {
	mention := regexp.MustCompile("(?m)(?:`|^    )(spill(?:stat|run)(?: (?:history|ignore|junit))?(?: [a-z-]+))([^`\n]*)")
	helps, found := map[string]string{}, 0
	for _, path := range pages(t) {
		for _, m := range mention.FindAllStringSubmatch(testenv.ReadFile(t, path), -1) {
			words := strings.Fields(m[1])
			if helps[m[1]] == "" {
				out, err := exec.CommandContext(t.Context(), words[0], append(words[1:], "--help")...).Output()
				if helps[m[1]] = string(out); err != nil {
					t.Errorf("%s: %s: %v", filepath.Base(path), m[1], err)
				}
			}
			own, _, _ := strings.Cut(m[2], " -- ")
			for _, name := range regexp.MustCompile(`--[a-z][a-z-]*`).FindAllString(own, -1) {
				if found++; !strings.Contains(helps[m[1]], name+" ") && !strings.Contains(helps[m[1]], name+"[") {
					t.Errorf("%s: %s has no %s", filepath.Base(path), m[1], name)
				}
			}
		}
	}
	if found < 10 {
		t.Errorf("found only %d flags", found)
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	link, heading, punctuation := regexp.MustCompile(`\]\(([^):]+)\)`), regexp.MustCompile(`(?m)^#+ (.*)`), regexp.MustCompile(`[^\w -]`)
	readme := testenv.Sample(t, "../README.md")
	for _, path := range pages(t) {
		name := strings.TrimPrefix(path, testenv.Root(t)+"/")
		if name != "README.md" && !strings.Contains(readme, "("+name+")") {
			t.Errorf("the README does not list %s", name)
		}
		for _, m := range link.FindAllStringSubmatch(testenv.ReadFile(t, path), -1) {
			file, anchor, _ := strings.Cut(m[1], "#")
			target := filepath.Join(filepath.Dir(path), file)
			if file == "" {
				target = path
			}
			_, err := os.Stat(target)
			found := err == nil && anchor == ""
			if err == nil && anchor != "" {
				for _, h := range heading.FindAllStringSubmatch(testenv.ReadFile(t, target), -1) {
					found = found || strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == anchor
				}
			}
			if !found {
				t.Errorf("%s: %s leads nowhere", filepath.Base(path), m[1])
			}
		}
	}
}

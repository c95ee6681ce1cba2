package spillstat

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/metrics"
)

// statusOf runs spillstat in this process, and returns its exit status and all that it printed.
func statusOf(args ...string) (status int, printed string) {
	var out bytes.Buffer
	return Program.Main(args, cli.Streams{In: strings.NewReader(""), Out: &out, Err: &out}), out.String()
}

func mustPass(t *testing.T, args ...string) {
	t.Helper()
	if status, printed := statusOf(args...); status != cli.Fine {
		t.Fatalf("spillstat %s exits %d:\n%s", strings.Join(args, " "), status, printed)
	}
}

// enterNewClone makes the working folder a repository with one commit.
func enterNewClone(t *testing.T) {
	t.Helper()
	git := testenv.Program(t, "git")
	t.Chdir(t.TempDir())
	for _, name := range []string{"AUTHOR", "COMMITTER"} {
		t.Setenv("GIT_"+name+"_NAME", "test")
		t.Setenv("GIT_"+name+"_EMAIL", "test@example.invalid")
	}
	for _, args := range [][]string{{"init", "-q"}, {"commit", "-q", "--allow-empty", "-m", "first"}} {
		if out, err := exec.Command(git, args...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
}

func randomRule(random *rand.Rand) []string {
	m := metrics.All()[random.IntN(len(metrics.All()))]
	flag := "--max"
	if m.Info().LowerIsWorse {
		flag = "--min"
	}
	return []string{flag, fmt.Sprintf("%s=%d", m, []int{0, 1, 8, 30, 100, 400, 7000}[random.IntN(7)])}
}

func TestAVerdictIsTheSameByEveryRoute(t *testing.T) {
	samples := filepath.Join(testenv.Root(t), "testdata")
	enterNewClone(t)
	random := rand.New(rand.NewPCG(1, 2))
	seen := map[int]int{}
	for i, pair := range [][2]string{
		{"code/base.co", "code/loops.co"}, {"code/loops.co", "code/base.co"}, {"cuda/before.o", "cuda/after.o"}, {"cuda/after.o", "cuda/after.o"},
		{"code/loops.cubin", "code/loops.cubin"}, {"code/gfx908.s.gz", "code/gfx908.co"}, {"releases/12.4.cubin", "releases/12.4.cubin"}, {"amd", "amd"},
	} {
		base, head, job := filepath.Join(samples, pair[0]), filepath.Join(samples, pair[1]), fmt.Sprint("pair", i)
		mustPass(t, "scan", base, "-o", "base.json")
		mustPass(t, "scan", head, "-o", "head.json")
		mustPass(t, "history", "record", base, "--job", job)
		heads, recorded := [][]string{{head}, {head, "--code"}, {"head.json"}}, []string{"--against", "HEAD", "--job", job}
		for range 6 {
			rules := slices.Concat(randomRule(random), randomRule(random))[:2*random.IntN(3)]
			triggers := []string{"--fail-on", gate.TriggerNames[random.IntN(len(gate.TriggerNames))]}[:2*random.IntN(2)]
			for _, c := range []struct {
				command []string
				bases   [][]string
			}{
				{[]string{"check"}, [][]string{nil}},
				{[]string{"check"}, [][]string{{"--baseline", base}, {"--baseline", "base.json"}, recorded}},
				{append([]string{"diff"}, triggers...), [][]string{{base}, {"base.json"}, recorded}},
			} {
				first := slices.Concat(c.command, rules, c.bases[0], heads[0])
				want, _ := statusOf(first...)
				seen[want]++
				for route := range len(c.bases) * len(heads) {
					args := slices.Concat(c.command, rules, c.bases[route/len(heads)], heads[route%len(heads)])
					if got, printed := statusOf(args...); got != want {
						t.Fatalf("%q exits %d, but %q exits %d:\n%s", first, want, args, got, printed)
					}
				}
			}
		}
	}
	if min(seen[cli.Fine], seen[cli.Findings], seen[cli.CannotTell]) == 0 {
		t.Errorf("the cases do not cover every status: %v", seen)
	}
}

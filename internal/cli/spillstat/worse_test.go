package spillstat

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/dev/logsim"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/metrics"
)

// A made build is the content of its files, which are logs or binaries.
type made [][]byte

// A harm is a build that differs from a base in one way, and so must not pass.
type harm struct {
	name string
	made
}

func (m made) with(i int, content []byte) made {
	m = slices.Clone(m)
	m[i] = content
	return m
}

// write replaces a folder with one that holds the files, and returns their paths.
func (m made) write(t *testing.T, dir string) (paths []string) {
	t.Helper()
	if err := os.RemoveAll(dir); err != nil {
		t.Fatal(err)
	}
	if err := os.Mkdir(dir, 0o777); err != nil {
		t.Fatal(err)
	}
	for i, content := range m {
		name := fmt.Sprint("unit", i, ".log")
		if bytes.HasPrefix(content, []byte("\x7fELF")) {
			name = fmt.Sprint("unit", i, ".o")
		}
		paths = append(paths, filepath.Join(dir, name))
		if err := os.WriteFile(paths[i], content, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return paths
}

// madeLogs returns two logs in which some kernels spill, and the harms that can befall them.
func madeLogs(t *testing.T, random *rand.Rand) (made, []harm) {
	t.Helper()
	layout := logsim.Layout(random.IntN(3))
	text := func(kernels ...metrics.Kernel) []byte {
		var writes []string
		for i := range kernels {
			writes = append(writes, logsim.Writes(&kernels[i], layout)...)
		}
		return []byte(strings.Join(writes, ""))
	}
	kernels := make([]metrics.Kernel, 12)
	for i := range kernels {
		kernels[i] = logsim.Kernel(random, fmt.Sprintf("_Z1kILi%dEEvv", i), fmt.Sprint("k.hip:", i+1), random.IntN(2) == 0)
	}
	base, first := made{text(kernels[:6]...), text(kernels[6:]...)}, kernels[:6]
	grown := func(m metrics.Metric, least int) made {
		changed := slices.Clone(first)
		k := &changed[random.IntN(len(changed))]
		figure, _ := k.Get(m)
		k.Set(m, max(figure+1, least))
		return base.with(0, text(changed...))
	}
	last := text(first[5])
	inLastBlock := len(base[0]) - len(last) + bytes.Index(last, []byte("VGPRs: ")) + random.IntN(100)
	return base, []harm{
		{"one more spill", grown(metrics.VGPRSpill, 0)},
		{"a larger frame", grown(metrics.Scratch, 65)},
		{"a new kernel that spills", base.with(0, slices.Concat(base[0], text(logsim.Kernel(random, "fresh", "k.hip:99", true))))},
		{"a cut log", base.with(0, base[0][:inLastBlock])},
		{"a cached unit", base.with(1, nil)},
		{"a missing unit", base[:1]},
		{"a failed compile", base.with(1, slices.Concat(base[1], []byte(testenv.Sample(t, "logs/failed.log"))))},
	}
}

// spillCount finds the spill counts in AMD's metadata that take one byte.
var spillCount = regexp.MustCompile(`(?s)\.vgpr_spill_count[\x00-\x7e]`)

// madeBinaries returns real binaries of both vendors, and the harms that can befall them.
func madeBinaries(t *testing.T, random *rand.Rand) (made, []harm) {
	t.Helper()
	sample := func(name string) []byte { return []byte(testenv.Sample(t, name)) }
	base := made{sample("code/base.co"), sample("cuda/before.o"), sample("amd/model.co")}
	spilling, counts := slices.Clone(base[0]), spillCount.FindAllIndex(base[0], -1)
	spilling[counts[random.IntN(len(counts))][1]-1]++
	cut := random.IntN(len(base))
	return base, []harm{
		{"one more spill", base.with(0, spilling)},
		{"a callee that spills", base.with(0, sample("code/loops.co"))},
		{"a cubin that spills", base.with(1, sample("cuda/after.o"))},
		{"a cut binary", base.with(cut, base[cut][:len(base[cut])/4+random.IntN(len(base[cut])/4)])},
		{"only PTX", base.with(1, sample("nvidia/ptx.fatbin"))},
	}
}

// verdicts returns the exit status of each route from the build's files to a verdict. The working
// folder has the base as base/, as base.json, in history, and in what init wrote.
func verdicts(t *testing.T, build made, spillrun string) map[string]int {
	t.Helper()
	heads := [][]string{build.write(t, "head"), {"head"}, {"head.json"}}
	if err := os.RemoveAll("head.json"); err != nil {
		t.Fatal(err)
	}
	statusOf("scan", "head", "-o", "head.json") // what it makes of a broken build must not pass either
	all := map[string]int{}
	for _, head := range heads {
		for _, command := range []string{
			"check", "check --config none --baseline base", "check --config none --baseline base.json", "check --config none --against HEAD",
			"diff --config none --base base", "diff --config none --base base.json", "diff --config none --against HEAD",
		} {
			args := append(strings.Fields(command), head...)
			all[strings.Join(args, " ")], _ = statusOf(args...)
		}
	}
	if spillrun != "" {
		lanes := exec.Command(spillrun, "lanes", "--work", t.TempDir())
		if err := lanes.Run(); lanes.ProcessState == nil {
			t.Fatal(err)
		}
		all["spillrun lanes"] = lanes.ProcessState.ExitCode()
	}
	return all
}

func TestNoRoutePassesAWorseBuildOrLessEvidence(t *testing.T) {
	const lane = "version = 1\n[[lane]]\nname = 'spills'\nkind = 'spills'\nrun = 'cp -r head \"$SPILLRUN_WORK\"'\ninputs = ['$SPILLRUN_WORK/head']\n"
	spillrun := ""
	if runtime.GOOS == "linux" {
		spillrun = filepath.Join(t.TempDir(), "spillrun")
		if err := testenv.Build(filepath.Dir(spillrun), "spillrun"); err != nil {
			t.Fatal(err)
		}
	}
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			base, harms := []func(*testing.T, *rand.Rand) (made, []harm){madeLogs, madeBinaries}[seed%2](t, rand.New(rand.NewPCG(seed, 25)))
			enterNewClone(t)
			if err := os.WriteFile("spillstat.toml", []byte(lane), 0o666); err != nil {
				t.Fatal(err)
			}
			base.write(t, "base")
			mustPass(t, "scan", "base", "-o", "base.json")
			mustPass(t, "history", "record", "base")
			mustPass(t, "init", "base")
			for route, status := range verdicts(t, base, spillrun) {
				if status != cli.Fine {
					t.Errorf("an unchanged build exits %d: %s", status, route)
				}
			}
			for _, h := range harms {
				for route, status := range verdicts(t, h.made, spillrun) {
					if status == cli.Fine {
						t.Errorf("%s passes: %s", h.name, route)
					}
				}
			}
		})
	}
}

func TestAnUnchangedRealBuildPassesWithNoWarning(t *testing.T) {
	unfinished := []string{"ggml-gfx908-symbolic.log", "cuda12-rdc-sm_80.cubin", "ptxas12-rdc-sm_80.log"} // their link failed or has not run
	for _, pattern := range []string{
		"logs/*.log", "triton/base", "triton/head", "artifacts/amd/lib*", "artifacts/amd/*calls*", "artifacts/nvidia/*.cubin",
		"artifacts/nvidia/libhost.so", "artifacts/logs/ptxas*", "artifacts/logs/*calls-gfx90a.log",
	} {
		for _, build := range testenv.Shared(t, pattern) {
			if !slices.Contains(unfinished, filepath.Base(build)) {
				t.Run(filepath.Base(build), func(t *testing.T) { passesUnchanged(t, build) })
			}
		}
	}
	t.Run("librocsparse", func(t *testing.T) {
		passesUnchanged(t, testenv.Library(t, "librocsparse.so.0.1", "librocsparse0", false))
	})
}

func passesUnchanged(t *testing.T, build string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for _, args := range [][]string{
		{"scan", build, "-o", "base.json", "--top", "1"}, {"check", build, "--baseline", "base.json"}, {"diff", "base.json", build},
		{"init", build}, {"check", build, "--fail-on-stale"}, {"check", "base.json", "--baseline", "base.json"},
	} {
		if status, stdout, stderr := run("", args...); status != cli.Fine || stderr != "" {
			t.Errorf("%q exits %d:\n%.600s%.600s", args, status, stderr, stdout)
		}
	}
}

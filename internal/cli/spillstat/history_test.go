package spillstat

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/internal/repo/git"
	"github.com/spillstat/spillstat/internal/repo/history"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/scan"
)

// longHistory records ggml's kernels for many commits, each of which changes three kernels.
func longHistory(b *testing.B, commits int) git.Repo {
	b.Helper()
	build := scan.File(testenv.Shared(b, "logs/ggml-gfx908-serial.log")[0])
	repo := git.Repo{Dir: b.TempDir(), Isolated: true}
	must := func(out []byte, err error) []byte {
		if err != nil {
			b.Fatal(err)
		}
		return out
	}
	var script bytes.Buffer
	for i := range commits {
		fmt.Fprintf(&script, "commit refs/heads/main\ncommitter a <> %d +0000\ndata <<END\nChange %d\nEND\n", 1_800_000_000+i*3600, i)
	}
	must(repo.Run(nil, "init", "-q", "-b", "main"))
	must(repo.Run(script.Bytes(), "fast-import", "--quiet"))
	rng := rand.New(rand.NewPCG(1, 9))
	for commit := range strings.FieldsSeq(string(must(repo.Run(nil, "rev-list", "--reverse", "main")))) {
		for range 3 {
			k, spills := &build.Kernels[rng.IntN(len(build.Kernels))], max(rng.IntN(200)-100, 0)
			k.Set(metrics.VGPR, 8+rng.IntN(248))
			k.Set(metrics.SGPR, 8+rng.IntN(90))
			k.Set(metrics.VGPRSpill, spills)
			k.Set(metrics.Scratch, 4*spills)
		}
		_, _, err := history.Add(repo, commit, history.Build{Report: build})
		must(nil, err)
	}
	must(repo.Run(nil, "gc", "--quiet"))
	return repo
}

// BenchmarkHistory gives the packed size of 1,000 commits, and the time of history show as a
// multiple of that which git log takes to print the notes.
func BenchmarkHistory(b *testing.B) {
	testenv.Program(b, "git")
	programs := b.TempDir()
	if err := testenv.Build(programs, "spillstat"); err != nil {
		b.Fatal(err)
	}
	repo := longHistory(b, 1000)

	var wall, cpu [2]time.Duration
	for b.Loop() {
		for i, args := range [][]string{{"git", "log", "--notes=spillstat"}, {filepath.Join(programs, "spillstat"), "history", "show"}} {
			cmd := exec.CommandContext(b.Context(), args[0], args[1:]...)
			cmd.Dir = repo.Dir
			start := time.Now()
			if err := cmd.Run(); err != nil {
				b.Fatal(err)
			}
			wall[i] += time.Since(start)
			cpu[i] += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
		}
	}
	b.ReportMetric(cpu[0].Seconds()/float64(b.N), "git-cpu-s")
	b.ReportMetric(cpu[1].Seconds()/cpu[0].Seconds(), "cpu/git")
	b.ReportMetric(wall[1].Seconds()/wall[0].Seconds(), "wall/git")

	packs, _ := filepath.Glob(filepath.Join(repo.Dir, ".git", "objects", "pack", "*"))
	var size int64
	for _, pack := range packs {
		info, err := os.Stat(pack)
		if err != nil {
			b.Fatal(err)
		}
		size += info.Size()
	}
	b.ReportMetric(float64(size)/1e6, "packed-MB")
}

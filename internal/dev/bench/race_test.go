//go:build linux

package bench

import (
	"bytes"
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/spillstat/spillstat/internal/dev/testenv"
)

// binaries is a folder for the whole run.
var binaries string

func TestMain(m *testing.M) {
	var err error
	if binaries, err = os.MkdirTemp("", "spillstat-bench-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(binaries)
	m.Run()
}

// buildSpillstat builds the binary as a release is built, once.
func buildSpillstat(b *testing.B) string {
	b.Helper()
	path := filepath.Join(binaries, "spillstat")
	if _, err := os.Stat(path); err == nil {
		return path
	}
	cmd := exec.CommandContext(b.Context(), "go", "build", "-o", path, "./cmd/spillstat")
	cmd.Dir, cmd.Env = testenv.Root(b), append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	return path
}

// An entrant is a command, with a part of what it must print.
type entrant struct {
	name string
	args []string
	want string
}

// A lap is how long one run took.
type lap struct{ wall, cpu time.Duration }

// run runs the command once. Output goes to a pipe: grep stops at its first
// match if it writes to /dev/null.
func (e entrant) run(b *testing.B, wrapper ...string) lap {
	b.Helper()
	args := slices.Concat(wrapper, e.args)
	var out bytes.Buffer
	cmd := exec.CommandContext(b.Context(), args[0], args[1:]...)
	cmd.Stdout, cmd.Stderr = &out, &out
	start := time.Now()
	err := cmd.Run()
	elapsed := time.Since(start)
	if !strings.Contains(out.String(), e.want) {
		b.Fatalf("%s did not print %q (%v):\n%.2000s", e.name, e.want, err, out.String())
	}
	return lap{elapsed, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}
}

// peakMemory returns the largest resident size in MB, and the time of that run. It asks GNU time, because
// the figure that Go gets for a child includes the size of its parent.
func (e entrant) peakMemory(b *testing.B) (float64, lap) {
	b.Helper()
	path := filepath.Join(b.TempDir(), "rss")
	took := e.run(b, testenv.Program(b, "time"), "--quiet", "--format=%M", "--output="+path)
	kibibytes, err := strconv.ParseFloat(strings.TrimSpace(testenv.ReadFile(b, path)), 64)
	if err != nil {
		b.Fatal(err)
	}
	return kibibytes * 1024 / 1e6, took
}

// race runs ours and its peers in turns, and reports the wall and CPU time of each one's median run,
// ours as a multiple of each peer's wall time, and our peak memory. One that takes long is timed only once.
func race(b *testing.B, ours entrant, peers ...entrant) {
	b.Helper()
	const long = 4 * time.Second
	memory, first := ours.peakMemory(b) // and warms the page cache
	entrants := append([]entrant{ours}, peers...)
	laps := make([][]lap, len(entrants))
	if first.wall > 4*long { // a cold cache is little beside that
		laps[0] = []lap{first}
	}
	for b.Loop() {
		for i, e := range entrants {
			if laps[i] == nil || laps[i][0].wall < long {
				laps[i] = append(laps[i], e.run(b))
			}
		}
	}
	medians := make([]lap, len(entrants))
	for i, e := range entrants {
		slices.SortFunc(laps[i], func(a, b lap) int { return cmp.Compare(a.wall, b.wall) })
		medians[i] = laps[i][len(laps[i])/2]
		b.ReportMetric(medians[i].wall.Seconds()*1000, e.name+"-ms")
		b.ReportMetric(medians[i].cpu.Seconds()*1000, e.name+"-cpu-ms")
		if i > 0 {
			b.ReportMetric(medians[0].wall.Seconds()/medians[i].wall.Seconds(), "x-"+e.name)
		}
	}
	b.ReportMetric(memory, "peak-MB")
	b.ReportMetric(0, "ns/op")
}

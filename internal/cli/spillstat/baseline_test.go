package spillstat

import (
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/dev/testenv"
)

// A meanwhile is an empty input that calls a function when it is read.
type meanwhile func()

func (m meanwhile) Read([]byte) (int, error) {
	m()
	return 0, io.EOF
}

// One job reads the baseline and waits for its build, while the job of another target updates it.
func TestTwoUpdatesOfABaselineBothHold(t *testing.T) {
	dir := t.TempDir()
	log := strings.ReplaceAll(testenv.Sample(t, "metrics.log"), "[waves/SIMD]: 10", "[waves/SIMD]: 8") // so that it fits both targets
	better := strings.ReplaceAll(log, "VGPRs Spill: 638", "VGPRs Spill: 600")
	first, second, baseline := filepath.Join(dir, "1.json"), filepath.Join(dir, "2.json"), filepath.Join(dir, "baseline.json")
	run(log, "scan", "-", "--target", "gfx908", "-o", first)
	run(log, "scan", "-", "--target", "gfx90a", "-o", second)
	run("", "scan", first, second, "-o", baseline)

	update := func(target string, build io.Reader) {
		var out strings.Builder
		args := []string{"check", "-", "--target", target, "--baseline", baseline, "--update-baseline"}
		status := Program.Main(args, cli.Streams{In: build, Out: &out, Err: &out})
		if status != cli.Fine || !strings.Contains(out.String(), "1 kernel tightened") {
			t.Errorf("%s: status %d\n%s", target, status, &out)
		}
	}
	update("gfx908", io.MultiReader(meanwhile(func() { update("gfx90a", strings.NewReader(better)) }), strings.NewReader(better)))

	status, stdout, stderr := run("", "check", baseline, "--max", "vgpr_spill=600")
	if status != cli.Fine {
		t.Errorf("an update was lost:\n%s%s", stdout, stderr)
	}
}

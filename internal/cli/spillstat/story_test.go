package spillstat

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/dev/logsim"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/metrics"
)

// A real fork's list went from 85 entries to upstream's 5 and 2 of its own. Its log
// is not public, so the log here is made from the four kernels and their figures.
func TestRealForkIsMendedByOneSync(t *testing.T) {
	const itsRule = "# spillstat: max vgpr+vgpr_spill=256@amd\n" // the samples are the names from its script
	shared := func(name string) string { return testenv.Shared(t, "ignore-lists/"+name+".txt")[0] }
	want := strings.Fields(testenv.ReadFile(t, shared("TheTom-68f7cd0")))
	block := func(name string, vgpr, spilled int) string {
		k := logsim.Kernel(rand.New(rand.NewPCG(1, 1)), name, "k.cu:1", false)
		k.Set(metrics.VGPR, vgpr)
		k.Set(metrics.VGPRSpill, spilled)
		return strings.Join(logsim.Writes(&k, logsim.SaveTemps), "")
	}
	log := block(want[2], 64, 323) + block(want[3], 128, 189) + block(want[5], 255, 4) + block(want[6], 255, 4)
	list := filepath.Join(t.TempDir(), "list.txt")
	if err := os.WriteFile(list, []byte(itsRule+testenv.ReadFile(t, shared("TheTom-69d8e4b"))), 0o644); err != nil {
		t.Fatal(err)
	}

	step := func(wantStatus int, wantText, log string, args ...string) {
		t.Helper()
		if status, stdout, stderr := run(log, args...); status != wantStatus || !strings.Contains(stdout, wantText) {
			t.Fatalf("%v: status %d, want %d and %q in:\n%s%s", args, status, wantStatus, wantText, stdout, stderr)
		}
	}
	step(cli.Findings, "387 VGPRs (64 + 323 spilled), limit 256", log, "check", "-", "--ignore", list)
	step(cli.Fine, "5 added, 83 removed; 85 entries, now 7", log,
		"ignore", "sync", list, "--upstream", shared("ggml-org-7044859"), "--base", shared("ggml-org-84f82e8"), "--evidence", "-", "--add", "--reason", "ours")
	step(cli.Fine, "4 kernels ignored", log, "check", "-", "--ignore", list)
	step(cli.Findings, "FAIL: 1 of 5", log+block("_Z5freshv", 64, 200), "check", "-", "--ignore", list)

	var got []string
	for line := range strings.Lines(strings.TrimPrefix(testenv.ReadFile(t, list), itsRule)) {
		got = append(got, strings.Fields(line)[0])
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
		t.Errorf("(-the real outcome +ours):\n%s", diff)
	}
}

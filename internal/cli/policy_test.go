package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/judge/policy"
	"github.com/spillstat/spillstat/internal/model/config"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

func settingsOf(t *testing.T, dir, check string) (policy.Settings, error) {
	t.Helper()
	f, err := config.Read(strings.NewReader("version = 1\n[check]\n"+check), config.FileName, dir)
	if err != nil {
		t.Fatal(err)
	}
	return CheckSettings(f)
}

func TestLoadsTheTableCheck(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "gate.py"), []byte("ignored = {'a'}\nmine = {'b', 'c'}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	s, err := settingsOf(t, dir, `max = ["vgpr_spill=0, scratch=16", "scratch=16"]
min = "occupancy=2"
ignore = "gate.py"
set = "mine"
max-missing = 25
min-kernels = 7
format = "json"`)
	if err != nil {
		t.Fatal(err)
	}
	s.Dir, s.BaselinePath = dir, "base.json" // as a lane sets them
	p, err := s.Load(func(path string) *report.Report { return &report.Report{Kernels: []metrics.Kernel{{Name: path}}} })
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(p.Rules, p.MinKernels, len(p.Lists[0].Entries()), p.Baseline.Missing)
	if want := "[vgpr_spill<=0 scratch<=16 occupancy>=2] map[:7] 2 0.25"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := p.Baseline.Kernels[0].Name; got != filepath.Join(dir, "base.json") {
		t.Errorf("the baseline was read from %s", got)
	}
}

func TestAMistakeNamesItsLine(t *testing.T) {
	for _, line := range []string{`max = "vgpr"`, `min-kernels = -1`, `max-missing = 101`} {
		if _, err := settingsOf(t, ".", line); err == nil || !strings.HasPrefix(err.Error(), "spillstat.toml:3") {
			t.Errorf("%s: %v", line, err)
		}
	}
}

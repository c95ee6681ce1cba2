//go:build linux

package main

import (
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/gpusim"
	"github.com/spillstat/spillstat/internal/dev/testenv"
)

const asProgram = "SPILLSTAT_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	os.Exit(m.Run())
}

// The compilers are real. The stand-ins read registers from the code, and NVIDIA's takes occupancy from
// that vendor's own calculator. Their times are made up.
func TestOnStandIns(t *testing.T) {
	libraries := testenv.RuntimeCompilers(t)
	maps.Copy(libraries, testenv.StandIns(t))
	args := []string{"--samples=1", "--hang=3s", "--min-time=1ms"}
	for name, path := range libraries {
		args = append(args, "--lib="+name+"="+path)
	}
	for _, c := range []struct {
		name, machine, device, says string
		status, passed              int
	}{
		{"NVIDIA", "nvidia", "H100,sm_90,0000:05:00.0,8192", "blocks of 1024; the driver says", 0, 10},
		{"AMD", "amd,target=90010,uuid=0", "MI210,gfx90a,0000:05:00.0,8192", "204 registers and 2 blocks of 256", 0, 10},
		{"another GPU than the locked one", "nvidia", "H100,sm_90,0000:15:00.0,8192", "sees the one at 0000:15:00.0", 1, 1},
		{"no idle GPU", "nvidia,busy=90", "", "no GPU is idle", 2, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			root := t.TempDir()
			if err := gpusim.Lay(root, c.machine); err != nil {
				t.Fatal(err)
			}
			cmd := self(args...)
			cmd.Env = []string{asProgram + "=1", "PATH=" + os.Getenv("PATH"), "HOME=" + root, "SPILLRUN_SYSROOT=" + root, "STANDIN_DEVICES=" + c.device}
			out, _ := cmd.CombinedOutput()
			t.Logf("\n%s", out)
			if status, passed := cmd.ProcessState.ExitCode(), strings.Count("\n"+string(out), "\nok "); status != c.status || passed != c.passed || !strings.Contains(string(out), c.says) {
				t.Errorf("exit status %d after %d checks passed, want %d after %d, and %q", status, passed, c.status, c.passed, c.says)
			}
		})
	}
}

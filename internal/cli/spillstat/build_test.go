package spillstat

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/dev/testenv"
)

// run runs spillstat in this process.
func run(stdin string, args ...string) (status int, stdout, stderr string) {
	var out, errOut bytes.Buffer
	status = Program.Main(args, cli.Streams{In: strings.NewReader(stdin), Out: &out, Err: &errOut})
	return status, out.String(), errOut.String()
}

// Real compilers share one pipe and one header, so their lines can tear.
func TestRealParallelBuildFails(t *testing.T) {
	maker := testenv.Program(t, "make")
	for _, compiler := range []string{"clang-15", "clang-19", "clang-22"} {
		t.Run(compiler, func(t *testing.T) {
			dir := t.TempDir()
			makefile := fmt.Sprintf("all: 1.s 2.s 3.s 4.s\n1.s 2.s 3.s 4.s:\n\t%q -x hip -nogpulib -nogpuinc -O3 --offload-arch=gfx908 --cuda-device-only"+
				" -Rpass-analysis=kernel-resource-usage -S %q -o $@\n",
				testenv.Program(t, compiler), filepath.Join(testenv.Root(t), "internal/cli/spillstat/testdata/quick.hip"))
			if err := os.WriteFile(filepath.Join(dir, "Makefile"), []byte(makefile), 0o644); err != nil {
				t.Fatal(err)
			}
			build := func(flags ...string) string {
				out, err := exec.CommandContext(t.Context(), maker, append(flags, "-C", dir)...).CombinedOutput()
				if err != nil {
					t.Fatalf("%v\n%s", err, out)
				}
				return string(out)
			}

			log := build("-j4")
			if status, stdout, stderr := run(log, "check", "-"); status == cli.Fine || !strings.Contains(stdout, " of 24 kernels") {
				t.Errorf("torn: status %d\n%s%s\nfor:\n%s", status, stdout, stderr, log)
			}
			if status, stdout, _ := run(build("-j4", "-B", "-O"), "check", "-"); status != cli.Findings || strings.Contains(stdout, "UNKNOWN") {
				t.Errorf("with make -O: status %d\n%s", status, stdout)
			}
			if status, _, stderr := run(build(), "check", "-"); status != cli.CannotTell || !strings.Contains(stderr, "up-to-date") {
				t.Errorf("up to date: status %d\n%s", status, stderr)
			}
		})
	}
}

func TestGGMLVerdictIsTheSameInParallel(t *testing.T) {
	check := func(name string) string {
		status, stdout, stderr := run(testenv.ReadFile(t, testenv.Shared(t, name)[0]), "check", "-")
		return fmt.Sprintln(status) + stdout + stderr
	}
	serial := check("logs/ggml-gfx908-serial.log")
	for _, want := range []string{"FAIL  rwkv_wkv_f32<128>", "220 spilled VGPRs, limit 0", "144 bytes of scratch, limit 64", "FAIL: 10 of 664 kernels"} {
		if !strings.Contains(serial, want) {
			t.Errorf("%q is not in:\n%s", want, serial)
		}
	}
	if diff := cmp.Diff(serial, check("logs/ggml-gfx908-parallel.log")); diff != "" {
		t.Errorf("(-serial +parallel):\n%s", diff)
	}
}

func TestAScriptKeepsItsVerdictsOnGGML(t *testing.T) {
	script := filepath.Join(testenv.Root(t), "testdata", "fork", "vgpr-check.py")
	status, stdout, _ := run("", "check", testenv.Shared(t, "logs/ggml-gfx908-serial.log")[0], "--ignore", script)
	for _, want := range []string{"284 VGPRs (64 + 220 spilled), limit 256", "FAIL: 3 of 664 kernels break vgpr+vgpr_spill<=256"} {
		if status != cli.Findings || !strings.Contains(stdout, want) {
			t.Errorf("status %d, and %q must be in:\n%s", status, want, stdout)
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestLostOutputIsNoPass(t *testing.T) {
	for _, args := range [][]string{
		{"check", "-", "--max", "vgpr=256"},
		{"check", "-", "--max", "vgpr=256", "--format", "json"},
		{"scan", "-"},
		{"scan", "-", "--format", "json"},
		{"scan", "-", "--format", "csv"},
	} {
		var stderr bytes.Buffer
		status := Program.Main(args, cli.Streams{In: strings.NewReader(testenv.Sample(t, "metrics.log")), Out: fullDisk{}, Err: &stderr})
		if status != cli.CannotTell || !strings.Contains(stderr.String(), "no space left") {
			t.Errorf("%v: status %d, %s", args, status, &stderr)
		}
	}
}

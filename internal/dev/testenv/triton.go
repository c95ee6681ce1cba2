package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Triton runs a Python file with the real Triton, which compiles into the given cache folder.
// .ci/run installs it beside [GPUPrefix].
func Triton(tb testing.TB, file, cache string) {
	tb.Helper()
	packages := filepath.Join(GPUPrefix(tb), "..", "triton", "lib", "python3.11", "site-packages")
	if _, err := os.Stat(packages); err != nil {
		missing(tb, "Triton from conda-forge, which .ci/run installs with micromamba", os.Getenv("SPILLSTAT_TEST_GPU_PREFIX") != "")
	}
	const python = "/usr/bin/python3.11"
	Installed(tb, python, "python3")
	cmd := exec.Command(python, file)
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + tb.TempDir(), "PYTHONPATH=" + packages, "LD_LIBRARY_PATH=" + filepath.Join(GPUPrefix(tb), "lib"),
		"TRITON_PTXAS_PATH=" + CUDA(tb, "bin/ptxas"), "TRITON_CACHE_DIR=" + cache,
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		tb.Fatalf("Triton: %v\n%s", err, out)
	}
}

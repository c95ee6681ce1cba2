package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// CUDA returns the path of a file of NVIDIA's toolkit, such as "bin/ptxas", in [GPUPrefix].
func CUDA(tb testing.TB, file string) string {
	tb.Helper()
	path := filepath.Join(GPUPrefix(tb), file)
	if _, err := os.Stat(path); err != nil {
		missing(tb, file+" from conda-forge, which .ci/run installs with micromamba", os.Getenv("SPILLSTAT_TEST_GPU_PREFIX") != "")
	}
	return path
}

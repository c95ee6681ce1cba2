package testenv

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"
)

// NVCC returns the path of nvcc: $SPILLSTAT_TEST_NVCC, or else the one that .ci/run installs if it
// has micromamba.
func NVCC(tb testing.TB) string {
	tb.Helper()
	Program(tb, "g++")            // its host compiler
	cache, _ := os.UserCacheDir() // without one, nothing is found
	path := cmp.Or(os.Getenv("SPILLSTAT_TEST_NVCC"), filepath.Join(cache, "spillstat-ci", "nvcc", "bin", "nvcc"))
	if _, err := os.Stat(path); err != nil {
		missing(tb, "nvcc from conda-forge, which .ci/run installs with micromamba", false)
	}
	return path
}

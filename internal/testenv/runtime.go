package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// PoCL skips a test unless PoCL, which runs OpenCL on the CPU, is installed.
func PoCL(tb testing.TB) {
	tb.Helper()
	Library(tb, "libOpenCL.so.1", "ocl-icd-libopencl1", true)
	if _, err := os.Stat("/etc/OpenCL/vendors/pocl.icd"); err != nil {
		missing(tb, "Debian 12's package pocl-opencl-icd", true)
	}
}

// GPUPrefix returns the conda prefix with hiprtc and NVRTC. .ci/run makes one only
// if it has micromamba, and then names it, so a prefix that is named must be whole.
func GPUPrefix(tb testing.TB) string {
	tb.Helper()
	if prefix := os.Getenv("SPILLSTAT_TEST_GPU_PREFIX"); prefix != "" {
		return prefix
	}
	cache, _ := os.UserCacheDir() // without one, nothing is found
	prefix := filepath.Join(cache, "spillstat-ci", "gpu")
	if _, err := os.Stat(filepath.Join(prefix, "lib", "libnvrtc.so.13")); err != nil {
		missing(tb, "hiprtc and NVRTC from conda-forge, which .ci/run installs with micromamba", false)
	}
	return prefix
}

// RuntimeCompilers returns the paths of the real "hiprtc", "comgr" and "nvrtc".
func RuntimeCompilers(tb testing.TB) map[string]string {
	tb.Helper()
	lib := filepath.Join(GPUPrefix(tb), "lib")
	return map[string]string{
		"hiprtc": filepath.Join(lib, "libhiprtc.so.6"),
		"comgr":  filepath.Join(lib, "libamd_comgr.so.2"),
		"nvrtc":  filepath.Join(lib, "libnvrtc.so.13"),
	}
}

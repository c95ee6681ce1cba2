package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// PoCL skips a test unless PoCL, which runs OpenCL on the CPU, is installed.
func PoCL(tb testing.TB) {
	tb.Helper()
	Library(tb, "libOpenCL.so.1", "ocl-icd-libopencl1", true)
	Program(tb, "ld") // with which PoCL links each kernel
	Installed(tb, "/etc/OpenCL/vendors/pocl.icd", "pocl-opencl-icd")
}

// Installed skips a test unless a file exists, of a Debian package that .ci/run installs.
func Installed(tb testing.TB, path, debianPackage string) {
	tb.Helper()
	if _, err := os.Stat(path); err != nil {
		missing(tb, "Debian 12's package "+debianPackage, true)
	}
}

// fromConda returns the path in a variable, or else the one in the cache of .ci/run, where it must
// hold the given file. .ci/run installs these only if it has micromamba, and then names them, so one
// that is named must be whole.
func fromConda(tb testing.TB, variable, cached, holding string) string {
	tb.Helper()
	if path := os.Getenv(variable); path != "" {
		return path
	}
	cache, _ := os.UserCacheDir() // without one, nothing is found
	path := filepath.Join(cache, "spillstat-ci", cached)
	if _, err := os.Stat(filepath.Join(path, holding)); err != nil {
		missing(tb, filepath.Join(cached, holding)+" from conda-forge, which .ci/run installs with micromamba", false)
	}
	return path
}

// GPUPrefix returns the conda prefix with hiprtc and NVRTC.
func GPUPrefix(tb testing.TB) string {
	tb.Helper()
	return fromConda(tb, "SPILLSTAT_TEST_GPU_PREFIX", "gpu", "lib/libnvrtc.so.13")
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

// StandIns builds the stand-ins for "hip" and "cuda" against the vendors' headers, and returns
// their paths. internal/run/backend/testdata/standin/machine.h says how to give them devices.
func StandIns(tb testing.TB) map[string]string {
	tb.Helper()
	cc := Program(tb, "cc")
	Installed(tb, "/usr/include/hip/hip_runtime_api.h", "libamdhip64-dev")
	includes, _ := filepath.Glob(filepath.Join(GPUPrefix(tb), "targets", "*", "include"))
	if len(includes) == 0 {
		tb.Fatal("the conda prefix lacks CUDA's headers")
	}
	dir, paths := tb.TempDir(), map[string]string{}
	for _, name := range []string{"hip", "cuda"} {
		paths[name] = filepath.Join(dir, "standin-"+name+".so")
		source := filepath.Join(Root(tb), "internal", "run", "backend", "testdata", "standin", name+".c")
		cmd := exec.Command(cc, "-shared", "-fPIC", "-Wall", "-Werror=missing-prototypes", "-isystem", includes[0], "-o", paths[name], source)
		if out, err := cmd.CombinedOutput(); err != nil {
			tb.Fatalf("cannot build %s: %v\n%s", source, err, out)
		}
	}
	return paths
}

// Clang23 returns the path of clang 23, which Debian 12 lacks.
func Clang23(tb testing.TB) string {
	tb.Helper()
	return fromConda(tb, "SPILLSTAT_TEST_CLANG_23", "clang-23/bin/clang-23", "")
}

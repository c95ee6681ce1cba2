package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// PTX compiles a file of testdata/src with clang, and returns the path of the result.
func PTX(tb testing.TB, source string, flags ...string) string {
	tb.Helper()
	args := []string{
		"-x", "cuda", "-nocudainc", "-nocudalib", "--cuda-device-only", "--cuda-gpu-arch=sm_75", "--cuda-feature=+ptx78",
		"-Wno-unknown-cuda-version", "-O3", "-S", filepath.Join(Root(tb), "testdata", "src", source),
	}
	path, _ := produce(tb, Program(tb, "clang-22"), "out.ptx", append(args, flags...))
	return path
}

// CrowdedPTX writes a kernel k for sm_90a that holds some values at once, and returns its path. The
// directives follow its parameters. The statements come first, and can use the address in at.
func CrowdedPTX(tb testing.TB, values int, directives, statements string) string {
	tb.Helper()
	var ptx strings.Builder
	fmt.Fprintf(&ptx, `.version 9.0
.target sm_90a
.address_size 64
.entry k(.param .b64 io) %s {
.reg .b32 v<%d>; .reg .b64 at;
ld.param.b64 at, [io]; mov.u32 v0, %%tid.x; mad.wide.u32 at, v0, 4, at;
%s
`, directives, values, statements)
	for i := range values {
		fmt.Fprintf(&ptx, "ld.volatile.global.b32 v%d, [at];\n", i)
	}
	for i := range values {
		fmt.Fprintf(&ptx, "st.volatile.global.b32 [at], v%d;\n", i)
	}
	path := filepath.Join(tb.TempDir(), "k.ptx")
	if err := os.WriteFile(path, []byte(ptx.String()+"}\n"), 0o600); err != nil {
		tb.Fatal(err)
	}
	return path
}

// Ptxas compiles PTX with the real ptxas -v. It returns the path of the cubin, and the log.
func Ptxas(tb testing.TB, ptx string, flags ...string) (cubin, log string) {
	tb.Helper()
	return produce(tb, CUDA(tb, "bin/ptxas"), "out.cubin", append([]string{"-v", ptx}, flags...))
}

// Nvlink links a cubin that was compiled with -c, and returns the path of the result.
func Nvlink(tb testing.TB, cubin string, flags ...string) string {
	tb.Helper()
	path, _ := produce(tb, CUDA(tb, "bin/nvlink"), "linked.cubin", append([]string{cubin}, flags...))
	return path
}

func produce(tb testing.TB, program, name string, args []string) (path, printed string) {
	tb.Helper()
	path = filepath.Join(tb.TempDir(), name)
	out, err := exec.Command(program, append(args, "-o", path)...).CombinedOutput()
	if err != nil {
		tb.Fatalf("%s: %v\n%s", program, err, out)
	}
	return path, string(out)
}

// CUDA returns the path of a file of NVIDIA's toolkit, such as "bin/ptxas", in [GPUPrefix].
func CUDA(tb testing.TB, file string) string {
	tb.Helper()
	path := filepath.Join(GPUPrefix(tb), file)
	if _, err := os.Stat(path); err != nil {
		missing(tb, file+" from conda-forge, which .ci/run installs with micromamba", os.Getenv("SPILLSTAT_TEST_GPU_PREFIX") != "")
	}
	return path
}

// NVCC returns the path of nvcc.
func NVCC(tb testing.TB) string {
	tb.Helper()
	Program(tb, "g++") // its host compiler
	return fromConda(tb, "SPILLSTAT_TEST_NVCC", "nvcc/bin/nvcc", "")
}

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

package testenv

import (
	"os/exec"
	"path/filepath"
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

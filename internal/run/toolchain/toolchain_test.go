//go:build linux

package toolchain

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func lay(t *testing.T, files ...string) (dir string) {
	t.Helper()
	dir, _ = filepath.EvalSymlinks(t.TempDir())
	for _, file := range files {
		path := filepath.Join(dir, file)
		if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
			t.Fatal(err)
		} else if err := os.WriteFile(path, []byte("\ufeff7.1\r\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestRootIsNeverABroadAncestor(t *testing.T) {
	dir := lay(t, "bin/hipcc", "rocm/lib/libamd_comgr.so", "rocm/lib/llvm/bin/clang", "nightly/bin/clang")
	for given, want := range map[string]string{
		"rocm": "rocm", "rocm/lib/llvm": "rocm", "rocm/lib/llvm/bin": "rocm", "nightly": "nightly", "nightly/bin": "nightly",
	} {
		tc, err := Open(filepath.Join(dir, given))
		if err != nil || tc.Root != filepath.Join(dir, want) || tc.Holds(filepath.Join(dir, "bin/hipcc")) {
			t.Errorf("%s: got %+v, %v; want the root %s", given, tc, err, want)
		}
	}
}

func TestEnviron(t *testing.T) {
	dir := lay(t, "r/.info/version", "r/bin/hipcc", "r/lib/llvm/bin/clang", "r/lib/llvm/bin/clang++")
	tc, err := Open(filepath.Join(dir, "r"))
	if err != nil || tc.Version != "7.1" {
		t.Fatalf("got %+v, %v", tc, err)
	}
	want := strings.Fields(strings.ReplaceAll(`HOME=/h CC=@/r/lib/llvm/bin/clang CMAKE_PREFIX_PATH=@/r CXX=@/r/lib/llvm/bin/clang++
		HIPCXX=@/r/lib/llvm/bin/clang++ HIP_CLANG_PATH=@/r/lib/llvm/bin HIP_PATH=@/r LD_LIBRARY_PATH=@/r/lib
		PATH=@/shims:@/r/lib/llvm/bin:@/r/bin:/usr/bin ROCM_HOME=@/r ROCM_PATH=@/r`, "@", dir))
	for range 2 { // a scratch folder can be used again
		env, err := tc.Environ([]string{"HOME=/h", "PATH=:/usr/bin:", "LD_LIBRARY_PATH=", "CC=gcc", "ROCM_PATH=/", "HIP_DEVICE_LIB_PATH=/usr"}, dir)
		if diff := cmp.Diff(want, env); diff != "" || err != nil {
			t.Errorf("%v (-want +got):\n%s", err, diff)
		}
	}
	if got, _ := os.Readlink(filepath.Join(dir, "shims", "c++")); got != tc.cxx {
		t.Errorf("c++ is %q", got)
	}
}

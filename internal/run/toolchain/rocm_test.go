package toolchain

import (
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestRootsAreNewestFirst(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("ROCM_PATH", "from-variable")
	want := []string{"given", "given/core-7.14", "from-variable", "opt/rocm", "opt/rocm/core-10.0", "opt/rocm/core-7.14", "opt/rocm-7.10.0", "opt/rocm-7.9.1", "opt/rocm-6.4"}
	for _, dir := range append([]string{"opt/other"}, want...) {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	if d := cmp.Diff(want, ROCmRoots("given", ".")); d != "" {
		t.Error(d)
	}
}

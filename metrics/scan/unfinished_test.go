package scan

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/report"
)

func TestEarlierFormNeedsWhatWasMadeFromIt(t *testing.T) {
	for _, test := range []struct{ form, beside, gap string }{
		{"amd/bitcode.o", "amd/libboth.so", ""},
		{"amd/bitcode.o", "amd/model.co", "only LLVM bitcode"},
		{"amd/bitcode.o", "nvidia/small.cubin", "only LLVM bitcode"},
		{"nvidia/ptx.fatbin", "nvidia/small.cubin", ""},
		{"nvidia/ptx.fatbin", "nvidia/model.fatbin", "only PTX"},
		{"nvidia/ptx.fatbin", "amd/small.o", "only PTX"},
	} {
		eachCollection(t, []string{"form", testenv.Sample(t, test.form), "beside", testenv.Sample(t, test.beside)}, func(t *testing.T, r *report.Report) {
			t.Helper()
			if (r.Gaps == nil) != (test.gap == "") || r.Gaps != nil && !strings.Contains(r.Gaps[0].Cause, test.gap) || r.Warnings != nil {
				t.Errorf("%s beside %s: got gaps %v and warnings %q", test.form, test.beside, r.Gaps, r.Warnings)
			}
		})
	}
}

func TestUnlinkedCubinNeedsItsLinkedForm(t *testing.T) {
	ptx := testenv.PTX(t, "callees.hip")
	path, _ := testenv.Ptxas(t, ptx, "-c", "-arch=sm_80")
	unlinked, linked := testenv.ReadFile(t, path), testenv.ReadFile(t, testenv.Nvlink(t, path, "-arch=sm_80"))
	if gaps := readString(unlinked).Gaps; len(gaps) != 1 || !strings.Contains(gaps[0].Cause, "not linked yet") {
		t.Errorf("alone, got the gaps %v", gaps)
	}
	r := whole(t, File(folderOf(t, "k.ptx", testenv.ReadFile(t, ptx), "k.cubin", unlinked, "linked.cubin", linked)))
	if diff := cmp.Diff(rows(readString(linked)), rows(r)); diff != "" {
		t.Errorf("(-linked +folder):\n%s", diff)
	}
}

// CMake's probes leave PTX, cubins and the log of a compile that was meant to fail.
func TestRealCMakeFolder(t *testing.T) {
	const project = `cmake_minimum_required(VERSION 3.21)
project(k CUDA)
include(CheckSourceCompiles)
check_source_compiles(CUDA "int main() { return absent; }" ABSENT)
add_library(k SHARED k.cu)`
	dir := folderOf(t, "CMakeLists.txt", project, "k.cu", `extern "C" __global__ void k(float *p) { *p *= 2; }`)
	tool(t, dir, "", "cmake", "-B", "build", "-DCMAKE_CUDA_COMPILER="+testenv.NVCC(t), "-DCMAKE_CUDA_ARCHITECTURES=80", "-DCMAKE_CUDA_FLAGS=--keep")
	tool(t, dir, "", "cmake", "--build", "build")
	if r := whole(t, File(filepath.Join(dir, "build"))); len(r.Kernels) != 1 || r.Warnings != nil {
		t.Errorf("got %q and the warnings %q", rows(r), r.Warnings)
	}
}
